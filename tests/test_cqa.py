"""The model of a loop, against hand calculations and a plain simulation; and its advice."""

import csv
import json
import os
import platform
import random
import re
from pathlib import Path

import pytest
from conftest import ROOT, run

KERNELS = ROOT / "scripts/benchmark/kernels"
X86_END = "add $1, %rax; cmp %rax, %r9; jne 1b; ret"
ARM_END = "subs x9, x9, #1; b.ne 1b; ret"


@pytest.fixture
def loops_of(tools, tmp_path):
    def analyse(cpu, *bodies, end=X86_END, table="loops"):
        (tmp_path / "loops.s").write_text("".join(
            f".globl f{number}; .p2align 6; f{number}: 1: {body}\n{end}\n"
            for number, body in enumerate(bodies)))
        return tools.code(tmp_path / "loops.s", table, "--cpu", cpu)

    return analyse


def check(loops, *expected):
    assert len(loops) == len(expected)
    for loop, wanted in zip(loops, expected):
        found = {key: loop[key] if isinstance(value, str) else float(loop[key])
                 for key, value in wanted.items()}
        assert found == pytest.approx(wanted, rel=0.02), loop["function"]


def cycles(count, bound, **more):
    return {"cycles_per_iteration": count, "bound": bound, **more}


def independent(pattern, count):
    return ";".join(pattern.format(number) for number in range(count))


def test_each_bound_on_zen_3(loops_of):
    """It adds in 3 cycles, has two units for fused operations, and takes 6 operations a cycle."""
    check(loops_of("znver3",
                   "vaddsd %xmm1, %xmm0, %xmm0; vmulsd %xmm1, %xmm0, %xmm0",
                   independent("vfmadd231pd %ymm14, %ymm15, %ymm{}", 12),
                   "vdivpd %ymm1, %ymm2, %ymm3; vdivpd %ymm1, %ymm2, %ymm4",
                   independent("nop", 28),
                   "vfmadd231sd (%rdi,%rax,8), %xmm1, %xmm0",
                   "vmovapd %xmm0, %xmm2; vxorpd %xmm0, %xmm0, %xmm0; vaddsd %xmm2, %xmm1, %xmm3",
                   "vmovapd %xmm0, %xmm2; vaddsd %xmm2, %xmm1, %xmm0",
                   "mov (%rdi), %rdi"),
          cycles(6, "chain", gain_unchained=6), cycles(6, "ports", bound_by="FP0/FP1", flops=96),
          cycles(9, "divider", divisions=2), cycles(5, "front_end"), cycles(4, "chain"),
          {"cycles_per_iteration": 1}, cycles(3, "chain"), cycles(4, "chain", indirect=1))


def test_dependences_through_memory(loops_of):
    """A store reaches a load in 9 cycles, and the addition takes 3."""
    step = "vmovsd {}, %xmm0; vaddsd %xmm1, %xmm0, %xmm0; vmovsd %xmm0, {}"
    check(loops_of("znver3", step.format("(%rdi)", "(%rdi)"),
                   step.format("(%rdi,%rax,8)", "8(%rdi,%rax,8)"),
                   step.format("(%rdi,%rax,8)", "24(%rdi,%rax,8)"),
                   "lea 8(%rdi), %rsi;" + step.format("(%rdi,%rax,8)", "(%rsi,%rax,8)"),
                   step.format("8(%rdi,%rax,8)", "(%rdi,%rax,8)"),
                   step.format("(%rdi,%rax,8)", "8(%rsi,%rax,8)"),
                   step.format("-8(%rsp)", "-8(%rsp)")),
          cycles(12, "chain"), cycles(12, "chain"), cycles(4, "chain"), cycles(12, "chain"),
          {"gain_unchained": 1}, {"gain_unchained": 1}, cycles(12, "chain", spills=2))


