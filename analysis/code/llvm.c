#include "analysis/code/llvm.h"

#include "formats/file_io.h"

#include <dlfcn.h>
#include <llvm-c/Disassembler.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MISSING "analysing loops needs LLVM 19 (Debian's llvm-19): "
#define LLVM_FUNCTION(library, name) ((__typeof__(&(name)))dlsym(library, #name))

struct llvm_printer {
    LLVMDisasmContextRef context;
    __typeof__(&LLVMDisasmInstruction) print;
    __typeof__(&LLVMDisasmDispose) dispose;
};

const char *llvm_triple(enum machine machine)
{
    return (const char *[]){"x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu"}[machine];
}

static bool start_target(void *library, enum machine machine)
{
    static const char *const parts[] = {"TargetInfo", "TargetMC", "Disassembler"};
    for (size_t index = 0; index < G_N_ELEMENTS(parts); index++) {
        g_autofree char *name = g_strconcat(
            "LLVMInitialize", machine == MACHINE_ARM64 ? "AArch64" : "X86", parts[index], NULL);
        void (*start)(void) = (void (*)(void))dlsym(library, name);
        if (!start)
            return false;
        start();
    }
    return true;
}

struct llvm_printer *llvm_printer_new(enum machine machine, GError **error)
{
    static GMutex lock;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    void *library = dlopen(LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library || !start_target(library, machine)) {
        fail(error, MISSING "%s", dlerror());
        return NULL;
    }
    struct llvm_printer printer = {
        LLVM_FUNCTION(library, LLVMCreateDisasmCPUFeatures)(
            llvm_triple(machine), "", machine == MACHINE_ARM64 ? "+all" : "", NULL, 0, NULL, NULL),
        LLVM_FUNCTION(library, LLVMDisasmInstruction),
        LLVM_FUNCTION(library, LLVMDisasmDispose),
    };
    return g_memdup2(&printer, sizeof printer);
}

void llvm_printer_free(struct llvm_printer *printer)
{
    printer->dispose(printer->context);
    g_free(printer);
}

bool llvm_print(struct llvm_printer *printer, const uint8_t *bytes, size_t size_bytes,
                char text[LONGEST_INSTRUCTION_TEXT])
{
    /* LLVM takes some prefixes for instructions. */
    *text = '\0';
    for (size_t done = 0, used; done < size_bytes; done += used) {
        size_t length = strlen(text);
        used = printer->print(printer->context, (uint8_t *)bytes + done, size_bytes - done, 0,
                              text + length, LONGEST_INSTRUCTION_TEXT - length);
        if (!used)
            return false;
    }
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (!g_ascii_isspace(*from))
            *to++ = *from;
        else if (to > text && to[-1] != ' ')
            *to++ = ' ';
    }
    *to = '\0';
    return true;
}

int memory_file(const void *bytes, size_t size_bytes)
{
    int fd = memfd_create("ranktape", MFD_CLOEXEC);
    if (fd < 0 || write_at(fd, bytes, size_bytes, 0))
        return fd;
    close(fd);
    return -1;
}

static GBytes *content_of(int fd)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
    return file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
}

/* A relative LLVM_TOOLS starts at the folder of the command or library that holds this code. */
static char *tool_path(const char *name)
{
    Dl_info self;
    struct link_map *holder;
    char origin[PATH_MAX] = "/";
    if (!g_path_is_absolute(LLVM_TOOLS) &&
        dladdr1((void *)tool_path, &self, (void **)&holder, RTLD_DL_LINKMAP))
        dlinfo(holder, RTLD_DI_ORIGIN, origin);
    return g_build_filename(origin, LLVM_TOOLS, name, NULL);
}

bool llvm_run(const char *const *words, const char *input, size_t input_bytes,
              struct tool_result *result, GError **error)
{
    CLEANUP(close_fd)
    int in = memory_file(input, input_bytes), out = memory_file(NULL, 0),
        complaints = memory_file(NULL, 0);
    if (in < 0 || out < 0 || complaints < 0)
        return fail_with_errno(error, words[0]);
    g_auto(GStrv) line = g_strdupv((char **)words);
    g_free(line[0]);
    line[0] = tool_path(words[0]);
    GPid child;
    if (!g_spawn_async_with_fds(NULL, line, NULL,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
                                NULL, &child, in, out, complaints, error)) {
        g_prefix_error(error, MISSING);
        return false;
    }
    /* Where the caller ignores SIGCHLD there is no status, and the output must tell. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    g_autoptr(GBytes) said = content_of(complaints);
    size_t said_bytes;
    const char *text = g_bytes_get_data(said, &said_bytes);
    *result =
        (struct tool_result){content_of(out), g_strndup(text ? text : "", said_bytes), !status};
    return true;
}

void tool_result_release(struct tool_result *result)
{
    g_clear_pointer(&result->output, g_bytes_unref);
    g_clear_pointer(&result->complaints, g_free);
}
