/* Names what a binary imports. In an object file it also does the linker's work on our own copy, or
 * every call would go nowhere and every global would alias every other. elfutils has already
 * applied the absolute relocations that it could. */
#include "analysis/code/binary.h"

enum {
    FIRST_MADE_UP_ADDRESS = 1 << 26,
    MADE_UP_SPACING = 1 << 14,
};

struct relocation {
    uint8_t *bytes;
    uint64_t place;
    uint64_t target;
    unsigned type;
};

static void put_field(uint8_t *bytes, uint64_t value, unsigned shift, unsigned bits)
{
    uint32_t word, mask = (uint32_t)((UINT64_C(1) << bits) - 1) << shift;
    memcpy(&word, bytes, sizeof word);
    word = (word & ~mask) | ((uint32_t)value << shift & mask);
    memcpy(bytes, &word, sizeof word);
}

static void apply_x86_64(struct relocation at)
{
    if (at.type == R_X86_64_PC32 || at.type == R_X86_64_PLT32 || at.type == R_X86_64_GOTPCREL ||
        at.type == R_X86_64_GOTPCRELX || at.type == R_X86_64_REX_GOTPCRELX)
        put_field(at.bytes, at.target - at.place, 0, 32);
    else if (at.type == R_X86_64_32 || at.type == R_X86_64_32S || at.type == R_X86_64_64)
        put_field(at.bytes, at.target, 0, 32);
}

/* The addend lies in the place, and the table of offsets is taken to lie at 0. */
static void apply_x86(struct relocation at)
{
    uint32_t addend;
    memcpy(&addend, at.bytes, sizeof addend);
    if (at.type == R_386_PC32 || at.type == R_386_PLT32)
        put_field(at.bytes, at.target + addend - at.place, 0, 32);
    else if (at.type == R_386_32 || at.type == R_386_GOTOFF || at.type == R_386_GOT32 ||
             at.type == R_386_GOT32X)
        put_field(at.bytes, at.target + addend, 0, 32);
}

static void apply_arm64(struct relocation at)
{
    static const struct {
        unsigned type, unit_shift;
    } low_parts[] = {
        {R_AARCH64_ADD_ABS_LO12_NC, 0},    {R_AARCH64_LDST8_ABS_LO12_NC, 0},
        {R_AARCH64_LDST16_ABS_LO12_NC, 1}, {R_AARCH64_LDST32_ABS_LO12_NC, 2},
        {R_AARCH64_LDST64_ABS_LO12_NC, 3}, {R_AARCH64_LDST128_ABS_LO12_NC, 4},
        {R_AARCH64_LD64_GOT_LO12_NC, 3},
    };
    uint64_t pages = (at.target >> 12) - (at.place >> 12);
    if (at.type == R_AARCH64_CALL26 || at.type == R_AARCH64_JUMP26) {
        put_field(at.bytes, (at.target - at.place) >> 2, 0, 26);
    } else if (at.type == R_AARCH64_CONDBR19) {
        put_field(at.bytes, (at.target - at.place) >> 2, 5, 19);
    } else if (at.type == R_AARCH64_PREL32) {
        put_field(at.bytes, at.target - at.place, 0, 32);
    } else if (at.type == R_AARCH64_ADR_PREL_PG_HI21 || at.type == R_AARCH64_ADR_GOT_PAGE) {
        put_field(at.bytes, pages, 29, 2);
        put_field(at.bytes, pages >> 2, 5, 19);
    }
    for (size_t index = 0; index < G_N_ELEMENTS(low_parts); index++) {
        if (at.type == low_parts[index].type)
            put_field(at.bytes, (at.target & 0xfff) >> low_parts[index].unit_shift, 10, 12);
    }
}

static uint64_t address_of_symbol(struct binary *binary, size_t index)
{
    GElf_Sym symbol;
    GElf_Addr address = 0;
    GElf_Word section = SHN_UNDEF;
    const char *name = dwfl_module_getsym_info(binary->file.module, (int)index, &symbol, &address,
                                               &section, NULL, NULL);
    if (name && section != SHN_UNDEF && section != SHN_COMMON)
        return address;
    address = FIRST_MADE_UP_ADDRESS + (uint64_t)index * MADE_UP_SPACING;
    int_map_get(&binary->imports, address)->first = (intptr_t)name;
    return address;
}

static bool read_relocation(Elf_Data *data, const GElf_Shdr *header, int index, GElf_Rela *entry)
{
    GElf_Rel plain;
    if (header->sh_type == SHT_RELA)
        return gelf_getrela(data, index, entry);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *entry = (GElf_Rela){plain.r_offset, plain.r_info};
    return true;
}

static void link_section(struct binary *binary, Elf_Data *data, const GElf_Shdr *header)
{
    GElf_Shdr target;
    GElf_Rela entry;
    Elf_Scn *section = elf_getscn(binary->file.elf, header->sh_info);
    Elf_Data *bytes = section ? elf_getdata(section, NULL) : NULL;
    if (!bytes || !bytes->d_buf || !gelf_getshdr(section, &target) ||
        !(target.sh_flags & SHF_ALLOC))
        return;
    for (int index = 0; read_relocation(data, header, index, &entry); index++) {
        if (entry.r_offset >= bytes->d_size || bytes->d_size - entry.r_offset < sizeof(uint32_t))
            continue;
        struct relocation at = {
            (uint8_t *)bytes->d_buf + entry.r_offset, target.sh_addr + entry.r_offset,
            address_of_symbol(binary, GELF_R_SYM(entry.r_info)) + (uint64_t)entry.r_addend,
            GELF_R_TYPE(entry.r_info)};
        (void (*[])(struct relocation)){apply_x86_64, apply_x86, apply_arm64}[binary->machine](at);
    }
}

static void name_slots(struct binary *binary, Elf_Data *data, const GElf_Shdr *header)
{
    GElf_Shdr table;
    GElf_Rela entry;
    GElf_Sym symbol;
    Elf_Scn *section = elf_getscn(binary->file.elf, header->sh_link);
    Elf_Data *symbols =
        section && gelf_getshdr(section, &table) ? elf_getdata(section, NULL) : NULL;
    for (int index = 0; symbols && read_relocation(data, header, index, &entry); index++) {
        if (GELF_R_SYM(entry.r_info) && entry.r_offset != NO_ADDRESS &&
            gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
            int_map_get(&binary->imports, entry.r_offset)->first =
                (intptr_t)elf_strptr(binary->file.elf, table.sh_link, symbol.st_name);
    }
}

void binary_relocate(struct binary *binary)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->file.elf, section));) {
        bool is_list = gelf_getshdr(section, &header) &&
                       (header.sh_type == SHT_RELA || header.sh_type == SHT_REL);
        Elf_Data *data = is_list && header.sh_size ? elf_getdata(section, NULL) : NULL;
        if (data)
            (binary->is_object ? link_section : name_slots)(binary, data, &header);
    }
}
