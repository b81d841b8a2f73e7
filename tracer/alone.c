/* Decides whether this process is the program without MPI that trace-run was asked to record. */
#include "formats/recording_layout.h"
#include "tracer/lookup.h"
#include "tracer/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static bool matches(const char *patterns, const char *text)
{
    return text && fnmatch(patterns, text, FNM_EXTMATCH) == 0;
}

/* A job script's `cp` and `mkdir` are not the program. An interpreter that it starts may be. */
bool preload_is_alone(void)
{
    const char *leader = getenv(ALONE_VARIABLE), *name = program_invocation_short_name;
    if (!leader || getenv("PMIX_RANK") || getenv("PMI_RANK") ||
        lookup_symbol(RTLD_NEXT, "PMPI_Initialized") ||
        matches(
            "@(sh|bash|dash|zsh|ksh|csh|tcsh|env|time|timeout|nice|nohup|stdbuf|taskset|numactl|"
            "mpirun*|mpiexec*|orte*|prte*|hydra_*|srun|ssh|trace-*|"
            "valgrind*|apptainer|singularity|starter*|podman*|unshare|bwrap)",
            name))
        return false;
    return strtol(leader, NULL, 10) == getpid() || matches("python*", name) ||
           !matches("?(/usr)/?(s)bin/*", (const char *)getauxval(AT_EXECFN));
}
