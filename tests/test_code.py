"""Functions, control flow, loops and source lines, from every kind of file."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import run

NEST = """static inline void axpy(int n, double k, const double *x, double *restrict y) {
    for (int i = 0; i < n; i++)
        y[i] += k * x[i];
}
void sweep(int n, int m, double *x, double *restrict y) {
    for (int row = 0; row < m; row++) {
        axpy(n, x[row], x, y + (long)row * n);
    }
}
"""
SWITCH = """int machine(int n, int *a) {
    int t = 0;
    for (int i = 0; i < n; i++)
        switch (a[i]) {
%s
        }
    return t;
}
""" % "\n".join(f"case {case}: t = t * {case + 3} ^ a[{case + 1}]; break;" for case in range(12))
FORTRAN = """module heat
contains
subroutine relax(n, u, v)
    real(8) :: u(n, n), v(n, n)
    do j = 2, n - 1
        do i = 2, n - 1
            v(i, j) = u(i - 1, j) + u(i, j + 1)
        end do
    end do
end subroutine
end module
"""
CLASS = """#include <vector>
namespace sea { struct Grid { std::vector<double> u; double sum(unsigned n) const; };
double Grid::sum(unsigned n) const {
    double s = 0;
    for (unsigned i = 0; i < n; i++)
        s += u.at(i);
    return s;
} }
"""
ARM = "clang --target=aarch64-linux-gnu"


@pytest.fixture
def compile_to(tmp_path):
    def compile_text(command, text, output, ending=".c"):
        (tmp_path / f"source{ending}").write_text(text)
        run(*command.split(), f"source{ending}", "-o", output, cwd=tmp_path)
        return tmp_path / output

    return compile_text


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


PLACES = ("function", "first_line", "last_line", "depth")
NEST_PLACES = [("sweep", "6", "7", "0"), ("axpy", "2", "3", "1")]


@pytest.mark.parametrize("command", [
    "gcc -O2 -c", "gcc -O2 -m32 -c", "gcc -O2 -shared -fPIC", "gcc -O2 -c -ffunction-sections",
    "gcc -O2 -shared -fPIC -gsplit-dwarf", "clang -O1 -c", f"{ARM} -O1 -c", "gcc -O2 -S",
    "clang -O1 -S"])
def test_loops_lie_on_their_lines_through_inlining(tools, compile_to, tmp_path, command):
    loops = tools.code(compile_to(command + " -g", NEST, "nest.s" if "-S" in command else "nest"))
    assert cells(loops, *PLACES) == NEST_PLACES
    assert cells(loops, "inlined_into", "outer_loop") == [("", ""), ("sweep", loops[0]["loop"])]
    assert {row["file"] for row in loops} == {str(tmp_path / "source.c")}


def test_stripped_code_with_and_without_its_debug_file(tools, compile_to, tmp_path):
    program = compile_to("gcc -O2 -g", NEST + "int main(void) {}\n", "a program")
    address = tools.code(program, "functions", "--function", "sweep")[0]["address"]
    run("objcopy", "--only-keep-debug", program, tmp_path / "debug")
    assert "no machine code" in run(tools.cqa, tmp_path / "debug", status=2).stderr
    run("strip", program)
    name = f"a program+{address}"
    assert cells(tools.code(program, "loops", "--function", name), "function", "depth") == [
        (name, "0"), (name, "1")]
    run("objcopy", "--add-gnu-debuglink=debug", program, cwd=tmp_path)
    assert cells(tools.code(program), *PLACES) == NEST_PLACES


def test_without_any_table_functions_are_found_by_their_calls(tools, compile_to):
    text = NEST + "void _start(void) { for (;;) sweep(99, 99, (double *)8, (double *)64); }"
    program = compile_to("gcc -O1 -fno-inline -s -nostdlib -static -fno-asynchronous-unwind-tables",
                         text, "bare")
    assert sorted(row["loops"] for row in tools.code(program, "functions")) == ["1", "1", "1"]


def test_each_member_of_a_static_library(tools, compile_to, tmp_path):
    compile_to("gcc -O2 -g -c", NEST, "a_member_with_a_long_name.o")
    compile_to(f"{ARM} -O1 -g -c", SWITCH, "arm.o")
    run("ar", "rcs", "lib.a", "a_member_with_a_long_name.o", "arm.o", cwd=tmp_path)
    assert [(row["function"], row["module"].split("lib.a")[1])
            for row in tools.code(tmp_path / "lib.a")] == [
        ("sweep", "(a_member_with_a_long_name.o)"), ("axpy", "(a_member_with_a_long_name.o)"),
        ("machine", "(arm.o)")]
    (tmp_path / "cut.a").write_bytes((tmp_path / "lib.a").read_bytes()[:-300])
    assert "cut off" in run(tools.cqa, tmp_path / "cut.a", status=2).stderr


@pytest.mark.parametrize("command", [
    "gcc -O0 -fPIC -c", "gcc -O2 -fno-pic -c", "gcc -O2 -fPIC -shared", "gcc -m32 -O2 -fPIC -c",
    "gcc -m32 -O0 -fPIC -shared -nostdlib", "clang -O2 -fPIC -c", "clang -m32 -O1 -fPIC -c",
    f"{ARM} -O0 -c", f"{ARM} -O1 -c"])
def test_each_case_of_a_jump_table_is_a_path(tools, compile_to, command):
    binary = compile_to(command, SWITCH, "switch")
    assert cells(tools.code(binary, "loops", "--function", "machine"), "paths") == [("13",)]
    paths = tools.code(binary, "paths", "--function", "machine")
    assert sum(float(row["share"]) for row in paths) == pytest.approx(1)


@pytest.mark.parametrize("debug", ["-g", ""])
def test_fortran_names_and_lines(tools, compile_to, debug):
    binary = compile_to(f"gfortran -O3 -c {debug}", FORTRAN, "heat.o", ".f90")
    lines = [("5", "7"), ("6", "7")] if debug else [("", "")] * 2
    for name in ("RELAX", "heat::relax", "__heat_MOD_relax"):
        assert cells(tools.code(binary, "loops", "--function", name), *PLACES) == [
            ("heat::relax", *lines[0], "0"), ("heat::relax", *lines[1], "1")]


def test_a_method_by_any_of_its_names_and_no_loop_through_a_throw(tools, compile_to):
    binary = compile_to("g++ -O2 -g -c", CLASS, "grid.o", ".cpp")
    for name in ("sum", "Grid::sum", "sea::Grid::sum(unsigned int) const"):
        assert cells(tools.code(binary, "loops", "--function", name), *PLACES) == [
            ("sea::Grid::sum(unsigned int) const", "5", "6", "0")]
    assert "nearest are sea::Grid::sum" in run(tools.cqa, binary, "--function", "Grid::sun",
                                               status=2).stderr


def test_an_inlined_function_can_be_named(tools, compile_to):
    binary = compile_to("gcc -O2 -g -c", NEST, "nest.o")
    assert cells(tools.code(binary, "loops", "--function", "axpy"), *PLACES) == NEST_PLACES[1:]


def test_the_versions_of_a_source_loop(tools, compile_to, tmp_path):
    text = "void add(long n, double *a, double *b) {\nfor (long i = 0; i < n; i++)\na[i] += b[i];}"
    for command, other in (("gcc -O3", "alternative"),
                           ("clang -O2 -fno-unroll-loops", "remainder")):
        for debug in ("-g", ""):
            loops = tools.code(compile_to(f"{command} -c {debug}", text, "add.o"))
            assert sorted(cells(loops, "version", "elements")) == sorted(
                [("main", "2"), (other, "1")])
    scalar = "movsd (%rsi,%rax), %xmm0; addsd %xmm1, %xmm0; movsd %xmm0, (%rdi,%rax); add $8, %rax"
    vector = scalar.replace("movsd", "movupd").replace("addsd", "addpd").replace("$8", "$16")
    (tmp_path / "three.s").write_text(
        "".join(f"1: {body}; cmp %rax, %rdx; jne 1b;" for body in (scalar, vector, scalar)) + "ret")
    assert cells(tools.code(tmp_path / "three.s"), "version") == [
        ("peeled",), ("main",), ("remainder",)]


def natural_loops(successors):
    """By dominators, or None if some cycle has several entries."""
    nodes, dominators = set(successors), {node: set(successors) for node in successors}
    dominators[0] = {0}
    for _ in nodes:
        for node in nodes - {0}:
            dominators[node] = {node} | set.intersection(
                *(dominators[before] for before in nodes if node in successors[before]))
    loops, forward = {}, {node: set() for node in nodes}
    for node in nodes:
        for after in successors[node]:
            if after not in dominators[node]:
                forward[node].add(after)
                continue
            body, stack = loops.setdefault(after, {after}), [node]
            while stack:
                if (top := stack.pop()) not in body:
                    body.add(top)
                    stack += [before for before in nodes if top in successors[before]]
    while leaves := [node for node in forward if not forward[node] & set(forward)]:
        del forward[leaves[0]]
    return None if forward else loops


def test_random_control_flow_has_the_loops_that_dominators_give(tools, tmp_path):
    generator, text, expected = random.Random(6), "", {}
    for number in range(300):
        size = generator.randint(2, 12)
        targets = [generator.randrange(max(at - 4, 0), min(at + 4, size + 1)) for at in range(size)]
        text += f".globl f{number}; f{number}:\n" + "".join(
            f".L{number}_{at}: jne .L{number}_{target}\n" for at, target in enumerate(targets))
        text += f".L{number}_{size}: ret\n"
        expected[f"f{number}"] = natural_loops(
            {size: set(), **{at: {at + 1, target} for at, target in enumerate(targets)}})
    (tmp_path / "flow.s").write_text(text)
    loops = {row["loop"]: row for row in tools.code(tmp_path / "flow.s")}
    found, start = {name: {} for name in expected}, {}
    for row in tools.code(tmp_path / "flow.s", "blocks"):
        first, loop = start.setdefault(row["function"], int(row["address"], 16)), row["loop"]
        while loop:
            found[row["function"]].setdefault((int(loop, 16) - first) // 2, set()).add(
                (int(row["address"], 16) - first) // 2)
            loop = loops[loop]["outer_loop"]
    assert 100 < sum(loops is not None for loops in expected.values()) < 300
    for name, wanted in expected.items():
        assert found[name] == wanted if wanted is not None else found[name], name


def test_the_decoding_agrees_with_objdump(tools):
    library = re.findall(r"/\S*libm\.so\S*", run("ldd", tools.cqa).stdout)[0]
    listing = run("objdump", "-d", "-j", ".text", "--no-show-raw-insn", library).stdout
    theirs = {int(address, 16): text
              for address, text in re.findall(r"(?m)^ +([0-9a-f]+):\t(.*)", listing)}
    blocks = tools.code(library, "blocks")
    starts = sorted(theirs)
    place = {address: index for index, address in enumerate(starts)}
    checked = 0
    for row in blocks:
        first, end = int(row["address"], 16), int(row["end"], 16)
        own = starts[place[first]:place[end]] if starts[0] <= first and end <= starts[-1] else []
        # objdump joins a wait with the x87 instruction after it.
        if own and not any(theirs[at].startswith(("fstcw", "fstsw", "fstenv", "fclex"))
                           for at in own):
            assert len(own) == int(row["instructions"]), row
            checked += len(own)
            if target := re.match(r"j\w+ +([0-9a-f]+) ", theirs[own[-1]]):
                assert row["successors"] == "" or set(row["successors"].split()) <= {
                    hex(end), "0x" + target[1]}
    assert checked > 0.9 * len(theirs)


LOOP = "dot:\n1: addsd (%rdi,%rax,8), %xmm0\ninc %rax\ncmp %rax, %rsi\njne 1b\nret\n"


@pytest.mark.parametrize("name, content", [
    ("a b.S", b"\xef\xbb\xbf" + LOOP.replace("\n", "\r\n").encode()),
    ("upper.ASM", LOOP.upper().replace("1B", "1b").replace("DOT", "dot").rstrip().encode()),
    ("intel.s", b"dot:\nagain: addsd xmm0, [rdi+rax*8]\ninc rax\ncmp rsi, rax\njne again\nret\n")])
def test_assembly_as_people_save_it(tools, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert cells(tools.code(tmp_path / name, "loops", "--cpu", "ZEN3"), *PLACES,
                 "cycles_per_iteration") == [("dot", "2", "5", "0", "3")]


@pytest.mark.parametrize("name, content, cause", [
    ("notes.txt", b"hello", "is no program, library"), ("empty", b"", "is no program"),
    ("job", b"#!/bin/sh\n", "but a script"), ("thin.a", b"!<thin>\n", "thin archive"),
    ("wrong.s", b"nop\naddq %rax, %rbx\nadqq %rax, %rbx\n", "wrong.s:3:1: error: invalid instr"),
    ("wide.s", LOOP.encode("utf-16"), "not UTF-8"), ("head", b"\x7fELF\x02\x01", "cut off")])
def test_a_file_that_is_no_binary(tools, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    done = run(tools.cqa, tmp_path / name, status=2)
    assert cause in done.stderr and name in done.stderr and done.stdout == ""


def test_cut_off_and_damaged_binaries_never_crash(tools, compile_to, tmp_path):
    generator = random.Random(3)
    for command in ("gcc -O2 -g -c", "gcc -O2 -g -shared -fPIC"):
        whole = compile_to(command, NEST + SWITCH, "whole").read_bytes()
        for length in (70, len(whole) // 2, len(whole) - 1):
            (tmp_path / "cut").write_bytes(whole[:length])
            assert "cut off" in run(tools.cqa, tmp_path / "cut", status=2).stderr
        for _ in range(6):
            spoilt = bytearray(whole)
            for _ in range(40):
                spoilt[generator.randrange(20, len(whole))] = generator.randrange(256)
            (tmp_path / "spoilt").write_bytes(spoilt)
            assert run(tools.cqa, tmp_path / "spoilt", status=None).returncode in (0, 2)


def test_the_file_is_neither_run_nor_overwritten(tools, compile_to, tmp_path):
    text = NEST + ('#include <stdio.h>\n'
                   '__attribute__((constructor)) void f(void) {fopen("ran","w");}')
    library = compile_to("gcc -O2 -shared -fPIC", text, "./-lib.so")
    before = library.read_bytes()
    assert "sweep" in run(tools.cqa, "--", "-lib.so", cwd=tmp_path).stdout
    assert "is the input" in run(tools.cqa, library, "-o", library, status=2).stderr
    assert library.read_bytes() == before and not (tmp_path / "ran").exists()


def test_all_cores_give_the_rows_of_one(tools):
    library = Path(shutil.which("objdump")).resolve()
    alone = subprocess.run(["taskset", "-c", "0", tools.cqa, library, "-f", "csv"],
                           capture_output=True, text=True, check=True).stdout
    assert run(tools.cqa, library, "-f", "csv").stdout == alone and alone.count("\n") > 300


@pytest.mark.parametrize("command", ["clang -O2 -g", "clang -O2", "gcc -O3 -masm=intel",
                                     "gcc -O3 -m32 -masm=intel"])
def test_a_compilers_assembly_has_the_loops_of_its_object(tools, compile_to, command):
    """Clang's comments quote the bytes of a constant, null bytes too."""
    text = NEST + "double twice(double x) { const double k = 2; return k * x; }"
    found = [[(row["version"], row["flops"]) for row in
              tools.code(compile_to(f"{command} {option}", text, name))]
             for option, name in (("-S", "a.s"), ("-c", "a.o"))]
    assert found[0] == found[1] and len(found[0]) >= 2


