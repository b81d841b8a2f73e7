#include "tools/run/checking.h"

#include "formats/recording_layout.h"
#include "tools/command.h"
#include "tools/run/program_file.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>

#define USUAL_THREADS "4"

/* Archer asks for the first, which would also hide the order of locks, and races in memcpy(). It
 * reads only numbers, so the second undoes that without its warning. Its runtime's reports are
 * dropped later. */
#define WATCH_LIBRARY_CALLS "ignore_noninstrumented_modules=1 ignore_noninstrumented_modules=no "

/* Each rank runs one of these, which end by becoming the program. Only there is the host known. */
#define NAME_LOG                                                                                   \
    "RANKTAPE_LOG=\"$TRACE_DIR/.${" JOB_VARIABLE "}" ENGINE_LOGS                                   \
    "\"; mkdir -p \"$RANKTAPE_LOG\"; "                                                             \
    "export RANKTAPE_LOG=\"$RANKTAPE_LOG/$(uname -n)\"; "
#define START_VALGRIND NAME_LOG "exec \"$@\""
#define START_SANITIZED                                                                            \
    NAME_LOG "export TSAN_OPTIONS=\"$TSAN_OPTIONS log_path=\\\"$RANKTAPE_LOG\\\"\" "               \
             "LD_PRELOAD=\"$1${1:+:}$LD_PRELOAD\"; shift; exec \"$@\""

/* Open MPI's own threads and locks make many reports, which all count towards Valgrind's limit. */
static const char *const valgrind_options[] = {"-q",
                                               "--xml=yes",
                                               "--xml-file=%q{RANKTAPE_LOG}.%p",
                                               "--error-limit=no",
                                               "--num-callers=30",
                                               "--keep-debuginfo=yes",
                                               "--fair-sched=try",
                                               "--vgdb=no",
                                               "--child-silent-after-fork=yes",
                                               "--trace-children=yes",
                                               "--trace-children-skip=*/orted,*/prte,*/prted,*/ssh",
                                               NULL};

static const char *const engine_options[ENGINES][5] = {
    [ENGINE_LEAKS] = {"--tool=memcheck", "--leak-check=full", "--show-leak-kinds=definite",
                      "--undef-value-errors=no"},
    [ENGINE_MEMORY] = {"--tool=memcheck", "--leak-check=full", "--show-leak-kinds=definite",
                       "--track-origins=yes"},
    [ENGINE_HELGRIND] = {"--tool=helgrind"},
};

char *checking_find_archer(const char *runtime, char **found)
{
    struct link_map *loaded = NULL;
    for (const char *const *name = (const char *[]){"libomp.so", "libomp.so.5", NULL};
         *name && !runtime; name++) {
        void *library = dlopen(*name, RTLD_LAZY);
        runtime = library && dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : NULL;
    }
    g_autofree char *real = runtime ? realpath(runtime, NULL) : NULL;
    g_autofree char *folder = real ? g_path_get_dirname(real) : NULL,
                    *archer = folder ? g_build_filename(folder, "libarcher.so", NULL) : NULL;
    if (found)
        *found = g_strdup(real);
    return archer && g_file_test(archer, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&archer) : NULL;
}

/* What the command's programs were built with. */
struct build {
    bool has_thread_sanitizer;
    bool has_address_sanitizer;
    bool has_openmp;
    char *runtime; /* LLVM's OpenMP, if one is linked to it */
};

static void build_release(struct build *build)
{
    g_free(build->runtime);
}

