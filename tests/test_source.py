"""trace-source. The expected trees and counts were worked out by hand from the sources."""

import csv
import io
import random
import re
import shutil
import textwrap

import pytest
from conftest import BUILD, PROGRAMS, ROOT, line_of, run
from screen import ACCENT

SOURCE = BUILD / "tools/trace-source"
SEEDS = ROOT / "tests/fuzz/seeds"
HEAT = PROGRAMS / "structure"


def table(folder, name, *options, status=0):
    done = run(SOURCE, folder, *options, "-t", name, "-f", "csv", status=status)
    return list(csv.DictReader(io.StringIO(done.stdout)))


def outline(rows):
    return "".join("  " * int(row["depth"]) + row["code"]
                   + f" [{row['note']}]" * bool(row["note"]) + "\n" for row in rows)


def picked(rows, *columns):
    return [" ".join(row[column] for column in columns) for row in rows]


@pytest.fixture
def write(tmp_path):
    """`a_f90` is the file a.f90."""
    def write_files(**texts):
        for name, text in texts.items():
            (tmp_path / ".".join(name.rsplit("_", 1))).write_text(text)
        return tmp_path
    return write_files


def test_fortran_77():
    rows = table(SEEDS / "legacy.f", "tree")
    assert outline(rows) == textwrap.dedent("""\
        program old
          do j = 1, n
            do i = 1, n
          do k = 1, n
            if (k .eq. 2)
            call side
              subroutine side
                entry other
          if (b(1))
          !$omp parallel do private(i)
            do i = 1, n
              call other
                subroutine side [shown elsewhere]
          if (1 .eq. kount)
            call apply
              subroutine apply
                call f [indirect]
            pass side [shown elsewhere]
          else if (function(1:1) .eq. 'A')
        block data
        """)
    assert picked([row for row in rows if row["kind"] == "do"], "first_line", "last_line") == [
        "10 15", "11 15", "17 20", "27 29"]
    assert not table(SEEDS / "legacy.f", "faults")


def test_fortran_2018():
    assert outline(table(SEEDS / "modern.F90", "tree", "--procedure", "REPORT")) == textwrap.dedent(
        """\
        procedure reports::report
          do i = 1, size(all)
            select type (one => all(i))
              type is (square)
                one%area()
                  function shapes::square_area
              class default
                if (all(i)%area() > 1)
                  all(i)%area()
                    function shapes::square_area [shown elsewhere]
          select rank (any)
            rank (1)
              any = 0
            rank default
          where (if > 0)
            if = 1/if
          else where
            if = [real::((2*(i)),i=1,3)]
          forall (i=1:3,if(i) > 0)
          block
            associate (side => own%side)
              call own%grow
                subroutine shapes::grow_by
              call own%grow
                subroutine shapes::grow_to
          do concurrent (i=1:3)
          !$omp parallel private(i) shared(if)
            !$omp do
              do i = 1, 3
                if (i == 2)
                  call flush [intrinsic]
            !$omp barrier
        """)


def test_the_preprocessor_takes_one_branch_and_says_what_it_leaves():
    done = run(SOURCE, SEEDS / "modern.F90", "-t", "loops")
    assert "leaves out" not in done.stderr and "0.2 bytes per flop" in done.stderr
    assert "do i = 1, 3, 4" in picked(table(SEEDS / "modern.F90", "loops", "-DTILED=4"), "code")
    assert "1 line that would need -DDAMPED" in run(SOURCE, HEAT).stderr


