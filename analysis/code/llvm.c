#include "analysis/code/llvm.h"

#include "formats/file_io.h"

#include <dlfcn.h>
#include <llvm-c/Disassembler.h>
#include <sys/mman.h>
#include <sys/socket.h>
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

struct llvm_tool {
    GPid child; /* 0 once it has ended */
    int in_fd;
    int out_fd;
    int complaints_fd;
};

struct llvm_tool *llvm_tool_start(const char *const *words, GError **error)
{
    /* Unlike a pipe, a socket can be written to without the risk of a signal. */
    int ends[2] = {-1, -1};
    bool has_socket = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    CLEANUP(close_fd) int its_end = ends[1];
    g_autoptr(LlvmTool) tool = g_new(struct llvm_tool, 1);
    *tool = (struct llvm_tool){0, ends[0], memory_file(NULL, 0), memory_file(NULL, 0)};
    if (!has_socket || tool->out_fd < 0 || tool->complaints_fd < 0) {
        fail_with_errno(error, words[0]);
        return NULL;
    }
    g_auto(GStrv) line = g_strdupv((char **)words);
    g_free(line[0]);
    line[0] = tool_path(words[0]);
    if (g_spawn_async_with_fds(
            NULL, line, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
            NULL, &tool->child, its_end, tool->out_fd, tool->complaints_fd, error))
        return g_steal_pointer(&tool);
    g_prefix_error(error, MISSING);
    return NULL;
}

/* Where the caller ignores SIGCHLD there is no status, and the output must tell. */
static bool await_success(struct llvm_tool *tool)
{
    int status = 0;
    shutdown(tool->in_fd, SHUT_WR);
    while (waitpid(tool->child, &status, 0) < 0 && errno == EINTR)
        continue;
    tool->child = 0;
    return !status;
}

struct tool_result llvm_tool_finish(struct llvm_tool *tool, const char *input, size_t input_bytes)
{
    for (size_t done = 0; done < input_bytes;) {
        ssize_t count = send(tool->in_fd, input + done, input_bytes - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            break;
        done += (size_t)MAX(count, 0);
    }
    bool has_succeeded = await_success(tool);
    g_autoptr(GBytes) said = content_of(tool->complaints_fd);
    size_t said_bytes;
    const char *text = g_bytes_get_data(said, &said_bytes);
    return (struct tool_result){content_of(tool->out_fd), g_strndup(text ? text : "", said_bytes),
                                has_succeeded};
}

void llvm_tool_free(struct llvm_tool *tool)
{
    if (tool->child)
        await_success(tool);
    close_fd(&tool->in_fd);
    close_fd(&tool->out_fd);
    close_fd(&tool->complaints_fd);
    g_free(tool);
}

void tool_result_release(struct tool_result *result)
{
    g_clear_pointer(&result->output, g_bytes_unref);
    g_clear_pointer(&result->complaints, g_free);
}
