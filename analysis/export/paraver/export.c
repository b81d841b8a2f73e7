#include "analysis/export/export.h"

const struct exporter paraver_exporter = {(const char *const[]){NULL}};
