"""Reading and writing OTF2, checked against otf2-print."""

import os
import random
import re
from collections import Counter

import pytest
from conftest import run

pytestmark = pytest.mark.usefixtures("with_otf2")

ARCHIVES = ("lammps-eztrace", "lammps-scorep", "pingpong", "pingpong-papi", "sstmacro",
            "stencil4d-32")
SCENARIOS = (("calls", "nonblocking", 2), ("calls", "communicators", 4), ("calls", "threads", 2),
             ("requests", "persistent", 2), ("requests", "polls", 1), ("requests", "windows", 2),
             ("marked", "regions", 2), ("teams", "uneven", 1))


def export(tools, source, folder, *options):
    run(tools.export, source, "-o", folder / "out.otf2", *options)
    assert run("otf2-print", "--silent", "-Werror", folder / "out.otf2").stderr == ""
    return folder / "out.otf2"


def rows(tools, source, table, *options):
    return [tuple(row.values()) for row in tools.table(source, table, *options)]


def printed_events(archive):
    return re.findall(r"^([A-Z_]+) +(\d+) +(\d+) *(.*)$", run("otf2-print", archive).stdout, re.M)


def printed_totals(archive):
    """The calls, their seconds, the messages and their bytes."""
    definitions = run("otf2-print", "-G", archive).stdout
    ticks_per_s = int(re.search(r"Ticks per Seconds: (\d+)", definitions)[1])
    world = re.search(r'COMM_LOCATIONS, Paradigm: "?MPI.*?Members?: (.*)', definitions)[1]
    ranks = {location: rank for rank, location in enumerate(re.findall(r"<(\d+)>", world))}
    calls, seconds, messages, sizes = Counter(), Counter(), Counter(), Counter()
    entered = {}
    for record, location, tick, rest in printed_events(archive):
        call = re.match(r'Region: "(MPI_\w+)"', rest)
        if call and record == "ENTER":
            entered[location] = int(tick)
            calls[ranks[location], call[1]] += 1
        elif call:
            seconds[ranks[location], call[1]] += (int(tick) - entered[location]) / ticks_per_s
        elif record in ("MPI_SEND", "MPI_ISEND"):
            pair = ranks[location], ranks[re.match(r"Receiver: .*?<(\d+)>", rest)[1]]
            messages[pair] += 1
            sizes[pair] += int(re.search(r"Length: (\d+)", rest)[1])
    return calls, seconds, messages, sizes


def check_against_print(tools, source, archive):
    calls, seconds, messages, sizes = printed_totals(archive)
    assert calls and tools.counts(source) == calls
    for rank, call, count, time_s in rows(tools, source, "calls"):
        expected = pytest.approx(seconds[int(rank), call], abs=int(count) * 1e-9)
        assert float(time_s) == expected
    assert [tuple(map(int, row)) for row in rows(tools, source, "messages")] == [
        (*pair, messages[pair], sizes[pair]) for pair in sorted(messages)]


def check_nesting_and_requests(archive):
    stacks, requests = {}, Counter()
    for record, location, _, rest in printed_events(archive):
        if record == "ENTER":
            stacks.setdefault(location, []).append(rest)
        elif record == "LEAVE":
            assert stacks[location].pop() == rest
        elif request := re.search(r"Request: (\d+)", rest):
            opens = record == "MPI_ISEND" or record.endswith("_REQUEST")
            requests[request[1]] += 1 if opens else -1
    assert not any(stacks.values()) and not any(requests.values())


def matched(tools, source):
    return sorted(tuple(message.values()) for message in tools.dump(source)[1]
                  if min(message["sender_row"], message["receiver_row"]) >= 0)


@pytest.mark.parametrize("name", ARCHIVES)
def test_other_tools_archives_have_what_otf2_print_shows(tools, shared_trace, tmp_path, name):
    archive = next(shared_trace(f"otf2-{name}").glob("*.otf2"))
    check_against_print(tools, archive, archive)
    summary = tools.summary(archive)
    assert (summary["complete"], summary["unmatched_collectives"]) == ("yes", "0")
    if name == "lammps-eztrace":
        assert "3280 receives are posted" in summary["problem"]
    else:
        assert summary["matched_messages"] == summary["messages"]
    again = export(tools, archive, tmp_path)
    for table in ("calls", "messages", "counters"):
        assert rows(tools, again, table) == rows(tools, archive, table)


