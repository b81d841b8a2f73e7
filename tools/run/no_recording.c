/* Why a job left no recording. */
#include "formats/file_io.h"
#include "tools/run/job.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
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
static const char *find_mpi_fault(Elf *elf)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        bool has_symbols = gelf_getshdr(section, &header) &&
                           (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB);
        for (int index = 0; has_symbols && gelf_getsym(elf_getdata(section, NULL), index, &symbol);
             index++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && g_ascii_strncasecmp(name, "MPI_Init", strlen("MPI_Init")) == 0)
                return symbol.st_shndx != SHN_UNDEF
                           ? "has MPI linked into it; link it to MPI's shared library"
                           : "ended before MPI had started, or uses another MPI than the Open MPI "
                             "or MPICH that Ranktape was built for (see trace-run --doctor)";
        }
    }
    return NULL;
}

static const char *find_fault(const char *path)
{
    CLEANUP(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    const char *fault =
        elf_kind(elf) != ELF_K_ELF ? NULL
        : !has_interpreter(elf)
            ? "is a static binary, into which no library can be loaded; link it without -static"
        : gelf_getclass(elf) != ELFCLASS64 ? "is a 32-bit program"
        : status.st_mode & (S_ISUID | S_ISGID)
            ? "is set-user-ID or set-group-ID, and so ignores LD_PRELOAD"
            : find_mpi_fault(elf);
    elf_end(elf);
    return fault;
}

char *explain_no_recording(const struct launch *launch, const char *folder, struct ending ending)
{
    if (g_mkdir_with_parents(folder, 0777) != 0 || access(folder, W_OK | X_OK) != 0)
        return g_strdup_printf("%s cannot be written (%s); name another folder with --dir", folder,
                               g_strerror(errno));
    for (char **word = (char **)launch->words->pdata + launch->program; *word; word++) {
        g_autofree char *found = g_find_program_in_path(*word);
        const char *fault =
            found || access(*word, X_OK) == 0 ? find_fault(found ? found : *word) : NULL;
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
