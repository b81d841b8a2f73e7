"""The profiles, against plain sums over every call and against hand calculation."""

import random
import shutil
from collections import Counter, defaultdict

import pytest
from conftest import PROGRAMS, ROOT, line_of, run

SEND = 0
INSTRUCTIONS, CYCLES, FLOPS = 42000050, 42000059, 42000102
LABELS = """EVENT_TYPE
0 42000050 PAPI_TOT_INS [Instructions]
0 42000059 PAPI_TOT_CYC [Cycles]
0 42000102 PAPI_FP_OPS [Operations]

EVENT_TYPE
0 60000001 Parallel (OMP)

EVENT_TYPE
0 60000019 User function
VALUES
1 outer
2 inner

EVENT_TYPE
0 30000000 Sampled function
0 30000001 Its caller
0 30000002 That one's caller
0 70000001 Caller of a call
0 70000002 Its caller
VALUES
1 main
2 solve
3 a;b

EVENT_TYPE
0 30000100 Sampled line
0 30000101 Its caller
0 30000102 That one's caller
VALUES
1 10 (m.c, app)
2 20 (m.c, app)
3 30 (m.c, app)
"""


def ns(text):
    return int(text.replace(".", ""))


def cells(rows, *names):
    """Times in nanoseconds, and None for unknown."""
    return [tuple(None if row[name] == "" else ns(row[name]) if name.endswith("_s")
                  else int(row[name]) if row[name].isdigit() else row[name] for name in names)
            for row in rows]


def write_prv(path, end, threads, records):
    """`threads` by task. A record is (task, thread, time, type, value, ...)."""
    tasks = ",".join(f"{count}:0" for count in threads)
    lines = [f"#Paraver (01/01/2026 at 00:00):{end}_ns:0:1:{len(threads)}({tasks})"]
    lines += [record if isinstance(record, str) else ":".join(map(str, (2, 0, 1, *record)))
              for record in records]
    path.write_text("\n".join(lines) + "\n")
    path.with_suffix(".pcf").write_text(LABELS)
    return path


def spread(times, population):
    most = max(times.values())
    return (sum(times.values()), min(times.values()) if len(times) == population else 0,
            sum(times.values()) // population, most,
            min(rank for rank, time in times.items() if time == most))


SPREAD = "time_s", "least_s", "mean_s", "most_s", "most_rank"