def test_counts_and_strides(loops_of):
    check(loops_of("skylake-avx512",
                   "vmovupd (%rsi), %zmm0; vfmadd213pd (%rdx), %zmm1, %zmm0; vmovupd %zmm0, (%rdi);"
                   "add $64, %rsi; add $64, %rdx; add $64, %rdi",
                   "vaddps (%rsi), %xmm1, %xmm0; vmulss %xmm0, %xmm0, %xmm2; add $16, %rsi",
                   "vmovsd (%rsi), %xmm0; vandpd %xmm0, %xmm1, %xmm0; vmovsd %xmm0, (%rdi);"
                   "add $24, %rsi; add %rcx, %rdi",
                   "movslq (%rsi,%rax,4), %rcx; shl $3, %rcx; vcvtps2pd (%rdi,%rcx), %ymm0",
                   "kxnorw %k0, %k0, %k1; vpxor %xmm0, %xmm0, %xmm0;"
                   "vgatherdpd (%rsi,%ymm1,8), %zmm0 {%k1}",
                   "vmovups (%rsi), %ymm0; vmovups %ymm0, (%rdi); add $32, %rsi; add $32, %rdi"),
          {"flops": 16, "loaded_bytes": 128, "stored_bytes": 64, "intensity": 1 / 12, "elements": 8,
           "vector_ratio": 1, "width_share": 1, "strides": "64", "strided": 0},
          {"flops": 5, "vector_ratio": 0.5, "width_share": (128 + 32) / 2 / 512},
          {"flops": 0, "vector_ratio": 0, "strides": "24 ?", "strided": 2},
          {"vector_ratio": 1, "indirect": 1, "conversions": 1, "loaded_bytes": 20},
          {"gathers": 1, "loaded_bytes": 64}, {"vector_ratio": 1, "width_share": 0.5})


def test_the_gains(loops_of):
    """Eight divisions of 4.5 cycles become two; eight loads take 4 cycles."""
    body = ";".join(f"vmovsd {8 * at}(%rsi), %xmm{at}; vdivsd %xmm{at}, %xmm15, %xmm{at}"
                    for at in range(8)) + "; add $64, %rsi"
    check(loops_of("znver3", body), cycles(36, "divider", gain_vectorised=4, gain_unchained=1,
                                           gain_arithmetic_only=1, gain_memory_only=9))


def test_arm(loops_of):
    """Neoverse V1 adds in 2 cycles; A64FX in 9, on 512 bits."""
    check(loops_of("neoverse-v1", "ldr q1, [x0], #16; fadd v0.2d, v0.2d, v1.2d",
                   "ldp d1, d2, [x0, #16]!; fmadd d3, d1, d2, d4; str d3, [x1, x9, lsl #3]",
                   end=ARM_END),
          cycles(2, "chain", flops=2, strides="16", vector_ratio=1, width_share=0.5),
          {"flops": 2, "loaded_bytes": 16, "stored_bytes": 8, "strides": "16 -8",
           "vector_ratio": 0})
    check(loops_of("a64fx", "ld1d {z1.d}, p0/z, [x0, x2, lsl #3]; fmla z0.d, p0/m, z1.d, z1.d;"
                   "incd x2; whilelo p0.d, x2, x3",
                   "ld1w {z1.s}, p0/z, [x0, z2.s, sxtw #2]", end="b.ne 1b; ret"),
          cycles(9, "chain", flops=16, strides="64", elements=8, vector_ratio=1, width_share=1),
          {"gathers": 1, "loaded_bytes": 64})


def test_the_stack_of_x87(loops_of):
    """Haswell adds in 3 cycles and multiplies in 5. Only the addition is carried on."""
    check(loops_of("haswell", "fldl (%esi,%eax,8); fmull (%edi,%eax,8); faddp",
                   "fxch; fmul %st(2), %st", end="inc %eax; cmp %eax, %ecx; jne 1b; ret"),
          cycles(3, "chain", flops=2, strides="8"), cycles(2.5, "chain"))


def test_random_chains_take_what_a_simulation_does(loops_of):
    generator, bodies, expected = random.Random(11), [], []
    for _ in range(150):
        steps = [(generator.choice([("add", 3), ("max", 1), ("mul", 3)]),
                  *(generator.randrange(6) for _ in range(3)))
                 for _ in range(generator.randint(2, 9))]
        bodies.append(";".join(f"v{name}sd %xmm{one}, %xmm{other}, %xmm{result}"
                               for (name, _), one, other, result in steps))
        ready, latest = [0] * 6, []
        for _ in range(121):
            for (_, latency), one, other, result in steps:
                ready[result] = max(ready[one], ready[other]) + latency
            latest.append(max(ready))
        expected.append((latest[120] - latest[60]) / 60)
    loops = loops_of("znver3", *bodies)
    assert sum(loop["bound"] == "chain" for loop in loops) > 80
    for loop, chain in zip(loops, expected):
        found = float(loop["cycles_per_iteration"])
        assert (found == pytest.approx(chain, abs=0.001) if loop["bound"] == "chain"
                else found >= chain)


