"""Pauses, threads, kills and full files, against what the program measured itself."""

import json
import signal

import pytest
from conftest import run

pytestmark = pytest.mark.alone
KILLED = 128 + signal.SIGKILL
CAPPED = ("-x", "TRACE_MAX_SIZE=1M")


@pytest.fixture
def timed(tools, record, tmp_path):
    """Gives the recording, and the lengths that the program printed."""
    def record_scenario(scenario, *options, status=0):
        done = record([tools.program("timed"), scenario], 1, tmp_path, "--bind-to", "none",
                      *options, status=status)
        lines = [line.split() for line in done.stdout.splitlines()]
        return tmp_path / "run", {words[0]: float(words[1]) for words in lines
                                  if len(words) == 2 and words[1][0].isdigit()}

    return record_scenario


def entries(tools, folder, name, thread):
    return [call for call in tools.dump(folder)[0]
            if (call["call"], call["thread"]) == (name, thread)]


def seconds(calls):
    return sum(call["end"] - call["begin"] for call in calls) / 1e9


def holds(outer_s, inner_s):
    """The program reads its clock just inside what the tracer times, and may be held up there."""
    return 0.999 * inner_s <= outer_s < inner_s + 0.09


@pytest.mark.parametrize("scenario, status",
                         [("pauses", 0), ("many_pauses", 0), ("pauses_and_dies", KILLED)])
def test_every_thread_has_every_pause(tools, timed, scenario, status):
    folder, told = timed(scenario, status=status)
    summary = tools.summary(folder)
    paused_s, measured_s = float(summary["paused_s"]), float(summary["measured_s"])
    assert told["paused"] * 0.999 <= paused_s < told["paused"] * 1.2 + 0.09
    assert seconds(entries(tools, folder, "Paused", 1)) == pytest.approx(paused_s, abs=1e-4)
    spans = tools.table(folder, "regions") + tools.table(folder, "openmp")
    assert [row["count"] for row in spans] == ["1"] * 3
    assert all(0 < float(row["time_s"]) <= measured_s + 1e-6 for row in spans)
    assert all(float(row["work_s"]) <= float(row["time_s"]) for row in spans[1:])

    pause = entries(tools, folder, "Paused", 0)[-2]
    within = ("--from", f"{pause['begin']}ns", "--to", f"{pause['end']}ns")
    assert tools.table(folder, "regions", *within) == tools.table(folder, "openmp", *within) == []


def test_a_worker_is_idle_after_its_team_in_a_killed_rank(tools, timed):
    folder, told = timed("dies_after_team", status=KILLED)
    leader, worker = tools.table(folder, "openmp")
    assert float(worker["time_s"]) <= float(leader["time_s"])
    idle_s = float(tools.table(folder, "threads")[1]["openmp_idle_s"])
    assert idle_s == pytest.approx(told["last"], abs=0.1)
    assert holds(seconds(entries(tools, folder, "Paused", 1)), told["paused"])


def test_a_thread_without_calls_is_no_part_of_the_efficiency(tools, timed):
    folder, _ = timed("helpers")
    assert [row["count"] for row in tools.table(folder, "regions")] == ["2"]
    assert float(tools.summary(folder)["parallel_efficiency"]) == 1


def test_a_call_that_outlasts_its_pause_is_not_computing(tools, timed):
    folder, told = timed("outlasts")
    assert seconds(entries(tools, folder, "MPI_Recv", 1)) >= 0.999 * told["blocked"]
    assert float(tools.summary(folder)["load_balance"]) == pytest.approx(0.5, abs=0.01)


def test_a_pause_ends_with_its_thread(tools, timed):
    folder, told = timed("reuses_row")
    assert seconds(entries(tools, folder, "Not recorded", 1)) >= 0.999 * told["between"]
    assert len(entries(tools, folder, "MPI_Barrier", 1)) == 1


def test_a_rank_that_hangs_in_a_pause_shows_its_call(tools, timed):
    folder, _ = timed("hangs", status=128 + signal.SIGALRM)
    assert [call["call"] for call in tools.dump(folder)[0]] == ["MPI_Init", "Paused", "MPI_Recv"]
    assert tools.summary(folder)["calls_in_progress"] == "1"


def test_a_recursive_regions_time_counts_once(tools, timed):
    folder, told = timed("recurs")
    (region,) = tools.table(folder, "regions")
    assert region["count"] == "10" and holds(float(region["time_s"]), told["inside"])


def test_tables_say_what_a_full_file_lacks(tools, timed):
    folder, _ = timed("fills", *CAPPED)
    assert "before MPI_Finalize" not in run(tools.stats, folder).stderr
    assert tools.summary(folder)["unpaired_regions"] == "0"
    *regions, note = tools.table(folder, "regions")
    assert {(row["region"], row["count"], row["time_s"]) for row in regions} == {
        ("all", "", ""), ("step", "", "")}
    full_from = note["region"].removeprefix("[the file was full from ").removesuffix("]")
    early = {row["region"]: row["count"]
             for row in tools.table(folder, "regions", "--to", full_from)}
    assert early["all"] == "1" and 0 < int(early["step"]) < 30
    assert [row["count"] for row in tools.table(folder, "openmp")] == ["", "", "30"]
    assert tools.table(folder, "values")[-1]["name"] == note["region"]
    assert "was full" in tools.table(folder, "functions")[0]["function"]
    assert {row["cpu_s"] for row in tools.table(folder, "threads")} == {""}


def test_a_full_rank_computes_until_it_is_killed(tools, timed):
    folder, told = timed("fills_and_dies", *CAPPED, status=KILLED)
    last_call_ns = entries(tools, folder, "MPI_Send", 0)[-1]["end"]
    after = tools.summary(folder, "--from", f"{last_call_ns}ns")
    assert float(after["measured_s"]) == pytest.approx(told["last"], abs=0.1)
    assert float(after["communication_efficiency"]) == 1


def test_time_between_threads_is_not_useful_past_the_cap(tools, timed):
    folder, told = timed("fills_from_threads", *CAPPED)
    summary = {name: float(value) for name, value in tools.summary(folder).items()
               if name in ("summed_calls", "measured_s", "parallel_efficiency")}
    assert summary["summed_calls"] > 100000
    second_useful_s = (2 * summary["parallel_efficiency"] - 1) * summary["measured_s"]
    assert second_useful_s < summary["measured_s"] - told["between"]


def test_values_are_written_in_batches(tools, timed, tmp_path):
    folder, _ = timed("many_values")
    run(tools.merge, folder)
    some = ("--table", "values", "--to",
            run("sed", "-n", "40002p", write_values(tools, folder, tmp_path)).stdout.split(",")[2])
    rows = json.loads(run(tools.stats, folder, *some, "--format", "json").stdout)
    assert [row["value"] for row in rows] == list(range(40000))
    lines = run(tools.stats, folder, *some).stdout.splitlines()
    assert len(lines) == 40001 and len(set(map(len, lines))) == 1


def write_values(tools, folder, tmp_path):
    """Holding all their cells would take 40 MB."""
    path = tmp_path / "values.csv"
    limit = [] if tools.is_sanitised() else ["prlimit", f"--data={30 << 20}"]
    run(*limit, tools.stats, folder, "--table", "values", "-o", path)
    assert path.read_text().count("\n") == 500001
    return path
