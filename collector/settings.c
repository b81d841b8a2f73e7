#include "collector/settings.h"

#include "collector/warn.h"
#include "formats/recording_layout.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "TRACE_"
#define BLANKS " \t\r"

struct settings settings = {
    .folder = "run",
    .max_file_bytes = UINT64_MAX,
    /* A sample costs up to 25 us in a virtual machine, and all of them must stay under 1%. */
    .sample_interval_ns = 5000000,
    .caller_count = 1,
};

/* Whether `text` is `word`, in any letter case and with any blanks around it. */
static bool is_word(const char *text, const char *word)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(word);
    return strncasecmp(text, word, length) == 0 && !text[length + strspn(text + length, BLANKS)];
}

static bool is_no(const char *text)
{
    return is_word(text, "no") || is_word(text, "off") || is_word(text, "none") ||
           is_word(text, "false") || is_word(text, "0");
}

struct unit {
    const char *name;
    double size;
};

/* Reads `1.5 ms` whatever the program's locale. 0 if it is not a number with one of the units. */
static double parse_amount(const char *text, const struct unit *units)
{
    double number = 0, scale = 1;
    for (text += strspn(text, BLANKS); isdigit((unsigned char)*text); text++)
        number = 10 * number + (*text - '0');
    for (text += *text == '.'; isdigit((unsigned char)*text); text++)
        number += (*text - '0') * (scale /= 10);
    while (units->name && !is_word(text, units->name))
        units++;
    return number * units->size;
}

static bool take_folder(const char *text)
{
    return (settings.folder = text);
}

static bool take_max_size(const char *text)
{
#define SIZE_UNITS(prefix, size)                                                                   \
    {prefix, size}, {prefix "B", size},                                                            \
    {                                                                                              \
        prefix "iB", size                                                                          \
    }
    static const struct unit units[] = {
        SIZE_UNITS("", 1),       SIZE_UNITS("K", 0x1p10), SIZE_UNITS("M", 0x1p20),
        SIZE_UNITS("G", 0x1p30), SIZE_UNITS("T", 0x1p40), {0},
    };
    double size_bytes = parse_amount(text, units);
    return size_bytes >= 0x1p20 && size_bytes < 0x1p63 &&
           (settings.max_file_bytes = (uint64_t)size_bytes);
}

static bool take_interval(const char *text)
{
    static const struct unit units[] = {{"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {0}};
    double interval_ns = parse_amount(text, units) + 0.5;
    if (!is_no(text) && (interval_ns < 1e5 || interval_ns > 1e9 + 1))
        return false;
    settings.sample_interval_ns = (uint64_t)interval_ns;
    return true;
}

static bool take_counters(const char *text)
{
    return (settings.counters = is_no(text) ? "" : text);
}

static bool take_call_counters(const char *text)
{
    settings.counts_calls =
        is_word(text, "yes") || is_word(text, "on") || is_word(text, "true") || is_word(text, "1");
    return settings.counts_calls || is_no(text);
}

static bool take_callers(const char *text)
{
    double count = parse_amount(text, (struct unit[]){{"", 1}, {0}});
    return count >= 1 && count <= MAX_CALLERS && count == (uint32_t)count &&
           (settings.caller_count = (uint32_t)count);
}

static bool take_trips(const char *text)
{
    settings.trip_plan = is_no(text) ? NULL : text;
    if (settings.trip_plan && !settings.disturbance)
        settings.disturbance = "counting trips";
    return true;
}

static bool take_disturbance(const char *text)
{
    settings.disturbance = is_no(text) ? settings.disturbance : text;
    return true;
}

static const struct {
    const char *name;
    bool (*take)(const char *text);
    const char *meaning;
    const char *choices; /* NULL for any text */
} known[] = {
    {PREFIX "DIR", take_folder, "the folder for recordings, in place of run"},
    {PREFIX "MAX_SIZE", take_max_size, "the most for each rank's file, past which it keeps totals",
     "a size of at least 1M, such as 500M or 2G"},
    {PREFIX "SAMPLE_INTERVAL", take_interval, "the CPU time between samples, by default 5ms",
     "a time from 100us to 1s, such as 1ms, or off"},
    {COUNTERS_SETTING, take_counters, "PAPI events with commas between them, or none"},
    {PREFIX "CALL_COUNTERS", take_call_counters, "whether to read the counters at every MPI call",
     "yes or no"},
    {PREFIX "CALLERS", take_callers, "how many callers of each MPI call to keep, by default 1",
     "a number from 1 to 16"},
    {PREFIX "TRIPS", take_trips, "a plan for counting trips, which trace-run --level 2 writes"},
    {PREFIX "DISTURBED", take_disturbance, "what spoils this run's times, such as Valgrind"},
    {0},
};

const char *settings_name(unsigned index)
{
    return known[index].name;
}

const char *settings_meaning(unsigned index)
{
    return known[index].meaning;
}

const char *settings_choices(unsigned index)
{
    return known[index].choices;
}

bool settings_take(unsigned index, const char *text)
{
    return known[index].take(text);
}

static void warn_if_unknown(const char *entry)
{
    char names[256] = "";
    size_t length = strcspn(entry, "=");
    for (unsigned index = 0; known[index].name; index++) {
        if (length == strlen(known[index].name) && strncmp(entry, known[index].name, length) == 0)
            return;
        stpcpy(stpcpy(names + strlen(names), index ? ", " : ""), known[index].name);
    }
    warn_user("%.*s is not a setting and is ignored; the settings are: %s", (int)length, entry,
              names);
}

void settings_load(bool may_warn)
{
    settings.may_warn = may_warn;
    for (char **entry = environ; may_warn && entry && *entry; entry++) {
        if (strncmp(*entry, PREFIX, strlen(PREFIX)) == 0)
            warn_if_unknown(*entry);
    }
    for (unsigned index = 0; known[index].name; index++) {
        const char *text = getenv(known[index].name);
        if (text && *text && !known[index].take(text) && may_warn)
            warn_user("%s=%s is ignored; it takes %s", known[index].name, text,
                      known[index].choices);
    }
}