def test_the_chain_and_the_ports_of_each_instruction(loops_of):
    rows = loops_of("znver3", "vmulsd %xmm1, %xmm2, %xmm3; vaddsd %xmm3, %xmm0, %xmm0",
                    table="instructions")
    assert [(row["instruction"], row["on_chain"], row["ports"]) for row in rows[:2]] == [
        ("vmulsd %xmm1, %xmm2, %xmm3", "", "1 FP0/FP1"),
        ("vaddsd %xmm3, %xmm0, %xmm0", "yes", "1 FP2/FP3")]


def test_what_cannot_be_modelled_is_listed_and_marked(loops_of):
    check(loops_of("znver3", "vaddpd %zmm0, %zmm1, %zmm1; vaddpd %ymm2, %ymm3, %ymm3",
                   "rep movsb; lock incl (%rdx)", "call unknown", ".byte 0x06", "nop"),
          {"estimate": "at_least", "unmodelled": "vaddpd", "cycles_per_iteration": 3},
          {"estimate": "at_least", "unmodelled": "movsb lock"},
          {"estimate": "at_least", "calls": 1},
          {"estimate": "at_least", "unmodelled": "(unknown)"}, {"estimate": "whole"})


def test_zen_5_adds_in_two_cycles_and_fetches_two_lines_at_once(loops_of):
    across_lines = "jmp 2f; .p2align 6; 2: vmulsd %xmm1, %xmm2, %xmm3"
    check(loops_of("znver5", "vaddsd %xmm1, %xmm0, %xmm0", across_lines),
          cycles(2, "chain"), {"cycles_per_iteration": 1})
    check(loops_of("znver3", across_lines), cycles(2, "front_end"))


def test_every_cpu_has_a_model_and_says_what_it_rests_on(tools, loops_of):
    listed = run(tools.cqa, "--list").stdout.split("\n\n")[0].splitlines()[1:]
    assert len(listed) > 20
    for line in listed:
        is_arm = "Arm" in line or "Fujitsu" in line
        (loop,) = loops_of(line.split()[0], "ldr q1, [x0], #16; fdiv v0.2d, v0.2d, v1.2d" if is_arm
                           else "vdivpd (%rdi,%rax,8), %ymm0, %ymm0",
                           end=ARM_END if is_arm else X86_END)
        assert loop["estimate"] == "whole" and 7 <= float(loop["cycles_per_iteration"]) <= 64, line
        assert ("borrowed" in loop["model"]) == ("borrowed" in line)
        assert ("not checked" in loop["model"]) == ("Zen 3" not in line and "Zen 5" not in line)


def test_the_report_and_wrong_choices(tools, loops_of, tmp_path):
    loops_of("haswell", "vaddsd (%rdi,%rax,8), %xmm0, %xmm0")
    source = tmp_path / "loops.s"
    report = run(tools.cqa, source, "--cpu", "Haswell", "--function", "f0").stdout
    for words in ("3 cycles a pass", "* ", "not checked on hardware", "assumed not to alias"):
        assert words in " ".join(report.split())
    done = run(tools.cqa, source, "-f", "json")
    assert json.loads(done.stdout)[0]["self_s"] is None and "not to alias" in done.stderr
    for options, cause in ((["--cpu", "skylak"], "nearest are skylake,"),
                           (["--cpu", "a64fx"], "holds x86 code"),
                           (["-t", "lops"], "loops, advice"),
                           (["--cores", "-1"], "not a number of cores"),
                           (["--to", "1s"], "for a run")):
        assert cause in run(tools.cqa, source, *options, status=2).stderr


@pytest.mark.parametrize("row", csv.DictReader((KERNELS / "advice.csv").read_text().splitlines()),
                         ids=lambda row: row["kind"])