static void find_runtime(struct build *build, const char *program, char **environment)
{
    g_autofree char *needs = NULL;
    g_autoptr(GRegex) pattern =
        g_regex_new("=> (/.*/lib(?:omp|iomp5)\\.so\\S*) \\(", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    if (!g_spawn_sync(NULL, (char *[]){"ldd", (char *)program, NULL}, environment,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &needs, NULL,
                      NULL, NULL))
        return;
    if (!build->runtime && g_regex_match(pattern, needs, 0, &found))
        build->runtime = g_match_info_fetch(found, 1);
    build->has_openmp |= build->runtime || strstr(needs, "libgomp.so");
}

static void examine(struct build *build, const struct launch *launch)
{
    for (guint at = launch->program; at < launch->words->len; at++) {
        CLEANUP(program_file_release) struct program_file file = {0};
        if (!program_file_open(&file, launch->words->pdata[at]))
            continue;
        build->has_address_sanitizer |= program_file_names(&file, "__asan_init", NULL);
        if (program_file_names(&file, "__tsan_init", NULL)) {
            build->has_thread_sanitizer = true;
            find_runtime(build, file.path, launch->environment);
        }
        build->has_openmp |= program_file_names(&file, "GOMP_parallel", NULL) ||
                             program_file_names(&file, "__kmpc_fork_call", NULL);
    }
}

/* Without Archer, or with GCC's runtime, every barrier of OpenMP would look like a race. */
static bool choose_sanitizer(struct checking *checking, const struct build *build, GError **error)
{
    checking->engine = &engines[ENGINE_SANITIZER];
    if (build->has_openmp && build->runtime)
        checking->archer = checking_find_archer(build->runtime, NULL);
    if (build->has_openmp && !checking->archer)
        checking->archer = checking_find_archer(NULL, &checking->openmp);
    return !build->has_openmp || checking->archer ||
           fail(error, "--check threads needs Archer for an OpenMP program. " ARCHER_ADVICE);
}

bool checking_choose(struct checking *checking, const char *check, const struct launch *launch,
                     GError **error)
{
    CLEANUP(build_release) struct build build = {0};
    examine(&build, launch);
    checking->engine = engines;
    while (!g_str_equal(checking->engine->check, check))
        checking->engine++;
    bool is_of_threads = checking->engine == &engines[ENGINE_HELGRIND];
    if (is_of_threads && build.has_thread_sanitizer)
        return choose_sanitizer(checking, &build, error);
    if (build.has_thread_sanitizer || build.has_address_sanitizer)
        return fail(error,
                    "--check %s needs Valgrind, which cannot run a program that was built with "
                    "-fsanitize; build it with -g alone",
                    check);
    if (!(checking->valgrind = g_find_program_in_path("valgrind")))
        return fail(error, "--check %s needs Valgrind, which is not on the PATH. " VALGRIND_ADVICE,
                    check);
    if (is_of_threads && build.has_openmp)
        command_note("Helgrind finds no races once OpenMP is used; for those, build with -g "
                     "-fsanitize=thread");
    return true;
}

static void set_unless_set(struct launch *launch, const char *name, const char *value)
{
    if (!launch_get(launch, name))
        launch_set(launch, name, value);
}

/* Clang's sanitizer names no line without a symbolizer, and looks only for its own version's. */
static char *symbolizer_option(void)
{
    g_autofree char *path = g_find_program_in_path("llvm-symbolizer");
    glob_t found = {0};
    if (!path && glob("/usr/lib/llvm-*/bin/llvm-symbolizer", 0, NULL, &found) == 0)
        path = g_strdup(found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
    return path ? g_strdup_printf("external_symbolizer_path=\"%s\" ", path)
                : g_strdup("allow_addr2line=1 ");
}

static void apply_sanitizer(const struct checking *checking, struct launch *launch)
{
    const char *own = launch_get(launch, "TSAN_OPTIONS");
    g_autofree char *symbolizer = symbolizer_option();
    g_autofree char *options = g_strconcat(
        "exitcode=0 second_deadlock_stack=1 history_size=4 ", symbolizer,
        checking->archer ? WATCH_LIBRARY_CALLS : "", own ? own : "",
        " color=never log_exe_name=0 stack_trace_format='" SANITIZER_FRAME_FORMAT "'", NULL);
    launch_set(launch, "TSAN_OPTIONS", options);
    if (checking->archer) {
        launch_set(launch, "OMP_TOOL_LIBRARIES", checking->archer);
        launch_set(launch, "OMP_TOOL", "enabled");
        /* A rank that is bound to a core would get one thread, and so no race. */
        set_unless_set(launch, "OMP_NUM_THREADS", USUAL_THREADS);
    }
    launch_wrap_programs(launch, (const char *[]){"/bin/sh", "-c", START_SANITIZED, "trace-run",
                                                  checking->openmp ? checking->openmp : "", NULL});
}

static void apply_valgrind(const struct checking *checking, struct launch *launch)
{
    /* Memcheck does not see another process write into this one, nor threads gain by spinning. */
    set_unless_set(launch, "OMPI_MCA_btl_vader_single_copy_mechanism", "none");
    set_unless_set(launch, "OMP_WAIT_POLICY", "passive");
    set_unless_set(launch, "HWLOC_COMPONENTS", "-x86"); /* each rank would warn of it */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/bin/sh", "-c", START_VALGRIND, "trace-run",
                            checking->valgrind, NULL);
    g_strv_builder_addv(builder, (const char **)engine_options[checking->engine - engines]);
    g_strv_builder_addv(builder, (const char **)valgrind_options);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    launch_wrap_programs(launch, (const char *const *)words);
}

void checking_apply(const struct checking *checking, struct launch *launch)
{
    launch_set(launch, "TRACE_DISTURBED", checking->engine->disturbance);
    launch_set(launch, "TRACE_SAMPLE_INTERVAL", "off");
    launch_set(launch, "TRACE_COUNTERS", "none");
    set_unless_set(launch, "UCX_MEM_EVENTS", "no"); /* its hooks in mmap() crash a sanitizer */
    (checking->valgrind ? apply_valgrind : apply_sanitizer)(checking, launch);
}

void checking_release(struct checking *checking)
{
    g_free(checking->valgrind);
    g_free(checking->archer);
    g_free(checking->openmp);
}
