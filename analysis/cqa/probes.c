#include "analysis/cqa/probes.h"

/* clang-format off */
const struct probe probes[] = {
    [TYPICAL_ADD] = {"vaddPT K, D, D", "fadd D, D, K", AS_ANY},
    [TYPICAL_MULTIPLY] = {"vmulPT K, D, D", "fmul D, D, K", AS_ANY},
    [TYPICAL_FUSED] = {"vfmadd231PT K, K, D", "fmla D, MK, K", AS_VECTOR},
    [TYPICAL_DIVIDE] = {"vdivPT K, D, D", "fdiv D, MD, K", AS_ANY},
    [TYPICAL_ROOT] = {"vsqrtpT D, D", "fsqrt D, MD", AS_VECTOR},
    [TYPICAL_EXTREME] = {"vmaxPT K, D, D", "fmax D, MD, K", AS_ANY},
    [TYPICAL_INTEGER] = {"vpaddI K, D, D", "add D, D, K", AS_VECTOR},
    [TYPICAL_SHUFFLE] = {"vunpcklpT K, D, D", "zip1 D, D, K", AS_VECTOR},
    [TYPICAL_LOAD] = {"vmovupT A, D", "ldr W, A", AS_VECTOR | ONLY_64 | UNCHAINED},
    [TYPICAL_STORE] = {"vmovupT K, A", "str W, A", AS_VECTOR | ONLY_64 | UNCHAINED},

    {"vfmadd231sT K, K, D", "fmadd D, D, K, K", AS_SCALAR},
    {"vsqrtsT D, D, D", "fsqrt D, D", AS_SCALAR},
    {"vmovsd A, D", "ldr D, A", AS_SCALAR | ONLY_64 | UNCHAINED},
    {"vmovsd K, A", "str D, A", AS_SCALAR | ONLY_64 | UNCHAINED},
    {"vmovapd D, K; vmovapd K, D", NULL, AS_128 | ONLY_64 | CHAINED, "copy.v"},
    {"vandpd K, D, D", NULL, AS_VECTOR | ONLY_64},
    {"vcmpltPT K, D, D", NULL, AS_SCALAR | AS_128 | AS_256},
    {"vpcmpgtI K, D, D", NULL, AS_128 | AS_256},
    {"vcomisT K, D", NULL, AS_SCALAR | UNCHAINED},
    {"vucomisT K, D", NULL, AS_SCALAR | UNCHAINED},
    {"vblendvpT K, K, D, D", NULL, AS_128 | AS_256},
    {"vblendpT $1, K, D, D", NULL, AS_128 | AS_256},
    {"vunpckhpT K, D, D", NULL, AS_VECTOR},
    {"vshufpT $1, K, D, D", NULL, AS_VECTOR},
    {"vpermilpT $1, D, D", NULL, AS_VECTOR},
    {"vpshufd $1, D, D", NULL, AS_VECTOR | ONLY_32},
    {"vpermpd $27, D, D", NULL, AS_256 | AS_512 | ONLY_64},
    {"vpermps D, K, D", NULL, AS_256 | AS_512 | ONLY_32},
    {"vperm2f128 $1, K, D, D", NULL, AS_256 | ONLY_64},
    {"vinsertf128 $1, Y, D, D", NULL, AS_256 | ONLY_64},
    {"vextractf128 $1, D, X", NULL, AS_256 | ONLY_64},
    {"vhaddpT K, D, D", NULL, AS_128 | AS_256},
    {"vpmulld K, D, D", NULL, AS_VECTOR | ONLY_32},
    {"vpmuludq K, D, D", NULL, AS_VECTOR | ONLY_64},
    {"vpsllI $1, D, D", NULL, AS_VECTOR},
    {"vpsrlI $1, D, D", NULL, AS_VECTOR},
    {"vroundpT $1, D, D", NULL, AS_128 | AS_256},
    {"vroundsT $1, D, D, D", NULL, AS_SCALAR},
    {"vcvtss2sd D, D, D", NULL, AS_SCALAR | ONLY_64},
    {"vcvtsd2ss D, D, D", NULL, AS_SCALAR | ONLY_64},
    {"vcvtps2pd X, D", NULL, AS_128 | AS_256 | ONLY_64},
    {"vcvtpd2ps D, X", NULL, AS_128 | AS_256 | ONLY_64},
    {"vcvtdq2pd X, D", NULL, AS_128 | AS_256 | ONLY_64},
    {"vcvtps2pd H, D", NULL, AS_512 | ONLY_64},
    {"vcvtpd2ps D, H", NULL, AS_512 | ONLY_64},
    {"vcvtdq2pd H, D", NULL, AS_512 | ONLY_64},
    {"vcvttpd2dq D, H", NULL, AS_512 | ONLY_64},
    {"vcvtdq2ps D, D", NULL, AS_VECTOR | ONLY_32},
    {"vcvttpd2dq D, X", NULL, AS_128 | AS_256 | ONLY_64},
    {"vcvttps2dq D, D", NULL, AS_VECTOR | ONLY_32},
    {"vcvtps2pd A, D", NULL, AS_256 | AS_512 | ONLY_64 | UNCHAINED},
    {"vcvtdq2pd A, D", NULL, AS_256 | AS_512 | ONLY_64 | UNCHAINED},
    {"vpermpd $27, A, D", NULL, AS_256 | ONLY_64 | UNCHAINED},
    {"vcvtsi2sT C, K, D", NULL, AS_SCALAR | UNCHAINED},
    {"vcvttsT2si K, R", NULL, AS_SCALAR | UNCHAINED},
    {"vpcmpeqd Z, Z, Z; vpxor X, X, X; vgatherdpd Z, (%rsi,%xmm13,8), D", NULL, AS_128 | AS_256 | ONLY_64 | UNCHAINED},
    {"vpcmpeqd Z, Z, Z; vpxor X, X, X; vgatherdps Z, (%rsi,N,4), D", NULL, AS_128 | AS_256 | ONLY_32 | UNCHAINED},
    {"kxnorw %k0, %k0, %k1; vpxor X, X, X; vgatherdpd (%rsi,%ymm13,8), D {%k1}", NULL, AS_512 | ONLY_64 | UNCHAINED},
    {"kxnorw %k0, %k0, %k1; vpxor X, X, X; vgatherdps (%rsi,N,4), D {%k1}", NULL, AS_512 | ONLY_32 | UNCHAINED},

    {"add C, R", "add R, R, C", ONLY_64},
    {"imul C, R", "mul R, R, C"},
    {"shl $1, R", "lsl R, R, #1"},
    {"sar $3, R", NULL},
    {"shr $3, R", NULL},
    {"cmovne C, R", NULL},
    {"mov $1234567, %eax; xor %edx, %edx; idiv C", "sdiv R, R, C", UNCHAINED},
    {"mov $1234567, %eax; xor %edx, %edx; div C", "udiv R, R, C", UNCHAINED},
    {"mov R, %rax; mov %rax, R", "mov x2, R; mov R, x2", ONLY_64 | CHAINED, "copy.i"},
    {"mov A, R", "ldr R, A", ONLY_64 | UNCHAINED},
    {"mov C, A", "str C, A", ONLY_64 | UNCHAINED},
    {"mov (%rcx), %rcx", "ldr x3, [x3]", ONLY_64 | CHAINED, "load.i"},
    {"mov (%rcx,%rdx,8), %rcx", "ldr x3, [x3, x4, lsl #3]", ONLY_64 | CHAINED, "load.scaled"},
    {"mov R, 8(%rsi); mov 8(%rsi), R; imul C, R; nop; nop", "str R, A; ldr R, A; mul R, R, C", ONLY_64 | CHAINED, "forward.i"},
    {"vmovsd D, A; vmovsd A, D", "str D, A; ldr D, A", AS_SCALAR | ONLY_64 | CHAINED, "forward.v"},
    {"vmovsd X, A; vmovupd A, D", NULL, AS_128 | ONLY_64 | CHAINED, "forward.failed"},
    {0},
};
/* clang-format on */

