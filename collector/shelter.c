#include "collector/shelter.h"

#include "collector/signals.h"

#include <errno.h>
#include <fenv.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>

enum {
    STACK_BYTES = 256 << 10,
    GUARD_BYTES = 64 << 10, /* the largest page */
};

/* Lies at the top of its stack. There are as many as were ever needed at once. */
struct spare_stack {
    _Alignas(16) struct spare_stack *next;
    atomic_bool is_taken;
};

struct job {
    void (*work)(void *data);
    void *data;
};

static struct spare_stack *_Atomic stacks;
static THREAD_LOCAL volatile bool is_sheltered;

__attribute__((visibility("hidden"))) void call_on_stack(void *data, void (*work)(void *data),
                                                         void *top);
__asm__(".pushsection .text\n.p2align 4\n.type call_on_stack, %function\ncall_on_stack:\n"
        ".cfi_startproc\n"
#if defined(__x86_64__)
        "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp\ncall *%rsi\nleave\n.cfi_def_cfa %rsp, 8\nret\n"
#else
        "stp x29, x30, [sp, -16]!\n.cfi_def_cfa_offset 16\n.cfi_offset x29, -16\n"
        ".cfi_offset x30, -8\nmov x29, sp\n.cfi_def_cfa_register x29\n"
        "mov sp, x2\nblr x1\nmov sp, x29\nldp x29, x30, [sp], 16\n.cfi_def_cfa sp, 0\n"
        ".cfi_restore x29\n.cfi_restore x30\nret\n"
#endif
        ".cfi_endproc\n.size call_on_stack, .-call_on_stack\n.popsection");

static struct spare_stack *take_stack(void)
{
    for (struct spare_stack *stack = stacks; stack; stack = stack->next) {
        if (!stack->is_taken && !atomic_exchange(&stack->is_taken, true))
            return stack;
    }
    /* MPI libraries put hooks into mmap(), which take locks. */
    char *low = (char *)syscall(SYS_mmap, NULL, (size_t)STACK_BYTES, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, (off_t)0);
    if (low == MAP_FAILED)
        return NULL;
    mprotect(low, GUARD_BYTES, PROT_NONE);
    struct spare_stack *stack = (struct spare_stack *)(low + STACK_BYTES) - 1;
    stack->is_taken = true;
    stack->next = stacks;
    while (!atomic_compare_exchange_weak(&stacks, &stack->next, stack))
        continue;
    return stack;
}

static void run_job(void *data)
{
    const struct job *job = data;
    fenv_t floats;
    feholdexcept(&floats);
    is_sheltered = true;
    job->work(job->data);
    is_sheltered = false;
    fesetenv(&floats);
}

static void enter_and_run(struct job *job)
{
    HOLD_SIGNALS;
    struct spare_stack *stack = take_stack();
    if (stack) {
        call_on_stack(job, run_job, stack);
        stack->is_taken = false;
    } else {
        run_job(job);
    }
}

void shelter_run(void (*work)(void *data), void *data)
{
    int saved_errno = errno;
    if (is_sheltered)
        work(data);
    else
        enter_and_run(&(struct job){work, data});
    errno = saved_errno;
}
