/* time-loops LIBRARY NAME...: times each kernel for two lengths, and prints the cycles of the
 * difference. With --count, it instead steps through both, and prints how much more often each
 * address is reached. Cycles are found without counters, from a chain of additions. */
#include <dlfcn.h>
#include <emmintrin.h>
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>

enum {
    STEP = 128, /* no loop takes more elements in a pass */
    SHORT = 2 * STEP,
    LONG = 6 * STEP,
    ELEMENTS = 2 * (LONG + STEP) + 8,
    VARIATIONS = 8,
    CALLS = 6 * VARIATIONS,
    ROUNDS = 250,
    CLOCK_CYCLES = 20000,
    CODE_BYTES = 1 << 20,
    TRAP_FLAG = 0x100,
    NO_DENORMALS = 0x8040,
};

typedef void kernel(long n, void *a, void *b, void *c, int *index, double s);

/* Staggered, so that no two share their low twelve bits. */
static struct {
    char arrays[3][4 * 4096 + 1344];
    int index[ELEMENTS];
} data __attribute__((aligned(4096)));

static uintptr_t base;
static int counts[CODE_BYTES];
static volatile sig_atomic_t count_step;

static void fill(char type)
{
    for (int i = 0; i < 3 * ELEMENTS; i++) {
        void *array = data.arrays[i / ELEMENTS];
        int at = i % ELEMENTS, number = 1000 + i * 37 % 101;
        if (type == 'd')
            ((double *)array)[at] = number / 1000.0;
        else if (type == 'f')
            ((float *)array)[at] = (float)number / 1000;
        else if (type == 'i')
            ((int32_t *)array)[at] = number;
        else
            ((int64_t *)array)[at] = number;
        data.index[at] = (at * 37 + 11) % 256;
    }
}

static void call(kernel *run, long length)
{
    run(length, data.arrays[0], data.arrays[1], data.arrays[2], data.index, 0.999);
    _mm_lfence();
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Lengths vary in a random order, or the end of the short loop alone would be predicted. */
static double time_calls(kernel *run, long length)
{
    long lengths[CALLS] = {0};
    for (int number = 0; number < CALLS; number++) {
        long other = random() % (number + 1);
        lengths[number] = lengths[other];
        lengths[other] = length + number % VARIATIONS * STEP / VARIATIONS;
    }
    double start_ns = now_ns();
    for (int number = 0; number < CALLS; number++)
        call(run, lengths[number]);
    return (now_ns() - start_ns) / CALLS;
}

static double time_cycle(void)
{
    double start_ns = now_ns();
    for (long number = 0, sum = 0; number < CLOCK_CYCLES / 100; number++)
        __asm__ volatile(".rept 100; add %1, %0; .endr" : "+r"(sum) : "r"(number));
    return (now_ns() - start_ns) / CLOCK_CYCLES;
}

static void on_step(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if ((uintptr_t)registers[REG_RIP] - base < CODE_BYTES)
        counts[(uintptr_t)registers[REG_RIP] - base] += count_step;
    registers[REG_EFL] =
        count_step ? registers[REG_EFL] | TRAP_FLAG : registers[REG_EFL] & ~TRAP_FLAG;
}

static void count_kernel(const char *name, kernel *run)
{
    fill(*name);
    memset(counts, 0, sizeof counts);
    for (int is_long = 0; is_long < 2; is_long++) {
        count_step = is_long ? 1 : -1;
        raise(SIGTRAP);
        call(run, SHORT + is_long * STEP);
        count_step = 0;
    }
    for (int address = 0; address < CODE_BYTES; address++) {
        if (counts[address] > 0)
            printf("%s 0x%x %d\n", name, address, counts[address] * (LONG - SHORT) / STEP);
    }
}

/* Rounds take turns among the kernels, since a busy neighbour lasts longer than one's. */
static void time_kernels(char **names, kernel **kernels, int count)
{
    double least_ns[count][2], cycle_ns = INFINITY;
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (int at = 0; at < count; at++) {
            fill(*names[at]);
            cycle_ns = fmin(cycle_ns, time_cycle());
            for (int is_long = 0; is_long < 2; is_long++)
                least_ns[at][is_long] = fmin(round ? least_ns[at][is_long] : INFINITY,
                                             time_calls(kernels[at], is_long ? LONG : SHORT));
        }
    }
    for (int at = 0; at < count; at++)
        printf("%s %f\n", names[at], (least_ns[at][1] - least_ns[at][0]) / cycle_ns);
}

int main(int argc, char **argv)
{
    int first = argc > 1 && strcmp(argv[1], "--count") == 0 ? 3 : 2;
    void *library = argc > first ? dlopen(argv[first - 1], RTLD_NOW) : NULL;
    kernel *kernels[argc];
    Dl_info place = {0};
    for (int at = first; library && at < argc; at++) {
        if (!dladdr(kernels[at] = (kernel *)dlsym(library, argv[at]), &place))
            library = NULL;
    }
    if (!library) {
        fprintf(stderr, "usage: time-loops [--count] LIBRARY NAME...\n");
        return 2;
    }
    base = (uintptr_t)place.dli_fbase;
    _mm_setcsr(_mm_getcsr() | NO_DENORMALS);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    for (int at = first; first == 3 && at < argc; at++)
        count_kernel(argv[at], kernels[at]);
    if (first == 2)
        time_kernels(argv + first, kernels + first, argc - first);
    return 0;
}