static void append_x86(GString *text, char mark, struct probe_shape shape)
{
    char size = "xxy?z"[shape.vector_bits / 128];
    bool is_wide = shape.element_bits == 64, is_timed = shape.machine == MACHINE_X86_64;
    unsigned vector = shape.number % PROBE_VECTORS, constant = is_timed ? 15 : 7;
    unsigned fixed = mark == 'Z' ? 14 : mark == 'N' ? 13 : constant;
    int width = strchr("XY", mark) ? 'x' : mark == 'H' ? 'y' : size;
    if (strchr("DXHKYZN", mark))
        g_string_append_printf(text, "%%%cmm%u", width, strchr("DXH", mark) ? vector : fixed);
    else if (mark == 'R')
        g_string_append_printf(text, "%%r%u%s", 8 + shape.number % PROBE_INTEGERS,
                               is_wide ? "" : "d");
    else if (mark == 'C')
        g_string_append(text, is_wide ? "%rbx" : "%ebx");
    else if (mark == 'A')
        g_string_append_printf(text, "%u(%%%csi)", vector * MAX(shape.vector_bits / 8, 8),
                               is_timed ? 'r' : 'e');
    else
        g_string_append_c(text, mark == 'P' ? "sp"[shape.vector_bits > 0]
                                            : (mark == 'T' ? "sd" : "dq")[is_wide]);
}

static void append_arm(GString *text, char mark, struct probe_shape shape)
{
    bool is_wide = shape.element_bits == 64, is_scalable = shape.vector_bits > 128;
    unsigned vector = mark == 'K' ? 31 : 16 + shape.number % PROBE_VECTORS;
    if (mark == 'M')
        g_string_append(text, is_scalable ? "p0/m, " : "");
    else if (mark == 'A')
        g_string_append_printf(text, is_scalable ? "[x1]" : "[x1, #%u]",
                               16 * (shape.number % PROBE_VECTORS));
    else if (mark == 'R' || mark == 'C')
        g_string_append_printf(text, "%c%u", "wx"[is_wide],
                               mark == 'C' ? 7 : 8 + shape.number % PROBE_INTEGERS);
    else if (mark == 'W' || !shape.vector_bits)
        g_string_append_printf(text, "%c%u",
                               is_scalable         ? 'z'
                               : shape.vector_bits ? 'q'
                                                   : "sd"[is_wide],
                               vector);
    else if (is_scalable)
        g_string_append_printf(text, "z%u.%c", vector, "sd"[is_wide]);
    else
        g_string_append_printf(text, "v%u.%s", vector, is_wide ? "2d" : "4s");
}

void probe_append(GString *text, const char *pattern, struct probe_shape shape)
{
    for (; *pattern; pattern++) {
        if (!g_ascii_isupper(*pattern))
            g_string_append_c(text, *pattern);
        else
            (shape.machine == MACHINE_ARM64 ? append_arm : append_x86)(text, *pattern, shape);
    }
    g_string_append_c(text, '\n');
}