# flops, loads, stores, bytes, stream_bytes, counts
BODIES = {
    "a(i) = b(i) + s * c(i)": "2 2 1 24 24 whole",
    "s = s + a(i) * a(i)": "2 1 0 8 8 whole",
    "a(i) = a(i) + u(j, k) * b(i)": "2 3 1 32 24 whole",
    "u(i, j) = (v(i-1, j) + v(i+1, j) + v(i, j-1) + v(i, j+1)) / 4": "4 4 1 40 16 whole",
    "a(i) = b(m(i) + 2 * j)": "0 2 1 20 20 whole",
    "r(i) = -r(i)**5 + sqrt(r(i)) * (2.0 * 3.0)": "6 1 1 8 8 whole",
    "z(i) = z(i) * w + s * w": "10 1 1 32 32 whole",
    "z(i) = w / z(i)": "11 1 1 32 32 whole",
    "a(i) = 1; b(i) = a(i) * size(c) * j": "2 0 2 16 16 whole",
    "k = m(i); s = a(k); k = k + 1; s = s - a(k)": "1 3 0 20 12 whole",
    "p(i)%x = p(i)%x + p(i)%n * j": "1 2 1 10 10 whole",
    "if (a(i) > s) then; s = a(i) * 2; else; s = b(i) / 2; end if": "2 2 0 16 16 whole",
    "a(i) = b(i)**(-1)": "1 1 1 16 16 whole",
    "a(i) = cube(b(i))": "2 1 1 16 16 whole",
    "a(i) = outside(b(i)) + 1": "1 0 1 8 8 partial",
}
KERNELS = """subroutine kernels(a, b, c, r, z, m, u, v, p)
use kinds, only: dp => wide, point
real(dp) :: a(:), b(:), c(:), u(:, :), v(:, :), s, cube
real :: r(:)
complex(kind(s)) :: z(:), w
integer :: m(:)
type(point) :: p(:)
cube(s) = s * s * s
{}
a = b * (s + 1) + c
s = dot_product(a(2:), b(:9))
end
module kinds
integer, parameter :: digits = 10 + 4, wide = selected_real_kind(digits)
type point
real x
integer(2) n
end type
end
"""


def test_operations_and_bytes(write):
    folder = write(a_f90=KERNELS.format(
        "\n".join(f"do i = 1, 9\n{body}\nend do" for body in BODIES)))
    rows = table(folder, "loops", "--balance", "0.6")
    assert picked(rows, "flops", "loads", "stores", "bytes", "stream_bytes", "counts") == [
        *BODIES.values(), "2 2 1 24 24 whole", "2 2 0 16 16 whole"]
    stencil = rows[3]
    assert float(stencil["bytes_per_flop"]) == 10
    assert float(stencil["peak_share"]) == pytest.approx(0.06)
    assert float(stencil["best_peak_share"]) == pytest.approx(0.15)
    assert float(table(folder, "loops")[0]["peak_share"]) == pytest.approx(0.2 / 12)


def test_variables_through_modules_hosts_and_callees(write):
    folder = write(a_f90="""module base
        real :: level, hidden
        private hidden
        end
        module middle
        use base, depth => level
        end
        program main
        use middle, only: height => depth
        use base
        hidden = 1
        call inner
        call fill(height)
        call relay(1, &
                   height)
        call unknown(height)
        call MPI_Recv(height, 1, MPI_REAL, 0, 0, 0, MPI_STATUS_IGNORE, i)
        contains
        subroutine inner
        print *, height
        end subroutine
        subroutine shadow
        real height
        height = 0
        end subroutine
        subroutine fill(x)
        real, intent(out) :: x
        end subroutine
        end
        subroutine relay(n, x)
        if (n > 0) call relay(n - 1, x)
        call look(x)
        end
        subroutine look(y)
        z = y
        end
        """)
    assert picked(table(folder, "variables", "--find", "LEVEL"),
                  "owner", "use", "line", "procedure", "written_as") == [
        "base declared 2 base level", "base written 13 main height", "base read 15 main height",
        "base passed 16 main height", "base written 17 main height",
        "base read 20 main::inner height"]
    assert picked(table(folder, "variables", "--find", "hidden"), "owner", "use") == [
        "base declared", "main written"]


def test_common_goes_by_place():
    assert picked(table(SEEDS / "legacy.f", "variables", "--find", "p"), "variable", "use",
                  "line") == ["a declared 5", "p declared 37", "a written 12", "p read 42"]
    assert "b written 20" in picked(table(SEEDS / "legacy.f", "variables", "--find", "r"),
                                    "variable", "use", "line")


