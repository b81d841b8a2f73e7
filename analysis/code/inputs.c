#include "analysis/code/inputs.h"

#include "analysis/code/llvm.h"
#include "analysis/code/patterns.h"
#include "formats/file_io.h"
#include "formats/text_mark.h"

#include <ar.h>
#include <fcntl.h>
#include <sys/stat.h>

#define THIN_ARCHIVE "!<thin>\n"

enum {
    MAX_ASSEMBLY_BYTES = 1 << 30,
    WIDE_TEXT_SIGN_BYTES = 64, /* UTF-16 has a null byte among these */
};

struct visit {
    binary_visitor *visitor;
    void *data;
    GError **error;
};

static bool starts_with(const char *bytes, size_t size_bytes, const char *magic)
{
    return size_bytes >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

static bool visit_elf(const struct visit *visit, const char *name, int fd)
{
    CLEANUP(binary_release) struct binary binary = {0};
    if (!module_file_open(&binary.file, name, fd, NULL))
        return fail(visit->error, "%s: is cut off or damaged", name);
    return binary_read(&binary, name, visit->error) &&
           visit->visitor(&binary, visit->data, visit->error);
}

static bool visit_image(const struct visit *visit, const char *name, const void *bytes,
                        size_t size_bytes)
{
    int fd = memory_file(bytes, size_bytes);
    return fd < 0 ? fail_with_errno(visit->error, name) : visit_elf(visit, name, fd);
}

static bool visit_archive(const struct visit *visit, const char *path, int fd, size_t size_bytes)
{
    elf_version(EV_CURRENT);
    Elf *archive = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    size_t end = SARMAG;
    bool is_well = true;
    for (Elf_Cmd next = ELF_C_READ_MMAP; archive && is_well;) {
        Elf *member = elf_begin(fd, next, archive);
        const Elf_Arhdr *header = member ? elf_getarhdr(member) : NULL;
        size_t member_bytes = 0;
        const char *bytes = header ? elf_rawfile(member, &member_bytes) : NULL;
        if (bytes) {
            g_autofree char *name = g_strdup_printf("%s(%s)", path, header->ar_name);
            end = (size_t)elf_getbase(member) + member_bytes;
            is_well = !starts_with(bytes, member_bytes, ELFMAG) ||
                      visit_image(visit, name, bytes, member_bytes);
        }
        if (!member)
            break;
        next = elf_next(member);
        elf_end(member);
    }
    elf_end(archive);
    return is_well && (end + 1 >= size_bytes ||
                       fail(visit->error, "%s: is cut off or damaged after byte %zu", path, end));
}

static size_t count_errors(const char *complaints)
{
    size_t count = 0;
    for (const char *at = complaints; (at = strstr(at, "error:")); at++)
        count++;
    return count;
}

static bool fail_with_complaint(GError **error, const char *name, const char *complaints)
{
    const char *cause = strstr(complaints, "error:"), *line = cause ? cause : complaints;
    while (line > complaints && line[-1] != '\n')
        line--;
    bool has_place = g_str_has_prefix(line, "<stdin>");
    line += has_place ? strlen("<stdin>") : 0;
    return fail(error, "%s%s%.*s", name, has_place ? "" : ": ", (int)strcspn(line, "\n"), line);
}

/* LLVM's assembler knows nothing of GCC's views of lines, spells some of Intel's syntax otherwise,
 * and will not number its main file twice. Clang's comments may hold null bytes. */
static char *adapt_to_llvm(const char *text, size_t size_bytes)
{
    static const char *const changes[][2] = {
        {"\\x00", " "},
        {"OFFSET FLAT:", "OFFSET "},
        {"\\bmovsx(\\s+r\\w+, *(e[a-z]{2}|r\\d+d|DWORD)\\b)", "movsxd\\1"},
        {"\\r\\n?", "\n"},
        {" view (-?\\d+|\\.LVU\\d+)", ""},
        {"\\.LVU\\d+", "0"},
        {"\\.file\\s+0\\s+\"[^\"]*\"\\s+\"[^\"]*\"(?! md5)", ""},
    };
    char *adapted = NULL;
    for (size_t index = 0; index < G_N_ELEMENTS(changes); index++) {
        g_autoptr(GRegex) pattern = g_regex_new(changes[index][0], G_REGEX_RAW, 0, NULL);
        g_autofree char *before = adapted;
        adapted = g_regex_replace(pattern, before ? before : text, before ? -1 : (gssize)size_bytes,
                                  0, changes[index][1], 0, NULL);
    }
    return adapted;
}

bool inputs_visit_assembly(const char *name, const char *text, size_t size_bytes,
                           enum machine machine, binary_visitor *visitor, void *data,
                           GError **error)
{
    static const struct {
        enum machine machine;
        const char *option;
    } dialects[] = {
        {MACHINE_X86_64, "--x86-asm-syntax=att"}, {MACHINE_ARM64, "--mattr=+all"},
        {MACHINE_X86, "--x86-asm-syntax=att"},    {MACHINE_X86_64, "--x86-asm-syntax=intel"},
        {MACHINE_X86, "--x86-asm-syntax=intel"},
    };
    /* 32-bit code is often valid 64-bit code too, but 64-bit code never addresses through these. */
    bool is_narrow =
        pattern_matches("[(\\[]%?e([a-d]x|[sd]i|[sb]p)\\b", text, (gssize)size_bytes) &&
        !memmem(text, size_bytes, "%r", 2);
    bool has_lines = pattern_matches("(?m)^\\s*\\.loc\\s", text, (gssize)size_bytes);
    g_autofree char *plain = adapt_to_llvm(text, size_bytes), *nearest = NULL;
    g_autofree char *naming = g_strconcat("--main-file-name=", name, NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(dialects); index++) {
        enum machine tried = dialects[index].machine;
        if (machine == MACHINES ? is_narrow && tried == MACHINE_X86_64 : machine != tried)
            continue;
        const char *words[] = {"llvm-mc",
                               "--triple",
                               llvm_triple(tried),
                               dialects[index].option,
                               "--filetype=obj",

                               has_lines ? NULL : "-g",
                               naming,
                               NULL};
        g_autoptr(LlvmTool) tool = llvm_tool_start(words, error);
        if (!tool)
            return false;
        CLEANUP(tool_result_release)
        struct tool_result made = llvm_tool_finish(tool, plain, strlen(plain));
        if (made.has_succeeded)
            return visit_image(&(struct visit){visitor, data, error}, name,
                               g_bytes_get_data(made.output, NULL), g_bytes_get_size(made.output));
        if (!nearest || count_errors(made.complaints) < count_errors(nearest)) {
            g_free(nearest);
            nearest = g_steal_pointer(&made.complaints);
        }
    }
    return fail_with_complaint(error, name, nearest ? nearest : "");
}

static bool has_assembly_ending(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && (!g_ascii_strcasecmp(ending, ".s") || !g_ascii_strcasecmp(ending, ".asm"));
}

bool inputs_visit(const char *path, binary_visitor *visitor, void *data, GError **error)
{
    struct visit visit = {visitor, data, error};
    struct stat status;
    CLEANUP(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &status) != 0)
        return fail_with_errno(error, path);
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s: not a plain file", path);
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, error);
    if (!file)
        return false;
    size_t size_bytes = g_mapped_file_get_length(file);
    const char *bytes = size_bytes ? g_mapped_file_get_contents(file) : "";
    if (starts_with(bytes, size_bytes, ELFMAG))
        return visit_elf(&visit, path, -1);
    if (starts_with(bytes, size_bytes, ARMAG))
        return visit_archive(&visit, path, fd, size_bytes);
    if (starts_with(bytes, size_bytes, THIN_ARCHIVE))
        return fail(error, "%s: is a thin archive, which holds no code; name its object files",
                    path);
    if (!has_assembly_ending(path))
        return fail(error, "%s: is no program, library, object file or assembly file (.s)%s", path,
                    starts_with(bytes, size_bytes, "#!") ? ", but a script" : "");
    if (size_bytes > MAX_ASSEMBLY_BYTES)
        return fail(error, "%s: is larger than the limit of 1 GiB", path);
    if (memchr(bytes, 0, MIN(size_bytes, WIDE_TEXT_SIGN_BYTES)))
        return fail(error, "%s: is not UTF-8 text; save it as that", path);
    size_t skipped = text_mark_bytes(bytes, size_bytes);
    return inputs_visit_assembly(path, bytes + skipped, size_bytes - skipped, MACHINES, visitor,
                                 data, error);
}
