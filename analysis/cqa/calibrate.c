/* No counters are needed: a chain of additions gives the length of a cycle. A neighbour on the core
 * can only slow a probe, so each gets the least of many short runs, spread over the whole time. */
#include "analysis/cqa/calibrate.h"

#include "analysis/code/decoder.h"
#include "analysis/code/inputs.h"
#include "analysis/cqa/probes.h"

#include <math.h>
#include <sched.h>
#include <sys/mman.h>
#include <time.h>

enum {
    REPEATS = 48,           /* of the pattern, in one pass of its loop */
    FORWARDING_REPEATS = 8, /* a core predicts forwarding only for so many stores */
    PASSES = 100,
    ROUNDS = 1500,
    LONGEST_S = 30,
    DATA_BYTES = 4096,
};

struct trial {
    const struct probe *probe;
    unsigned element_bits;
    bool is_chained;
    uint64_t address;
    char *key;
    double least_ns[2]; /* of one and of two times PASSES */
};

struct calibration {
    enum machine machine;
    VECTOR(struct trial) trials;
    uint8_t *code;
    size_t code_bytes;
};

static const struct probe clock_probe = {"add C, R", "add R, R, C", CHAINED, ""};

/* Each is `void probe(long passes, void *data)`. The data ends with a vector of constants, and then
 * a pointer to itself. */