def test_common_in_a_later_module_and_with_long_texts(write):
    folder = write(a_f90="use m\nlast = 'a'\nend\n",
                   b_f90="subroutine s\ncharacter one(3)*100, two*(2 + 2), end\n"
                         "common /c/ one, two, end\nprint *, end\nend\n",
                   m_f90="module m\ncharacter*304 :: all\ncharacter last\n"
                         "common /c/ all, last\nend\n")
    assert sorted(picked(table(folder, "variables", "--find", "end"), "variable", "use")) == [
        "end declared", "end read", "last declared", "last written"]
    assert picked(table(folder, "variables", "--find", "all"), "use") == ["declared"] * 2


def test_an_entry_keeps_its_declared_type(write):
    folder = write(a_f90="function f(x)\ncomplex(8) g\nentry g(x)\nend\n")
    assert picked(table(folder, "variables", "--find", "g"), "type") == ["complex(8)"]


def test_a_generic_name_has_the_specifics_of_all_that_extend_it(write):
    def module(name, kind, uses=""):
        return (f"module {name}\n{uses}\ninterface put\nmodule procedure own\nend interface\n"
                f"private own\ncontains\nsubroutine own(x)\n{kind} x\nend subroutine\nend\n")

    calls = "call put(1)\ncall put(1.0)\ncall put('a')\nend\n"
    folder = write(
        m_f90=module("i", "integer") + module("r", "real", "use i") + module("c", "character"),
        a_f90=f"use r\nuse c\n{calls}subroutine s\nuse c, only: put\nuse r, only: put\n{calls}",
        t_f90="""module t
        type base
        contains
        procedure :: whole
        generic :: put => whole
        end type
        type, extends(base) :: child
        contains
        procedure :: part
        generic :: put => part
        end type
        contains
        subroutine whole(self, n)
        class(base) self
        end subroutine
        subroutine part(self, x)
        class(child) self
        call self%put(1)
        end subroutine
        end
        """)
    assert picked(table(folder, "calls"), "callee") == [
        *["i::own", "r::own", "c::own"] * 2, "t::whole"]


def test_a_procedure_that_is_only_named_like_mpis_is_no_mpi_call(write):
    folder = write(a_f90="use own\ncall mpi_send_halo\ncall mpi_setup\ncall it%mpi_wait\n"
                         "call mpi_barrier(0, i)\ncall mpi_comm_rank(0, i, j)\nend\n",
                   b_f90="module own\ncontains\nsubroutine mpi_send_halo\nend subroutine\nend\n"
                         "subroutine mpi_setup\nend\nsubroutine mpi_barrier(i, j)\nend\n")
    assert picked(table(folder, "calls"), "kind") == ["call"] * 3 + ["mpi"] * 2


def test_comments_of_c_and_of_macros_and_the_clause_allocate(write):
    folder = write(a_F90="#define QUIET !\nQUIET call a; call b\ncall c /* it's C's */ (1)\n"
                         "!$omp parallel allocate(x)\ncall d\n!$omp end parallel\nend\n")
    assert picked(table(folder, "tree"), "depth", "code") == [
        "0 program main", "1 call c", "1 !$omp parallel allocate(x)", "2 call d"]
    assert not table(folder, "faults")


def test_a_module_that_only_holds_a_missing_include_may_declare_anything(write):
    folder = write(a_f90="module m\ninclude 'gone.h'\nend\nuse m\nx = a(1)\nend\n")
    assert picked(table(folder, "calls"), "note") == ["not found; may be an array"]


def test_the_tree_grows_only_with_the_code(write):
    """A library in which each procedure calls the next two, and the last calls the first."""
    count = 300
    folder = write(a_f90="".join(
        f"recursive subroutine s{at}\ncall s{(at + 1) % count}\ncall s{(at + 2) % count}\n"
        f"{'call mpi_barrier(0, i)' * (at == 7)}\nend\n" for at in range(count)))
    rows = table(folder, "tree")
    assert sorted(row["code"] for row in rows if row["kind"] == "subroutine") == sorted(
        f"subroutine s{at}" for at in range(count))
    assert len(rows) == 3 * count + 1
    assert [row["code"] for row in rows if row["calls_mpi"] != "below"] == ["MPI_Barrier"]
    found = table(folder, "tree", "--find", "barrier")
    assert [int(row["depth"]) for row in found] == list(range(len(found)))
    assert {row["depth"] for row in table(folder, "tree", "--depth", "2")} == {"0", "1"}


