#include "merger/import/import.h"

const struct importer otf2_importer = {(const char *const[]){NULL}, ORIGIN_OTF2};
