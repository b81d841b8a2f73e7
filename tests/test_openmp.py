"""OpenMP through GCC's runtime, through LLVM's, and with GCC's code on LLVM's runtime."""

import shutil
from collections import Counter

import pytest
from conftest import PROGRAMS, ROOT, line_of, run

pytestmark = pytest.mark.alone
SOURCE = PROGRAMS / "teams.c"
STEP_S = 0.1


def steps(count):
    """A sleep is never short, but a busy machine makes it long."""
    return pytest.approx(count * STEP_S, abs=0.6 * STEP_S)


@pytest.fixture(scope="session", params=["libgomp", "libomp", "gcc on libomp"])
def teams(request, tools, tmp_path_factory):
    """The command that starts the program."""
    if request.param == "libgomp":
        return [tools.program("teams")]
    if not shutil.which("clang"):
        pytest.skip("needs clang and libomp")
    folder = tmp_path_factory.mktemp("teams")
    flags = run("pkg-config", "--cflags", "--libs", "ompi-c").stdout.split()
    run("clang", "-O2", "-g", "-fopenmp", f"-I{ROOT}", SOURCE, *flags, "-o", folder / "teams")
    if request.param == "libomp":
        return [folder / "teams"]
    libraries = run("ldd", folder / "teams").stdout.split()
    (folder / "libgomp.so.1").symlink_to(next(word for word in libraries if "/libomp" in word))
    return ["env", f"LD_LIBRARY_PATH={folder}", tools.program("teams")]


@pytest.fixture
def trace(record, teams, tmp_path):
    def trace_of(scenario):
        done = record([*teams, scenario], 1, tmp_path, "--bind-to", "none")
        assert done.stderr == ""
        return tmp_path / "run"

    return trace_of


def waits(tools, folder, thread):
    seconds = Counter()
    for call in tools.dump(folder)[0]:
        seconds[call["call"]] += (call["end"] - call["begin"]) / 1e9 * (call["thread"] == thread)
    return seconds


def test_each_threads_work_and_waits_in_a_region(tools, trace):
    folder = trace("uneven")
    first, second = tools.table(folder, "openmp")
    for row, work in ((first, 6), (second, 3)):
        assert (row["file"], row["count"]) == (str(SOURCE), "3")
        assert abs(int(row["line"]) - line_of(SOURCE, "uneven region")) <= 1
        assert (float(row["time_s"]), float(row["work_s"])) == (steps(6), steps(work))
    worker = tools.table(folder, "threads")[1]
    assert float(worker["openmp_wait_s"]) == steps(3) and float(worker["openmp_idle_s"]) >= 0.2

    summary = tools.summary(folder)
    assert float(summary["measured_s"]) == steps(8)
    assert float(summary["parallel_efficiency"]) == pytest.approx((8 + 3) / 16, abs=0.03)
    assert (summary["calls"], len(tools.table(folder, "calls"))) == ("2", 2)


def test_barriers_and_locks(tools, trace):
    folder = trace("waits")
    first, second = waits(tools, folder, 0), waits(tools, folder, 1)
    assert (first["OpenMP lock"], second["OpenMP lock"]) == (steps(0), steps(1))
    assert first["OpenMP critical"] + second["OpenMP critical"] == steps(1)
    assert first["OpenMP barrier"] + second["OpenMP barrier"] == steps(3)


def test_a_task_inside_a_barrier_is_work(tools, trace):
    folder = trace("tasks")
    assert [float(row["work_s"]) for row in tools.table(folder, "openmp")] == [steps(3), steps(2)]
    assert tools.counts(folder)[0, "MPI_Barrier"] == 1
    assert tools.summary(folder)["damaged_blocks"] == "0"


def test_waits_for_a_group_and_for_a_dependence_are_no_work(tools, trace):
    rows = tools.table(trace("task_waits"), "openmp")
    assert [float(row["work_s"]) for row in rows] == [steps(0), steps(4)]


def test_every_form_of_region_runs_and_is_seen(tools, trace):
    folder = trace("forms")
    assert sum(int(row["count"]) for row in tools.table(folder, "openmp")) == 5 * 2 + 2 * 2
    assert tools.summary(folder)["complete"] == "yes"


def test_many_regions_with_messages_and_pauses(tools, trace):
    folder = trace("many")
    assert [row["count"] for row in tools.table(folder, "openmp")] == ["24000", "24000"]
    summary = tools.summary(folder)
    assert (summary["complete"], summary["matched_messages"]) == ("yes", "48000")
    assert (summary["unmatched_messages"], summary["ambiguous_messages"]) == ("0", "0")


def test_each_library_keeps_its_own_runtime(tools, record, tmp_path):
    """As when one Python package brings a private libgomp, and a later one a global one."""
    runtime = run("cc", "-print-file-name=libgomp.so.1").stdout.strip()
    with open(runtime, "rb") as original:
        renamed = original.read().replace(b"libgomp.so", b"libgomq.so")
    (tmp_path / "libgomq.so.1").write_bytes(renamed)
    (tmp_path / "sum.c").write_text(
        "#include <omp.h>\n"
        "int sum(void) { int all = 0;\n"
        "#pragma omp parallel num_threads(3) reduction(+ : all)\n"
        "all += 1 + omp_get_thread_num();\n"
        "return all; }\n"
        "int early; __attribute__((constructor)) static void start(void) { early = EARLY; }\n")
    run("cc", "-fopenmp", "-fPIC", "-c", "-DEARLY=0", "sum.c", "-o", "lazy.o", cwd=tmp_path)
    run("cc", "-shared", "lazy.o", "libgomq.so.1", f"-Wl,-rpath,{tmp_path}", "-o", "private.so",
        cwd=tmp_path)
    run("cc", "-fopenmp", "-fPIC", "-shared", "-DEARLY=sum()", "sum.c", "-o", "global.so",
        cwd=tmp_path)
    script = ("from mpi4py import MPI; from ctypes import *; one = CDLL('./private.so');"
              "other = CDLL('./global.so', RTLD_GLOBAL);"
              "print(one.sum(), other.sum(), c_int.in_dll(other, 'early').value)")
    assert record(["/usr/bin/python3", "-c", script], 1, tmp_path).stdout == "6 6 6\n"
    assert sum(int(row["count"]) for row in tools.table(tmp_path / "run", "openmp")) == 9