def test_what_cannot_be_parsed_is_named_and_the_rest_is_kept(write):
    folder = write(a_f90="""subroutine one
        do i = 1, 9
          this is no Fortran @
          if (x > (1) then
            call two
          end if
          x = 1 + * 2
        end do
        end do
        do j = 1, 9
        subroutine two
        end
        """)
    done = run(SOURCE, folder)
    assert re.findall(r"a\.f90:(\d+): warning", done.stderr) == ["1", "3", "4", "7", "9", "10"]
    assert picked(table(folder, "tree"), "depth", "kind") == [
        "0 subroutine", "1 do", "2 branch", "3 call", "4 subroutine", "1 do"]


def test_nesting_past_the_limit_spares_the_next_procedure(write):
    folder = write(a_f90="subroutine s\n" + "do\n" * 300 + "end do\n" * 300 + "end\nend\n")
    assert picked(table(folder, "procedures"), "procedure", "loops") == ["s 196", "main 0"]


def test_a_main_program_may_begin_in_an_include(write):
    folder = write(a_f90="include 'a.h'\ndo i = 1, n\nend do\nend\n", a_h="parameter (n = 1)\n")
    assert picked(table(folder, "procedures"), "file", "first_line", "last_line") == ["a.f90 1 4"]


def test_includes_are_found_near_far_and_by_option(write, tmp_path_factory):
    far = tmp_path_factory.mktemp("far")
    (far / "far.inc").write_text("      REAL B(9)\n")
    folder = write(a_f="""      SUBROUTINE S
      INCLUDE 'Near.inc'
      INCLUDE 'far.inc'
      INCLUDE 'mpif.h'
#include "body.f"
      END
""", body_f="      DO 1 I = 1, 9\n    1 A(I) = B(I)\n")
    (folder / "inner").mkdir()
    (folder / "inner/near.inc").write_text("      REAL*8 A(9)\n")
    (folder / "inner/round").symlink_to(folder)
    (folder / "again.f").symlink_to("a.f")
    assert picked(table(folder, "loops", "-I", far), "procedure", "file", "bytes") == [
        "s body.f 12"]
    assert "a.f:3: warning: the included file 'far.inc' was not found" in run(SOURCE, folder).stderr
    assert picked(table(folder, "calls"), "callee", "note") == ["b not found; may be an array"]


@pytest.mark.parametrize("texts, cause", [
    ({"a_f90": "include 'b.inc'\nend\n", "b_inc": "include 'c.inc'\n",
      "c_inc": "include 'b.inc'\n"},
     "c.inc:1: error: include cycle: b.inc includes c.inc includes b.inc"),
    ({"a_F90": '#define A\n#include "a.F90"\n#include "a.F90"\n'}, "include cycle"),
    ({"a_f90": "include '0.h'\nend\n", "40_h": "",
      **{f"{at}_h": f"include '{at + 1}.h'\n" * 2 for at in range(40)}}, "no more are read"),
    ({"a_F90": "".join(f"#define M{at} M{at + 1} M{at + 1} {' ' * 99}+\n" for at in range(40))
      + "x = M0\nend\n"}, "a.F90:41: error: the macros here expand"),
    ({"a_f90": "e\0n\0d\0"}, "not UTF-8"),
])
def test_what_has_no_end_is_an_error(write, texts, cause):
    assert cause in run(SOURCE, write(**texts), status=1).stderr


def test_the_form_need_not_go_by_the_ending(write):
    long = "      X = " + "Y(I) + " * 12 + "1"
    folder = write(wide_f=f"      SUBROUTINE W(Y)\n      REAL Y(9)\n      DO I = 1, 9\n{long}\n"
                          "      ENDDO\n      END\n",
                   free_f="subroutine f\ncall w(&\n1)\nend subroutine\n")
    assert picked(table(folder, "files"), "file", "form") == ["free.f free", "wide.f wide"]
    assert picked(table(folder, "loops"), "flops") == ["12"]
    assert not table(folder, "faults")


