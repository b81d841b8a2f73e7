#include "tools/run/program_file.h"

#include "formats/file_io.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

char *program_file_find(const char *word)
{
    char *path = g_find_program_in_path(word);
    return !path && g_file_test(word, G_FILE_TEST_IS_REGULAR) && access(word, X_OK) == 0
               ? g_canonicalize_filename(word, NULL)
               : path;
}

bool program_file_open(struct program_file *file, const char *word)
{
    file->path = program_file_find(word);
    CLEANUP(close_fd)
    int fd = file->path ? open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    elf_version(EV_CURRENT);
    file->mode = status.st_mode;
    file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    return elf_kind(file->elf) == ELF_K_ELF && elf_cntl(file->elf, ELF_C_FDREAD) == 0;
}

void program_file_release(struct program_file *file)
{
    elf_end(file->elf);
    g_free(file->path);
}

bool program_file_names(const struct program_file *file, const char *start, bool *is_defined)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        bool has_symbols = gelf_getshdr(section, &header) &&
                           (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB);
        for (int index = 0; has_symbols && gelf_getsym(elf_getdata(section, NULL), index, &symbol);
             index++) {
            const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
            if (!name || g_ascii_strncasecmp(name, start, strlen(start)) != 0)
                continue;
            if (is_defined)
                *is_defined = symbol.st_shndx != SHN_UNDEF;
            return true;
        }
    }
    return false;
}
