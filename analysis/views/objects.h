/* A trace's objects at each level, numbered from 0, and which of them a selection holds. */
#pragma once

#include "analysis/views/view.h"

struct object_range {
    uint32_t first;
    uint32_t end;
};

typedef VECTOR(uint32_t) ObjectVector;

struct objects {
    const struct paraver_trace *trace;
    uint32_t counts[VIEW_LEVELS];
    bool *is_selected[VIEW_LEVELS]; /* it holds a thread of the selected ranks */
    bool is_narrowed;
    uint32_t *node_by_cpu;
    ObjectVector *threads_by_cpu; /* the selected ones */
};

/* `has_cpus` finds the threads of each CPU, which for a .prv takes a pass over it. Without that, no
 * hardware is selected. */
void objects_init(struct objects *objects, const struct paraver_trace *trace, bool has_cpus);
void objects_release(struct objects *objects);

/* In both, the two levels are of one tree. The first goes up, and the second down. */
uint32_t objects_above(const struct objects *objects, enum view_level level, uint32_t object,
                       enum view_level higher);
struct object_range objects_below(const struct objects *objects, enum view_level level,
                                  uint32_t object, enum view_level lower);

/* The object at any level that holds one end of a message, or UINT32_MAX if that is unknown. */
uint32_t objects_holding(const struct objects *objects, enum view_level level, uint32_t row,
                         uint32_t cpu);

/* The window's rows: those of the selected ranks or, if all are, those that the window shows. */
ObjectVector objects_of_window(const struct objects *objects, const struct view_window *window);

/* As in the .row file, or as Paraver makes it up. The caller frees it. */
char *objects_name(const struct objects *objects, enum view_level level, uint32_t object);
