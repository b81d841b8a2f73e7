"""Reading and writing Paraver traces, checked against a plain reader."""

import gzip
import io
import random
import re
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from conftest import ROOT, run

SEEDS = ROOT / "tests/fuzz/seeds"
HEADER = "#Paraver (01/01/2026 at 00:00):1000_ns:0:1:2(1:0,1:0)\n"
RECEIVES, SENDS, EVENTS, STATES = range(4)
MPI_TYPES = range(50000001, 50000006)


class Reference:
    """A .prv with its times in nanoseconds."""

    def __init__(self, path):
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rt") as lines:
            header, *body = lines.read().splitlines()
        end, unit = re.search(r"\):(\d+)(_\w+)?:", header).groups()
        scale = {"_ns": 1, "_ms": 10 ** 6}.get(unit, 1000)
        self.end = int(end) * scale
        self.ranks, self.threads, self.records = {}, [], []
        for application, tasks in enumerate(re.findall(r"\((\d+:[\d:,]+)\)", header), 1):
            for task, entry in enumerate(tasks.split(","), 1):
                self.ranks[application, task] = len(self.ranks)
                self.threads += [(application, task, thread + 1)
                                 for thread in range(int(entry.split(":")[0]))]
        self.communicators = [line for line in body if line.startswith("c:")]
        for line in body:
            if line[:2] in ("1:", "2:", "3:"):
                fields = [int(field) for field in line.split(":")]
                for at in {1: (5, 6), 2: (5,), 3: (5, 6, 11, 12)}[fields[0]]:
                    fields[at] *= scale
                self.records.append(tuple(fields))

    def of_kind(self, kind):
        """By thread and time, and else as in the file."""
        return sorted((record for record in self.records if record[0] == kind),
                      key=lambda record: (record[2:5], record[6 if kind == 3 else 5]))

    def is_sorted(self):
        times = [record[6 if record[0] == 3 else 5] for record in self.records]
        return times == sorted(times)

    def calls(self):
        """By rank and number, the count and the time."""
        totals, entered = defaultdict(lambda: [0, 0]), {}
        for record in self.of_kind(2):
            for kind, value in zip(record[6::2], record[7::2]):
                if kind in MPI_TYPES and record[2:5] in entered:
                    total, begin = entered.pop(record[2:5])
                    total[1] += record[5] - begin
                if kind in MPI_TYPES and value:
                    entered[record[2:5]] = totals[self.ranks[record[2:4]], value], record[5]
                    entered[record[2:5]][0][0] += 1
        for total, begin in entered.values():
            total[1] += self.end - begin
        return totals

    def messages(self):
        totals = defaultdict(lambda: (0, 0))
        for record in self.of_kind(3):
            pair = self.ranks[record[2:4]], self.ranks[record[8:10]]
            totals[pair] = totals[pair][0] + 1, totals[pair][1] + record[13]
        return totals

    def useful(self):
        times, until = dict.fromkeys(self.threads, 0), defaultdict(int)
        for _, _, *thread, begin, end, state in self.of_kind(1):
            begin = max(begin, until[tuple(thread)])
            if state == 1 and end > begin:
                times[tuple(thread)] += end - begin
                until[tuple(thread)] = end
        return list(times.values())


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def nanoseconds(text):
    return int(text.replace(".", ""))


def export(tools, source, target, *options):
    run(tools.export, source, "-o", target, *options)
    return target


def assert_same_tables(tools, one, other, names=("calls", "messages"), options=()):
    for name in names:
        assert tools.table(other, name) == tools.table(one, name, *options), name


def assert_read_like_the_reference(tools, path):
    expected = Reference(path)
    ours = sorted((int(row["rank"]), int(row["count"]), nanoseconds(row["time_s"]))
                  for row in tools.table(path, "calls"))
    theirs = sorted((rank, *total) for (rank, _), total in expected.calls().items())
    assert [row[:2] for row in ours] == [row[:2] for row in theirs]
    # A call of no length is given a nanosecond.
    assert all(abs(one[2] - other[2]) <= one[1] for one, other in zip(ours, theirs))
    assert expected.messages() == {
        (int(row["sender"]), int(row["receiver"])): (int(row["count"]), int(row["bytes"]))
        for row in tools.table(path, "messages")}
    summary, useful = tools.summary(path), expected.useful()
    assert int(summary["ranks"]) == len(expected.ranks)
    if any(useful):
        mean = sum(useful) / len(useful)
        assert float(summary["load_balance"]) == pytest.approx(mean / max(useful))
        assert float(summary["parallel_efficiency"]) == pytest.approx(
            mean / nanoseconds(summary["elapsed_s"]))
    else:
        assert summary["parallel_efficiency"] == ""

    written = Reference(export(tools, path, path.parent / "written.prv"))
    assert written.is_sorted()
    assert (written.threads, written.communicators) == (expected.threads, expected.communicators)
    for kind in (1, 2, 3):
        assert written.of_kind(kind) == expected.of_kind(kind)


