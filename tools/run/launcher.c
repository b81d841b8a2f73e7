#include "tools/run/launcher.h"

#include "tools/run/program_file.h"

#include <fnmatch.h>

#define OWN_VARIABLES "@(LD_PRELOAD|LD_LIBRARY_PATH|OMP_NUM_THREADS|TRACE_+([A-Z_]))"
#define ENV_LIST "mca_base_env_list"
#define PMIX_PATTERNS "PMIX_MCA_pmdl_ompi_include_envars"
#define TUNE_FILES "OMPI_MCA_mca_base_envar_file_prefix"

static bool matches(const char *patterns, const char *text)
{
    return fnmatch(patterns, text, FNM_EXTMATCH) == 0;
}

static const char *word_at(const struct launch *launch, guint index)
{
    return index < launch->words->len ? launch->words->pdata[index] : "";
}

static void replace_word(struct launch *launch, guint index, char *word)
{
    g_free(launch->words->pdata[index]);
    launch->words->pdata[index] = word;
}

static void insert_word(struct launch *launch, guint index, const char *word)
{
    g_ptr_array_insert(launch->words, (gint)index, g_strdup(word));
    launch->program += index <= launch->program;
}

static enum launcher_kind kind_of(const char *word)
{
    g_autofree char *name = g_path_get_basename(word), *version = NULL;
    if (g_str_equal(name, "srun"))
        return LAUNCHER_SLURM;
    if (!matches("@(mpirun|mpiexec|orterun|prterun|oshrun)?(.*)", name) ||
        g_str_has_suffix(name, ".sh"))
        return matches("@(aprun|jsrun|ibrun|lrun)", name) ? LAUNCHER_UNKNOWN : LAUNCHER_NONE;
    if (!g_spawn_sync(NULL, (char *[]){(char *)word, "--version", NULL}, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &version, NULL,
                      NULL, NULL))
        return LAUNCHER_UNKNOWN;
    return matches("*@(Open MPI|OpenRTE)*", version) ? LAUNCHER_OPEN_MPI
           : matches("*@(HYDRA|Intel)*", version)    ? LAUNCHER_MPICH
                                                     : LAUNCHER_UNKNOWN;
}

static void find_launcher(struct launch *launch)
{
    bool is_wrapped =
        matches("?(*/)@(env|time|timeout|nice|nohup|stdbuf|taskset|numactl)", word_at(launch, 0));
    for (guint at = 0; at < (is_wrapped ? launch->words->len : 1) && !launch->kind; at++) {
        launch->kind = kind_of(word_at(launch, at));
        launch->launcher = launch->kind ? at : 0;
    }
}

/* Only values that could pass for a program matter, such as `node` after `--map-by`. */
static guint value_count(const char *option, const char *next)
{
    if (matches("-?(-)@(?(g|prte|pmix)mca|?(g)env)", option))
        return strchr(next, '=') ? 1 : 2;
    return matches(
        "-?(-)@(*-by|bind-to|host?(s)|@(host|machine|rank)file|job-name|partition|account|qos|"
        "constraint|output?(-filename)|error|input|nodelist|launcher*|prefix|wd?(ir)|chdir|path|["
        "HfxJpAwCD])",
        option);
}

static guint find_program(const struct launch *launch, guint at)
{
    for (; at < launch->words->len;
         at += 1 + value_count(word_at(launch, at), word_at(launch, at + 1))) {
        const char *word = word_at(launch, at);
        g_autofree char *path = *word == '-' ? NULL : program_file_find(word);
        bool may_be_value = matches("-?(-)+([a-zA-Z_-])", word_at(launch, at - 1));
        if (*word != '-' && (path || !may_be_value))
            break;
    }
    return MIN(at, launch->words->len);
}

static void absorb_settings(struct launch *launch)
{
    for (guint at = launch->launcher + 1; at < launch->program; at++) {
        const char *option = word_at(launch, at), *setting = word_at(launch, at + 1);
        bool is_x = launch->kind == LAUNCHER_OPEN_MPI && matches("-?(-)x", option);
        if ((!is_x && (launch->kind != LAUNCHER_MPICH || !matches("-?(-)?(g)env", option))) ||
            !matches(OWN_VARIABLES "?(=*)", setting))
            continue;
        g_autofree char *name = g_strndup(setting, strcspn(setting, "="));
        const char *sign = strchr(setting, '=');
        guint count = sign || is_x ? 2 : 3;
        g_autofree char *value = g_strdup(sign   ? sign + 1
                                          : is_x ? launch_get(launch, name)
                                                 : word_at(launch, at + 2));
        if (at + count > launch->program)
            break;
        if (value)
            launch_set(launch, name, value);
        g_ptr_array_remove_range(launch->words, at--, count);
        launch->program -= count;
    }
}