static const char *const frames[][2] = {
    {"push %rbx; push %r12; push %r13; push %r14; push %r15; mov $3, %ebx; lea 2112(%rsi), %rcx\n"
     "xor %edx, %edx\n"
     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,15; vmovups 2048(%rsi), %Vmm\\n; .endr\n"
     ".irp n,8,9,10,11,12,13,14,15; mov %rbx, %r\\n; .endr; vpxor %xmm13, %xmm13, %xmm13\n"
     ".p2align 6; 1:\n",
     "dec %rdi; jnz 1b; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; vzeroupper; ret\n"},
    {"mov x7, #3; add x3, x1, #2112; mov x4, #0\n"
     ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,31; ldr q\\n, [x1, #2048]; .endr\n"
     ".irp n,8,9,10,11,12,13,14,15; mov x\\n, #1234; .endr\n"
     ".p2align 6; 1:\n",
     "subs x0, x0, #1; b.ne 1b; ret\n"},
};

static unsigned repeats_of(const struct probe *probe)
{
    return g_strcmp0(probe->key, "forward.i") ? REPEATS : FORWARDING_REPEATS;
}

static void add_trial(struct calibration *work, GString *text, const struct probe *probe,
                      struct probe_shape shape, bool is_chained)
{
    bool is_arm = work->machine == MACHINE_ARM64;
    g_autoptr(GString) start = g_string_new(frames[is_arm][0]);
    g_string_replace(start, "%V", (char[]){'%', "xxy?z"[shape.vector_bits / 128], 0}, 0);
    g_string_append_printf(text, ".globl p%zu; p%zu: %s", work->trials.count, work->trials.count,
                           start->str);
    for (unsigned repeat = 0; repeat < repeats_of(probe); repeat++) {
        shape.number = is_chained ? 0 : repeat;
        probe_append(text, is_arm ? probe->arm : probe->x86, shape);
    }
    g_string_append(text, frames[is_arm][1]);
    *VECTOR_ADD(work->trials) =
        (struct trial){probe, shape.element_bits, is_chained, .least_ns = {INFINITY, INFINITY}};
}

static void add_shape(struct calibration *work, GString *text, const struct probe *probe,
                      unsigned vector_bits)
{
    for (unsigned bits = 32; bits <= 64; bits *= 2) {
        struct probe_shape shape = {work->machine, vector_bits, bits};
        if (probe->shapes & (bits == 32 ? ONLY_64 : ONLY_32))
            continue;
        if (!(probe->shapes & UNCHAINED))
            add_trial(work, text, probe, shape, true);
        if (!(probe->shapes & CHAINED))
            add_trial(work, text, probe, shape, false);
    }
}

static char *list_trials(struct calibration *work, unsigned widest_bits)
{
    GString *text = g_string_new(NULL);
    add_trial(work, text, &clock_probe, (struct probe_shape){work->machine, 0, 64}, true);
    for (const struct probe *probe = probes; probe->x86 || probe->arm; probe++) {
        for (unsigned index = 0, bits = 0; bits <= widest_bits; bits = 128U << index++) {
            bool has_shape = probe->shapes & AS_ANY ? probe->shapes >> index & 1 : !index;
            if (has_shape && (work->machine == MACHINE_ARM64 ? probe->arm : probe->x86))
                add_shape(work, text, probe, bits);
        }
    }
    return g_string_free(text, false);
}

static void calibration_release(struct calibration *work)
{
    for (size_t index = 0; index < work->trials.count; index++)
        g_free(work->trials.items[index].key);
    g_free(work->trials.items);
    if (work->code)
        munmap(work->code, work->code_bytes);
}

/* By the last instruction before the loop's own two. */
static char *key_of_routine(struct decoder *decoder, const struct binary *binary,
                            const struct routine *routine)
{
    struct instruction last[3] = {0};
    for (uint64_t at = routine->address; at < routine->end && last[0].flow != FLOW_BRANCH;
         at += last[0].size_bytes) {
        memmove(last + 1, last, 2 * sizeof *last);
        decode(decoder, binary_bytes(binary, at, 1), routine->end - at, at, last);
    }
    return last[2].loads && last[2].operation != OP_MOVE ? figure_key_with_load(&last[2])
                                                         : figure_key(&last[2]);
}

static bool load_code(struct binary *binary, void *data, GError **error)
{
    struct calibration *work = data;
    CLEANUP(decoder_release) struct decoder decoder = {0};
    if (!decoder_start(&decoder, work->machine, 128, error))
        return false;
    for (size_t index = 0; index < work->trials.count; index++) {
        struct trial *trial = &work->trials.items[index];
        trial->address = binary->routines.items[index].address;
        trial->key = trial->probe->key
                         ? g_strdup(trial->probe->key)
                         : key_of_routine(&decoder, binary, &binary->routines.items[index]);
    }
    const struct region *text = binary_region(binary, 0);
    uint8_t *code =
        mmap(NULL, text->size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return fail_with_errno(error, "the probes");
    work->code = memcpy(code, text->bytes, work->code_bytes = text->size_bytes);
    __builtin___clear_cache((char *)code, (char *)code + work->code_bytes);
    return mprotect(code, work->code_bytes, PROT_READ | PROT_EXEC) == 0 ||
           fail_with_errno(error, "the probes");
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void run_trial(const struct calibration *work, struct trial *trial)
{
    union {
        float singles[DATA_BYTES / sizeof(float)];
        double doubles[DATA_BYTES / sizeof(double)];
        void *pointers[DATA_BYTES / sizeof(void *)];
    } data __attribute__((aligned(64))) = {0};
    /* Near 1, so that no chain overflows or meets a fast case. */
    for (size_t lane = 0; lane < 16; lane++) {
        if (trial->element_bits == 32)
            data.singles[512 + lane] = 1.0001237F;
        else
            data.doubles[256 + lane / 2] = 1.0001237;
    }
    data.pointers[264] = &data.pointers[264];
    void (*probe)(long, void *) = (void (*)(long, void *))(work->code + trial->address);
    probe(PASSES, &data);
    for (int length = 0; length < 2; length++) {
        double start_ns = now_ns();
        probe(PASSES << length, &data);
        trial->least_ns[length] = fmin(trial->least_ns[length], now_ns() - start_ns);
    }
}

/* Real figures are whole cycles or simple fractions of one. */
static float tidy(double cycles)
{
    if (cycles < 0.05)
        return 0;
    double near = cycles < 0.75 ? 1 / round(1 / cycles) : round(2 * cycles) / 2;
    return (float)(fabs(near - cycles) <= 0.04 * cycles ? near : cycles);
}

static void take_figures(const struct calibration *work, FigureTable *figures)
{
    const struct trial *clock = work->trials.items;
    for (const struct trial *trial = clock + 1; trial < clock + work->trials.count; trial++) {
        struct figure figure = figures_get(figures, trial->key);
        double cycles =
            (trial->least_ns[1] - trial->least_ns[0]) / (clock->least_ns[1] - clock->least_ns[0]);
        cycles *= (double)REPEATS / repeats_of(trial->probe);
        if (g_str_has_prefix(trial->key, "copy"))
            cycles = round(cycles / 2);
        /* Its multiplication keeps that probe from being bound by throughput. */
        if (g_str_equal(trial->key, "forward.i"))
            cycles -=
                figures_get(figures, work->machine == MACHINE_ARM64 ? "mul.64x1" : "imul.64x1")
                    .latency;
        *(trial->is_chained ? &figure.latency : &figure.throughput) = tidy(cycles);
        figures_set(figures, figure);
    }
}

/* 0 if the probes cannot run here. */
static unsigned host_vector_bits(enum machine *machine)
{
#ifdef __x86_64__
    *machine = MACHINE_X86_64;
    return __builtin_cpu_supports("avx512vl")                                ? 512
           : __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? 256
                                                                             : 0;
#elif defined __aarch64__
    *machine = MACHINE_ARM64;
    return 128;
#else
    return 0;
#endif
}

bool calibrate(FigureTable *figures, const struct merge_observer *observer, GError **error)
{
    CLEANUP(calibration_release) struct calibration work = {0};
    unsigned widest_bits = host_vector_bits(&work.machine);
    if (!widest_bits)
        return fail(error, "--calibrate needs an Arm64 CPU, or an x86-64 one with AVX2");
    g_autofree char *text = list_trials(&work, widest_bits);
    if (!inputs_visit_assembly("the probes", text, strlen(text), work.machine, load_code, &work,
                               error))
        return false;
    cpu_set_t own = {0};
    CPU_SET(MAX(sched_getcpu(), 0), &own);
    sched_setaffinity(0, sizeof own, &own);
    double end_ns = now_ns() + LONGEST_S * 1e9;
    for (int round = 0; round < ROUNDS && now_ns() < end_ns; round++) {
        for (size_t index = 0; index < work.trials.count; index++)
            run_trial(&work, &work.trials.items[index]);
        observer->progress("timing instructions", (double)round / ROUNDS, observer->data);
    }
    observer->progress(NULL, 1, observer->data);
    take_figures(&work, figures);
    return true;
}
