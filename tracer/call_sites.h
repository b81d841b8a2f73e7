/* From the address that called us to the place in the user's own code, which for Fortran, Python
 * and the C++ bindings lies further up, and on to as many of its callers as the settings ask for.
 */
#pragma once

#include "collector/recorder.h"

struct callers {
    uint32_t count; /* at least 1: the call site comes first */
    bool is_script;
    uintptr_t addresses[MAX_CALLERS]; /* in a script, only the first is set */
    struct code_place script_places[MAX_CALLERS];
};

/* `frame` is the wrapper's, and `caller_stack` the stack pointer of whatever called that. */
void callers_find(struct callers *callers, struct recorder *recorder, uintptr_t return_address,
                  const void *frame, uintptr_t caller_stack);

/* For a call from inside a call: whether it is the program's, rather than MPI's or a tool's. */
bool call_site_is_callback(struct recorder *recorder, const void *return_address);