/* What `env` sets would otherwise undo our own settings. */
static void absorb_assignments(struct launch *launch, guint env)
{
    bool is_env = matches("?(*/)env", word_at(launch, env));
    for (guint at = env + 1; is_env && matches("+([a-zA-Z0-9_])=*", word_at(launch, at)); at++) {
        const char *word = word_at(launch, at);
        g_autofree char *name = g_strndup(word, strcspn(word, "="));
        if (matches(OWN_VARIABLES, name)) {
            launch_set(launch, name, word + strlen(name) + 1);
            g_ptr_array_remove_index(launch->words, at--);
        }
    }
}

static bool has_several_programs(const struct launch *launch)
{
    return g_ptr_array_find_with_equal_func(launch->words, ":", g_str_equal, NULL);
}

void launch_init(struct launch *launch, char **words, char **environment)
{
    *launch = (struct launch){g_ptr_array_new_with_free_func(g_free), g_strdupv(environment),
                              g_ptr_array_new_with_free_func(g_free)};
    for (; *words; words++)
        g_ptr_array_add(launch->words, g_strdup(*words));
    for (; *environment; environment++) {
        if (matches("TRACE_+([A-Z_])=*", *environment))
            g_ptr_array_add(launch->forwarded, g_strndup(*environment, strcspn(*environment, "=")));
    }
    absorb_assignments(launch, 0);
    find_launcher(launch);
    launch->program = launch->kind ? find_program(launch, launch->launcher + 1) : 0;
    absorb_settings(launch);
    if (!has_several_programs(launch))
        absorb_assignments(launch, launch->program);
}

void launch_release(struct launch *launch)
{
    g_clear_pointer(&launch->words, g_ptr_array_unref);
    g_clear_pointer(&launch->forwarded, g_ptr_array_unref);
    g_clear_pointer(&launch->environment, g_strfreev);
}

const char *launch_get(const struct launch *launch, const char *name)
{
    return g_environ_getenv(launch->environment, name);
}

static void set_here(struct launch *launch, const char *name, const char *value)
{
    launch->environment = g_environ_setenv(launch->environment, name, value, true);
}

void launch_set(struct launch *launch, const char *name, const char *value)
{
    set_here(launch, name, value);
    if (!g_ptr_array_find_with_equal_func(launch->forwarded, name, g_str_equal, NULL))
        g_ptr_array_add(launch->forwarded, g_strdup(name));
}

/* The word that ends in the number, or 0. */
static guint find_rank_count(const struct launch *launch)
{
    for (guint at = launch->launcher + 1; at < launch->program; at++) {
        if (matches("@(-n|--ntasks=)+([0-9])", word_at(launch, at)) ||
            matches(launch->kind == LAUNCHER_OPEN_MPI ? "-?(-)@(n|np|c)" : "-?(-)@(n|np|ntasks)",
                    word_at(launch, at - 1)))
            return at;
    }
    return 0;
}

unsigned launch_rank_count(const struct launch *launch)
{
    guint at = find_rank_count(launch);
    const char *word = at ? word_at(launch, at) : "";
    return (unsigned)g_ascii_strtoull(word + strcspn(word, "0123456789"), NULL, 10);
}

static bool fill_in(struct launch *launch, const char *blank, const char *number)
{
    bool has_any = false;
    for (guint at = 0; at < launch->words->len; at++) {
        GString *word = g_string_new(word_at(launch, at));
        has_any |= g_string_replace(word, blank, number, 0) > 0;
        replace_word(launch, at, g_string_free(word, false));
    }
    return has_any;
}

bool launch_set_rank_count(struct launch *launch, unsigned count)
{
    g_autofree char *number = g_strdup_printf("%u", count);
    bool has_blank = fill_in(launch, "{ranks}", number);
    if (!launch->kind || has_several_programs(launch))
        return has_blank;
    guint at = find_rank_count(launch);
    const char *old = word_at(launch, at);
    if (at) {
        replace_word(launch, at,
                     g_strdup_printf("%.*s%s", (int)strcspn(old, "0123456789"), old, number));
    } else {
        insert_word(launch, launch->launcher + 1, number);
        insert_word(launch, launch->launcher + 1, "-n");
    }
    return true;
}

void launch_set_thread_count(struct launch *launch, unsigned count)
{
    g_autofree char *number = g_strdup_printf("%u", count);
    fill_in(launch, "{threads}", number);
    launch_set(launch, "OMP_NUM_THREADS", number);
}

/* A launcher may look for the program there, but a wrapper does not. */
static void name_working_folder(struct launch *launch, guint at)
{
    g_autofree char *on_path = g_find_program_in_path(word_at(launch, at)),
                    *anywhere = program_file_find(word_at(launch, at));
    if (launch->kind && !on_path && anywhere)
        replace_word(launch, at, g_steal_pointer(&anywhere));
}

