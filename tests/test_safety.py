"""The tracer never harms a program or a user's files, and its recording outlives a crash."""

import os
import random
import re
import signal
import struct
import subprocess
import time
from contextlib import contextmanager

import pytest
from conftest import KILLS, TIME_LIMIT_S, private_mounts, run, warnings

RECEIVE, WORLD, AWAITED = 1, 1, 3


@contextmanager
def killed_afterwards(tools, scenario, ranks, folder):
    command = tools.mpirun([tools.program("hazards"), scenario], ranks)
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as job:
        process_ids = []
        try:
            process_ids = [int(job.stdout.readline()) for _ in range(ranks)]
            yield
        finally:
            for process_id in process_ids:
                os.kill(process_id, signal.SIGKILL)
            job.wait(TIME_LIMIT_S)


def time_in(tools, folder, call):
    return sum(float(row["time_s"]) for row in tools.table(folder, "calls") if row["call"] == call)


@pytest.mark.usefixtures("record")
@pytest.mark.alone
def test_a_hung_job_is_read_while_it_runs_and_after_sigkill(tools, tmp_path):
    with killed_afterwards(tools, "hang", 3, tmp_path):
        deadline = time.monotonic() + TIME_LIMIT_S
        while tools.summary(tmp_path / "run")["calls_in_progress"] != "2":
            assert time.monotonic() < deadline
        while time_in(tools, tmp_path / "run", "MPI_Recv") < 0.5:
            assert time.monotonic() < deadline

    run(tools.merge, tmp_path / "run")
    summary = tools.summary(tmp_path / "run")
    assert (summary["complete"], summary["unfinished_ranks"]) == ("no", "3")
    assert (summary["damaged_blocks"], summary["unmatched_messages"]) == ("0", "1")
    assert all(tools.counts(tmp_path / "run")[rank, "MPI_Barrier"] == 100000 for rank in range(3))
    last = {call["rank"]: call for call in tools.dump(tmp_path / "run")[0]}
    assert (last[0]["call"], last[0]["transfers"]) == ("MPI_Recv", [[RECEIVE, WORLD, 1, 40, 20]])
    assert last[1]["call"] == "MPI_Waitall"
    assert last[1]["completions"] == [[AWAITED, 0, 101002], [AWAITED, 0, 101003]]
    assert last[2]["call"] == "MPI_Barrier"
    assert time_in(tools, tmp_path / "run", "MPI_Recv") >= 0.5
    assert float(tools.summary(tmp_path / "run", "--ranks", "2")["measured_s"]) >= 0.3


@pytest.mark.usefixtures("record")
@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_at_any_moment_loses_no_returned_call(tools, tmp_path, seed):
    with killed_afterwards(tools, "count_forever", 1, tmp_path):
        while (tmp_path / "count").stat().st_size == 0:
            time.sleep(0.01)
        while_running = tools.summary(tmp_path / "run")
        time.sleep(random.Random(seed).uniform(0, 0.2))
    (returned,) = struct.unpack("q", (tmp_path / "count").read_bytes())
    assert tools.counts(tmp_path / "run")[0, "MPI_Barrier"] in (returned, returned + 1)
    assert while_running["damaged_blocks"] == "0"
    assert tools.summary(tmp_path / "run")["damaged_blocks"] == "0"


def test_an_abort_keeps_its_status_and_its_recording(tools, record, tmp_path):
    record([tools.program("hazards"), "abort"], 1, tmp_path, status=7)
    assert tools.counts(tmp_path / "run") == {
        (0, "MPI_Init"): 1, (0, "MPI_Barrier"): 10, (0, "MPI_Abort"): 1}


def test_a_signal_handler_may_abort_while_a_block_is_written(tools, record, tmp_path):
    record([tools.program("hazards"), "watchdog"], 1, tmp_path, status=signal.SIGIO)
    assert tools.summary(tmp_path / "run")["damaged_blocks"] == "0"


