/* From the address that called us to the place in the user's own code, which for Fortran, Python
 * and the C++ bindings lies further up. */
#pragma once

#include "collector/modules.h"
#include "collector/recorder.h"

struct user_site {
    const void *address;            /* in a script, something that stands for its function */
    struct code_place script_place; /* its module is 0 unless the site is in a script */
};

/* `frame` is the wrapper's. */
struct user_site call_site_of_user(struct recorder *recorder, const void *return_address,
                                   const void *frame);

/* For a call from inside a call: whether it is the program's, rather than MPI's or a tool's. */
bool call_site_is_callback(struct recorder *recorder, const void *return_address);
