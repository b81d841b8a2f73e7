#include "analysis/export/export.h"

const struct exporter otf2_exporter = {(const char *const[]){NULL}};