def test_requests_that_end_unseen_do_not_pile_up(tools, record, tmp_path):
    record([tools.program("hazards"), "unseen_waits"], 1, tmp_path)
    assert tools.summary(tmp_path / "run")["matched_messages"] == "1"
    assert next(tmp_path.glob("run/*/*.tape")).stat().st_size < 4 * 3000000


@pytest.mark.parametrize("scenario, number, last", [
    ("segfault", signal.SIGSEGV, "MPI_Send"), ("time_limit", signal.SIGTERM, "MPI_Barrier")])
def test_a_crash_keeps_every_call(tools, record, tmp_path, scenario, number, last):
    record([tools.program("hazards"), scenario], 1, tmp_path, "-x",
           "ASAN_OPTIONS=detect_leaks=0:handle_segv=0", status=128 + number)
    assert tools.counts(tmp_path / "run")[0, "MPI_Barrier"] == 10
    assert tools.dump(tmp_path / "run")[0][-1]["call"] == last
    assert tools.summary(tmp_path / "run")["complete"] == "no"


@pytest.mark.parametrize("folder", ["run", "x" * 200 + "/" + "y" * 100])
@pytest.mark.alone
def test_spawned_worlds_are_part_of_the_recording(tools, record, tmp_path, folder):
    record([tools.program("hazards"), "spawn"], 2, tmp_path, "-x", f"TRACE_DIR={folder}")
    assert len(list((tmp_path / folder).iterdir())) == 1
    summary = tools.summary(tmp_path / folder)
    assert (summary["ranks"], summary["spawned_ranks"], summary["complete"]) == ("6", "4", "yes")
    assert (summary["unmatched_messages"], summary["unmatched_collectives"]) == ("0", "0")
    across, within = [(0, 2), (1, 3)], [(0, 1), (2, 3)]
    both_ways = [(*pair[::way], tag) for way in (1, -1)
                 for tag, pairs in ((1, across), (2, within), (3, across)) for pair in pairs]
    messages = tools.dump(tmp_path / folder)[1]
    assert sorted((m["sender_row"], m["receiver_row"], m["tag"]) for m in messages) == sorted(
        [*both_ways, (4, 0, 4), (5, 1, 4)])


def test_faulty_calls_fail_as_they_do_untraced(tools, record, family, tmp_path):
    program = [tools.program("hazards", family), "errors"]
    classes = record(program, 1, tmp_path, traced=False).stdout.split()
    assert len(classes) == 18 and classes.count("0") <= 1
    assert record(program, 1, tmp_path).stdout.split() == classes
    summary = tools.summary(tmp_path / "run")
    assert (summary["messages"], summary["matched_messages"]) == ("1", "1")
    assert (summary["unmatched_messages"], summary["unmatched_collectives"]) == ("0", "0")


def test_recording_goes_on_after_callbacks_and_long_jumps(tools, record, tmp_path):
    record([tools.program("hazards"), "callbacks"], 1, tmp_path)
    assert tools.counts(tmp_path / "run")[0, "MPI_Barrier"] == 3
    summary = tools.summary(tmp_path / "run")
    assert (summary["unrecorded_calls"], summary["messages"]) == ("1", "0")


def test_children_errno_and_chdir_disturb_nothing(tools, record, tmp_path):
    assert record([tools.program("hazards"), "children"], 1, tmp_path).stderr == ""
    assert [path.name for path in tmp_path.glob("run/*/*")] == ["rank-0.tape"]
    assert tools.counts(tmp_path / "run")[0, "MPI_Barrier"] == 100005


def test_a_program_without_mpi_is_left_alone(tools, record, tmp_path):
    done = record(["sh", "-c", "echo hello | cat"], 1, tmp_path)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == ("hello\n", "", [])


