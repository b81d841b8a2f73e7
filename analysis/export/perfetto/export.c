#include "analysis/export/export.h"

const struct exporter perfetto_exporter = {(const char *const[]){NULL}};
