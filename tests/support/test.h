#pragma once

#include <glib.h>

#define ADD_TEST(name) g_test_add_func("/" #name, test_##name)
