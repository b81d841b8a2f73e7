"""Waits, causes, the critical path, replays and findings, on programs with planted faults."""

from collections import Counter

import pytest
from conftest import PROGRAMS, line_of, run

pytestmark = pytest.mark.alone
SOURCE = PROGRAMS / "planted.c"
UNIT_S = 0.04


@pytest.fixture
def plant(tools, record, tmp_path):
    def run_scenario(scenario, ranks, *options):
        done = record([tools.program("planted"), scenario], ranks, tmp_path, *options)
        arrivals = [[float(line.split()[2]) for line in done.stdout.splitlines()
                     if line.startswith(f"at {who} ")] for who in (0, 1)]
        return tmp_path / "run", sum(late - early for early, late in zip(*arrivals))

    return run_scenario


def sums(rows, *keys):
    total = Counter()
    for row in rows:
        total[tuple(row[key] for key in keys)] += float(row["time_s"])
    return total


def site(text):
    return f"planted.c:{line_of(SOURCE, text)}"


def replay(tools, trace, *options):
    return {row["metric"]: float(row["value"]) for row in tools.table(trace, "replay", *options)}


@pytest.mark.parametrize("scenario, kind, call", [
    ("late_sender", "late_sender", "MPI_Recv"), ("late_receiver", "late_receiver", "MPI_Wait"),
    ("probes", "late_sender", "MPI_Probe"), ("reduction", "collective", "MPI_Allreduce"),
    ("deferred_broadcast", "collective", "MPI_Wait"), ("fences", "one_sided", "MPI_Win_fence"),
    ("neighbours", "collective", "MPI_Neighbor_allgather"),
    ("locks", "one_sided", "MPI_Win_lock"), ("epochs", "one_sided", "MPI_Win_wait")])
def test_a_planted_wait_is_timed_and_blamed(tools, plant, scenario, kind, call):
    trace, waited_s = plant(scenario, 2)
    wait = tools.table(trace, "waits")[0]
    assert [wait[key] for key in ("kind", "rank", "call", "cause_rank", "count")] == [
        kind, "0", call, "1", "4"]
    assert float(wait["time_s"]) == pytest.approx(waited_s, rel=0.02)
    assert call in SOURCE.read_text().splitlines()[int(wait["site"].split(":")[1]) - 1]
    cause = tools.table(trace, "causes")[0]
    assert (cause["rank"], cause["function"]) == ("1", "planted_delay")
    path = sums(tools.table(trace, "critical_path"), "rank")
    assert path["1",] > 0.9 * 12 * UNIT_S
    assert sum(path.values()) == pytest.approx(float(tools.summary(trace)["measured_s"]), abs=1e-7)


def test_a_wait_at_an_openmp_barrier_goes_to_the_late_thread(tools, plant):
    trace, waited_s = plant("team", 1, "--bind-to", "none", "-x", "OMP_WAIT_POLICY=passive")
    assert sums(tools.table(trace, "waits"), "kind", "thread")["openmp_barrier", "0"] == (
        pytest.approx(waited_s, rel=0.02))
    cause = tools.table(trace, "causes")[0]
    assert (cause["thread"], cause["function"]) == ("1", "planted_delay")
    assert sums(tools.table(trace, "critical_path"), "thread")["1",] > 0.9 * 12 * UNIT_S


def test_a_chain_of_waits_leads_back_to_its_start(tools, plant):
    trace, _ = plant("chain", 3)
    waits = sums(tools.table(trace, "waits"), "kind", "rank", "cause_rank")
    causes = tools.table(trace, "causes")
    assert (causes[0]["rank"], causes[0]["function"]) == ("0", "planted_delay")
    # Three ranks on two cores also leave MPI_Init apart, and so wait at the first barrier.
    sends = [row for row in causes if (row["rank"], row["call"]) == ("0", "MPI_Send")]
    for column, wait, error in (("direct_s", "10", 0.05), ("indirect_s", "21", 0.15)):
        assert sum(float(row[column]) for row in sends) == pytest.approx(
            waits[("late_sender", *wait)], rel=error)


def late_start_s(tools, trace):
    ends_ns = [call["end"] for call in tools.dump(trace)[0] if call["call"] == "MPI_Init"]
    return (max(ends_ns) - min(ends_ns)) / 1e9


def test_predictions_come_true(tools, plant, tmp_path):
    trace, _ = plant("uneven", 2)
    original = next(trace.iterdir())
    for setting, options in (("FASTER", ["--faster", "2"]), ("BALANCED", ["--balanced"])):
        plant("uneven", 2, "-x", f"{setting}=1")
        real_s = float(tools.summary(trace)["measured_s"]) - late_start_s(tools, trace)
        for name in ("solve", "solver"):
            predicted_s = replay(tools, original, "--function", name, *options)["predicted_s"]
            assert predicted_s - late_start_s(tools, original) == pytest.approx(real_s, rel=0.05)

    saved = tmp_path / "what if.rtl"
    predicted = replay(tools, original, "--balanced", "--function", "solver", "--save", saved)
    summary = tools.summary(saved)
    assert float(summary["measured_s"]) == pytest.approx(predicted["predicted_s"], abs=1e-6)
    assert float(summary["load_balance"]) > 0.9 and summary["program"] == "planted (predicted)"
    assert tools.counts(saved) == tools.counts(original)
    if tools.view.exists():
        run(tools.view, saved, "--screenshot", tmp_path / "predicted.png")