def test_the_preload_exports_little_but_mpi_calls(tools, record):
    lines = run("nm", "-D", "--defined-only", tools.libtrace).stdout.splitlines()
    names = [line.split()[-1] for line in lines]
    expected = "P?MPI_|G?OMP_|RANKTAPE$|omp_set_(nest_)?lock"
    assert [name for name in names if not re.match(expected, name)] == [
        "__sysv_signal", "dlclose", "dlopen", "dlsym", "ompi_errhandler_invoke", "ompt_start_tool",
        "pthread_create", "pthread_sigmask", "ranktape_hook", "sigaction", "signal", "signalfd",
        "sigprocmask", "sigtimedwait", "sigwait", "sigwaitinfo", "thrd_create"]
    assert not re.search("hwloc|papi|unwind|mpi", run("ldd", tools.libtrace).stdout)


def test_a_reused_descriptor_is_never_written(tools, record, tmp_path):
    done = record([tools.program("hazards"), "steals_descriptor"], 1, tmp_path)
    assert (tmp_path / "own").read_bytes() == b""
    assert len(warnings(done)) == 1


def test_memory_does_not_grow_with_the_run(tools, record, tmp_path):
    assert int(record([tools.program("hazards"), "memory"], 1, tmp_path).stdout) < 1024


def test_an_unwritable_folder_gets_one_warning(tools, record, tmp_path):
    (tmp_path / "run").write_text("the user's own script")
    done = record([tools.program("hazards"), "long_run"], 3, tmp_path)
    assert done.stdout == "sum 3\n"
    (warning,) = warnings(done)
    assert str(tmp_path / "run") in warning and "Not a directory" in warning
    assert (tmp_path / "run").read_text() == "the user's own script"


def check_stopped_early(tools, done, folder, cause):
    assert done.stdout == "sum 1\n"
    (warning,) = warnings(done)
    assert cause in warning
    summary = tools.summary(folder)
    assert (summary["complete"], summary["damaged_blocks"]) == ("no", "0")
    assert cause in summary["problem"] and int(summary["summed_calls"]) > 1000000
    assert tools.counts(folder) == {
        (rank, call): count for rank in range(2) for call, count in
        [("MPI_Init", 1), ("MPI_Barrier", 10000000), ("MPI_Allreduce", 1), ("MPI_Finalize", 1)]}


@pytest.mark.alone
def test_a_file_size_limit_stops_only_the_recording(tools, record, tmp_path):
    done = record([tools.program("hazards"), "limited_files"], 2, tmp_path)
    check_stopped_early(tools, done, tmp_path / "run", "File too large")


@pytest.mark.usefixtures("record")
@pytest.mark.alone
def test_a_filling_disk_stops_the_recording_in_time_for_the_programs_output(tools, tmp_path):
    private = private_mounts(tmp_path)
    (tmp_path / "run").mkdir()
    script = ('mount -t tmpfs -o size=1600k small run && "$@" && cp -r run kept && '
              "head -c 65536 /dev/zero > run/output")
    job = tools.mpirun([tools.program("hazards"), "long_run"], 2)
    done = run(*private, "sh", "-c", script, "sh", *job, cwd=tmp_path)
    check_stopped_early(tools, done, tmp_path / "kept", "the file system is nearly full")


@pytest.mark.parametrize("size", [" 1.0 mib", "1024kB"])
@pytest.mark.alone
def test_a_ranks_file_stays_under_its_cap(tools, record, tmp_path, size):
    done = record([tools.program("hazards"), "long_run"], 2, tmp_path,
                  "-x", f"TRACE_MAX_SIZE={size}")
    check_stopped_early(tools, done, tmp_path / "run", "TRACE_MAX_SIZE")
    assert all(1 << 19 < path.stat().st_size <= 1 << 20 for path in tmp_path.glob("run/*/*.tape"))


