"""Fortran, Python and other tools: each call is counted once, at the user's own line."""

import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import PROGRAMS, line_of, run


def compiled_line(program, name):
    """By objdump, since gfortran gives some calls the line of their program's head."""
    listing = run("objdump", "-dl", program).stdout
    call = re.search(rf"call .*<{name.lower()}_(f08\w*)?@plt>", listing)
    return int(re.findall(r"F90:(\d+)", listing[:call.start()])[-1])


@pytest.mark.parametrize("binding", ["HEADER", "MODULE", "F08"])
def test_fortran(tools, record, family, binding, tmp_path):
    source, program = PROGRAMS / "ring.F90", tmp_path / f"ring-{family}"
    if not (shutil.which("gfortran") and shutil.which(f"mpif90.{family}")):
        pytest.skip("needs gfortran")
    run(f"mpif90.{family}", "-g", "-w", "-fallow-argument-mismatch", f"-D{binding}", source,
        "-o", program, cwd=tmp_path)
    done = record([program], 2, tmp_path)
    assert (done.stdout, done.stderr) == ("3\n", "")

    calls, messages = tools.dump(tmp_path / "run")
    names = [name for name in re.findall(r"call (MPI_\w+)", source.read_text().split("program")[1])
             if name not in ("MPI_Comm_rank", "MPI_Comm_create_keyval", "MPI_Comm_set_attr")]
    assert [(call["call"], call["file"], call["line"]) for call in calls if call["rank"] == 0] == [
        (name, str(source), compiled_line(program, name)) for name in names]
    assert [(m["sender_row"], m["tag"], m["bytes"]) for m in messages] == [(1, 5, 12), (0, 5, 12)]
    # The callback's two calls are only counted, and what they free is no certain leak.
    assert tools.summary(tmp_path / "run")["unrecorded_calls"] == "4"
    run(tools.build / "tools/trace-check", tmp_path / "run", status=0)


def test_python(tools, record, tmp_path):
    source = PROGRAMS / "ring.py"
    if run("/usr/bin/python3", "-c", "import mpi4py", status=None).returncode:
        pytest.skip("needs python3-mpi4py")
    done = record(["/usr/bin/python3", source], 2, tmp_path)
    assert (done.stdout, done.stderr) == ("42\n", "")

    calls, messages = tools.dump(tmp_path / "run")
    assert [(call["call"], call["function"], call["line"])
            for call in calls if call["file"] == str(source) and call["rank"] == 1] == [
        ("MPI_Mprobe", "exchange", line_of(source, ".recv(")),
        ("MPI_Mrecv", "exchange", line_of(source, ".recv(")),
        ("MPI_Recv", "exchange", line_of(source, ".Recv(")),
        ("MPI_Barrier", "<module>", line_of(source, ".Barrier("))]
    assert len(messages) == 2 and messages[1]["bytes"] == 24
    assert tools.summary(tmp_path / "run")["complete"] == "yes"


def test_python_callers_are_python_functions(tools, record, tmp_path):
    source = PROGRAMS / "ring.py"
    record(["/usr/bin/python3", source], 2, tmp_path, "-x", "TRACE_CALLERS=3")
    calls = [call for call in tools.dump(tmp_path / "run")[0] if call["call"] == "MPI_Recv"]
    assert [(call["function"], call["callers"]) for call in calls] == [("exchange", ["<module>"])]


def test_mpi_that_is_reached_through_dlsym(tools, record, tmp_path):
    (tmp_path / "direct.py").write_text(
        "from ctypes import *\n"
        "mpi = CDLL('libmpi.so.40', RTLD_GLOBAL)\n"
        "mpi.MPI_Init(None, None)\n"
        "mpi.MPI_Barrier(byref(c_char.in_dll(mpi, 'ompi_mpi_comm_world')))\n"
        "assert not hasattr(mpi, 'MPI_Nothing') and not hasattr(CDLL('libm.so.6'), 'MPI_Send')\n"
        "mpi.MPI_Finalize()\n")
    assert record(["/usr/bin/python3", "direct.py"], 2, tmp_path).stderr == ""
    calls = [call for call in tools.dump(tmp_path / "run")[0] if call["rank"] == 0]
    assert [(call["call"], call["line"]) for call in calls] == [
        ("MPI_Init", 3), ("MPI_Barrier", 4), ("MPI_Finalize", 6)]