@pytest.fixture(scope="module", params=["halo", "random", "collective"])
def synthetic(request, tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic") / "job"
    run(tools.synthesize, folder, request.param, 5, 3300)
    return folder, *tools.dump(folder)


@pytest.fixture(params=["whole", "part"])
def chosen(request, tools, synthetic):
    """The table, and the chosen calls with their time in the range and whether they start in it."""
    folder, calls, messages = synthetic
    end = max(call["end"] for call in calls)
    first, last, ranks = 0, end, range(5)
    if request.param == "part":
        middle = [call for call in calls if call["rank"] == 1]
        first = (middle[700]["begin"] + middle[700]["end"]) // 2
        last, ranks = middle[-900]["end"] - 1, [1, 3, 4]
    options = "--from", f"{first}ns", "--to", f"{last}ns", "--ranks", ",".join(map(str, ranks))
    calls = [dict(call, time=min(call["end"], last) - max(call["begin"], first),
                  starts=call["begin"] >= first)
             for call in calls if call["rank"] in ranks and call["end"] > first
             and call["begin"] < last]
    arrived = [message for message in messages if first < message["received"] <= last]
    return lambda name: tools.table(folder, name, *options), calls, ranks, arrived, (first, last)


def sums_by(calls, key):
    counts, times = Counter(), defaultdict(Counter)
    for call in calls:
        counts[key(call)] += call["starts"]
        times[key(call)][call["rank"]] += call["time"]
    return counts, times


def sends(calls):
    return [(call, size) for call in calls if call["starts"]
            for role, _, peer, _, size in call["transfers"] if role == SEND and peer >= 0]


def test_calls_over_all_ranks(chosen):
    table, calls, ranks, *_ = chosen
    counts, times = sums_by(calls, lambda call: call["call"])
    expected = sorted(((name, counts[name], *spread(times[name], len(ranks))) for name in counts),
                      key=lambda row: (-row[2], row[0]))
    assert cells(table("call_profile"), "call", "count", *SPREAD) == expected


def test_sites_add_up_to_the_calls(chosen):
    table, calls, *_ = chosen
    ours, expected = defaultdict(lambda: [0, 0, 0, 0]), defaultdict(lambda: [0, 0, 0, 0])

    def add(total, count, time, size, longest):
        total[:] = total[0] + count, total[1] + time, total[2] + size, max(total[3], longest)

    for name, count, time, size, longest in cells(table("call_sites"), "call", "count", "time_s",
                                                  "sent_bytes", "longest_s"):
        add(ours[name], count, time, size or 0, longest)
    for call in calls:
        size = sum(size for _, size in sends([call])) + sum(
            part[4] for part in call["collectives"] if call["starts"])
        add(expected[call["call"]], call["starts"], call["time"], size, call["time"])
    assert ours == expected


def test_message_sizes(chosen):
    table, calls, *_ = chosen
    sizes = [("point_to_point", size) for _, size in sends(calls)]
    sizes += [("collective", max(part[4:])) for call in calls if call["starts"]
              for part in call["collectives"]]
    bins = defaultdict(list)
    for kind, size in sizes:
        bins[kind, 2 ** size.bit_length() // 2, 2 ** size.bit_length() - 1].append(size)
    ours = cells(table("message_sizes"), "kind", "least_bytes", "most_bytes", "count", "bytes")
    assert sorted(ours) == sorted((*key, len(some), sum(some)) for key, some in bins.items())


def test_collectives(chosen):
    table, calls, *_ = chosen
    calls = [call for call in calls if call["collectives"]]
    counts, times = sums_by(calls, lambda call: (call["collectives"][0][0], call["call"]))
    assert sorted(cells(table("collectives"), "communicator", "call", "members", "count", *SPREAD)
                  ) == sorted((*key, "0-4", counts[key], *spread(times[key], len(times[key])))
                              for key in counts)


def test_each_ranks_traffic_and_time(chosen):
    table, calls, ranks, arrived, _ = chosen
    waits, expected = cells(table("waits"), "rank", "time_s"), []
    for rank in ranks:
        own = [call for call in calls if call["rank"] == rank]
        sent = [size for _, size in sends(own)]
        got = [message["bytes"] for message in arrived if message["receiver_row"] == rank]
        busy = sum(call["time"] for call in own if call["call"] not in ("MPI_Init", "MPI_Finalize"))
        waiting = sum(time for waiter, time in waits if waiter == rank)
        expected.append((rank, sum(call["time"] for call in own), waiting, busy - waiting,
                         len(sent), sum(sent), len(got), sum(got)))
    assert cells(table("ranks"), "rank", "mpi_s", "waiting_s", "transfer_s", "sent", "sent_bytes",
                 "received", "received_bytes") == expected


def test_busy_cores(chosen):
    table, calls, ranks, _, (first, last) = chosen
    changes, expected, busy = Counter({first: len(ranks), last: 0}), Counter(), 0
    for call in calls:
        changes[max(call["begin"], first)] -= 1
        changes[min(call["end"], last)] += call["call"] != "MPI_Finalize"
    times = sorted(changes)
    for time, following in zip(times, times[1:]):
        busy += changes[time]
        expected[busy] += following - time
    ours = dict(cells(table("busy_cores"), "cores", "time_s"))
    assert sum(ours.values()) == last - first
    for cores in range(6):
        assert ours.get(cores, 0) == pytest.approx(expected[cores], abs=(last - first) / 1000)


def test_long_rows_and_many_ranks_agree_with_the_totals(tools, tmp_path):
    """One has several pieces for a rank, and the other several waves."""
    for ranks, calls in (2, 300000), (1100, 60):
        run(tools.synthesize, tmp_path / str(ranks), "halo", ranks, calls)
        tables = [sorted(cells(tools.table(tmp_path / str(ranks), name), "call", "count", *SPREAD))
                  for name in ("call_profile", "call_sites")]
        assert tables[0] == tables[1]


def test_windows_and_their_sites(tools, record, tmp_path):
    record([tools.program("requests"), "windows"], 2, tmp_path)
    rows = tools.table(tmp_path / "run", "one_sided", "--ranks", "0")
    found = {name: rest for name, *rest in cells(rows, "call", "target", "count", "put_bytes",
                                                 "got_bytes")}
    assert found["MPI_Win_fence"] == [None, 2, None, None]
    assert [found[f"MPI_{name}"] for name in ("Put", "Get", "Raccumulate", "Fetch_and_op")] == [
        [1, 1, 8, 0], [1, 1, 0, 12], [1, 1, 16, 0], [1, 1, 4, 4]]
    sizes = cells(tools.table(tmp_path / "run", "message_sizes"), "kind", "least_bytes", "count")
    assert [size[1:] for size in sizes if size[0] == "one_sided"] == [(4, 4), (8, 4), (16, 4)]
    source = PROGRAMS / "requests.c"
    sites = cells(tools.table(tmp_path / "run", "call_sites"), "call", "site", "count")
    assert sorted(site[1:] for site in sites if site[0] == "MPI_Win_fence") == [
        (f"requests.c:{line_of(source, text)}", 2)
        for text in ("MPI_Win_fence(0", "MPI_Win_fence(MPI_MODE_NOSUCCEED")]


def test_files(tools, record, tmp_path):
    record([tools.program("requests"), "files"], 2, tmp_path)
    rows = {row["call"]: row for row in tools.table(tmp_path / "run", "files", "--ranks", "1")}
    chosen = [rows[f"MPI_File_{name}"] for name in ("write_at_all", "iwrite_at", "read", "sync")]
    assert cells(chosen, "written_bytes", "read_bytes") == [(400, 0), (8, 0), (0, 28), (None, None)]
    assert float(chosen[0]["bytes_per_second"]) == pytest.approx(400 / float(chosen[0]["time_s"]))
    assert chosen[1]["bytes_per_second"] == ""


@pytest.fixture
def sampled(tmp_path):
    """100 ns in main;solve, 300 in main;solve;solve, 200 in main;a:b and 400 in main."""
    stacks = {100: [(2, 2), (1, 1)], 400: [(2, 3), (2, 2), (1, 1)], 600: [(3, 3), (1, 1)],
              1000: [(1, 1)]}
    samples = [(1, 1, time, *[word for depth, (function, line) in enumerate(stack)
                              for word in (30000000 + depth, function, 30000100 + depth, line)])
               for time, stack in stacks.items()]
    return write_prv(tmp_path / "sampled.prv", 1000, [1], ["1:0:1:1:1:0:1000:1", *samples])


def test_the_call_trees(tools, sampled):
    assert cells(tools.table(sampled, "top_down"), "path", "depth", "self_s", "total_s") == [
        ("main", 0, 400, 1000), ("main;solve", 1, 100, 400), ("main;solve;solve", 2, 300, 300),
        ("main;a:b", 1, 200, 200)]
    assert cells(tools.table(sampled, "bottom_up"), "path", "time_s") == [
        ("main", 400), ("solve", 400), ("solve;solve", 300), ("solve;solve;main", 300),
        ("solve;main", 100), ("a:b", 200), ("a:b;main", 200)]
    header, *lines = run(tools.stats, sampled, "-t", "top_down").stdout.splitlines()
    assert [line[header.index("function"):] for line in lines] == [
        "main", "  solve", "    solve", "  a;b"]


def test_a_tree_without_samples_has_the_calls_under_their_callers(tools, tmp_path):
    path = write_prv(tmp_path / "a.prv", 1000, [1], [
        "1:0:1:1:1:0:1000:1", (1, 1, 100, 50000002, 8, 70000001, 2, 70000002, 1),
        (1, 1, 400, 50000002, 0), (1, 1, 900, 50000002, 7, 70000001, 1), (1, 1, 1000, 50000002, 0)])
    assert cells(tools.table(path, "stacks"), "stack", "time_s") == [
        ("[outside MPI]", 600), ("main;solve;MPI_Barrier", 300), ("main;MPI_Bcast", 100)]


def test_folded_stacks(tools, sampled):
    run(tools.stats, sampled, "--from", "50ns", "-o", sampled.with_suffix(".folded"))
    assert sampled.with_suffix(".folded").read_text() == (
        "main 400\nmain;solve 50\nmain;solve;solve 300\nmain;a:b 200\n")
    assert "'stacks'" in run(tools.stats, sampled, "-f", "folded", "-t", "calls", status=2).stderr


def test_lines(tools, sampled):
    rows = tools.table(sampled, "lines")
    assert cells(rows, "file", "line", "function", "self_s", "total_s") == [
        ("m.c", 10, "main", 400, 1000), ("m.c", 30, "solve", 300, 300),
        ("m.c", 30, "a;b", 200, 200), ("m.c", 20, "solve", 100, 400)]


def test_a_regions_imbalance(tools, tmp_path):
    """The third rank never enters it."""
    records = [record for task, thread, end in ((1, 1, 100), (1, 2, 300), (2, 1, 600))
               for record in ((task, thread, 0, 60000019, 1), (task, thread, end, 60000019, 0))]
    rows = tools.table(write_prv(tmp_path / "a.prv", 1000, [2, 1, 1], records), "region_profile")
    assert cells(rows, "region", "count", "threads", *SPREAD, "imbalance_s") == [
        ("outer", 3, 3, 1000, 0, 250, 600, 1, 350)]
    assert float(rows[0]["load_balance"]) == pytest.approx(250 / 600)
    assert float(rows[0]["thread_balance"]) == pytest.approx(1000 / (2 * 300 + 600))


def test_counters_and_their_rates(tools, tmp_path):
    def reading(time, instructions, cycles, operations, *more):
        return 1, 1, time, INSTRUCTIONS, instructions, CYCLES, cycles, FLOPS, operations, *more

    path = write_prv(tmp_path / "a.prv", 1000, [1], [
        reading(0, 0, 0, 0, 60000019, 1), reading(100, 100, 200, 0, 60000019, 2),
        reading(500, 2400, 800, 1200, 60000019, 0), reading(600, 300, 200, 0, 50000002, 8),
        reading(1000, 200, 800, 0, 50000002, 0, 60000019, 0)])

    def operations(name, subject):
        return [(row[subject], int(row["count"]), *(float(row[column]) for column in (
            "per_second", "per_1000_instructions", "ipc")))
            for row in tools.table(path, name) if row["counter"] == "PAPI_FP_OPS"]

    assert operations("region_counters", "region") == [
        ("outer", 1200, 1.2e9, 400, 1.5), ("inner", 1200, 3e9, 500, 3)]
    assert operations("function_counters", "function") == [
        ("[outside MPI]", 1200, 2e9, pytest.approx(1200 / 2.8), pytest.approx(2800 / 1200)),
        ("MPI_Barrier", 0, 0, 0, 0.25)]


def test_counters_by_region_over_many_readings(tools, tmp_path):
    """Each reading is a whole number for each nanosecond, so that any part of it is exact."""
    chance, end = random.Random(1), 100000
    times = sorted(chance.sample(range(1, end), 10000)) + [end]
    rates, records = [], [(1, 1, 0, INSTRUCTIONS, 0, 60000019, 1)]
    for begin, time in zip([0] + times, times):
        rates += [chance.randrange(9)] * (time - begin)
        records.append((1, 1, time, INSTRUCTIONS, rates[-1] * (time - begin)))
    ends = sorted(chance.sample(range(1, end), 600))
    records += [(1, 1, time, 60000019, 0 if index % 2 else 2) for index, time in enumerate(ends)]
    path = write_prv(tmp_path / "a.prv", end, [1], sorted(records))
    for first, last in (0, end), (12345, 87654):
        inner = sum(sum(rates[max(begin, first):min(time, last)])
                    for begin, time in zip(ends[::2], ends[1::2]))
        rows = tools.table(path, "region_counters", "--from", f"{first}ns", "--to", f"{last}ns")
        assert cells(rows, "region", "count") == [("outer", sum(rates[first:last])),
                                                  ("inner", inner)]


@pytest.mark.alone
def test_an_uneven_parallel_region(tools, record, tmp_path):
    """Three times, a spinning thread waits 0.1 s for the other. Both sleep for their work."""
    record([tools.program("teams"), "uneven"], 1, tmp_path, "--bind-to", "none",
           "-x", "OMP_WAIT_POLICY=active", "-x", "TRACE_COUNTERS=perf::TASK-CLOCK")
    folder = tmp_path / "run"
    [region] = tools.table(folder, "openmp_profile")
    assert region["site"] == f"teams.c:{line_of(PROGRAMS / 'teams.c', 'uneven region')}"
    assert [float(region[name]) for name in ("wait_s", "least_s", "most_s", "imbalance_s")
            ] == pytest.approx([0.3, 0.3, 0.6, 0.15], abs=0.06)
    worker = tools.table(folder, "cpu_time")[1]
    assert float(worker["spin_s"]) >= 0.8 * float(worker["cpu_s"]) > 0
    busy = {row["cores"]: float(row["time_s"]) for row in tools.table(folder, "busy_cores")}
    assert (busy["1"], busy["2"]) == pytest.approx((0.5, 0.3), abs=0.08)
    counted = sum(int(row["count"]) for row in tools.table(folder, "counters"))
    assert sum(int(row["count"]) for row in tools.table(folder, "function_counters")) == counted


def test_what_a_full_file_lacks_is_never_zero(tools, tmp_path):
    shutil.unpack_archive(ROOT / "tests/recordings/version-2-full-killed.tar.xz", tmp_path)
    assert ("MPI_Send", 300000) in cells(tools.table(tmp_path, "call_profile"), "call", "count")
    assert cells(tools.table(tmp_path, "ranks"), "received", "waiting_s", "transfer_s") == [
        (None, None, None)]
    for name in "call_sites", "message_sizes", "collectives", "region_profile", "openmp_profile":
        assert "[the file was full from" in str(tools.table(tmp_path, name)[0])
    assert tools.table(tmp_path, "busy_cores")[-1]["cores"] == ""
