#include "collector/settings.h"

#include "collector/warn.h"
#include "formats/checksum.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "TRACE_"
#define FOLDER_SETTING PREFIX "DIR"
#define MAX_SIZE_SETTING PREFIX "MAX_SIZE"

enum {
    LEAST_MAX_BYTES = 1 << 20,
};

const char *settings_folder(void)
{
    const char *folder = getenv(FOLDER_SETTING);
    return folder && *folder ? folder : "run";
}

/* Reads `500M`, `2 GiB` or `1.5gb`, whatever the program's locale. 0 if it is not a size. */
static uint64_t parse_size(const char *text)
{
    static const char prefixes[] = "KMGT";
    double number = 0, scale = 1;
    text += strspn(text, " ");
    for (; isdigit((unsigned char)*text); text++)
        number = 10 * number + (*text - '0');
    for (text += *text == '.'; isdigit((unsigned char)*text); text++)
        number += (*text - '0') * (scale /= 10);
    text += strspn(text, " ");
    const char *prefix = *text ? strchr(prefixes, toupper((unsigned char)*text)) : NULL;
    if (prefix) {
        number *= (double)(1ULL << 10 * (prefix - prefixes + 1));
        text += 1 + (text[1] == 'i' || text[1] == 'I');
    }
    text += *text == 'B' || *text == 'b';
    return !text[strspn(text, " \r")] && number < 0x1p63 ? (uint64_t)number : 0;
}

uint64_t settings_max_file_bytes(void)
{
    const char *text = getenv(MAX_SIZE_SETTING);
    uint64_t size_bytes = text ? parse_size(text) : 0;
    return size_bytes >= LEAST_MAX_BYTES ? size_bytes : UINT64_MAX;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

void settings_check(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (starts_with(*entry, PREFIX) && !starts_with(*entry, FOLDER_SETTING "=") &&
            !starts_with(*entry, MAX_SIZE_SETTING "="))
            warn_user("%.*s is not a setting and is ignored; the settings are: " FOLDER_SETTING
                      ", " MAX_SIZE_SETTING,
                      (int)strcspn(*entry, "="), *entry);
    }
    const char *max_size = getenv(MAX_SIZE_SETTING);
    if (max_size && *max_size && settings_max_file_bytes() == UINT64_MAX)
        warn_user(MAX_SIZE_SETTING
                  "=%s is ignored; it takes a size of at least 1M, such as 500M or 2G",
                  max_size);
}

uint64_t hash_variable(const char *name, uint64_t hash)
{
    const char *value = getenv(name);
    return value ? hash_bytes(value, strlen(value), hash) : hash;
}