def restyle(text, is_fixed, chance):
    """As another editor, keypunch or author would have it. Strings and macros keep their case."""
    lines = []
    tabs, numbers = chance.random() < 0.5, is_fixed and chance.random() < 0.5
    for number, line in enumerate(text.splitlines()):
        if not re.search(r"['#]|\dH|TILED|TWICE|REAL_T|a square", line):
            line = "".join(chance.choice((letter.lower(), letter.upper())) for letter in line)
        if not numbers and not re.search(r"['#]|\dH", line) and chance.random() < 0.3:
            line += " ! caf\xe9 's &"
        if numbers:
            line = f"{line:72}SEQ{number:05}"
        if tabs and not is_fixed:
            line = re.sub("^ +", "\t", line)
        elif tabs and re.match(r"[ \d]{5}[ &]", line):
            line = line[:5].strip() + "\t" + line[5].strip().replace("&", "1") + line[6:]
        lines.append(line + chance.choice(("", " ", "\t")))
    return chance.choice((b"", b"\xef\xbb\xbf")) + chance.choice(("\n", "\r\n", "\r")).join(
        lines).encode("latin-1")


def test_how_a_file_is_saved_makes_no_difference(tmp_path):
    chance = random.Random(9)
    for name in "legacy.f", "modern.F90":
        clean = {kind: table(SEEDS / name, kind) for kind in ("tree", "variables", "faults")}
        for _ in range(5):
            saved = restyle((SEEDS / name).read_text(), name.endswith(".f"), chance)
            (tmp_path / name).write_bytes(saved)
            assert {kind: table(tmp_path / name, kind) for kind in clean} == clean


@pytest.mark.parametrize("words, cause", [
    ((), "name a folder of sources"),
    (("absent",), "absent: No such file"),
    ((ROOT / "docs",), "holds no Fortran"),
    ((HEAT, "-t", "bogus"), "the tables are: tree, procedures, loops"),
    ((HEAT, "--ranks", "0"), "need a run"),
    ((HEAT, "--procedure", "bogus"), "no procedure is named 'bogus'"),
    ((HEAT, "-o", "absent/a.F90"), "never written"),
    ((HEAT, "-D", "1x"), "is not NAME"),
])
def test_a_wrong_question_is_refused(words, cause):
    assert cause in run(SOURCE, *words, status=2).stderr


@pytest.fixture(scope="module")
def heat(record, tmp_path_factory):
    """The folder that the sources have moved to since, and their run."""
    if not shutil.which("mpif90"):
        pytest.skip("needs mpif90")
    folder = tmp_path_factory.mktemp("heat")
    built = shutil.copytree(HEAT, folder / "built")
    run("mpicc", "-g", "-O1", "-c", "spin.c", cwd=built)
    run("mpif90", "-g", "-O1", "-w", "-DDAMPED", "field.F90", "heat.f90", "energy.f", "spin.o",
        "-o", "../heat", cwd=built)
    record([folder / "heat"], 1, folder, "-x", "TRACE_SAMPLE_INTERVAL=500us")
    run(BUILD / "tools/trace-merge", folder / "run")
    (folder / "moved").mkdir()
    return built.rename(folder / "moved/deeper").parent, folder / "run"