def test_the_habits_of_other_writers(tools, tmp_path):
    run(tools.build / "tests/write_otf2", tmp_path, 0, 2)
    made = tmp_path / "made.otf2"
    for archive in (made, export(tools, made, tmp_path)):
        assert rows(tools, archive, "calls") == [
            ("0", "MPI_Send", "1", "0.000000050"), ("0", "Message sent", "1", "0.000000001"),
            ("1", "MPI_Recv", "1", "0.000000130"), ("1", "Message received", "1", "0.000000001")]
        assert matched(tools, archive) == [(0, 2, 100, 180, 7, 64), (0, 2, 200, 261, 8, 2**33)]
        assert [row[3:] for row in rows(tools, archive, "values")] == [
            ("huge", str(2**64 - 2)), ("phase", "solve")]
        assert [row[2:4] for row in rows(tools, archive, "counters")] == [
            ("cycles", str(2**60 + 1)), ("Bytes written", "90")]
        assert rows(tools, archive, "regions") == [
            ("0", "0", "main", "1", "0.000001000"), ("0", "0", "write", "1", "0.000000030"),
            ("0", "1", "task", "2", "0.000000120")]
        worker = tools.table(archive, "threads")[1]
        assert (worker["openmp_wait_s"], worker["openmp_idle_s"]) == ("0.000000080", "0.000000300")
    assert rows(tools, made, "functions")[0][:3] == ("main", "0.000000920", "0.000001000")


@pytest.mark.parametrize("polls, sent, unmatched", [(3, ("2", str(2**33 + 64)), "0"),
                                                    (2000, ("3", str(2**33 + 1064)), "1")])
def test_a_cancelled_send_meets_no_receive(tools, tmp_path, polls, sent, unmatched):
    run(tools.build / "tests/write_otf2", tmp_path, 0, 2, polls)
    made = tmp_path / "made.otf2"
    for archive in (made, export(tools, made, tmp_path)):
        assert [message[-2:] for message in matched(tools, archive)] == [(7, 64), (8, 2**33)]
        assert rows(tools, archive, "messages") == [("0", "1", *sent)]
        assert tools.summary(archive)["unmatched_messages"] == unmatched


def test_the_side_of_a_root_on_an_intercommunicator_is_named(tools, tmp_path):
    run(tools.build / "tests/write_otf2", tmp_path, 0, 2, 1)
    events = printed_events(export(tools, tmp_path / "made.otf2", tmp_path))
    [end] = [rest for record, _, _, rest in events if record == "MPI_COLLECTIVE_END"]
    assert "Operation: BCAST" in end and "Root: THIS_GROUP" in end


def test_counters_keep_their_names_in_a_prv(tools, tmp_path):
    run(tools.build / "tests/write_otf2", tmp_path, 0, 2)
    run(tools.export, tmp_path / "made.otf2", "-o", tmp_path / "out.prv")
    assert [row[2] for row in rows(tools, tmp_path / "out.prv", "counters")] == [
        "cycles", "Bytes written"]


@pytest.mark.parametrize("nesting, threads, words", [
    (1 << 16, 2, "deeper than the limit of 65536"), (0, 1025, "1025 locations, and the limit is")])
def test_an_archive_past_a_limit_is_refused(tools, tmp_path, nesting, threads, words):
    run(tools.build / "tests/write_otf2", tmp_path, nesting, threads)
    assert words in run(tools.stats, tmp_path / "made.otf2", status=2).stderr


