"""The names, files and lines that call sites get from each kind of debug information."""

import shutil

import pytest
from conftest import run

STATIC = """#include <mpi.h>
static void talk(void) { MPI_Barrier(MPI_COMM_WORLD); }
void %s(void) { talk(); }
"""
MAIN = """#include <mpi.h>
void one(void), two(void);
int main(void) { MPI_Init(0, 0); one(); two(); MPI_Finalize(); }
"""
CLASSES = """#include <mpi.h>
namespace {
struct Fft { void run() { MPI_Barrier(MPI_COMM_WORLD); } };
struct Halo { void run() { MPI_Barrier(MPI_COMM_WORLD); } };
}
int main() {
    MPI_Init(0, 0); Fft().run(); Halo().run();
    [] { MPI_Barrier(MPI_COMM_WORLD); }();
    [] { MPI_Barrier(MPI_COMM_WORLD); }();
    MPI_Finalize();
}
"""
MODULE = """module %s
use mpi
contains
subroutine step()
call MPI_Barrier(MPI_COMM_WORLD, i)
end subroutine
end module
"""
MODULES = MODULE % "ocean" + MODULE % "ice" + """use ocean, one => step
use ice, two => step
call MPI_Init(i); call one(); call two(); call MPI_Finalize(i)
end
"""


@pytest.fixture
def barriers(tools, record, tmp_path):
    def sites_of(compiler, flags, sources):
        if not shutil.which(compiler):
            pytest.skip(f"needs {compiler}")
        for name, text in sources.items():
            (tmp_path / name).write_text(text)
        mpi = run("pkg-config", "--cflags", "--libs", "ompi-c").stdout.split()
        run(compiler, *flags, *sources, *mpi, "-o", "program", cwd=tmp_path)
        record(["./program"], 1, tmp_path)
        calls = tools.dump(tmp_path / "run")[0]
        # The saved symbols say the same.
        (tmp_path / "program").unlink()
        run(tools.merge, tmp_path / "run")
        assert tools.dump(tmp_path / "run")[0] == calls
        return [(call["function"], call["file"].removeprefix(f"{tmp_path}/"), call["line"])
                for call in calls if call["call"] == "MPI_Barrier"]

    return sites_of


@pytest.mark.parametrize("compiler, flags, line", [
    ("gcc", ["-g", "-O1"], ":2"), ("gcc", ["-g", "-O1", "-gsplit-dwarf"], ":2"),
    ("clang", ["-gline-tables-only"], "")])
def test_static_functions_of_one_name(barriers, compiler, flags, line):
    sources = {"main.c": MAIN, "a.c": STATIC % "one", "b.c": STATIC % "two"}
    assert barriers(compiler, flags, sources) == [
        (f"talk (a.c{line})", "a.c", 2), (f"talk (b.c{line})", "b.c", 2)]


def test_methods_and_lambdas(barriers):
    sites = barriers("g++", ["-g", "-O1", "-DOMPI_SKIP_MPICXX"], {"main.cpp": CLASSES})
    assert [site[0] for site in sites] == [
        "(anonymous namespace)::Fft::run", "(anonymous namespace)::Halo::run",
        "main::{unnamed}::operator() (main.cpp:8)", "main::{unnamed}::operator() (main.cpp:9)"]


def test_procedures_of_modules(barriers):
    assert barriers("mpif90.openmpi", ["-g"], {"main.f90": MODULES}) == [
        ("ocean::step", "main.f90", 5), ("ice::step", "main.f90", 12)]
