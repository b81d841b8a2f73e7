#include "merger/import/import.h"

const struct importer paraver_importer = {(const char *const[]){NULL}, ORIGIN_PARAVER};
