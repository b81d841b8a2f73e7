/* What a call leads to. */
#pragma once

#include "analysis/code/graph.h"

/* The symbol, also through a stub. NULL if it is not known. */
const char *callee_symbol(struct code_reader *reader, const struct instruction *call);

/* By its name and, if `may_read`, by its code. */
bool callee_never_returns(struct code_reader *reader, const struct instruction *call,
                          bool may_read);