def test_following_advice_takes_its_finding_away(tools, tmp_path, row):
    def advice_for(flags):
        run("gcc", "-g", "-c", *flags.split(), KERNELS / "advised.c", "-o", tmp_path / "sample.o")
        return [own for own in tools.code(tmp_path / "sample.o", "advice", "--cpu", "znver3",
                                          "--cores", "4", "--function", "d_" + row["kind"])
                if own["kind"] == row["kind"]]

    before, added = (row[key].replace("CPU", "znver3") for key in ("built with", "advice adds"))
    advice = advice_for(before)[0]
    assert float(advice["gain"]) > 1.5 and advice["file"].endswith("advised.c")
    source = (KERNELS / "advised.c").read_text().splitlines()
    assert any(f"(d_{row['kind']}," in line for line in source[:int(advice["line"])][-6:])
    assert [flag for flag in added.split() if flag not in advice["advice"]] == []
    assert ("omp " in advice["advice"]) == ("not proven" in advice["advice"])
    assert advice_for(f"{before} {added} -DADVISED") == []


def test_advice_suits_the_compiler_and_the_language(tools, tmp_path):
    run("clang", "-O2", "-g", "-c", KERNELS / "advised.c", "-o", tmp_path / "clang.o")
    advice = tools.code(tmp_path / "clang.o", "advice", "--function", "d_call", "--cpu", "znver3")
    assert "-fveclib=libmvec" in advice[0]["advice"]
    (tmp_path / "a.f90").write_text("subroutine s(n, a)\nreal(8) a(n, n)\ndo j = 1, n\n"
                                    "a(1, j) = 2 * a(1, j)\nend do\nend\n")
    run("gfortran", "-O2", "-g", "-c", "a.f90", cwd=tmp_path)
    advice = tools.code(tmp_path / "a.o", "advice", "--cores", "8", "--cpu", "znver3")
    assert [(row["kind"], row["line"]) for row in advice] == [("threads", "3"), ("stride", "4")]
    assert "!$omp parallel do" in advice[0]["advice"] and "the first index" in advice[1]["advice"]


CARRIED = {
    "s += x[i] * x[i];": {"reduction"},
    "s -= x[i]; c *= x[i];": {"reduction"},
    "s = x[i] - s;": {"recurrence"},
    "s = s + s + x[i];": {"recurrence"},
    "double y = x[i] - c, t = s + y; c = (t - s) - y; s = t;": {"recurrence"},
    "h = h * 33 + k[i];": {"recurrence"},
    "h = h * 5 + 1; s += h * x[i]; s += x[i];": {"recurrence"},
    "h += 2 * k[i] + 1;": {"vectorise"},
    "s += other(x[i]);": {"reduction", "call"},
}


@pytest.mark.parametrize("compiler, cpu", [
    ("gcc", "skylake"), ("clang --target=aarch64-linux-gnu", "a64fx")])
def test_reductions_are_told_from_recurrences(tools, tmp_path, compiler, cpu):
    (tmp_path / "a.c").write_text("double other(double);\n" + "".join(
        f"double f{number}(long n, double *x, long *k) {{ double s = 0, c = 1; unsigned long h = 1;"
        f"for (long i = 0; i < n; i++) {{ {body} }} return s + c + h; }}\n"
        for number, body in enumerate(CARRIED)))
    run(*compiler.split(), "-O2", "-fno-unroll-loops", "-fno-tree-vectorize", "-g", "-c", "a.c",
        cwd=tmp_path)
    advice = tools.code(tmp_path / "a.o", "advice", "--cpu", cpu)
    assert {body: {row["kind"] for row in advice if row["function"] == f"f{number}"}
            for number, body in enumerate(CARRIED)} == CARRIED


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("element, body", [("double", "x[i] = __builtin_sqrt(x[i])"),
                                           ("_Complex double", "x[i] *= y[i]")])
def test_the_named_options_remove_a_hidden_call(tools, tmp_path, compiler, element, body):
    (tmp_path / "a.c").write_text(f"void f(int n, {element} *restrict x, {element} *y) {{"
                                  f"for (int i = 0; i < n; i++) {body}; }}")
    run(compiler, "-O2", "-g", "-c", "a.c", cwd=tmp_path)
    (advice,) = tools.code(tmp_path / "a.o", "advice", "--cpu", "haswell")
    assert (advice["kind"], advice["enough"]) == ("call", "yes")
    run(compiler, *re.findall(r" (-[\w=-]+)", advice["advice"]), "-c", "a.c", cwd=tmp_path)
    assert re.search(r"(sqrt|mul)pd.*ymm", run("objdump", "-d", tmp_path / "a.o").stdout)


