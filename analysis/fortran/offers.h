/* Which modules a name can come from, so that a search through USE need not visit all. */
#pragma once

#include "analysis/fortran/source.h"

struct offer {
    uint32_t module;
    uint32_t next; /* plus 1 */
};

/* A zeroed one is empty. */
struct offers {
    uint32_t module_count;
    struct int_map by_name; /* its first offer plus 1, and how many it has */
    VECTOR(struct offer) list;
    EdgeVector uses;   /* from a module to those whose names it passes on */
    uint64_t *reaches; /* for each module, a bit for each that it leads to; NULL for very many */
};

/* `used` may be NULL. */
void offers_add_name(struct offers *offers, const struct scope *module, struct name name);
void offers_add_use(struct offers *offers, const struct scope *module, const struct scope *used);
void offers_finish(struct offers *offers);
void offers_release(struct offers *offers);

/* False only if the name is neither the module's, nor of one that it passes on. */
bool offers_may_hold(const struct offers *offers, const struct scope *module, struct name name);