@pytest.mark.alone
@pytest.mark.parametrize("scenario", ["outgrows", "outgrows_and_dies"])
def test_totals_stay_exact_past_the_cap(tools, record, tmp_path, scenario):
    record([tools.program("marked"), scenario], 2, tmp_path, "-x", "TRACE_MAX_SIZE=1M",
           status=0 if scenario == "outgrows" else 128 + signal.SIGKILL)
    folder, steps = tmp_path / "run", 600000
    expected = {"MPI_Startall": steps, "MPI_Waitall": steps, "MPI_Sendrecv_replace": steps,
                "MPI_Iprobe": 3 * steps, "MPI_Send_init": 601, "MPI_Request_free": 1198,
                "MPI_Barrier": 200001}
    counts = tools.counts(folder)
    assert all(counts[rank, call] == expected[call] for rank in range(2) for call in expected)
    assert [list(map(int, row.values())) for row in tools.table(folder, "messages")] == [
        [0, 1, 3 * steps, 24 * steps], [1, 0, 3 * steps, 24 * steps]]
    assert 0.29 < time_in(tools, folder, "MPI_Barrier") < float(tools.summary(folder)["elapsed_s"])

    middle = float(tools.summary(folder)["elapsed_s"]) * 0.6
    halves = [tools.counts(folder, option, middle) for option in ("--from", "--to")]
    assert all(sum(half.get(key, 0) for half in halves) == counts[key] for key in counts)
    # A part this short has some bytes, but rarely a whole message.
    cuts = [f"{int(middle * 1e9 * 0.7) + step}ns" for step in (0, 100, 200)]
    parts = [tools.table(folder, "messages", "--from", cuts[first], "--to", cuts[last])
             for first, last in ((0, 1), (1, 2), (0, 2))]
    sent = [sum(int(row["bytes"]) for row in part) for part in parts]
    assert sent[0] + sent[1] == sent[2]


def test_a_second_run_leaves_the_first_and_the_users_files(tools, record, tmp_path):
    folder = tmp_path / "my runs/é"
    options = ("-x", f"TRACE_DIR={folder}")
    record([tools.program("calls"), "blocking"], 2, tmp_path, *options)
    (folder / "notes.txt").write_text("mine")
    (folder / "data").mkdir()
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    record([tools.program("calls"), "collectives"], 3, tmp_path, *options)
    for path in before:
        os.utime(path, (2e9, 2e9))
        os.utime(path.parent, (2e9, 2e9))
    assert tools.summary(folder)["ranks"] == "3"
    assert all(path.read_bytes() == content for path, content in before.items())


def test_runs_that_the_launcher_names_alike_stay_apart(tools, record, tmp_path):
    same_name = ["env", "OMPI_MCA_orte_precondition_transports=1-2", tools.program("calls")]
    for scenario in ("blocking", "nonblocking"):
        record([*same_name, scenario], 2, tmp_path)
    jobs = list((tmp_path / "run").iterdir())
    assert sorted(tools.summary(job)["matched_messages"] for job in jobs) == ["22", "8"]


@pytest.mark.parametrize("setting, advice", [
    ("TRACE_DIRR=x", "TRACE_DIR, TRACE_MAX_SIZE"),
    ("TRACE_SAMPLE_INTERVAL=5", "such as 1ms, or off"),
    ("TRACE_SAMPLE_INTERVAL=1ns", "such as 1ms, or off"),
    ("TRACE_CALLERS=17", "from 1 to 16"),
    ("TRACE_CALLERS=2.5", "from 1 to 16"),
    ("TRACE_CALL_COUNTERS=maybe", "yes or no"),
    ("TRACE_MAX_SIZE=1,5G", "500M or 2G"),
    ("TRACE_MAX_SIZE=100", "500M or 2G"),
])
def test_a_wrong_setting_gets_one_warning(tools, record, tmp_path, setting, advice):
    done = record([tools.program("calls"), "blocking"], 2, tmp_path, "-x", setting)
    (warning,) = warnings(done)
    assert setting.partition("=")[0] in warning and advice in warning
    assert tools.summary(tmp_path / "run")["complete"] == "yes"
