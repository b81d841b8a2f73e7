"""trace-merge and trace-stats as users and their scripts meet them."""

import json
import os
import pty
import resource
import shutil
import signal
import struct
import subprocess
import time
from contextlib import suppress

import pytest
from conftest import ROOT, run


@pytest.fixture
def job(tools, tmp_path):
    """Four ranks, each with 100 steps: 2 sends of 8,192 bytes in each, and 512 calls in all."""
    folder = tmp_path / "run/job one"
    run(tools.synthesize, folder, "halo", 4, 510)
    return folder


def patch(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def wait_until_writing(merge, folder):
    while merge.poll() is None:
        with suppress(FileNotFoundError):
            if any(draft.stat().st_size for draft in folder.glob(".timeline.*")):
                return
    pytest.fail("the merge was never seen at work")


def refusal(*argv):
    done = run(*argv, status=2)
    assert done.stdout == ""
    return done.stderr


def test_the_three_formats_hold_the_same_rows(tools, job):
    arguments = (tools.stats, job.parent, "--table", "messages", "--ranks", "1")
    done = run(*arguments, "--format", "csv")
    assert done.stdout == "sender,receiver,count,bytes\n1,0,100,819200\n1,2,100,819200\n"
    assert done.stderr == f"trace-stats: using {job}\n"
    assert json.loads(run(*arguments, "--format", "json").stdout) == [
        {"sender": 1, "receiver": peer, "count": 100, "bytes": 819200} for peer in (0, 2)]
    assert run(*arguments).stdout.split() == done.stdout.replace(",", " ").split()


def test_the_summary_has_the_promised_metrics(tools, job):
    summary = tools.summary(job)
    assert (summary["ranks"], summary["calls"], summary["messages"]) == ("4", "2048", "800")
    assert (summary["elapsed_s"], summary["complete"]) == ("0.002120000", "yes")
    assert float(summary["communication_efficiency"]) == pytest.approx(
        float(summary["serialization_efficiency"]) * float(summary["transfer_efficiency"]))
    assert 0 < float(summary["parallel_efficiency"]) < float(summary["load_balance"]) < 1


def test_time_narrows_every_table(tools, job):
    ten_steps = ("--from", "300us", "--to", "0.5ms", "--ranks", "0,2-3")
    assert {row["count"] for row in tools.table(job, "messages", *ten_steps)} == {"10"}
    assert {(row["call"], row["count"]) for row in tools.table(job, "calls", *ten_steps)} == {
        ("MPI_Isend", "20"), ("MPI_Irecv", "20"), ("MPI_Waitall", "10"), ("MPI_Allreduce", "1")}
    summary = tools.summary(job, *ten_steps)
    assert (summary["ranks"], summary["elapsed_s"], summary["calls"]) == ("3", "0.000200000", "153")


@pytest.mark.parametrize("options, cause", [
    ("--table call", "the tables are: summary, findings, "),
    ("--format xml", "the formats are: text, csv, json"),
    ("--from 1,5s", "--from: '1,5s' is not a time"),
    ("--from 2ms --to 1ms", "is not later than"),
    ("--from 5s", "past the end of the run, which took 2.12 ms"),
    ("--ranks 2-4", "there is no rank 4"),
    ("--rank 1", "Unknown option --rank"),
    ("other --table calls", "name one recording"),
    ("-o /dev/full", "No space left on device"),
])
def test_a_wrong_option_is_named(tools, job, options, cause):
    assert cause in refusal(tools.stats, job, *options.split())


def test_output_replaces_a_file_only_on_success_and_never_a_recording(tools, job, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("earlier")
    refusal(tools.stats, job, "--ranks", "9", "-o", output)
    assert output.read_text() == "earlier"
    assert run(tools.stats, job, "-o", output).stdout == ""
    assert output.read_text().startswith("metric,value\n")
    assert "never overwritten" in refusal(tools.stats, job, "-o", job / "rank-1.tape")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "run"]


def test_what_is_no_recording_is_named_with_its_cause(tools, job, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("hello")
    for path, cause in [
        (tmp_path / "absent", "No such file or directory"),
        (tmp_path / "empty", "holds no recording"),
        (tmp_path / "notes.txt", "not a Ranktape recording"),
        (job / "rank-0.tape", "name the folder"),
    ]:
        for command in (tools.merge, tools.stats):
            message = refusal(command, path)
            assert f"{path}: " in message and cause in message


def test_a_newer_format_is_refused(tools, job):
    for path in job.iterdir():
        patch(path, 8, struct.pack("<I", 99))
    assert f"{job}/rank-0.tape: format version 99 is newer" in refusal(tools.stats, job.parent)


def test_an_unreadable_run_is_not_passed_over_in_silence(tools, job):
    newer = shutil.copytree(job, job.parent / "newer")
    for path in newer.iterdir():
        patch(path, 8, struct.pack("<I", 99))
    assert f"passed over {newer}/rank-0.tape" in run(tools.stats, job.parent).stderr


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("spoil, cause", [
    (os.remove, "missing"),
    (lambda path: path.write_bytes(b""), "the file is empty"),
    (lambda path: path.write_text("#Paraver"), "not a Ranktape recording"),
    (lambda path: patch(path, 8, b"\x63"), "format version 99"),
    (lambda path: patch(path, 130, b"?"), "the header is damaged"),
    (lambda path: patch(path, 600, b"spoilt"), "damaged block at byte 256"),
    (lambda path: os.truncate(path, 600), "cut off after 600"),
    (lambda path: shutil.copy(path.parent / "rank-1.tape", path), "holds rank 1"),
])
def test_one_bad_file_is_named_and_the_rest_is_read(tools, job, rank, spoil, cause):
    path = job / f"rank-{rank}.tape"
    spoil(path)
    assert f"{path}: {cause}" in run(tools.merge, job).stderr
    summary = tools.summary(job)
    assert (summary["complete"], summary["calls"]) == ("no", str(3 * 512))
    assert summary["unmatched_messages"] == "400"
    assert summary["problem"].startswith(f"{path}: {cause}")


def test_a_mended_recording_is_merged_again(tools, job):
    path = job / "rank-1.tape"
    intact = path.read_bytes()
    for spoil in (os.remove, lambda path: patch(path, 600, b"spoilt")):
        spoil(path)
        run(tools.merge, job)
        assert tools.summary(job)["complete"] == "no"
        path.write_bytes(intact)
        assert tools.summary(job)["complete"] == "yes"


def test_a_timeline_is_reused_only_while_it_is_whole_and_ours(tools, job, tmp_path):
    right = tools.summary(job)
    identity = (job / "timeline.rtl").stat()
    assert tools.summary(job) == right
    assert (job / "timeline.rtl").stat().st_ino == identity.st_ino

    os.truncate(job / "timeline.rtl", identity.st_size - 8)
    assert tools.summary(job) == right
    early = tools.table(job, "calls", "--to", "1ms")
    patch(job / "timeline.rtl", 500, b"spoilt")
    assert tools.table(job, "calls", "--to", "1ms") == early

    released = shutil.copytree(ROOT / "tests/recordings/version-1", tmp_path / "other")
    shutil.copy(job / "timeline.rtl", released)
    assert tools.summary(released)["program"] == "calls"


def test_recordings_of_the_released_format_still_open(tools, tmp_path):
    finished = shutil.copytree(ROOT / "tests/recordings/version-1", tmp_path / "finished")
    calls, messages = tools.dump(finished)
    assert [message["tag"] for message in messages] == [5, 6, 1, 2, 3, 4, 5, 6]
    assert (calls[1]["call"], calls[1]["function"]) == ("MPI_Send", "blocking")

    killed = tmp_path / "killed"
    shutil.unpack_archive(ROOT / "tests/recordings/version-1-killed.tar.xz", killed)
    summary = tools.summary(killed)
    assert (summary["calls"], summary["calls_in_progress"]) == ("300008", "2")


def cells(tools, folder, table, *columns):
    return [tuple(row[column] for column in columns) for row in tools.table(folder, table)]


def test_a_finished_recording_of_version_2_still_opens(tools, tmp_path):
    """Of `timed tour`. The lengths are those that the program printed."""
    folder = shutil.copytree(ROOT / "tests/recordings/version-2", tmp_path / "finished")
    summary = tools.summary(folder)
    assert (summary["complete"], summary["calls"], summary["matched_messages"]) == ("yes", "8", "2")
    assert float(summary["paused_s"]) == pytest.approx(0.050074, abs=1e-4)
    assert cells(tools, folder, "regions", "region", "count") == [("level", "10"), ("all", "1")] * 2
    assert [float(row["time_s"]) for row in tools.table(folder, "regions")[::2]] == pytest.approx(
        [0.103625, 0.107268], abs=1e-4)
    assert cells(tools, folder, "values", "name", "value") == [("residual", "0.25")] * 2
    assert cells(tools, folder, "openmp", "function", "count") == [
        ("pause_in_team._omp_fn.0", "1")] * 4
    functions = dict(cells(tools, folder, "functions", "function", "total_off_cpu_s"))
    assert float(functions["recurs"]) == pytest.approx(0.21, abs=0.04)
    assert [(call["function"], call["callers"]) for call in tools.dump(folder)[0]
            if call["call"] == "MPI_Barrier"] == [("meet", ["tour", "run_scenario"])] * 2


def test_a_full_and_killed_recording_of_version_2_still_opens(tools, tmp_path):
    """Of `timed fills_and_dies`, whose file had no room for even its first block."""
    shutil.unpack_archive(ROOT / "tests/recordings/version-2-full-killed.tar.xz", tmp_path)
    assert tools.counts(tmp_path) == {(0, "MPI_Init_thread"): 1, (0, "MPI_Send"): 300000}
    summary = tools.summary(tmp_path)
    assert (summary["complete"], summary["damaged_blocks"]) == ("no", "0")
    startup_s = float(tools.table(tmp_path, "calls")[0]["time_s"])
    assert float(summary["measured_s"]) + startup_s == pytest.approx(float(summary["elapsed_s"]))
    assert cells(tools, tmp_path, "openmp", "thread", "count") == [("0", ""), ("1", "30")]
    worker = tools.table(tmp_path, "threads")[1]
    assert float(worker["openmp_idle_s"]) == pytest.approx(0.4, abs=0.02)


def test_a_read_only_recording_uses_the_cache(tools, job):
    job.chmod(0o555)
    plain_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert "goes to" in run(*plain_user, tools.stats, job).stderr
    again = run(*plain_user, tools.stats, job)
    assert again.stderr == "" and "2048" in again.stdout
    assert not (job / "timeline.rtl").exists()


def test_a_merge_that_cannot_write_fails_and_leaves_nothing(tools, job):
    done = run(tools.merge, job, status=2,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert f"{job}/timeline.rtl: File too large" in done.stderr
    assert len(list(job.iterdir())) == 4


def test_a_killed_merge_leaves_nothing_that_looks_finished(tools, tmp_path):
    run(tools.synthesize, tmp_path, "random", 2, 2000000)
    with subprocess.Popen([tools.merge, tmp_path]) as merge:
        wait_until_writing(merge, tmp_path)
        merge.kill()
    assert not (tmp_path / "timeline.rtl").exists()
    assert tools.summary(tmp_path)["unmatched_messages"] == "0"
    assert not any(path.stat().st_size for path in tmp_path.glob(".*"))


def test_two_merges_at_once_both_succeed(tools, tmp_path):
    run(tools.synthesize, tmp_path, "halo", 2, 510000)
    merges = [subprocess.Popen([tools.merge, tmp_path]) for _ in range(2)]
    assert [merge.wait() for merge in merges] == [0, 0]
    assert tools.summary(tmp_path)["matched_messages"] == "400000"


def test_many_ranks_merge_with_few_open_files(tools, tmp_path):
    run(tools.synthesize, tmp_path, "random", 1500, 64)
    cores = len(os.sched_getaffinity(0))
    run(tools.merge, tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32 + cores, 32 + cores)))
    summary = tools.summary(tmp_path)
    assert (summary["matched_messages"], summary["unmatched_messages"]) == (str(1500 * 16), "0")


def test_long_work_shows_progress_on_a_terminal(tools, tmp_path):
    run(tools.synthesize, tmp_path, "random", 2, 2000000)
    ours, theirs = pty.openpty()
    with subprocess.Popen([tools.merge, tmp_path], stderr=theirs) as merge:
        wait_until_writing(merge, tmp_path)
        # A pause makes it long on any machine.
        merge.send_signal(signal.SIGSTOP)
        time.sleep(0.4)
        merge.send_signal(signal.SIGCONT)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "%\x1b[K\r\x1b[Ktrace-merge: wrote" in shown


def test_a_private_install_finds_its_own_libraries(tools, record, tmp_path):
    tools.install(tmp_path / "stage")
    installed = next((tmp_path / "stage").rglob("libtrace.so"))
    prefix = installed.parent.parent.rename(tmp_path / "moved")
    preload = tools.preload().replace(str(tools.libtrace), "libtrace.so")
    record([tools.program("calls"), "blocking"], 2, tmp_path, "-x", f"LD_PRELOAD={preload}",
           "-x", f"LD_LIBRARY_PATH={prefix}/lib", traced=False)
    assert "8 messages (0 unmatched)" in run(prefix / "bin/trace-merge", tmp_path / "run").stderr
