"""The MPI checks, on real runs of tests/programs/faulty.c, whose comments say what is due."""

import csv
import io
import re
import shutil
import subprocess
import time

import pytest
from conftest import BUILD, PROGRAMS, ROOT, TIME_LIMIT_S, line_of, run

SOURCE = PROGRAMS / "faulty.c"


def planted(*labels):
    """The kind, rank and line of each comment under one of these labels."""
    return sorted(
        (found[2], int(found[3]), number)
        for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
        if (found := re.search(r"/\* (\w+): (\w+) (\d+) \*/", line)) and found[1] in labels)


def check(folder, *options, status=None):
    done = run(BUILD / "tools/trace-check", folder, "--format", "csv", "--baseline", "none",
               *options, status=status)
    return list(csv.DictReader(io.StringIO(done.stdout))), done.stderr


def places(rows):
    return sorted((row["kind"], int(row["ranks"].partition("-")[0]), int(row["line"] or 0))
                  for row in rows)


def messages(rows, kind):
    return [row["message"] for row in rows if row["kind"] == kind]


@pytest.fixture(scope="module")
def faults(tools, record, family, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    record([tools.program("faulty", family), "faults"], 3, folder)
    return folder / "run"


def test_each_fault_of_a_finished_run_is_found_at_its_line(faults, family):
    rows, _ = check(faults, status=1)
    # MPICH itself notices a broadcast that is too short.
    rows = [row for row in rows if not row["message"].startswith("MPI_Bcast on")]
    assert places(rows) == planted("faults", family)
    assert sorted(messages(rows, "collective_mismatch")) == [
        "rank 0 calls MPI_Bcast for 4 bytes where rank 1 calls MPI_Bcast for 8 bytes",
        "rank 1 calls MPI_Allreduce with MPI_MAX where rank 0 calls MPI_Allreduce with MPI_SUM",
        "rank 1 calls MPI_Reduce where rank 0 calls MPI_Bcast",
        "rank 2 calls MPI_Bcast with root 1 where rank 0 calls MPI_Bcast with root 0",
        "the members of MPI_Gatherv send 12 bytes in all, but expect 16"]
    assert messages(rows, "truncated_message") == [
        "MPI_Irecv on rank 2 has room for 12 bytes, but the message from rank 0 with tag 2 has 16"]
    (failed,) = [row for row in rows if row["kind"] == "failed_call"]
    assert failed["count"] == "5"
    assert "(MPI_ERR_RANK): its destination is 7, but the ranks end at 2" in failed["message"]
    assert {row["kind"] for row in rows if row["severity"] == "error"} == {
        "collective_mismatch", "leaked_request", "truncated_message", "unreceived_message"}


def test_a_selection_narrows_the_problems(faults):
    rows, _ = check(faults, "--ranks", "1", status=1)
    assert {row["rank"] for row in rows} == {"1"}
    assert {"failed_call", "leaked_datatype"} <= {row["kind"] for row in rows}


def test_what_a_missing_rank_might_have_done_is_no_fault(faults, tmp_path):
    folder = shutil.copytree(next(faults.glob("*/rank-0.tape")).parent, tmp_path / "run",
                             ignore=shutil.ignore_patterns("rank-2.tape", "*.rtl", "problems.json"))
    rows, notes = check(folder)
    assert {row["kind"] for row in rows if not row["kind"].startswith("leaked")} == {
        "failed_call", "hidden_deadlock", "thread_level"}
    assert "Rank 2 had no readable file" in notes


def test_a_sound_run_has_no_problem(tools, record, family, tmp_path):
    record([tools.program("faulty", family), "sound"], 3, tmp_path)
    rows, notes = check(tmp_path / "run", status=0)
    assert not rows and "checked" not in notes


@pytest.mark.parametrize("scenario", ["copy_twice", "cleans_up", "across"])
def test_callbacks_and_intercommunicators(tools, record, family, tmp_path, scenario):
    record([tools.program("faulty", family), scenario], 2, tmp_path)
    rows, _ = check(tmp_path / "run")
    assert places(row for row in rows if row["severity"] == "error") == planted(scenario)


@pytest.mark.parametrize("scenario, words", [
    ("bad_rank", "its destination is 3, but the ranks end at 0"),
    ("truncation", "has room for 8 bytes, but the message from rank 0 with tag 0 has 12"),
    ("aborts", "rank 0 calls MPI_Abort"),
    ("no_finalize", "rank 0 exits after MPI_Barrier without calling MPI_Finalize"),
])
def test_an_early_end_is_explained(tools, record, family, tmp_path, scenario, words):
    record([tools.program("faulty", family), scenario], 1, tmp_path, status=None)
    rows, _ = check(tmp_path / "run", status=1)
    assert places(rows) == planted(scenario)
    assert words in rows[0]["message"]


@pytest.mark.alone
def test_a_hanging_job_shows_its_cycles_and_its_cause_before_and_after_a_kill(tools, record,
                                                                              tmp_path):
    if not tools.cqa.exists():
        pytest.skip("built without LLVM and Zydis")

    def deadlocked(rows):
        return [place for place in places(rows) if "deadlock" in place[0]]

    command = tools.mpirun([tools.program("faulty"), "hangs"], 19, "--mca",
                           "odls_base_sigkill_timeout", "0")
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.DEVNULL) as job:
        try:
            deadline, rows = time.monotonic() + TIME_LIMIT_S, []
            while deadlocked(rows) != planted("hangs") and time.monotonic() < deadline:
                time.sleep(0.4)
                rows, _ = check(tmp_path / "run")
                assert set(deadlocked(rows)) <= set(planted("hangs"))
        finally:
            job.terminate()
    for found in rows, check(tmp_path / "run", status=1)[0]:
        assert deadlocked(found) == planted("hangs")
        assert [place for place in places(found) if "deadlock" not in place[0]] == [
            ("computing_rank", 8, line_of(SOURCE, "MPI_INT, rank == 8, 0, pair")),
            ("computing_rank", 12, line_of(SOURCE, "MPI_Comm_split"))]
        assert messages(found, "deadlock")[:2] == [
            "rank 0 waits in MPI_Recv for a message from any rank with tag 5 "
            "(an unreceived one has tag 6)",
            "rank 1 waits in MPI_Send to send to rank 0 with tag 6"]


def test_a_recording_of_version_3_still_shows_its_faults(tmp_path):
    """Of `faulty faults`."""
    rows, _ = check(shutil.copytree(ROOT / "tests/recordings/version-3", tmp_path / "run"))
    assert sorted(row["kind"] for row in rows) == [
        *["collective_mismatch"] * 5, "failed_call", *["hidden_deadlock"] * 2,
        "leaked_communicator", "leaked_datatype", *["leaked_request"] * 2, "leaked_window",
        "thread_level", "truncated_message", "unreceived_message"]


@pytest.mark.parametrize("source, words", [
    ("recordings/version-2", "paused the recording"),
    ("recordings/version-1", "had an older tracer"),
    ("recordings/version-2-full-killed.tar.xz", "lost calls to a full or damaged file"),
    ("fuzz/seeds/small.prv", "Only Ranktape's own recordings"),
])
def test_an_incomplete_recording_gets_doubts_and_no_faults(tmp_path, source, words):
    source = ROOT / "tests" / source
    if source.suffix == ".xz":
        shutil.unpack_archive(source, copy := tmp_path / "run")
    else:
        copy = (shutil.copytree if source.is_dir() else shutil.copy)(source, tmp_path / source.name)
    rows, notes = check(copy, status=0)
    assert not rows and words in notes
