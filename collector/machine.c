#include "collector/machine.h"

#include "collector/clock.h"
#include "collector/definitions.h"
#include "collector/launcher.h"
#include "collector/settings.h"
#include "collector/thread_state.h"
#include "formats/file_io.h"

#include <hwloc.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    MAX_CPUS = 8192,
};

static bool names_a_secret(const char *word, size_t length)
{
    static const char *const signs[] = {"passw", "secret", "token", "credential", "key", "auth"};
    for (size_t index = 0; index < sizeof signs / sizeof *signs; index++) {
        const char *found = strcasestr(word, signs[index]);
        if (found && found < word + length)
            return true;
    }
    return false;
}

/* Hides the value of an option that is named like a secret, and the password in a URL. */
static void note_command_line(void)
{
    char words[MAX_DEFINITION_TEXT], line[2 * MAX_DEFINITION_TEXT], *to = line;
    const char *end = words + read_short_file("/proc/self/cmdline", words, sizeof words);
    bool is_secret = false;
    for (const char *word = words; word < end && to < line + MAX_DEFINITION_TEXT - 8;
         word += strlen(word) + 1) {
        size_t name_length = strcspn(word, "=");
        bool is_named = word != words && names_a_secret(word, name_length);
        const char *url = strstr(word, "://"), *host = url ? strrchr(url, '@') : NULL;
        to = stpcpy(to, word == words ? "" : " ");
        if (is_secret)
            to = stpcpy(to, "***");
        else if (is_named && word[name_length])
            to = stpcpy(mempcpy(to, word, name_length), "=***");
        else if (host)
            to = stpcpy(stpcpy(mempcpy(to, word, (size_t)(url - word)), "://***"), host);
        else
            to = stpcpy(to, word);
        is_secret = is_named && *word == '-' && !word[name_length];
    }
    *to = '\0';
    definitions_add_fact(OF_RANK, "command", "%s", line);
}

static void note_variable(const char *name)
{
    const char *value = getenv(name);
    if (value)
        definitions_add_fact(OF_RANK, name, "%s", value);
}

static void note_environment(void)
{
    static const char *const harmless[] = {
        "OMP_NUM_THREADS",   "OMP_PROC_BIND",   "OMP_PLACES",           "OMP_SCHEDULE",
        "OMP_DYNAMIC",       "OMP_WAIT_POLICY", "OMP_STACKSIZE",        "OMP_MAX_ACTIVE_LEVELS",
        "GOMP_CPU_AFFINITY", "GOMP_SPINCOUNT",  "KMP_AFFINITY",         "KMP_BLOCKTIME",
        "MKL_NUM_THREADS",   "SLURM_JOB_ID",    "OPENBLAS_NUM_THREADS", "SLURM_JOB_PARTITION",
        "OMPI_MCA_pml",      "OMPI_MCA_btl",    "SLURM_CPUS_PER_TASK",  "UCX_TLS",
        "FI_PROVIDER",
    };
    for (size_t index = 0; index < sizeof harmless / sizeof *harmless; index++)
        note_variable(harmless[index]);
    for (unsigned index = 0; settings_name(index); index++)
        note_variable(settings_name(index));
}

static void blank_serial_numbers(hwloc_obj_t machine)
{
    for (unsigned index = 0; index < machine->infos_count; index++) {
        const char *name = machine->infos[index].name;
        if (strstr(name, "Serial") || strstr(name, "UUID") || strstr(name, "AssetTag"))
            *machine->infos[index].value = '\0';
    }
}

static void note_topology(void)
{
    hwloc_topology_t topology;
    char *xml;
    int size_bytes;
    /* The program may have brought another hwloc. */
    if (hwloc_get_api_version() >> 16 != HWLOC_API_VERSION >> 16 || hwloc_topology_init(&topology))
        return;
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) == 0) {
        blank_serial_numbers(hwloc_get_root_obj(topology));
        if (hwloc_topology_export_xmlbuffer(topology, &xml, &size_bytes, 0) == 0) {
            for (int at = 0; at < size_bytes; at += MAX_DEFINITION_TEXT)
                definitions_add_text(DEFINITION_TOPOLOGY, (uint32_t)at, NULL, xml + at);
            hwloc_free_xmlbuffer(topology, xml);
        }
    }
    hwloc_topology_destroy(topology);
}

void machine_describe(void)
{
    struct utsname system;
    if (uname(&system) == 0)
        definitions_add_fact(OF_RANK, "system", "%s %s %s", system.sysname, system.release,
                             system.machine);
    definitions_add_fact(OF_RANK, "clock", "%s",
                         clock_settings.uses_counter ? "the processor's counter"
                                                     : "CLOCK_MONOTONIC");
    note_command_line();
    note_environment();
    if (launcher_is_first_on_host())
        note_topology();
}

void machine_note_binding(struct recorder *recorder, pid_t thread)
{
    unsigned long cpus[MAX_CPUS / 64] = {0};
    sched_getaffinity(thread, sizeof cpus, (cpu_set_t *)cpus);
    uint64_t hash = hash_bytes(cpus, sizeof cpus, 0);
    hwloc_bitmap_t set = hash != recorder->binding_hash ? hwloc_bitmap_alloc() : NULL;
    if (!set)
        return;
    char list[1024];
    for (unsigned word = 0; word < sizeof cpus / sizeof *cpus; word++)
        hwloc_bitmap_set_ith_ulong(set, word, cpus[word]);
    hwloc_bitmap_list_snprintf(list, sizeof list, set);
    hwloc_bitmap_free(set);
    recorder->binding_hash = hash;
    definitions_add_fact(recorder->id, "cpus", "%s", list);
}

/* getrusage() would also count what the launcher held before it became this program. */
void machine_note_memory(void)
{
    static uint64_t noted_kib;
    uint64_t peak_kib = thread_state_number(gettid(), "VmHWM:", 10);
    if (peak_kib > noted_kib + noted_kib / 1024)
        definitions_add_fact(OF_RANK, "peak_memory_bytes", "%" PRIu64,
                             (noted_kib = peak_kib) << 10);
}
