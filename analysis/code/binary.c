#include "analysis/code/binary.h"

#include "merger/function_names.h"

static bool choose_machine(struct binary *binary, const GElf_Ehdr *header, GError **error)
{
    binary->is_object = header->e_type == ET_REL;
    binary->machine = header->e_machine == EM_X86_64 ? MACHINE_X86_64
                      : header->e_machine == EM_386  ? MACHINE_X86
                                                     : MACHINE_ARM64;
    if (header->e_type == ET_CORE)
        return fail(error, "%s: is a core dump, not a program", binary->name);
    return (header->e_ident[EI_DATA] == ELFDATA2LSB &&
            (binary->machine != MACHINE_ARM64 || header->e_machine == EM_AARCH64)) ||
           fail(error, "%s: is for another machine than x86-64, 32-bit x86 or Arm64", binary->name);
}

static void take_section(struct binary *binary, Elf_Scn *section, size_t names)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS)
        return;
    const char *name = elf_strptr(binary->file.elf, names, header.sh_name);
    Elf_Data *data = elf_getdata(section, NULL);
    if (!name || !data || !data->d_buf || !data->d_size)
        return;
    if (g_str_equal(name, ".comment") && !((char *)data->d_buf)[data->d_size - 1]) {
        /* The C library's start-up files come first, and add GCC to every program. */
        const char *clang = memmem(data->d_buf, data->d_size, "clang", strlen("clang"));
        binary->comment =
            clang ? clang : (char *)data->d_buf + (data->d_size > 1 && !*(char *)data->d_buf);
    }
    if (g_str_equal(name, ".got.plt") || (g_str_equal(name, ".got") && !binary->offset_table))
        binary->offset_table = header.sh_addr;
    if (header.sh_flags & SHF_ALLOC && header.sh_addr + data->d_size > header.sh_addr)
        *VECTOR_ADD(binary->regions) =
            (struct region){header.sh_addr, data->d_size, data->d_buf,
                            header.sh_flags & SHF_EXECINSTR, g_str_has_prefix(name, ".plt")};
}

/* Returns false if the file ends before one of them does. */
static bool take_segments(struct binary *binary, uint8_t *image, size_t size_bytes)
{
    bool has_sections = binary->regions.count;
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(binary->file.elf, index, &segment); index++) {
        if (segment.p_type != PT_LOAD || !segment.p_filesz)
            continue;
        if (segment.p_offset > size_bytes || segment.p_filesz > size_bytes - segment.p_offset)
            return false;
        if (!has_sections && segment.p_vaddr + segment.p_filesz > segment.p_vaddr)
            *VECTOR_ADD(binary->regions) =
                (struct region){segment.p_vaddr, segment.p_filesz, image + segment.p_offset,
                                segment.p_flags & PF_X};
    }
    return true;
}

static int compare_regions(const void *left, const void *right)
{
    uint64_t one = ((const struct region *)left)->address,
             other = ((const struct region *)right)->address;
    return (one > other) - (one < other);
}

bool binary_read(struct binary *binary, const char *name, GError **error)
{
    Elf *elf = binary->file.elf;
    GElf_Ehdr header;
    size_t size_bytes = 0, names = 0;
    binary->name = printable_text(name, -1);
    binary->comment = "";
    uint8_t *image = (uint8_t *)elf_rawfile(elf, &size_bytes);
    if (!image || !gelf_getehdr(elf, &header))
        return fail(error, "%s cannot be read: %s", name, elf_errmsg(-1));
    if (!choose_machine(binary, &header, error))
        return false;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        take_section(binary, section, names);
    if (header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > size_bytes ||
        !take_segments(binary, image, size_bytes))
        return fail(error, "%s: is cut off after %zu bytes", name, size_bytes);
    if (binary->regions.count)
        qsort(binary->regions.items, binary->regions.count, sizeof(struct region), compare_regions);
    /* Only a damaged file's overlap, and an address must have one meaning. */
    for (size_t index = 1; index < binary->regions.count; index++) {
        struct region *earlier = &binary->regions.items[index - 1];
        earlier->size_bytes = MIN(earlier->size_bytes, earlier[1].address - earlier->address);
    }
    binary_relocate(binary);
    return binary_find_routines(binary, error);
}

void binary_release(struct binary *binary)
{
    module_file_release(&binary->file);
    g_free(binary->name);
    g_free(binary->regions.items);
    g_free(binary->routines.items);
    g_free(binary->symbols.items);
    int_map_release(&binary->imports);
}

const struct region *binary_region(const struct binary *binary, uint64_t address)
{
    size_t count = VECTOR_COUNT_UP_TO(binary->regions, address, address);
    const struct region *region = count ? &binary->regions.items[count - 1] : NULL;
    return region && address - region->address < region->size_bytes ? region : NULL;
}

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t size_bytes)
{
    const struct region *region = binary_region(binary, address);
    return region && size_bytes <= region->size_bytes - (address - region->address)
               ? region->bytes + (address - region->address)
               : NULL;
}

const struct routine *binary_routine(const struct binary *binary, uint64_t address)
{
    size_t count = VECTOR_COUNT_UP_TO(binary->routines, address, address);
    return count && address < binary->routines.items[count - 1].end
               ? &binary->routines.items[count - 1]
               : NULL;
}

const char *binary_import(const struct binary *binary, uint64_t address)
{
    const struct int_map_entry *known = int_map_find(&binary->imports, address);
    return known ? (const char *)(intptr_t)known->first : NULL;
}

char *routine_name(const struct binary *binary, const struct routine *routine)
{
    return routine->symbol ? readable_name(routine->symbol)
                           : name_by_address(binary->name, routine->address);
}
