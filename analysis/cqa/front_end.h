/* Limits on how fast a core takes instructions in, and on how far it looks ahead. */
#pragma once

#include "analysis/cqa/pass.h"

/* `branch_share` is what a change leaves of the branches. Code that loses instructions has no known
 * layout.
 */
double front_end_cycles(const struct pass *pass, double slots, double branch_share,
                        bool has_layout);

/* Passes overlap only as far as the core can hold the operations that wait. */
double window_cycles(const struct pass *pass);