void launch_wrap_programs(struct launch *launch, const char *const *words)
{
    for (guint at = launch->words->len; at-- > launch->program;) {
        bool is_first = at == launch->program;
        if (!is_first && !(launch->kind && g_str_equal(word_at(launch, at), ":")))
            continue;
        guint place = is_first ? at : find_program(launch, at + 1);
        name_working_folder(launch, place);
        for (const char *const *word = words; *word; word++)
            g_ptr_array_insert(launch->words, (gint)place++, g_strdup(*word));
    }
}

static char *with_names(const struct launch *launch, const char *start, const char *separator)
{
    GString *list = g_string_new(start);
    for (guint at = 0; at < launch->forwarded->len; at++)
        g_string_append_printf(list, "%s%s", list->len ? separator : "",
                               (char *)launch->forwarded->pdata[at]);
    return g_string_free(list, false);
}

/* Open MPI refuses -x beside a list of the user's. False if there is none. */
static bool extend_open_mpi_list(struct launch *launch)
{
    const char *separator = launch_get(launch, "OMPI_MCA_" ENV_LIST "_delimiter");
    separator = separator ? separator : ";";
    for (guint at = launch->launcher + 1; at + 1 < launch->program; at++) {
        if (g_str_equal(word_at(launch, at), ENV_LIST)) {
            replace_word(launch, at + 1, with_names(launch, word_at(launch, at + 1), separator));
            return true;
        }
    }
    const char *own = launch_get(launch, "OMPI_MCA_" ENV_LIST);
    g_autofree char *list = own ? with_names(launch, own, separator) : NULL;
    if (list)
        set_here(launch, "OMPI_MCA_" ENV_LIST, list);
    return own;
}

/* Each program of `a : b` has its own options. */
static void forward_by_open_mpi(struct launch *launch)
{
    for (guint at = launch->words->len; at-- > launch->launcher;) {
        bool begins_program = at == launch->launcher || g_str_equal(word_at(launch, at), ":");
        for (guint name = 0; begins_program && name < launch->forwarded->len; name++) {
            insert_word(launch, at + 1, launch->forwarded->pdata[name]);
            insert_word(launch, at + 1, "-x");
        }
    }
}

static void forward_by_tune_file(struct launch *launch, const char *path)
{
    g_autofree char *names = with_names(launch, "# For trace-run", "\n-x ");
    g_autofree char *text = g_strconcat(names, "\n", NULL);
    if (!launch_get(launch, TUNE_FILES) && !strchr(path, ',') && !strchr(path, ' ') &&
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL))
        set_here(launch, TUNE_FILES, path);
}

/* Open MPI 5 takes no -x from a tune file. */
static void forward_by_pmix(struct launch *launch)
{
    const char *own = launch_get(launch, PMIX_PATTERNS);
    g_autofree char *patterns = with_names(launch, own ? own : "OMPI_*,OPAL_*", ",");
    set_here(launch, PMIX_PATTERNS, patterns);
}

static void forward_by_mpich(struct launch *launch)
{
    for (guint at = 0; at < launch->forwarded->len; at++) {
        const char *name = launch->forwarded->pdata[at];
        insert_word(launch, launch->launcher + 1, launch_get(launch, name));
        insert_word(launch, launch->launcher + 1, name);
        insert_word(launch, launch->launcher + 1, "-genv");
    }
}

/* NULL if that choice of srun's passes on everything already. */
static char *extend_exports(const struct launch *launch, const char *exports)
{
    return !exports || g_ascii_strncasecmp(exports, "ALL", 3) == 0
               ? NULL
               : with_names(launch, g_ascii_strcasecmp(exports, "NONE") == 0 ? "" : exports, ",");
}

static void forward_by_slurm(struct launch *launch)
{
    for (guint at = launch->launcher + 1; at < launch->program; at++) {
        const char *word = word_at(launch, at);
        const char *option = g_str_has_prefix(word, "--export=")                ? "--export="
                             : g_str_equal(word_at(launch, at - 1), "--export") ? ""
                                                                                : NULL;
        g_autofree char *list = option ? extend_exports(launch, word + strlen(option)) : NULL;
        if (list)
            replace_word(launch, at, g_strconcat(option, list, NULL));
    }
    g_autofree char *list = extend_exports(launch, launch_get(launch, "SLURM_EXPORT_ENV"));
    if (list)
        set_here(launch, "SLURM_EXPORT_ENV", list);
}

void launch_finish(struct launch *launch, const char *tune_path)
{
    if (launch->kind == LAUNCHER_OPEN_MPI && !extend_open_mpi_list(launch))
        forward_by_open_mpi(launch);
    if (launch->kind == LAUNCHER_MPICH)
        forward_by_mpich(launch);
    if (launch->kind == LAUNCHER_NONE && !extend_open_mpi_list(launch) && tune_path)
        forward_by_tune_file(launch, tune_path);
    if (launch->kind == LAUNCHER_NONE)
        forward_by_pmix(launch);
    if (launch->kind == LAUNCHER_SLURM || launch->kind == LAUNCHER_NONE)
        forward_by_slurm(launch);
    g_ptr_array_add(launch->words, NULL);
}