@pytest.mark.parametrize("program, scenario, ranks", SCENARIOS)
def test_a_recording_reads_back_the_same(tools, record, tmp_path, program, scenario, ranks):
    record([tools.program(program), scenario], ranks, tmp_path)
    source = tmp_path / "run"
    archive = export(tools, source, tmp_path)
    check_nesting_and_requests(archive)
    for table in ("calls", "messages", "regions", "values"):
        assert rows(tools, archive, table) == rows(tools, source, table)
    for table, columns in (("threads", slice(5, None)), ("openmp", slice(3, None))):
        assert ([row[columns] for row in rows(tools, archive, table)]
                == [row[columns] for row in rows(tools, source, table)])
    assert matched(tools, archive) == matched(tools, source)
    ours, theirs = tools.summary(source), tools.summary(archive)
    for metric in ("matched_collectives", "unmatched_collectives", "folded_polls", "complete"):
        assert theirs[metric] == ours[metric]
    if scenario == "regions":
        asleep = [{row[0]: row[4] for row in rows(tools, each, "functions")}
                  for each in (source, archive)]
        assert float(asleep[0]["main"]) > 0 and asleep[1]["main"] == asleep[0]["main"]


@pytest.mark.parametrize("pattern", ["halo", "random"])
def test_a_cut_has_the_tables_and_the_pairs_of_its_selection(tools, tmp_path, pattern):
    source = tmp_path / "run"
    run(tools.synthesize, source, pattern, 4, 1500)
    check_against_print(tools, source, export(tools, source, tmp_path))
    whole = matched(tools, source)
    generator = random.Random(4)
    for _ in range(3):
        start, end = sorted(generator.sample(range(100000, 600000), 2))
        ranks = generator.sample(range(4), generator.randint(2, 4))
        cut = ["--from", f"{start}ns", "--to", f"{end}ns", "--ranks", ",".join(map(str, ranks))]
        archive = export(tools, source, tmp_path, *cut)
        for table in ("calls", "messages"):
            assert rows(tools, archive, table) == rows(tools, source, table, *cut)
        assert matched(tools, archive) == [
            (sender, receiver, sent - start, received - start, *rest)
            for sender, receiver, sent, received, *rest in whole
            if {sender, receiver} <= set(ranks) and start <= sent and received <= end]


@pytest.fixture
def archive(tools, tmp_path):
    run(tools.synthesize, tmp_path / "run", "halo", 2, 20000)
    return export(tools, tmp_path / "run", tmp_path)


@pytest.mark.parametrize("name, size_bytes, status, words", [
    ("out/1.evt", None, 0, "1.evt: No such file"), ("out/1.evt", 300000, 0, "1.evt: is cut off"),
    ("out/1.evt", 0, 0, "1.evt: is cut off"), ("out/1.def", None, 0, "1.def: is missing"),
    ("out.def", None, 2, "out.def: No such file"), ("out.def", 100, 2, "are cut off"),
    ("out.otf2", 5, 2, "not the anchor file")])
def test_damage_is_named_in_our_own_words(tools, archive, name, size_bytes, status, words):
    whole = tools.counts(archive)
    if size_bytes is None:
        (archive.parent / name).unlink()
    else:
        os.truncate(archive.parent / name, size_bytes)
    # libotf2 loses memory when it cannot read an anchor.
    leaks = {"ASAN_OPTIONS": "detect_leaks=0"} if name == "out.otf2" else {}
    done = run(tools.stats, archive, status=status, env=os.environ | leaks)
    assert words in done.stderr
    assert all(line.startswith("trace-stats: ") for line in done.stderr.splitlines())
    if not status:
        summary, counts = tools.summary(archive), tools.counts(archive)
        assert (summary["complete"], summary["missing_ranks"]) == ("no", "0" if size_bytes else "1")
        assert counts[0, "MPI_Isend"] == whole[0, "MPI_Isend"]
        assert bool(size_bytes) == (0 < counts.get((1, "MPI_Isend"), 0) < whole[1, "MPI_Isend"])


def test_many_ranks_need_few_open_files(tools, tmp_path):
    run(tools.synthesize, tmp_path / "run", "halo", 200, 20)
    few = ["prlimit", "--nofile=100", "taskset", "-c", min(os.sched_getaffinity(0))]
    run(*few, tools.export, "run", "-o", "out.otf2", cwd=tmp_path)
    run("otf2-print", "--silent", "-Werror", tmp_path / "out.otf2")
    run(*few, tools.merge, "out.otf2", cwd=tmp_path)
    assert tools.counts(tmp_path / "out.otf2") == tools.counts(tmp_path / "run")