def test_no_advice_that_cannot_work(loops_of):
    """A long double has no vectors, a search no count, and skipped stores are no stride."""
    skips = "".join(f"test %rcx, %rcx; je 2f; movsd %xmm0, {at}(%rdi); 2:" for at in (0, 8))
    advice = loops_of("haswell", "fldt (%rdi); faddp; add $16, %rdi; dec %rax",
                      "add $1, %rdi; cmpb $9, (%rdi)", skips + "add $16, %rdi; dec %rax",
                      end="jne 1b; ret", table="advice")
    assert sorted((row["function"], row["kind"]) for row in advice) == [
        ("f1", "branch"), ("f2", "branch")]


def test_idioms_of_vector_code(loops_of):
    """A mask of ones waits for nothing, a horizontal sum adds, and a vector's exp takes time."""
    gather, across, call = loops_of(
        "skylake", "vpcmpeqd %ymm2, %ymm2, %ymm2; vxorpd %xmm0, %xmm0, %xmm0;"
        "vgatherdpd %ymm2, (%rdi,%xmm1,8), %ymm0", "vhaddpd %ymm1, %ymm2, %ymm0",
        "call _ZGVdN4v_exp")
    assert (gather["gain_unchained"], across["flops"], call["bound"]) == ("1", "4", "calls")
    check(loops_of("a64fx", "nop; rdvl x3, #1; lsr x3, x3, #4; and x3, x3, #0xffffffff;"
                   "add x1, x0, x3, lsl #4; 1: ld1d {z0.d}, p0/z, [x0, x2, lsl #3];"
                   "ld1d {z1.d}, p0/z, [x1, x2, lsl #3]; incw x2", end=ARM_END),
          {"strides": "128", "strided": 0})


def test_an_unoptimised_build_is_told_by_its_code_alone(tools, tmp_path):
    for level, is_told in (("-O0", True), ("-O2", False)):
        run("gcc", level, "-fno-omit-frame-pointer", "-c", KERNELS / "kernels.c", cwd=tmp_path)
        kinds = {row["kind"] for row in tools.code(tmp_path / "kernels.o", "advice")}
        assert kinds == {"optimise"} if is_told else "optimise" not in kinds


def test_one_spilled_counter_is_no_unoptimised_build(loops_of):
    spilled = ("push %rbp; mov %rsp, %rbp; 1: mov -8(%rbp), %rdx; mov (%rsi,%rdx,8), %rcx;"
               "mov %rcx, -16(%rbp); mov -16(%rbp), %rcx; mov %rcx, (%rdi,%rdx,8); incq -8(%rbp);"
               "jne 1b;")
    advice = loops_of("haswell", spilled, spilled + "1: dec %rax; jne 1b", end="ret",
                      table="advice")
    assert [row["function"] for row in advice if row["kind"] == "optimise"] == ["f0"]


@pytest.mark.parametrize("text, status", [
    (b"add.f64x1 7 0.5\n", 0), (b"\xef\xbb\xbf# mine\r\n\r\n  ADD.F64\t7  - \r\n", 0),
    (b"\nadd.f64x1 7,5 0.5\n", 2)])
def test_a_users_figures_override_ours(tools, loops_of, tmp_path, text, status):
    loops_of("haswell", "vaddsd %xmm1, %xmm0, %xmm0")
    figures = Path(os.environ["XDG_CONFIG_HOME"], "ranktape/haswell.txt")
    figures.parent.mkdir()
    figures.write_bytes(text)
    done = run(tools.cqa, tmp_path / "loops.s", "--cpu", "haswell", status=status)
    assert "haswell.txt:2: expected" in done.stderr if status else "7 cycles a pass" in done.stdout


@pytest.mark.alone
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the expected figures are x86's")
def test_calibration_finds_what_every_core_does(tools, loops_of, tmp_path):
    """All that have a model multiply integers in 3 cycles, and add them in one."""
    path = run(tools.cqa, "--calibrate").stderr.split(" to ")[1].strip()
    figures = {line.split()[0]: line.split()[1:]
               for line in Path(path).read_text().splitlines()[1:]}
    assert (figures["imul.64x1"][0], figures["integer"][0]) == ("3", "1")
    assert 8 < float(figures["divide.f64x1"][0]) < 25 and len(figures) > 150
    assert "calibrated here" in loops_of(Path(path).stem, "nop")[0]["model"]
