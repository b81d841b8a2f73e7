/* What this machine offers a recording, and how to get what it lacks. */
#pragma once

#include "formats/error.h"

MUST_USE bool doctor_report(GError **error);
