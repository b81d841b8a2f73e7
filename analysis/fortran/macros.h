/* The preprocessor's macros. It works on text whose strings are hidden, and that still has its
 * blanks and its letter case. */
#pragma once

#include "analysis/fortran/text.h"
#include "formats/int_map.h"

/* A zeroed one is empty. */
struct macros {
    struct int_map by_name;
    struct arena arena;
    size_t spent_bytes; /* on all expansions */
};

/* `text` is what follows #define. */
bool macros_define(struct macros *macros, const char *text);
void macros_undefine(struct macros *macros, struct name name);
void macros_release(struct macros *macros);

/* Appends to `out`. False if it grows past the limits. */
bool macros_expand(struct macros *macros, const char *text, GString *out);

/* Works out the condition of an #if. `decider` gets a macro that is not defined, and that would
 * turn the answer round if it were, if there is one. */
bool macros_decide(struct macros *macros, const char *condition, bool *holds, struct name *decider);