@pytest.mark.chancy
def test_a_runs_time_lies_on_the_tree(tools, heat):
    folder, recording = heat
    rows = {row["code"]: row for row in table(folder, "tree", recording) if not row["note"]}
    functions = {row["function"]: float(row["self_s"])
                 for row in tools.table(recording, "functions")}
    for call, procedure in [("call g%smooth", "subroutine field::smooth"),
                            ("call scale", "subroutine field::scale_all"),
                            ("energy()", "function energy")]:
        assert float(rows[procedure]["self_s"]) == functions[procedure.split()[1]] > 0
        assert rows[call]["total_s"] == rows[procedure]["total_s"]
    assert float(rows["do i = 2, n-1"]["self_s"]) > 0.8 * functions["field::smooth"]
    assert float(rows["x = sqrt(x)*0.5_dp+1"]["self_s"]) > 0.8 * functions["field::scale_all"]
    assert float(rows["program heat"]["share"]) > 0.9
    assert rows["MPI_Finalize"]["total_s"] == rows["MPI_Finalize"]["mpi_s"]
    assert float(rows["MPI_Finalize"]["total_s"]) > 0
    assert rows["program heat"]["file"] == "deeper/heat.f90"
    assert "DAMPED is taken as defined" in run(SOURCE, folder, recording).stderr

    lines = {(row["file"].rpartition("/")[2], row["line"]): row["self_s"]
             for row in tools.table(recording, "lines")}
    own = table(folder, "lines", recording)
    assert own and all(lines[row["file"].rpartition("/")[2], row["line"]] == row["self_s"]
                       for row in own)
    assert 0 < len(table(folder, "tree", recording, "--least", "5%")) < len(rows)


@pytest.mark.chancy
def test_machine_loops_and_c_come_from_the_binary(tools, heat):
    if not tools.cqa.exists():
        pytest.skip("built without LLVM and Zydis")
    folder, recording = heat
    machine = {row["loop"]: row for row in tools.table(recording, "loops")}
    loops = {(row["procedure"], row["depth"]): row for row in table(folder, "loops", recording)}
    for key in ("field::smooth", "1"), ("energy", "0"), ("spin", "1"):
        joined = machine[loops[key]["loop"]]
        assert joined["function"] == key[0]
        assert joined["cycles_per_iteration"] == loops[key]["cycles_per_iteration"]
    assert int(loops["spin", "1"]["first_line"]) == line_of(HEAT / "spin.c", "int step")
    assert "call spin\n      spin\n        loop\n          loop\n" in outline(
        table(folder, "tree", recording))
    assert picked(table(folder / "deeper/spin.o", "tree"), "depth", "kind") == [
        "0 function", "1 loop", "2 loop"]


@pytest.mark.chancy
def test_measured_peaks_and_changed_files(heat, tmp_path):
    folder, recording = (shutil.copytree(path, tmp_path / path.name) for path in heat)
    (next(recording.glob("job*")) / "peaks.json").write_text(
        '{"format": "ranktape-peaks", "version": 1, "peaks": {"fp64": {"gflops": 40.0},'
        '"memory": {"gbytes_per_s": 20.0}}}')
    with open(folder / "deeper/energy.f", "a") as edited:
        edited.write("C\n")
    done = run(SOURCE, folder, recording, "-t", "loops", "--procedure", "energy", "-f", "csv")
    loop, = csv.DictReader(io.StringIO(done.stdout))
    assert (float(loop["balance"]), float(loop["peak_share"])) == (0.5, 0.125)
    assert "measured 0.5 bytes" in done.stderr
    assert "energy.f: warning: this file has changed" in done.stderr


@pytest.mark.chancy
def test_the_registry_finds_the_sources_of_a_run(tools, heat):
    folder, recording = heat
    assert "was not found" in tools.table(recording, "source_faults")[0]["message"]
    assert picked(tools.table(recording, "source_tree", "--source-root", folder / "deeper"),
                  "depth", "code", "total_s") == picked(table(folder, "tree", recording),
                                                        "depth", "code", "total_s")


def test_the_viewer_shows_the_tree_and_searches_it(heat, open_window, tmp_path):
    folder, recording = heat
    window = open_window(recording, "--source-root", folder / "deeper", "--page", "source")
    bar = sum(round(0xff + ((ACCENT >> at & 0xff) - 0xff) / 4) << at for at in (0, 8, 16))
    window.until(lambda picture: picture.holds(bar, run=20), "600x200+20+125")
    window.do("key", "slash")
    window.enter("allreduce")
    window.until(lambda picture: len(set(picture.rgb)) == 1, "600x300+20+260")
    with open(window.export(tmp_path / "found.csv")) as found:
        assert picked(csv.DictReader(found), "kind") == ["program", "while", "mpi"]