def test_only_the_serial_part_of_an_openmp_program_gets_faster(tools, plant):
    trace, _ = plant("serial_part", 1, "--bind-to", "none")
    serial_s = float(tools.table(trace, "regions")[0]["time_s"])
    assert replay(tools, trace, "--network", "measured")["saved_s"] == 0
    assert replay(tools, trace, "--function", "serial", "--faster", "4")["saved_s"] == (
        pytest.approx(0.75 * serial_s, rel=0.02))


def test_a_call_that_never_returns_is_the_finding(tools, record, tmp_path):
    record([tools.program("planted"), "hangs"], 2, tmp_path, status=3)
    finding = tools.table(tmp_path / "run", "findings")[0]
    assert (finding["finding"], finding["site"]) == ("unfinished_call", site("1, 9, WORLD"))


@pytest.mark.parametrize("options, cause", [
    (["--function", "nowhere", "--faster", "2"], "no time in 'nowhere'"),
    (["--function", "solve"], "needs --faster or --balanced"),
    (["--faster", "-1"], "not a factor"), (["--faster", "nan"], "not a factor"),
    (["--network", "2us"], "such as 2us,10GB/s"), (["--network", "2us,10Gb/s"], "100Gbit/s"),
    (["--network", "ideal", "-t", "calls"], "for the table 'replay'"),
    (["--save", "x.prv"], "must end in .rtl"), (["--save", "timeline.rtl"], "is taken")])
def test_a_wrong_supposition_is_named(tools, tmp_path, options, cause):
    run(tools.synthesize, tmp_path, "halo", 2, 100)
    assert cause in run(tools.stats, tmp_path, *options, status=2, cwd=tmp_path).stderr


@pytest.mark.parametrize("scenario, ranks, options, name, where, words", [
    ("reduction", 2, [], "imbalance", "pass_time(2 * UNIT_S)", "planted_delay makes others wait"),
    ("turns", 2, [], "serialisation", "pass_time(2 * UNIT_S)", "Ranks take turns"),
    ("serial_part", 1, ["--bind-to", "none"], "serialisation", "usleep(", "idle"),
    ("polls", 2, [], "polling", "MPI_Test(", "on rank 0"),
    ("tiny_messages", 1, [], "tiny_messages", "MPI_Sendrecv(", "About 100000 messages"),
    ("slow_io", 1, [], "slow_io", "pwrite(", "Rank 0 spends"),
    ("busy", 2, ["--cpu-set", "0", "--bind-to", "hwthread:overload-allowed"], "shared_core", None,
     "ranks 0 and 1, share CPU")])
def test_a_planted_fault_is_found(tools, plant, scenario, ranks, options, name, where, words):
    trace, _ = plant(scenario, ranks, *options)
    finding = next(row for row in tools.table(trace, "findings")[:2] if row["finding"] == name)
    assert finding["site"] == (site(where) if where else "")
    assert words in finding["evidence"] + finding["advice"]
    screen = run(tools.stats, trace).stdout.splitlines()
    assert len(screen) <= 24 and any(line[3:].startswith(name) for line in screen)


def test_a_healthy_run_has_no_findings(tools, plant):
    trace, _ = plant("healthy", 2)
    assert tools.table(trace, "findings") == []
    assert "Nothing was found" in run(tools.stats, trace).stdout


def test_a_slow_node_is_found(tools, tmp_path):
    lines = ["#Paraver (01/01/2027 at 00:00):1000_ms:3(2,2,2):1:6(1:1,1:1,1:2,1:2,1:3,1:3)"]
    for task, busy_ms in enumerate((600, 610, 900, 910, 590, 600), 1):
        where = f"{task}:1:{task}:1"
        lines += [f"1:{where}:0:{busy_ms}:1", f"1:{where}:{busy_ms}:1000:13",
                  f"2:{where}:{busy_ms}:50000002:8", f"2:{where}:1000:50000002:0"]
    (tmp_path / "x.prv").write_text("\n".join(lines) + "\n")
    (tmp_path / "x.row").write_text("LEVEL NODE SIZE 3\nn1\nn2\nn3\n")
    finding = tools.table(tmp_path / "x.prv", "findings")[0]
    assert (finding["finding"], finding["saving_s"]) == ("slow_node", "0.300000000")
    assert "on n2 " in finding["evidence"]


def test_the_kept_waits_are_used_only_while_they_are_whole_and_current(tools, tmp_path):
    run(tools.synthesize, tmp_path, "halo", 4, 2000)
    expected = tools.table(tmp_path, "waits")
    kept = tmp_path / "timeline.rtl.waits"
    whole, made = kept.read_bytes(), kept.stat().st_ino
    assert tools.table(tmp_path, "waits") == expected and kept.stat().st_ino == made
    for spoilt in (b"", whole[:200], whole[:100] + bytes(byte ^ 1 for byte in whole[100:])):
        kept.write_bytes(spoilt)
        assert tools.table(tmp_path, "waits") == expected
    run(tools.synthesize, tmp_path, "halo", 4, 2000, 1)
    run(tools.merge, tmp_path)
    assert tools.table(tmp_path, "waits") != expected
