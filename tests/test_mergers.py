"""Several mergers give the answers of one, and real recordings survive wrong clocks."""

import csv
import os
import shutil
import subprocess

import pytest
from conftest import run


def merging(tools, folder, count, *options, family="openmpi"):
    if not tools.merge.with_name(f"libmerge-{family}.so").exists():
        pytest.skip(f"the merger was not built for {family}")
    crowded = ["--oversubscribe"] if family == "openmpi" else []
    return [f"mpirun.{family}", *crowded, "-np", str(count), "env", "ASAN_OPTIONS=detect_leaks=0",
            tools.merge, folder, *options]


def answers(tools, folder):
    tables = ("summary", "calls", "messages", "collectives", "waits", "top_down", "counters",
              "openmp", "regions", "values", "machine", "modules")
    said = {name: run(tools.stats, folder, "-t", name, "-f", "csv", status=None) for name in tables}
    found = {name: (done.stdout, done.stderr) for name, done in said.items()}
    found["events"] = run(tools.build / "tests/dump", folder).stdout
    if tools.view.exists():
        run(tools.view, folder, "--screenshot", folder.parent / "picture.png", "--size", "400x240")
        found["picture"] = (folder.parent / "picture.png").read_bytes()
    return found


def check_same_answers(tools, folder, count, family="openmpi"):
    """Returns what each merger has read and sent."""
    alone = run(tools.merge, folder)
    expected = answers(tools, folder)
    (folder / "timeline.rtl").unlink()
    together = run(*merging(tools, folder, count, "--traffic", family=family))
    assert together.stderr == alone.stderr
    made = (folder / "timeline.rtl").stat().st_ino
    for name, answer in answers(tools, folder).items():
        assert answer == expected[name], name
    assert (folder / "timeline.rtl").stat().st_ino == made
    return list(csv.DictReader(together.stdout.splitlines()))


@pytest.mark.parametrize("pattern, ranks, calls, ranks_per_clock, mergers", [
    ("halo", 150, 400, 16, 3), ("random", 5, 5000, 5, 2), ("collective", 3, 9000, 1, 5)])
def test_each_merger_reads_its_share(tools, tmp_path, pattern, ranks, calls, ranks_per_clock,
                                     mergers):
    run(tools.synthesize, tmp_path / "job", pattern, ranks, calls, 1, ranks_per_clock)
    files = [int(row["files"]) for row in check_same_answers(tools, tmp_path / "job", mergers)]
    assert len(files) == mergers and sum(files) == ranks and max(files) - min(files) <= 1


def test_either_mpi_merges_a_damaged_run(tools, tmp_path, family):
    job = tmp_path / "a job"
    run(tools.synthesize, job, "all-to-all", 7, 3000)
    for rank in (0, 5):
        next(job.glob(f"rank-*{rank}.tape")).unlink()
    os.truncate(next(job.glob("rank-*3.tape")), 2000)
    check_same_answers(tools, job, 2, family)
    assert tools.summary(job)["complete"] == "no"


@pytest.mark.parametrize("program, scenario, ranks", [
    ("calls", "communicators", 4), ("teams", "uneven", 2), ("marked", "regions", 2),
    ("hazards", "spawn", 2)])
def test_real_recordings_merge_alike(tools, record, tmp_path, program, scenario, ranks):
    record([tools.program(program), scenario], ranks, tmp_path, "-x", "TRACE_CALLERS=3",
           "-x", "TRACE_COUNTERS=perf::TASK-CLOCK")
    check_same_answers(tools, next((tmp_path / "run").iterdir()), 2)


def test_communicators_are_numbered_by_their_lowest_member(tools, record, tmp_path):
    record([tools.program("calls"), "communicators"], 4, tmp_path)
    lowest = [min(int(member.split("-")[0]) for member in row["members"].split(","))
              for row in tools.table(tmp_path / "run", "collectives")]
    assert lowest == sorted(lowest) and set(lowest) == {0, 1, 2, 3}


def test_a_failure_in_one_merger_ends_all(tools, tmp_path):
    run(tools.synthesize, tmp_path, "halo", 4, 200000)
    *launcher, merge, folder = merging(tools, tmp_path, 2)
    # After MPI has made its own files.
    limited = "[ $OMPI_COMM_WORLD_RANK = 0 ] || ulimit -f 1024; exec \"$0\" \"$1\""
    done = run(launcher[0], "--mca", "btl", "self,tcp", *launcher[1:], "bash", "-c", limited, merge,
               folder, status=2)
    assert done.stderr.count(f"{tmp_path}/timeline.rtl: File too large") == 1
    assert len(list(tmp_path.iterdir())) == 4


def test_all_mergers_refuse_what_is_no_recording(tools, tmp_path):
    assert run(*merging(tools, tmp_path / "nothing", 2), status=2).stderr.count("nothing") == 1


def test_two_launches_at_once_both_succeed(tools, tmp_path):
    run(tools.synthesize, tmp_path / "job", "halo", 2, 510000)
    merges = []
    for name in "ab":
        # Two launchers that share a temporary folder race to make their own in it.
        (tmp_path / name).mkdir()
        settings = {**os.environ, "OMPI_MCA_orte_tmpdir_base": str(tmp_path / name)}
        merges.append(subprocess.Popen(merging(tools, tmp_path / "job", 2), env=settings))
    assert [merge.wait() for merge in merges] == [0, 0]
    assert tools.summary(tmp_path / "job")["matched_messages"] == "400000"


def test_the_plain_command_needs_no_mpi(tools):
    assert "libmpi" not in run("ldd", tools.merge).stdout


@pytest.mark.alone
def test_wrong_clocks_in_a_real_recording_are_corrected(tools, record, tmp_path):
    record([tools.build / "examples/halo"], 2, tmp_path)
    true = next((tmp_path / "run").iterdir())
    skewed = shutil.copytree(true, tmp_path / "skewed")
    wrongs = ((3.7, 0), (-12.5, -100))
    for clock, (path, wrong) in enumerate(zip(sorted(skewed.glob("*.tape")), wrongs)):
        run(tools.build / "tests/skew", path, clock, *wrong)

    before, after = (tools.dump(folder)[1] for folder in (true, skewed))
    flights = [[message["received"] - message["sent"] for message in side]
               for side in (before, after)]
    assert len(before) == len(after) == 800 and min(flights[1]) >= 0
    summary = tools.summary(skewed)
    assert (summary["clocks"], summary["unlinked_clocks"]) == ("2", "0")
    error_ns = max(abs(new - old) for old, new in zip(*flights))
    assert error_ns <= 1e9 * float(summary["clock_error_s"])
    # On a busy machine, messages may be slow one way, or for a part of the run.
    assert error_ns <= max(min(flights[0][at:at + 100]) for at in range(0, 800, 100))
    check_same_answers(tools, skewed, 2)
