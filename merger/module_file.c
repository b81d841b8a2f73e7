#include "merger/module_file.h"

#include "formats/definition_reader.h"
#include "formats/recording_encode.h"

#include <sys/stat.h>
#include <unistd.h>

bool module_file_open(struct module_file *file, const char *path, int fd, GError **error)
{
    static const Dwfl_Callbacks callbacks = {
        .find_elf = dwfl_build_id_find_elf,
        .find_debuginfo = dwfl_standard_find_debuginfo,
        .section_address = dwfl_offline_section_address,
    };
    file->session = dwfl_begin(&callbacks);
    file->module = file->session ? dwfl_report_elf(file->session, "", path, fd, 0, true) : NULL;
    if (!file->module && fd >= 0)
        close(fd);
    if (!file->module || dwfl_report_end(file->session, NULL, NULL) != 0 ||
        !(file->elf = dwfl_module_getelf(file->module, &file->bias)))
        return fail(error, "%s cannot be read: %s", path, dwfl_errmsg(-1));

    const unsigned char *id = NULL;
    Dwarf_Addr id_address;
    int id_bytes = dwfl_module_build_id(file->module, &id, &id_address);
    file->build_id = build_id_text(id, (size_t)CLAMP(id_bytes, 0, MAX_BUILD_ID_BYTES));
    return true;
}

bool module_file_open_recorded(struct module_file *file, const char *path, const char *build_id,
                               int64_t run_unix_ns, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "%s is not on this machine", path);
    if (!module_file_open(file, path, -1, error))
        return false;
    if (!g_str_equal(file->build_id, build_id))
        return fail(error, "%s has been rebuilt since the run", path);
    return *build_id || status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec < run_unix_ns ||
           fail(error, "%s has no build id, and has been rebuilt or copied since the run", path);
}

void module_file_release(struct module_file *file)
{
    dwfl_end(file->session);
    g_free(file->build_id);
}

const struct frame_table *module_file_frame_table(const struct module_file *file, uint64_t *address)
{
    GElf_Phdr segment = {0};
    for (int index = 0; segment.p_type != PT_GNU_EH_FRAME; index++) {
        if (!gelf_getphdr(file->elf, index, &segment))
            return NULL;
    }
    const Elf_Data *data =
        elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_WORD);
    const struct frame_table *table = data ? data->d_buf : NULL;
    *address = segment.p_vaddr;
    return table && data->d_size >= sizeof *table && table->form == USUAL_FRAME_TABLE_FORM &&
                   table->entry_count <= (data->d_size - sizeof *table) / sizeof *table->entries
               ? table
               : NULL;
}
