"""The POP tree and the scaling table, against hand calculation and published figures."""

import csv

import pytest
from conftest import run
from test_profiles import CYCLES, INSTRUCTIONS, write_prv

BARRIER = 50000002, 8


def tree(tools, path, *options):
    return {row["metric"]: float(row["value"]) if row["value"] else None
            for row in tools.table(path, "efficiency", *options)}


def scaling(tools, *arguments):
    return list(csv.DictReader(run(tools.stats, *arguments, "-f", "csv").stdout.splitlines()))


def column(rows, name):
    return [float(row[name]) if row[name] else None for row in rows]


def working(path, ranks, work, end, counts=()):
    """Each rank computes for `work`, and is then in a barrier until `end`."""
    return write_prv(path, end, [1] * ranks, [
        record for task in range(1, ranks + 1) for record in (
            f"1:0:1:{task}:1:0:{work}:1", f"1:0:1:{task}:1:{work}:{end}:5",
            (task, 1, work, *BARRIER, *counts), (task, 1, end, BARRIER[0], 0))])


def test_the_hybrid_tree(tools, tmp_path):
    """Ranks of two threads and of one reach a barrier at 600 and 800, and leave it at 1000."""
    path = write_prv(tmp_path / "a.prv", 1000, [2, 1], [
        "1:0:1:1:1:0:500:1", "1:0:1:1:2:0:200:1", "1:0:1:2:1:0:700:1",
        "1:0:1:1:2:200:1000:0", (1, 1, 600, *BARRIER), (2, 1, 800, *BARRIER),
        (1, 1, 1000, BARRIER[0], 0), (2, 1, 1000, BARRIER[0], 0)])
    useful, outside = 1400 / 3, (2 * 600 + 800) / 3
    expected = {
        "parallel_efficiency": useful / 1000, "load_balance": useful / 700,
        "communication_efficiency": 0.7, "serialization_efficiency": 700 / 800,
        "transfer_efficiency": 0.8, "mpi_parallel_efficiency": outside / 1000,
        "mpi_load_balance": outside / 800, "mpi_communication_efficiency": 0.8,
        "mpi_serialization_efficiency": 1, "mpi_transfer_efficiency": 0.8,
        "openmp_parallel_efficiency": useful / outside,
        "openmp_load_balance": (useful / 700) / (outside / 800),
        "openmp_communication_efficiency": 0.7 / 0.8, "ipc": None}
    found = tree(tools, path)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    summary = tools.summary(path)
    assert all(float(summary[name]) == found[name] for name in list(expected)[:5])
    assert "mpi_load_balance" not in tree(tools, path, "--ranks", "1")


@pytest.mark.alone
def test_a_recorded_hybrid_run(tools, record, tmp_path):
    """Of 0.8 s, one thread works throughout and the other for 0.3 s."""
    record([tools.program("teams"), "uneven"], 1, tmp_path, "--bind-to", "none")
    found = tree(tools, tmp_path / "run")
    assert found["openmp_load_balance"] == pytest.approx(1.1 / 1.6, abs=0.04)
    assert found["mpi_parallel_efficiency"] == pytest.approx(1, abs=0.01)


def test_strong_scaling_with_counters(tools, tmp_path):
    one = working(tmp_path / "one.prv", 1, 900, 1000, (INSTRUCTIONS, 3600, CYCLES, 1800))
    four = working(tmp_path / "four.prv", 4, 300, 400, (INSTRUCTIONS, 1000, CYCLES, 625))
    rows = scaling(tools, four, one)
    assert [(row["run"], row["scaling"]) for row in rows] == [(str(one), "strong"),
                                                              (str(four), "strong")]
    for name, value in {"speedup": 2.5, "computation_scalability": 0.75, "ipc_scalability": 0.8,
                        "instruction_scalability": 0.9, "frequency_scalability": 625 / 600}.items():
        assert column(rows, name) == pytest.approx([1, value]), name
    assert column(rows, "global_efficiency") == pytest.approx([0.9, 0.75 * 0.75])
    assert "speedup 1.000 2.500" in " ".join(run(tools.stats, one, four).stdout.split())


def test_weak_scaling_is_found_without_counters_and_can_be_overruled(tools, tmp_path):
    runs = working(tmp_path / "a.prv", 2, 800, 1000), working(tmp_path / "b.prv", 8, 1000, 1600)
    rows = scaling(tools, *runs)
    assert (rows[1]["scaling"], rows[1]["instruction_scalability"]) == ("weak", "")
    assert column(rows, "speedup") == [1, 2.5]
    assert column(rows, "computation_scalability") == [1, 0.8]
    assert column(scaling(tools, *runs, "--scaling", "Strong"), "speedup") == [1, 0.625]
    assert "none of strong" in run(tools.stats, *runs, "--scaling", "wide", status=2).stderr


def test_the_published_table_of_epoch(tools, shared_trace):
    folder = shared_trace("prv-epoch-mpi-scaling")
    rows = scaling(tools, *sorted(folder.glob("*.prv.gz")))
    published = list(csv.DictReader((folder / "precomputed.csv").read_text().splitlines()))
    for ours, theirs in {
        "ranks": "Number of Processes", "parallel_efficiency": "Parallel Efficiency",
        "load_balance": "MPI Load Balance", "global_efficiency": "Global Efficiency",
        "communication_efficiency": "MPI Communication Efficiency", "speedup": "Speedup",
        "computation_scalability": "Computation Scaling", "ipc_scalability": "IPC Scaling",
        "instruction_scalability": "Instruction Scaling", "ipc": "Average IPC",
        "frequency_scalability": "Frequency Scaling", "frequency_ghz": "Average Frequency (Ghz)",
        "serialization_efficiency": "MPI Serialisation Efficiency",
        "transfer_efficiency": "MPI Transfer Efficiency",
    }.items():
        within = 0.015 if ours.startswith(("serialization", "transfer")) else 1e-5
        assert column(rows, ours) == pytest.approx(column(published, theirs), abs=within), ours


def test_the_ideal_replay_of_lammps_is_that_of_dimemas(tools, shared_trace):
    found = tree(tools, shared_trace("prv-lammps") / "lammps4.prv.gz")
    assert found["ideal_s"] == pytest.approx(0.198527617, rel=0.01)
