#include "collector/settings.h"

#include "collector/warn.h"
#include "formats/checksum.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "TRACE_"
#define FOLDER_SETTING PREFIX "DIR"

const char *settings_folder(void)
{
    const char *folder = getenv(FOLDER_SETTING);
    return folder && *folder ? folder : "run";
}

void settings_check_names(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, PREFIX, strlen(PREFIX)) == 0 &&
            strncmp(*entry, FOLDER_SETTING "=", strlen(FOLDER_SETTING "=")) != 0)
            warn_user("%.*s is not a setting and is ignored; the settings are: " FOLDER_SETTING,
                      (int)strcspn(*entry, "="), *entry);
    }
}

uint64_t hash_variable(const char *name, uint64_t hash)
{
    const char *value = getenv(name);
    return value ? hash_bytes(value, strlen(value), hash) : hash;
}
