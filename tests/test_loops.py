"""A run's hot loops: their times, their findings, and what is kept when binaries change."""

import json
import shutil

import pytest
from conftest import PROGRAMS, ROOT, line_of, run

pytestmark = pytest.mark.alone
SOURCE = PROGRAMS / "loops.c"
SUM_LINE = line_of(SOURCE, "total += ")


def build(folder, *flags):
    run("mpicc", "-g", "-O1", *flags, SOURCE, "-o", folder / "a <b> & c")


@pytest.fixture(scope="module")
def recorded(tools, record, tmp_path_factory):
    """Gives the folder, and for each rank the seconds of sum, of quotient and of waiting."""
    if not tools.cqa.exists():
        pytest.skip("trace-cqa was not built")
    folder = tmp_path_factory.mktemp("loops")
    build(folder)
    printed = record([folder / "a <b> & c"], 2, folder).stdout
    return folder, [list(map(float, line.split()[1:])) for line in sorted(printed.splitlines())]


@pytest.fixture
def job(recorded, tmp_path):
    """A copy that has not been merged, with the recorded program in its place."""
    build(recorded[0])
    return shutil.copytree(next((recorded[0] / "run").iterdir()), tmp_path / "job")


def by_line(rows):
    return {int(row["first_line"]): row for row in rows}


def test_times_are_the_programs_own(tools, recorded, job):
    (sum_s, _, waited_s), (other_sum_s, quotient_s, other_waited_s) = recorded[1]
    loops = by_line(tools.table(job, "loops"))
    inner, steps = loops[SUM_LINE - 1], loops[line_of(SOURCE, "int step")]
    assert (inner["function"], inner["last_line"], inner["bound"]) == (
        "sum", str(SUM_LINE), "chain")
    assert float(inner["self_s"]) == pytest.approx(sum_s + other_sum_s, rel=0.05)
    rounds = loops[line_of(SOURCE, "round < 15000")]
    assert float(rounds["total_s"]) == pytest.approx(quotient_s, rel=0.08)
    assert float(rounds["self_s"]) < 0.02 and rounds["outer_loop"] == steps["loop"]
    assert float(steps["mpi_s"]) == pytest.approx(waited_s + other_waited_s, rel=0.1)
    assert float(steps["total_s"]) == pytest.approx(sum(map(sum, recorded[1])), rel=0.05)
    first = by_line(tools.table(job, "loops", "--ranks", "0"))
    assert float(first[SUM_LINE - 1]["self_s"]) == pytest.approx(sum_s, rel=0.08)
    assert "quotient" not in [row["function"] for row in first.values()]
    assert sum(float(row["self_s"]) for row in tools.table(job, "loop_instructions")
               if row["loop"] == inner["loop"]) == pytest.approx(float(inner["self_s"]))
    assert tools.code(job, "loops", "--function", "SUM") == [inner]


def test_savings_follow_the_busiest_rank(tools, recorded, job):
    _, (sum_s, quotient_s, _) = recorded[1]
    advice = {row["kind"]: row for row in tools.table(job, "loop_advice", "--cores", "4")[::-1]}
    sampled = {row["loop"] for row in tools.table(job, "loops") if float(row["self_s"])}
    assert all(row["loop"] in sampled for kind, row in advice.items() if kind != "threads")
    gain = float(advice["reduction"]["gain"])
    assert float(advice["reduction"]["saving_s"]) == pytest.approx(sum_s * (1 - 1 / gain), rel=0.1)
    assert float(advice["threads"]["gain"]) == 4 and "not proven" in advice["threads"]["advice"]
    gains = {row["change"]: float(row["saving_s"]) for row in tools.table(job, "loop_gains")}
    assert gains["best_advice"] == pytest.approx(
        float(advice["reduction"]["saving_s"]) + float(advice["recurrence"]["saving_s"]), rel=0.05)
    assert gains["best_advice"] < sum_s + quotient_s
    assert [row["site"] for row in tools.table(job, "findings")
            if row["finding"] == "slow_loop"] == [f"loops.c:{SUM_LINE}"]


def test_the_recorded_cpu_unless_another_is_named(tools, recorded, job):
    own = tools.code(recorded[0] / "a <b> & c")[0]["cpu"]
    assert {row["cpu"] for row in tools.table(job, "loops", "--cpu", "haswell")} == {"haswell"}
    assert {row["cpu"] for row in tools.table(job, "loops")} == {own}


def test_results_outlive_the_binary_and_the_timeline(tools, recorded, job):
    run(tools.merge, job)
    build(recorded[0], "-O3", "-ffast-math")
    expected = tools.table(job, "loops")
    assert by_line(expected)[SUM_LINE - 1]["vector_ratio"] == "0.000000000"
    (job / "timeline.rtl").unlink()
    (recorded[0] / "a <b> & c").unlink()
    assert tools.table(job, "loops") == expected
    assert "sum, loops.c" in run(tools.cqa, job).stdout