@pytest.fixture
def small(tmp_path):
    return Path(shutil.copytree(SEEDS, tmp_path / "with space")) / "small.prv"


def assert_small_tables(tools, path):
    assert columns(tools.table(path, "calls"), "rank", "call", "count", "time_s") == [
        ("0", "MPI_Allreduce", "1", "0.000000300"), ("0", "MPI_Send", "1", "0.000000100"),
        ("1", "MPI_Recv", "1", "0.000000350"), ("1", "MPI_Allreduce", "1", "0.000000200")]
    assert columns(tools.table(path, "counters"), "counter", "in_calls", "between_calls") == [
        ("PAPI_TOT_INS", "20", "3700")]
    assert columns(tools.table(path, "regions"), "rank", "region", "time_s") == [
        ("0", "solve", "0.000000600"), ("1", "set-up: mesh", "0.000000300")]
    assert columns(tools.table(path, "values"), "rank", "name", "value") == [
        ("2", "Raw clock", "18446744073709551615"), ("2", "Balance", "-12.5")]
    assert columns(tools.table(path, "functions"), "function", "self_s", "total_s") == [
        ("solve", "0.000000300", "0.000000300"), ("main", "0.000000200", "0.000000500")]
    summary = tools.summary(path)
    assert (summary["matched_collectives"], summary["unmatched_collectives"]) == ("1", "0")
    # Four threads run for 500, 200, 350 and 0 of 1000 ns.
    assert float(summary["parallel_efficiency"]) == 0.2625


def test_a_hand_written_trace_and_its_export(tools, small):
    assert_small_tables(tools, small)
    assert_read_like_the_reference(tools, small)
    assert_small_tables(tools, export(tools, small, small.with_name("again.prv.gz")))
    assert small.with_name("again.row").read_text().split() == (
        "LEVEL NODE SIZE 2 north south LEVEL THREAD SIZE 4 master worker partner probe".split())
    calls, messages = tools.dump(small)
    send = next(call for call in calls if call["call"] == "MPI_Send")
    assert (send["function"], send["file"], send["line"]) == ("solve", "solve.f90", 71)
    assert columns(messages, "sent", "received", "tag", "bytes") == [(100, 400, 9, 64)]


def test_files_as_people_save_them(tools, small):
    for path in list(small.parent.iterdir()):
        gap = " \r\n" if path.suffix == ".row" else " \r\n\r\n# a note\r\n\t"
        path.with_suffix(path.suffix.upper()).write_bytes(
            ("\ufeff" + gap.join(path.read_text().splitlines())).encode())
        path.unlink()
    assert_small_tables(tools, small.with_suffix(".PRV"))


def test_without_a_pcf_calls_have_extraes_names_and_a_new_pcf_is_noticed(tools, small):
    small.with_suffix(".pcf").unlink()
    assert set(tools.counts(small)) == {
        (0, "MPI_Send"), (1, "MPI_Recv"), (0, "MPI_Allreduce"), (1, "MPI_Allreduce")}
    small.with_suffix(".pcf").write_text(
        "EVENT_TYPE\n9 50000001 MPI\nVALUES\n1 MPI_Send_c\nnot a value\n"
        "EVENT_TYPE\n9 50000001 MPI\nVALUES\n2 MPI_Recv_c\n")
    assert {(0, "MPI_Send_c"), (1, "MPI_Recv_c")} < set(tools.counts(small))
    assert tools.summary(small)["problem"] == "small.pcf:5: a malformed line was skipped"


