/* Users' semantic functions, as the engine for views takes them. */
#pragma once

#include "analysis/views/own_functions.h"

/* All that were added so far. They last as long as the process. */
OwnFunctions *added_functions(void);