@pytest.mark.parametrize("place", ["after", "before", "linked in"])
def test_a_second_tool_still_works(tools, record, place, tmp_path):
    preload, tool = tools.preload().split(":"), str(tools.program("libtool.so"))
    if place != "linked in":
        preload.insert(len(preload) - (place == "before"), tool)
    program = tools.program("calls-with-tool" if place == "linked in" else "calls")
    done = record([program, "blocking"], 2, tmp_path, "-x", f"LD_PRELOAD={':'.join(preload)}",
                  traced=False)
    assert (done.stdout, done.stderr) == ("the tool saw 2 sends\n", "")

    calls, messages = tools.dump(tmp_path / "run")
    sends = [call["function"] for call in calls if call["call"] == "MPI_Send"]
    assert sends == ["blocking" if place == "after" else "MPI_Send"] * 2
    assert len(messages) == 8
    assert tools.summary(tmp_path / "run")["unrecorded_calls"] == "0"


def test_a_partly_traced_job_does_not_hang(tools, record, tmp_path):
    program = [tools.program("calls"), "blocking"]
    record([*program, ":", "-np", "1", *program], 1, tmp_path)
    summary = tools.summary(tmp_path / "run")
    assert (summary["ranks"], summary["missing_ranks"], summary["complete"]) == ("2", "1", "no")


def test_an_unknown_mpi_runs_untraced_with_one_warning(tools, record, tmp_path):
    (tmp_path / "stub.c").write_text("int MPI_Init() { return 0; } int MPI_Barrier() { return 5; }")
    (tmp_path / "main.c").write_text(
        "int MPI_Init(), MPI_Barrier(); int main() { return MPI_Init(0, 0) + MPI_Barrier(0); }")
    run("cc", "-shared", "-fPIC", "stub.c", "-o", "libstub.so", cwd=tmp_path)
    run("cc", "main.c", tmp_path / "libstub.so", "-o", "main", cwd=tmp_path)
    done = run("./main", cwd=tmp_path, status=5,
               env={"LD_PRELOAD": tools.preload(), "ASAN_OPTIONS": "detect_leaks=0"})
    assert done.stderr.count("\n") == 1 and "neither Open MPI nor MPICH" in done.stderr
    assert not (tmp_path / "run").exists()


def test_mpich_is_recorded_and_merges_under_the_name_of_intels_library(tools, tmp_path):
    """Only Debian calls it libmpich.so.12."""
    def renamed(source, target):
        target.write_bytes(source.read_bytes().replace(b"libmpich.so.12\0", b"libmpi.so.12\0\0\0"))
        target.chmod(0o755)

    program = tools.program("calls", "mpich")
    if not program.exists():
        pytest.skip("the tracer was not built for mpich")
    library = next(word for word in run("ldd", program).stdout.split() if "/libmpich.so" in word)
    renamed(Path(library), tmp_path / "libmpi.so.12")
    renamed(program, tmp_path / program.name)
    settings = dict(os.environ, LD_LIBRARY_PATH=str(tmp_path))
    run(*tools.mpirun([tmp_path / program.name, "blocking"], 2), cwd=tmp_path, env=settings)
    modules = [row["module"] for row in tools.table(tmp_path / "run", "modules")]
    assert str(tmp_path / "libmpi.so.12") in modules and not any("libmpich" in m for m in modules)
    merge = ["env", "LD_DEBUG=libs", "ASAN_OPTIONS=detect_leaks=0", tools.merge, "run"]
    done = run("mpirun.mpich", "-np", 2, *merge, cwd=tmp_path, env=settings)
    assert f"init: {tmp_path}/libmpi.so.12" in done.stderr
    assert tools.summary(tmp_path / "run")["matched_messages"] == "8"
