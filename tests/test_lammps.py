"""A real code, against answers that are not ours."""

import re
import shutil
from pathlib import Path

import pytest

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
MONITORING = ("--mca pml_monitoring_enable 2 --mca pml_monitoring_enable_output 3 "
              "--mca pml_monitoring_filename counted").split()

pytestmark = [pytest.mark.alone,
              pytest.mark.skipif(not (shutil.which("lmp") and MELT.exists()),
                                 reason="needs the packages lammps and lammps-examples")]


def results(done):
    return re.search(r"^Step .*?(?=^Loop time)", done.stdout, re.MULTILINE | re.DOTALL)[0]


@pytest.fixture(scope="module")
def melt(record, tmp_path_factory):
    folder = tmp_path_factory.mktemp("melt")
    return folder, record(["lmp", "-in", MELT], 4, folder, *MONITORING)


def test_results_are_the_same_traced_and_untraced(record, melt, tmp_path):
    untraced = results(record(["lmp", "-in", MELT], 4, tmp_path, traced=False))
    assert len(untraced.splitlines()) == 7
    assert results(melt[1]) == untraced


def test_the_matrix_is_the_one_that_open_mpi_counts(tools, melt):
    counted = [
        {"sender": sender, "receiver": receiver, "count": count, "bytes": size}
        for path in sorted(melt[0].glob("counted.*.prof"))
        for sender, receiver, size, count in re.findall(
            r"^E\t(\d+)\t(\d+)\t(\d+) bytes\t(\d+) msgs", path.read_text(), re.MULTILINE)
    ]
    assert len(counted) == 8
    assert tools.table(melt[0] / "run", "messages") == counted


def test_everything_is_matched_and_named(tools, melt):
    summary = tools.summary(melt[0] / "run")
    assert summary["matched_messages"] == summary["messages"]
    assert (summary["unmatched_messages"], summary["unmatched_collectives"]) == ("0", "0")
    functions = {call["function"] for call in tools.dump(melt[0] / "run")[0]}
    assert "LAMMPS_NS::CommBrick::forward_comm(int)" in functions
