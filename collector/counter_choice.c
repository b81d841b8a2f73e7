#include "collector/counter_choice.h"

#include "collector/definitions.h"
#include "collector/modules.h"
#include "collector/papi_copy.h"
#include "collector/settings.h"
#include "collector/warn.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define CLOCK_EVENT "perf::TASK-CLOCK"
#define SEPARATORS ", \t\r"

enum {
    LIST_BYTES = 640,
};

/* PAPI's queries say yes to events that a machine lacks. Only counting them tells. */
static bool count_together(int clock, const int *codes, uint32_t count)
{
    int set = PAPI_NULL;
    bool is_added =
        papi.create_eventset(&set) == PAPI_OK && (!clock || papi.add_event(set, clock) == PAPI_OK);
    for (uint32_t index = 0; is_added && index < count; index++)
        is_added = codes[index] == clock || papi.add_event(set, codes[index]) == PAPI_OK;
    bool is_counted = is_added && papi.start(set) == PAPI_OK &&
                      papi.stop(set, (long long[MAX_COUNTERS + 1]){0}) == PAPI_OK;
    papi.cleanup_eventset(set);
    papi.destroy_eventset(&set);
    return is_counted;
}

static bool find_event(const char *name, int *code)
{
    char capitals[PAPI_MAX_STR_LEN] = "";
    for (size_t at = 0; name[at] && at + 1 < sizeof capitals; at++)
        capitals[at] = (char)toupper((unsigned char)name[at]);
    /* PAPI counts in user mode unless it is told otherwise, and these happen only in the kernel. */
    char in_kernel[PAPI_MAX_STR_LEN];
    if (!strchr(name, '=') &&
        (strstr(capitals, "CONTEXT-SWITCHES") || strstr(capitals, "MIGRATIONS") ||
         strcmp(capitals, "PERF::CS") == 0)) {
        snprintf(in_kernel, sizeof in_kernel, "%.100s:k=1", name);
        return papi.event_name_to_code(in_kernel, code) == PAPI_OK;
    }
    return papi.event_name_to_code(name, code) == PAPI_OK ||
           papi.event_name_to_code(capitals, code) == PAPI_OK;
}

static bool add(struct counter_choice *choice, const char *name)
{
    int code, siblings[MAX_COUNTERS];
    if (!find_event(name, &code))
        return false;
    int component = papi.get_event_component(code);
    uint32_t sibling_count = 0;
    for (uint32_t index = 0; index < choice->count; index++) {
        if (choice->codes[index] == code)
            return true;
        if (choice->components[index] == component)
            siblings[sibling_count++] = choice->codes[index];
    }
    if (choice->count == MAX_COUNTERS)
        return false;
    siblings[sibling_count++] = code;
    if (!count_together(component == CPU_COMPONENT ? choice->clock : 0, siblings, sibling_count))
        return false;
    char proper_name[PAPI_MAX_STR_LEN];
    bool has_proper_name = papi.event_code_to_name(code, proper_name) == PAPI_OK;
    definitions_add_text(DEFINITION_COUNTER, choice->count, NULL,
                         has_proper_name ? proper_name : name);
    choice->components[choice->count] = component;
    choice->codes[choice->count++] = code;
    return true;
}

static void add_usual(struct counter_choice *choice)
{
    /* Of each line, the first that the machine has. */
    static const char *const usual[][5] = {
        {"PAPI_TOT_CYC"},
        {"PAPI_TOT_INS"},
        {"PAPI_L3_TCM", "PAPI_L2_TCM", "PAPI_L2_DCM", "PAPI_L1_DCM"},
        {"PAPI_DP_OPS", "PAPI_FP_OPS", "PAPI_FP_INS"},
    };
    /* A core has few counters, and a program that wants them comes first. */
    if (modules_include("libpapi") || modules_include("libpfm") || modules_include("liblikwid"))
        return;
    for (size_t line = 0; line < sizeof usual / sizeof *usual; line++) {
        for (const char *const *name = usual[line]; *name && !add(choice, *name);)
            name++;
    }
}

static void append(char list[LIST_BYTES], const char *name)
{
    size_t length = strlen(list);
    snprintf(list + length, LIST_BYTES - length, "%s%s", length ? ", " : "", name);
}

static void warn_of_refused(const char *refused)
{
    static const char *const kernels[] = {CLOCK_EVENT, "perf::PAGE-FAULTS", "perf::MAJOR-FAULTS"};
    char choices[LIST_BYTES] = "", name[PAPI_MAX_STR_LEN];
    int code;
    for (size_t index = 0; index < sizeof kernels / sizeof *kernels; index++) {
        if (find_event(kernels[index], &code) && count_together(0, &code, 1))
            append(choices, kernels[index]);
    }
    code = PAPI_PRESET_MASK;
    for (int step = PAPI_ENUM_FIRST; papi.enum_event(&code, step) == PAPI_OK;
         step = PAPI_PRESET_ENUM_AVAIL) {
        if (count_together(0, &code, 1) && papi.event_code_to_name(code, name) == PAPI_OK)
            append(choices, name);
    }
    warn_user(COUNTERS_SETTING ": %.200s cannot be counted here, or not with the others. "
                               "papi_native_avail lists more, but these can: %s",
              refused, *choices ? choices : "none; `trace-run --doctor` says why");
}

static void add_named(struct counter_choice *choice, const char *names)
{
    char refused[LIST_BYTES] = "", name[PAPI_MAX_STR_LEN];
    while (*(names += strspn(names, SEPARATORS))) {
        size_t length = strcspn(names, SEPARATORS);
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        if (!add(choice, name))
            append(refused, name);
        names += length;
    }
    if (*refused && settings.may_warn)
        warn_of_refused(refused);
}

void counters_choose(struct counter_choice *choice, const char *failure)
{
    const PAPI_component_info_t *cpu = failure ? NULL : papi.get_component_info(CPU_COMPONENT);
    if (failure || (cpu && cpu->disabled))
        definitions_add_fact(OF_RANK, PAPI_FAILURE_FACT, "%.200s",
                             cpu ? cpu->disabled_reason : failure);
    if (failure) {
        if (settings.may_warn && settings.counters && *settings.counters)
            warn_user(COUNTERS_SETTING " is ignored: %s", failure);
        return;
    }
    if (!find_event(CLOCK_EVENT, &choice->clock) || !count_together(choice->clock, NULL, 0))
        choice->clock = 0;
    if (settings.counters)
        add_named(choice, settings.counters);
    else
        add_usual(choice);
    if (settings.may_warn && settings.counts_calls && !settings.counters && !choice->count)
        warn_user("this machine has no hardware counters to read at each call; name others "
                  "in " COUNTERS_SETTING ", such as perf::PAGE-FAULTS");
}