def test_fortran_array_statements_and_copied_nests(tools, compile_to):
    text = """subroutine whole(n, a, b, s)
        real(8) :: a(n), b(n), s
        a = a + 2 * b
        s = sum(a * b)
        b = b / s
    end subroutine
    subroutine shaped(a, b)
        real(8) :: a(:, :), b(:, :)
        do j = 2, size(a, 2)
            do i = 2, size(a, 1)
                b(i, j) = a(i - 1, j) + a(i, j - 1)
            end do
        end do
    end subroutine
    """
    loops = tools.code(compile_to("gfortran -O3 -g -c", text, "a.o", ".f90"), "loops")
    assert sorted((int(row["first_line"]), int(row["last_line"]), row["version"])
                  for row in loops if row["innermost"] == "yes") == [
        (3, 3, "only"), (4, 4, "only"), (5, 5, "only"), (10, 11, "alternative"), (10, 11, "main")]


def test_sections_that_overlap(tools, compile_to):
    text = 'const char mark[1] __attribute__((section("marks"))) = {1};' + NEST
    path = compile_to("gcc -O2 -shared -nostdlib", text, "a.so")
    start = int(tools.code(path, "functions")[0]["address"], 16)
    run("objcopy", "--change-section-vma", f"marks={start + 8}", path)
    assert all(int(row["address"], 16) <= start + 8 for row in tools.code(path, "instructions"))
