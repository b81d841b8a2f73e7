/* Assembly for functions that only decide where to jump. The target gets the arguments, whatever
 * their number, and the caller's return address. No argument may be a floating-point one. */
#pragma once

#define ASSEMBLY_FUNCTION(name, code)                                                              \
    __asm__(".pushsection .text\n.p2align 4\n.globl " name "\n.type " name ", %function\n" name    \
            ":\n" code ".size " name ", .-" name "\n.popsection");

/* JUMP_THROUGH() jumps to entry `number` of a table, and leaves that number in a spare register.
 * DETOUR() jumps to what `choose(first argument, second argument, number, return address)` gives.
 */
#if defined(__x86_64__)
#define JUMP_THROUGH(table, number) "mov $" number ", %r11d\njmp *" table "+8*" number "(%rip)\n"
#define DETOUR(choose)                                                                             \
    ".cfi_startproc\n"                                                                             \
    ".irp each, rdi, rsi, rdx, rcx, r8, r9, rax\npush %\\each\n.cfi_adjust_cfa_offset 8\n.endr\n"  \
    "mov %r11, %rdx\nmov 56(%rsp), %rcx\ncall " choose "\nmov %rax, %r11\n"                        \
    ".irp each, rax, r9, r8, rcx, rdx, rsi, rdi\npop %\\each\n.cfi_adjust_cfa_offset -8\n.endr\n"  \
    "jmp *%r11\n.cfi_endproc\n"
#elif defined(__aarch64__)
#define JUMP_THROUGH(table, number)                                                                \
    "mov x17, " number "\nadrp x16, " table "+8*" number "\n"                                      \
    "ldr x16, [x16, :lo12:" table "+8*" number "]\nbr x16\n"
#define DETOUR(choose)                                                                             \
    ".cfi_startproc\nstp x0, x1, [sp, -80]!\n.cfi_adjust_cfa_offset 80\n"                          \
    "stp x2, x3, [sp, 16]\nstp x4, x5, [sp, 32]\nstp x6, x7, [sp, 48]\n"                           \
    "str x30, [sp, 64]\n.cfi_offset x30, -16\n"                                                    \
    "mov x2, x17\nmov x3, x30\nbl " choose "\nmov x16, x0\n"                                       \
    "ldr x30, [sp, 64]\n.cfi_restore x30\n"                                                        \
    "ldp x6, x7, [sp, 48]\nldp x4, x5, [sp, 32]\nldp x2, x3, [sp, 16]\n"                           \
    "ldp x0, x1, [sp], 80\n.cfi_adjust_cfa_offset -80\nbr x16\n.cfi_endproc\n"
#else
#error "libtrace.so needs x86-64 or Arm64"
#endif