@pytest.mark.parametrize("text, line, cause", [
    ("", 1, "not a Paraver trace"),
    ("1:0:1:1:1:0:5:1\n", 1, "not a Paraver trace"),
    (HEADER.replace("2(", "3("), 1, "THREADS:NODE for every task"),
    (HEADER.replace("2(", "1048577("), 1, "more tasks than the limit"),
    (HEADER.replace("(1:0", "(65537:0"), 1, "more threads than the limit"),
    (HEADER + "c:1:1:3:1:2\n", 2, "a communicator must"),
    (HEADER + "\n# note\n1:0:1:1:1:0:5\n", 4, "a state must"),
    (HEADER + "1:0:1:1:1:0:5:1x\n", 2, "a state must"),
    (HEADER + "1:0:1:3:1:0:5:1\n", 2, "header does not have"),
    (HEADER + f"1:0:1:1:1:0:{2 ** 62}:1\n", 2, "past the limit"),
    (HEADER + "2:0:1:1:1:0:5:1:6", 2, "events must"),
    (HEADER + f"2:0:1:1:1:0:5:{2 ** 64}\n", 2, "events must"),
    (HEADER + "2:0:1:1:1:0" + ":1:1" * 65537, 2, "more events than the limit"),
    (HEADER + "3:0:1:1:1:0:5:0:1:2:1:0:9:8\n", 2, "a message must"),
    (HEADER + "c:1:1:1:1\r1:0:1:1:1:0:5:1\r", 2, "carriage return alone"),
    (HEADER + "7:1\n", 2, "a record must start"),
    (HEADER + "1:0:1:1:1:0:5:1\n" * 600000 + "?\n" * 3000000, 600002, "a record must start"),
    (HEADER + "#" * (17 << 20), 2, "longer than the limit"),
], ids=lambda value: str(value)[-20:].strip())
def test_a_malformed_line_is_named(tools, tmp_path, text, line, cause):
    (tmp_path / "bad.prv").write_text(text)
    message = run(tools.stats, tmp_path / "bad.prv", status=2).stderr
    assert f"bad.prv:{line}: " in message and cause in message
    assert [path.name for path in tmp_path.iterdir()] == ["bad.prv"]


def test_gzip_members_may_end_anywhere_and_any_damage_is_refused(tools, small):
    text, rng = small.read_bytes(), random.Random(1)
    # The comments take the members' headers past the reader's buffer of 1 MiB.
    text += b"".join(b"#%s\n" % rng.randbytes(500).hex().encode() for _ in range(1200))
    cuts = [0, 1, 1, *range(100, len(text), 9000), len(text)]
    members = []
    for start, end in zip(cuts, cuts[1:]):
        with gzip.GzipFile("n" * 999, "wb", 0, member := io.BytesIO()) as out:
            out.write(text[start:end])
        members.append(member.getvalue())
    packed = small.with_suffix(".prv.gz")
    packed.write_bytes(b"".join(members) + bytes(512) + b"\n")
    assert_small_tables(tools, packed)
    whole = gzip.compress(small.read_bytes())
    for damaged in (whole[:-20], whole[:-1], whole[:-8] + b"\1" * 4 + whole[-4:],
                    whole + b"?" + whole[1:]):
        packed.write_bytes(damaged)
        assert "damaged or cut off" in run(tools.stats, packed, status=2).stderr


def test_endless_nesting_is_refused(tools, tmp_path):
    (tmp_path / "b.prv").write_text(HEADER + "2:0:1:1:1:0:60000019:1\n" * 65537)
    assert "nest deeper than the limit" in run(tools.stats, tmp_path / "b.prv", status=2).stderr


def test_a_shuffled_trace_with_numbers_of_every_length(tools, tmp_path):
    rng, lines = random.Random(4), []
    for task in range(1, 41):
        now = 0
        for _ in range(150):
            begin = now + rng.randrange(10 ** rng.randrange(8)) + 1
            end, place = begin + rng.randrange(1, 999), f"{rng.randrange(9)}:1:{task}:1"
            values = "".join(f":{rng.randrange(9)}:{rng.getrandbits(rng.randrange(1, 65))}"
                             for _ in range(rng.choice([0, 1, 30])))
            lines += [f"1:{place}:{now}:{begin}:1", f"2:{place}:{begin}:50000001:3{values}",
                      f"2:{place}:{end}:50000001:0",
                      f"3:{place}:{begin}:{end}:0:1:{rng.randrange(1, 41)}:1:{rng.randrange(end)}:"
                      f"{rng.randrange(2 * end)}:{rng.randrange(99)}:{rng.randrange(-5, 5)}"]
            now = end
    rng.shuffle(lines)
    path = tmp_path / "random.prv"
    path.write_text(HEADER.replace("2(1:0", "40(1:0" + ",1:0" * 38) + "\n".join(lines))
    assert_read_like_the_reference(tools, path)