def test_a_rebuilt_binary_is_never_taken_for_the_recorded_one(tools, recorded, job):
    build(recorded[0], "-O2")
    done = run(tools.stats, job, "-t", "loops", "-f", "csv")
    assert len(done.stdout.splitlines()) == 1
    assert "rebuilt since the run, so its loops" in done.stderr


def test_nor_is_one_without_a_build_id(tools, record, tmp_path):
    build(tmp_path, "-Wl,--build-id=none")
    record([tmp_path / "a <b> & c", "2", "3", "4"], 1, tmp_path)
    late = shutil.copytree(tmp_path / "run", tmp_path / "late")
    assert tools.table(tmp_path / "run", "loops")[0]["function"] == "sum"
    build(tmp_path, "-Wl,--build-id=none", "-O2")
    assert tools.table(late, "loops") == []
    assert "sum" not in [row["function"] for row in tools.table(late, "functions")]


@pytest.mark.parametrize("change, cause", [
    (lambda text: text[:100], "damaged"),
    (lambda text: json.dumps({**json.loads(text), "version": 99}), "newer than this Ranktape")])
def test_a_file_that_cannot_be_read_is_kept(tools, job, change, cause):
    expected = tools.table(job, "loops")
    saved = job / "loops.json"
    saved.write_text(spoilt := change(saved.read_text()))
    assert cause in run(tools.stats, job, "-t", "loops").stderr
    assert tools.table(job, "loops") == expected and saved.read_text() == spoilt


def test_saved_loops_of_version_1_still_open(tools, tmp_path):
    """Of loops.c, which printed 0.3 s for each rank's sum."""
    shutil.unpack_archive(ROOT / "tests/recordings/loops-version-1.tar.xz", tmp_path)
    loop = next(row for row in tools.table(tmp_path, "loops") if row["function"] == "sum")
    assert (loop["cycles_per_iteration"], loop["cpu"], loop["flops"]) == ("3", "znver3", "2")
    assert float(loop["self_s"]) == pytest.approx(0.6, rel=0.1)
    assert "reduction" in [row["kind"] for row in tools.table(tmp_path, "loop_advice")]
    assert any("addsd" in row["instruction"] for row in tools.table(tmp_path, "loop_instructions"))


def test_lua_reaches_functions_loops_blocks_and_instructions(tools, recorded, job, tmp_path):
    (tmp_path / "walk.lua").write_text("""
        ranktape.table{name = "walk", help = "h",
            columns = {{"what", "text", "h"}, {"n", "count", "h"}},
            fill = function(trace, add)
                local hottest = trace:table("loops")[1]
                for _, name in ipairs{"functions", "loops", "blocks", "instructions"} do
                    add(name, #ranktape.analyse(hottest.module, name, hottest["function"]))
                end
                add(select(2, pcall(ranktape.analyse, hottest.module, "loops", "smu")), 0)
            end}""")
    *counts, failure = tools.table(job, "walk", "--script", tmp_path / "walk.lua")
    listing = run("objdump", "--disassemble=sum", "--no-show-raw-insn", recorded[0] / "a <b> & c")
    assert [int(row["n"]) for row in counts] == [1, 1, 5, listing.stdout.count(":\t")]
    assert "no function 'smu'" in failure["what"]


def test_the_picture_has_a_row_of_loops_under_each_rank(tools, recorded, job, tmp_path):
    if not tools.view.exists():
        pytest.skip("the viewer was not built")
    run(tools.view, job, "--screenshot", tmp_path / "a.png", "--size", "800x400")
    pixels = run("convert", tmp_path / "a.png", "-crop", "800x330+0+0", "txt:-").stdout.splitlines()
    hottest, second = ([int(line.split(",")[1].split(":")[0]) for line in pixels if colour in line]
                       for colour in ("#2F7F86", "#D9A441"))
    assert min(hottest) < 200 < max(hottest) and min(second) > 200
    _, (sum_s, quotient_s, _) = recorded[1]
    assert sum(y > 200 for y in hottest) / len(second) == pytest.approx(sum_s / quotient_s,
                                                                        rel=0.25)


def test_the_version_that_ran_gets_the_advice(tools, record, tmp_path):
    """gfortran vectorises a copy for a stride of 1, but this array has a stride of 2."""
    (tmp_path / "a.f90").write_text("""program rows
        use mpi
        real(8) :: a(2, 1000) = 1
        call mpi_init(ierror)
        do i = 1, 200000
            call add(a(1, :))
        end do
        call mpi_finalize(ierror)
        print *, a(1, 1)
    contains
        subroutine add(x)
            real(8) :: x(:)
            x = 0.5 * x + 1
        end subroutine
    end program""")
    run("mpif90", "-O3", "-g", "-fno-inline", "-fno-ipa-cp", "-fno-ipa-sra", "a.f90", cwd=tmp_path)
    record([tmp_path / "a.out"], 1, tmp_path)
    hottest, *_ = tools.table(tmp_path / "run", "loops")
    assert (hottest["first_line"], hottest["version"]) == ("13", "alternative")
    assert [row["kind"] for row in tools.table(tmp_path / "run", "loop_advice", "--cores", "1")
            if row["loop"] == hottest["loop"]] == ["stride"]
