"""trace-stats BEFORE --compare AFTER."""

import csv
import re

import pytest
from conftest import ROOT, run
from test_efficiency import working
from test_profiles import write_prv

NUMBERS = {"Bcast": 7, "Barrier": 8, "Reduce": 9, "Allreduce": 10}


@pytest.fixture
def calling(tmp_path):
    """A run of 100,000 ns with one call of each given length."""
    def write(name, **lengths):
        records = [record for index, (call, length) in enumerate(lengths.items()) for record in (
            (1, 1, 30000 * index, 50000002, NUMBERS[call]),
            (1, 1, 30000 * index + length, 50000002, 0))]
        return write_prv(tmp_path / f"{name}.prv", 100000, [1], records)

    return write


def compare(tools, before, after, *options, status=0):
    done = run(tools.stats, before, "--compare", after, "-f", "csv", *options, status=status)
    return list(csv.DictReader(done.stdout.splitlines())), done.stderr


def test_rows_are_lined_up_by_their_keys(tools, calling):
    rows, _ = compare(tools, calling("a", Bcast=2000, Barrier=1000, Reduce=500),
                      calling("b", Barrier=4000, Bcast=1000, Allreduce=700), "-t", "calls")
    assert list(rows[0]) == ["rank", "call", "column", "before", "after", "difference", "ratio"]
    assert [list(row.values())[1:] for row in rows if row["column"] == "time_s"] == [
        ["MPI_Bcast", "time_s", "0.000002000", "0.000001000", "-0.000001000", "0.5"],
        ["MPI_Barrier", "time_s", "0.000001000", "0.000004000", "0.000003000", "4"],
        ["MPI_Reduce", "time_s", "0.000000500", "", "", ""],
        ["MPI_Allreduce", "time_s", "", "0.000000700", "", ""]]


@pytest.mark.parametrize("after, named", [
    (dict(Bcast=22001, Barrier=100), "MPI_Bcast: time_s went from 0.000020000 to 0.000022001"),
    (dict(Bcast=22000, Barrier=100), None),  # just the threshold
    (dict(Bcast=5000, Barrier=100), None),
    (dict(Bcast=20000, Barrier=900), None),  # too small to matter
    (dict(Bcast=20000, Barrier=1200), "MPI_Barrier: time_s"),
    (dict(Bcast=20000, Barrier=100, Reduce=5000), "MPI_Reduce: time_s went from nothing"),
    (dict(Reduce=20000, Barrier=100), None),  # the same time under another name
])
def test_a_regression_is_named_and_fails(tools, calling, after, named):
    rows, said = compare(tools, calling("a", Bcast=20000, Barrier=100), calling("b", **after),
                         "-t", "calls", "--threshold", "10%", status=1 if named else 0)
    verdicts = [row["verdict"] for row in rows]
    assert verdicts.count("worse") == said.count("regression") == bool(named)
    assert not named or f"regression: rank 0, {named}" in said


@pytest.mark.parametrize("table", ["summary", "efficiency", "scaling"])
def test_an_efficiency_is_worse_when_it_falls(tools, tmp_path, table):
    good, bad = working(tmp_path / "a.prv", 2, 900, 1000), working(tmp_path / "b.prv", 2, 700, 1000)
    options = "-t", table, "--threshold", "0.05"
    assert "parallel_efficiency went from 0.9" in compare(tools, good, bad, *options, status=1)[1]
    assert "efficiency" not in compare(tools, bad, good, *options, status=None)[1]


def test_a_table_without_a_worse_way_fails_on_either(tools, tmp_path):
    runs = [write_prv(tmp_path / f"{value}.prv", 100, [1], [(1, 1, 5, 7, 50), (1, 1, 9, 7, value)])
            for value in (100, 80)]
    for pair in runs, runs[::-1]:
        rows, _ = compare(tools, *pair, "-t", "values", "--threshold", "5%", status=1)
        assert [row["verdict"] for row in rows if row["column"] == "value"] == ["", "worse"]


def test_every_table_equals_itself(tools, tmp_path):
    run(tools.synthesize, tmp_path, "halo", 3, 200)
    for name in re.findall(r"(?m)^(\w+):", run(tools.stats, "--list").stdout):
        rows, _ = compare(tools, tmp_path, tmp_path, "-t", name, "--threshold", "0%")
        assert all(row["before"] == row["after"] for row in rows), name
        assert len(rows) >= len(tools.table(tmp_path, name)), name


def test_an_incomplete_run_does_not_pass_for_a_fast_one(tools, tmp_path):
    for name in "ab":
        run(tools.synthesize, tmp_path / name, "halo", 3, 200)
    (tmp_path / "b/rank-2.tape").unlink()
    assert "b is incomplete" in compare(tools, tmp_path / "a", tmp_path / "b", "-t", "calls",
                                        "--threshold", "500%", status=1)[1]


@pytest.mark.parametrize("options, cause", [
    ("--compare a.prv --threshold 5", "write it like 5%"),
    ("--compare a.prv --threshold -1%", "is not a share"),
    ("--threshold 5%", "needs a second run"),
    ("--compare absent.prv", "absent.prv"),
    ("a.prv --compare a.prv", "takes two runs"),
])
def test_a_wrong_comparison_is_refused(tools, calling, options, cause):
    path = calling("a", Bcast=1)
    assert cause in run(tools.stats, path, *options.split(), status=2, cwd=path.parent).stderr


@pytest.mark.parametrize("options", [("--cfg", "long_calls.cfg", "--script", "long_calls.lua"),
                                     ("--script", "slowest.lua")])
def test_a_users_own_table(tools, tmp_path, options):
    options = [word if word[0] == "-" else ROOT / "examples" / word for word in options]
    for name, calls in ("a", 200), ("b", 400):
        run(tools.synthesize, tmp_path / name, "halo", 3, calls)
    alone = run(tools.stats, tmp_path / "b", "-f", "csv", *options, status=None)
    if alone.returncode and "Lua" in alone.stderr:
        pytest.skip("built without Lua")
    rows, _ = compare(tools, tmp_path / "a", tmp_path / "b", *options)
    last = list(csv.DictReader(alone.stdout.splitlines()))[-1]
    assert any(row["after"] == last[row["column"]] for row in rows)
