/* Between the API's errors, which are a text for each thread, and our own. */
#pragma once

#include "analysis/api/ranktape_analysis.h"
#include "formats/error.h"
#include "merger/open.h"

/* Makes it the API's error, and returns -1. */
int api_fail(const GError *error);

/* Around a user's callback: the second gives the reason for its failure, if it left one. */
void api_forget_error(void);
bool api_take_error(GError **error, const char *who);

/* Passes notes to the user's listener. */
extern const struct merge_observer api_observer;
