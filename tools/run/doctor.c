#include "tools/run/doctor.h"

#include "analysis/registry.h"
#include "analysis/table/writers.h"
#include "formats/file_io.h"
#include "formats/recording_layout.h"
#include "tools/command.h"
#include "tools/mpi_loader.h"
#include "tools/own_files.h"
#include "tools/run/checking.h"
#include "tools/run/job.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>

static void say(const char *subject, bool is_there, const char *text)
{
    g_autofree char *lead = g_strdup_printf("%-14s%-5s", subject, is_there ? "yes" : "no");
    g_autofree char *plain = printable_text(text, -1);
    write_wrapped(stdout, lead, plain);
}

static void check_mpi(const char *title, const char *family, const char *packages)
{
    g_autofree char *advice =
        g_strdup_printf("Load its module, or install %s, and build Ranktape again.", packages);
    const char *path = "";
    bool is_there = mpi_load(family, &path, NULL);
    say(title, is_there, is_there ? path : advice);
}

static void check_launchers(void)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (const char *const *name = (const char *[]){"mpirun", "mpiexec", "srun", NULL}; *name;
         name++) {
        g_autofree char *path = g_find_program_in_path(*name);
        if (path)
            g_string_append_printf(found, "%s%s", found->len ? ", " : "", path);
    }
    say("Launcher", found->len, found->len ? found->str : "Load your MPI's module.");
}

static void check_openmp(void)
{
    const char *with_ompt = NULL;
    for (const char *const *name =
             (const char *[]){"libiomp5.so", "libomp.so", "libomp.so.5", NULL};
         *name; name++)
        with_ompt = dlopen(*name, RTLD_LAZY) ? *name : with_ompt;
    say("OMPT", with_ompt,
        with_ompt
            ? with_ompt
            : "Only LLVM's and Intel's OpenMP have it (libomp-dev). GCC's is recorded without.");
}

static const char *fact_of(const struct table *machine, const char *name)
{
    for (size_t row = 0; row < table_row_count(machine); row++) {
        if (g_str_equal(text_or(table_cell(machine, row, "fact"), ""), name))
            return text_or(table_cell(machine, row, "value"), "");
    }
    return "";
}

static void explain_lack_of_counters(GString *text, const char *papi_failure)
{
    char level[16];
    read_short_file("/proc/sys/kernel/perf_event_paranoid", level, sizeof level);
    if (strtol(level, NULL, 10) > 2)
        g_string_append(text, "Ask the administrator for: sysctl kernel.perf_event_paranoid=2.");
    else if (*papi_failure)
        g_string_append_printf(
            text, "PAPI is off: %s.%s", papi_failure,
            strstr(papi_failure, "libpfm")
                ? " The CPU may be newer than libpfm; put a newer libpfm.so.4 on "
                  "LD_LIBRARY_PATH."
                : "");
    else
        g_string_append(text, "PAPI finds no hardware counters, as in most virtual machines; "
                              "papi_avail says more.");
    g_string_append(text, " --level 2 counts operations without them.");
}

static bool read_trial(const struct timeline *timeline, G_GNUC_UNUSED void *data, GError **error)
{
    CLEANUP(selection_release) struct selection all = {0};
    CLEANUP(table_release) struct table machine = {0};
    CLEANUP(table_release) struct table counters = {0};
    if (!selection_parse(&all, &(struct selection_text){0}, timeline, error) ||
        !analysis_run(analysis_find("machine", NULL), timeline, &all, &machine, error) ||
        !analysis_run(analysis_find("counters", NULL), timeline, &all, &counters, error))
        return false;
    bool is_quick = strstr(fact_of(&machine, "clock"), "counter");
    say("Fast clock", is_quick,
        is_quick ? fact_of(&machine, "clock")
                 : "The kernel does not trust the processor's counter, so each call costs about 40 "
                   "ns more. See /sys/devices/system/clocksource.");
    say("Samples", *fact_of(&machine, "sampler"),
        *fact_of(&machine, "sampler") ? fact_of(&machine, "sampler")
                                      : "Unset TRACE_SAMPLE_INTERVAL.");

    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t row = 0; row < table_row_count(&counters); row++)
        g_string_append_printf(names, "%s%s", row ? ", " : "",
                               text_or(table_cell(&counters, row, "counter"), ""));
    bool has_counters = names->len;
    if (!has_counters)
        explain_lack_of_counters(names, fact_of(&machine, PAPI_FAILURE_FACT));
    say("Counters", has_counters, names->str);
    return true;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

/* Only a recording tells what a recording gets. */
static bool try_recording(GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("ranktape-XXXXXX", error);
    if (!folder)
        return false;
    CLEANUP(launch_release) struct launch launch = {0};
    CLEANUP(job_release) struct job job = {0};
    CLEANUP(close_fd) int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    launch_init(&launch, (char *[]){"ls", "/", NULL}, child_inherited_environment());
    launch_set(&launch, "TRACE_DIR", folder);
    bool is_done = job_run(&job, &launch, nowhere, error);
    say("Recording", job.recording,
        job.recording ? "A trial was recorded." : "The trial failed; see above.");
    is_done =
        is_done && (!job.recording || command_use_timeline(job.recording, read_trial, NULL, error));
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return is_done;
}

static void check_command(const char *title, const char *name, const char *advice)
{
    g_autofree char *path = own_file(name, NULL);
    say(title, path, path ? path : advice);
}

static void check_engines(void)
{
    g_autofree char *valgrind = g_find_program_in_path("valgrind"),
                    *archer = checking_find_archer(NULL, NULL);
    say("Valgrind", valgrind, valgrind ? valgrind : "--check needs it. " VALGRIND_ADVICE);
    say("Archer", archer, archer ? archer : "--check threads needs it for OpenMP. " ARCHER_ADVICE);
    g_autofree char *debugger = g_find_program_in_path("gdb");
    say("Debugger", debugger, debugger ? debugger : "trace-check --attach needs gdb. Install it.");
}

bool doctor_report(GError **error)
{
    check_mpi("Open MPI", "openmpi", "libopenmpi-dev");
    check_mpi("MPICH", "mpich", "libmpich-dev");
    check_launchers();
    if (!try_recording(error))
        return false;
    check_openmp();
    check_engines();
    check_command("Loops", "trace-cqa",
                  "Install llvm-19-dev and libzydis-dev, and build Ranktape again.");
    check_command("Viewer", "trace-view",
                  "Install it on your own machine, and open HOST:run/ from there.");
    return true;
}