@pytest.mark.parametrize("name", [
    "compss-cholesky/cholesky_autoparallel.prv", "compss-cholesky/qr_autoparallel.prv",
    "epoch-mpi-scaling/epoch_2proc.prv.gz", "hybrid/hybrid2x2.prv", "lammps/lammps4.prv.gz",
    "lulesh-chop-uncore/lulesh_7+1_with_uncores_sockets1+2.chop8.prv", "qsort-old/qsort_beo3.prv",
    "profet-multiapp/lulesh_4+4_with_uncores_sockets1+2.chop_5it.omit_original.prv",
])
def test_real_traces(tools, shared_trace, name):
    folder, file = name.split("/")
    assert_read_like_the_reference(tools, shared_trace("prv-" + folder) / file)


def test_published_efficiencies(tools, shared_trace):
    summary = tools.summary(shared_trace("prv-epoch-mpi-scaling") / "epoch_4proc.prv.gz")
    names = "parallel_efficiency", "load_balance", "communication_efficiency"
    assert [float(summary[name]) for name in names] == pytest.approx(
        [0.97349953, 0.98687584, 0.9864458], abs=1e-7)


@pytest.fixture(scope="module")
def halo(tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("halo")
    run(tools.synthesize, folder / "run", "halo", 3, 2500)
    return folder / "run", export(tools, folder / "run", folder / "halo.prv")


def test_a_recording_in_extraes_numbering(tools, halo):
    recording, path = halo
    written, (calls, messages) = Reference(path), tools.dump(recording)
    assert written.is_sorted()
    numbers = {"MPI_Init": (31, 15), "MPI_Irecv": (4, 11), "MPI_Isend": (3, 10),
               "MPI_Waitall": (6, 8), "MPI_Allreduce": (10, 13), "MPI_Finalize": (32, 15)}
    assert {key: total[0] for key, total in written.calls().items()} == Counter(
        (call["rank"], numbers[call["call"]][0]) for call in calls)
    assert [record[5:] for record in written.of_kind(1) if record[7] != 1] == [
        (call["begin"], call["end"], numbers[call["call"]][1]) for call in calls]
    ends = {(call["rank"] + 1, call["begin"]): call["end"] for call in calls}
    receive_ends = {(call["rank"] + 1, call["end"]) for call in calls
                    if call["call"] == "MPI_Irecv"}
    for record in written.of_kind(3):
        assert record[6] == ends[record[3], record[5]] and (record[9], record[11]) in receive_ends
    assert_same_tables(tools, recording, path)
    assert sorted(map(str, tools.dump(path)[1])) == sorted(map(str, messages))


@pytest.mark.parametrize("source", [0, 1], ids=["recording", "prv"])
def test_the_reader_from_any_time_and_for_some_records(tools, halo, source):
    expected = []
    for record in Reference(halo[1]).records:
        row = record[3] - 1
        if record[0] == 3:
            rest = (row, record[9] - 1, *record[5:7], *record[11:13])
            expected += [(row, record[6], SENDS, *rest), (rest[1], record[12], RECEIVES, *rest)]
        else:
            expected.append((row, record[5], STATES if record[0] == 1 else EVENTS, *record[6:]))
    times = [record[1] for record in expected]
    for streams, from_ns, first, last in [
            (15, 0, 0, 2 ** 32 - 1), (15, times[9001], 50000001, 50000005), (8, 7654321, 0, 0),
            (4, times[5000] + 1, 50100004, 50100004), (1, 999999, 0, 0), (15, 10 ** 12, 0, 0)]:
        wanted = []
        for record in expected:
            if record[2] == EVENTS:
                record = record[:3] + tuple(number for pair in zip(record[3::2], record[4::2])
                                            for number in pair if first <= pair[0] <= last)
            is_reached = record[1] >= from_ns or (record[2] == STATES and record[3] > from_ns)
            if streams >> record[2] & 1 and is_reached and record[3:]:
                wanted.append(record)
        text = run(tools.build / "tests/paraver_rows", halo[source], streams, from_ns, first, last)
        got = [tuple(map(int, line.split())) for line in text.stdout.splitlines()]
        assert [record[:3] for record in got] == sorted(record[:3] for record in wanted)
        assert sorted(got) == sorted(wanted)


@pytest.mark.parametrize("source", [0, 1], ids=["recording", "prv"])
def test_a_cut_has_the_tables_of_its_time(tools, halo, source, tmp_path):
    calls = [call for call in tools.dump(halo[0])[0] if call["call"] == "MPI_Isend"]
    for begin, end in [(calls[10]["begin"], calls[50]["end"]), (1012345, 2032100),
                       (calls[11]["end"], calls[51]["begin"]),
                       (calls[12]["begin"] + 1, calls[52]["begin"] + 1)]:
        options = "--from", f"{begin}ns", "--to", f"{end}ns"
        path = export(tools, halo[source], tmp_path / "cut.prv", *options)
        cut = Reference(path)
        assert cut.is_sorted() and cut.end == end - begin
        assert max(record[6] for record in cut.of_kind(1)) == cut.end
        assert_same_tables(tools, halo[source], path, options=options)
        assert tools.summary(path)["calls_in_progress"] == "0"


def test_a_cut_numbers_its_ranks_anew(tools, halo, small, tmp_path):
    cut = Reference(export(tools, halo[0], tmp_path / "cut.prv", "--ranks", "0,2"))
    whole = Reference(halo[1]).messages()
    assert cut.messages() == {(0, 1): whole[0, 2], (1, 0): whole[2, 0]}
    assert cut.communicators == ["c:1:1:2:1:2"]
    cut = Reference(export(tools, small, tmp_path / "cut.prv", "--ranks", "1-2"))
    assert (cut.threads, cut.communicators) == ([(1, 1, 1), (2, 1, 1)], ["c:1:1:1:1", "c:1:7:1:1"])


def test_sends_to_a_missing_rank_come_back(tools, halo, tmp_path):
    folder = shutil.copytree(halo[0], tmp_path / "run", ignore=shutil.ignore_patterns("*.rtl"))
    (folder / "rank-1.tape").unlink()
    assert_same_tables(tools, folder, export(tools, folder, tmp_path / "x.prv"))


@pytest.mark.parametrize("program, scenario, ranks, tables", [
    ("requests", "polls", 1, []), ("requests", "persistent", 2, []),
    ("marked", "regions", 2, ["regions"]),
])
def test_real_recordings_come_back(tools, record, tmp_path, program, scenario, ranks, tables):
    record([tools.program(program), scenario], ranks, tmp_path)
    folder = tmp_path / "run"
    path = export(tools, folder, tmp_path / "x.prv.gz")
    assert_same_tables(tools, folder, path, ["calls", "messages", *tables])
    sites = [[(call["call"], call["function"], call["line"]) for call in tools.dump(trace)[0]
              if call["call"].startswith("MPI_")] for trace in (folder, path)]
    assert sites[0] == sites[1]
    times = [sum(nanoseconds(row["self_s"]) for row in tools.table(trace, "functions"))
             for trace in (folder, path)]
    assert times[0] == times[1]
    values = [[row["value"] for row in tools.table(trace, "values") if row["value"] != "NaN"]
              for trace in (folder, path)]
    assert values[0] == values[1]


def test_an_export_leaves_its_input_and_its_companions_alone(tools, small):
    packed = small.with_suffix(".prv.gz")
    packed.write_bytes(gzip.compress(small.read_bytes()))
    small.unlink()
    before = {path: path.read_bytes() for path in small.parent.iterdir()}
    for target in (small, packed):
        assert "belongs to the input" in run(tools.export, packed, "-o", target, status=2).stderr
    assert {path: path.read_bytes() for path in small.parent.iterdir()} == before


def test_any_of_very_many_threads_joins_a_collective(tools, tmp_path):
    (tmp_path / "a.prv").write_text(
        "#Paraver (01/01/2026 at 00:00):30_ns:0:1:2(1025:0,1025:0),1\nc:1:1:2:1:2\n" + "".join(
            f"2:0:1:{task}:1025:{time}:50000002:{value}:50100004:1\n"
            for time, value in ((10, 8), (20, 0)) for task in (1, 2)))
    assert tools.summary(tmp_path / "a.prv")["matched_collectives"] == "1"
