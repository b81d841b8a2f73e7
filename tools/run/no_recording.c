/* Why a job left no recording. */
#include "tools/run/job.h"
#include "tools/run/program_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(elf, index, &segment); index++) {
        if (segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

/* Whether it takes MPI_Init from a library, or has its own. */
static const char *find_mpi_fault(const struct program_file *file)
{
    bool is_defined;
    return !program_file_names(file, "MPI_Init", &is_defined) ? NULL
           : is_defined ? "has MPI linked into it; link it to MPI's shared library"
                        : "ended before MPI had started, or uses another MPI than the Open MPI "
                          "or MPICH that Ranktape was built for (see trace-run --doctor)";
}

static const char *find_fault(const char *word)
{
    CLEANUP(program_file_release) struct program_file file = {0};
    return !program_file_open(&file, word) ? NULL
           : !has_interpreter(file.elf)
               ? "is a static binary, into which no library can be loaded; link it without -static"
           : gelf_getclass(file.elf) != ELFCLASS64 ? "is a 32-bit program"
           : file.mode & (S_ISUID | S_ISGID)
               ? "is set-user-ID or set-group-ID, and so ignores LD_PRELOAD"
               : find_mpi_fault(&file);
}

char *explain_no_recording(const struct launch *launch, const char *folder, struct ending ending)
{
    if (g_mkdir_with_parents(folder, 0777) != 0 || access(folder, W_OK | X_OK) != 0)
        return g_strdup_printf("%s cannot be written (%s); name another folder with --dir", folder,
                               g_strerror(errno));
    for (char **word = (char **)launch->words->pdata + launch->program; *word; word++) {
        const char *fault = find_fault(*word);
        if (fault)
            return g_strconcat(*word, " ", fault, NULL);
    }
    if (ending.status)
        return g_strdup("the command failed before any program began to record");
    return g_strdup(launch->kind ? "no process started MPI, or the ranks do not share this folder. "
                                   "For a program without MPI, leave out the launcher"
                                 : "the command started only shells and the system's tools. Put "
                                   "trace-run right before the program");
}
