"""trace-source on a made-up code of 300,000 lines, and on the folders in RANKTAPE_FORTRAN."""

import csv
import os
from pathlib import Path

from .harness import Bench, Command

FILES, PROCEDURES_PER_FILE = 500, 30
MODULE = """module part{own}
  use part{used}, only: dp, {imports}
  implicit none
  real(dp), allocatable :: grid{own}(:, :)
contains
{procedures}end module
"""
PROCEDURE = """  subroutine step{own}_{index}(n, u, v, error)
    ! One sweep, and then the next level's.
    integer, intent(in) :: n
    real(dp), intent(inout) :: u(n, n), v(n, n)
    real(dp), intent(out) :: error
    integer :: i, j

    error = 0
    do j = 2, n - 1
      do i = 2, n - 1
        v(i, j) = 0.25_dp * (u(i - 1, j) + u(i + 1, j) + &
                             u(i, j - 1) + u(i, j + 1)) - grid{own}(i, j)
        error = max(error, abs(v(i, j) - u(i, j)))
      end do
    end do
    if (error > 1e-6_dp) then
      call step{used}_0(n / 2, v, u, error)
    end if
  end subroutine

"""


def make_up(folder: Path) -> Path:
    folder.mkdir()
    (folder / "part0.f90").write_text("module part0\ninteger, parameter :: dp = kind(1d0)\nend\n")
    for own in range(1, FILES + 1):
        used = own // 2
        procedures = "".join(PROCEDURE.format(own=own, used=used, index=index)
                             for index in range(PROCEDURES_PER_FILE))
        (folder / f"part{own}.f90").write_text(
            MODULE.format(own=own, used=used, imports=f"step{used}_0", procedures=procedures))
    return folder


def source_part(bench: Bench) -> None:
    named = [Path(name).resolve() for name in os.environ.get("RANKTAPE_FORTRAN", "").split(":")
             if name]
    for folder in (make_up(bench.folder / "made-up"), *named):
        source: Command = [bench.build / "tools/trace-source", folder, "-f", "csv", "-t"]
        files = csv.DictReader(bench.run([*source, "files"]).output.splitlines())
        millions = sum(int(file["lines"] or 0) for file in files) / 1e6
        print(f"{folder.name}: {millions:.2f} million lines of Fortran")
        parsed, tree, variables = bench.best(
            *([*source, table] for table in ("procedures", "tree", "variables")))
        bench.show("parsed and resolved, million lines a second", millions / parsed.seconds,
                   at_least=1)
        bench.show("that, MiB", parsed.peak_mib)
        bench.show("the whole tree as CSV, s", tree.seconds)
        bench.show("every use of every variable as CSV, s", variables.seconds)
