"""Perfetto's format, read by a plain decoder. The numbers are those of its schema."""

import shutil
import struct
from collections import defaultdict
from types import SimpleNamespace

import pytest
from conftest import ROOT, run


def decode(data):
    """Each field's values: numbers, or bytes."""
    fields, at = defaultdict(list), 0

    def varint():
        nonlocal at
        value = shift = 0
        while True:
            value |= (data[at] & 127) << shift
            at, shift = at + 1, shift + 7
            if data[at - 1] < 128:
                return value

    while at < len(data):
        field, wire = divmod(varint(), 8)
        value = {0: varint, 1: lambda: 8, 2: varint}[wire]()
        if wire:
            value, at = data[at:at + value], at + value
        fields[field].append(value)
    assert at == len(data)
    return fields


def load(tools, source, *options):
    path = source.parent / "out.pftrace"
    run(tools.export, source, "-o", path, *options)
    trace = SimpleNamespace(slices=[], counters=[], instants=[], flows=defaultdict(dict))
    names, tracks, ranks, stacks = {}, {}, {}, defaultdict(list)
    for packet in map(decode, decode(path.read_bytes())[1]):
        for table, entries in decode(b"".join(packet[12])).items():
            names.update({(table, entry[1][0]): entry[2][0].decode()
                          for entry in map(decode, entries)})
        for track in map(decode, packet[60]):
            for process in map(decode, track[3]):
                ranks[process[1][0]] = int(process[6][0].split()[1])
            tracks[track[1][0]] = (ranks[decode(track[4][0])[1][0]] if track[4]
                                   else b"".join(track[2]).decode())
        for event in map(decode, packet[11]):
            time, track, kind = packet[8][0], tracks[event[11][0]], event[9][0]
            arguments = {names[3, each[1][0]]: (each[4] or each[6])[0]
                         for each in map(decode, event[4])}
            if kind == 1:
                stacks[event[11][0]].append((names[2, event[10][0]], time, arguments))
            elif kind == 2:
                name, begin, first = stacks[event[11][0]].pop()
                trace.slices.append((track, name, begin, time, first | arguments))
            elif kind == 3:
                trace.instants.append((names[2, event[10][0]], time, arguments))
            elif kind == 4:
                trace.counters.append((track, struct.unpack("<d", event[44][0])[0]))
            for field in (47, 48):
                for flow in event[field]:
                    assert field not in trace.flows[flow]
                    trace.flows[flow][field] = track, time
    assert not any(stacks.values())
    return trace


@pytest.mark.parametrize("pattern", ["halo", "random"])
@pytest.mark.parametrize("start, end, ranks", [(0, 10**9, "0,1,2"), (150001, 290001, "0,2")])
def test_calls_are_slices_and_messages_are_flows(tools, tmp_path, pattern, start, end, ranks):
    source = tmp_path / "run"
    run(tools.synthesize, source, pattern, 3, 600)
    calls, messages = tools.dump(source)
    trace = load(tools, source, "--from", f"{start}ns", "--to", f"{end}ns", "--ranks", ranks)
    assert [each[:4] for each in trace.slices] == [
        (call["rank"], call["call"], max(call["begin"], start), min(call["end"], end))
        for call in calls
        if str(call["rank"]) in ranks and call["end"] > start and call["begin"] < end]
    chosen = [each for each in messages if start <= each["sent"] and each["received"] <= end
              and str(each["sender_row"]) in ranks and str(each["receiver_row"]) in ranks]
    flows = sorted((*flow[47], *flow[48]) for flow in trace.flows.values() if 48 in flow)
    assert flows and flows == sorted(
        (each["sender_row"], each["sent"], each["receiver_row"], each["received"])
        for each in chosen)
    arguments = {(each[0], each[2]): each[4] for each in trace.slices}
    for each in chosen:
        assert arguments[each["sender_row"], each["sent"]] == {
            "to": each["receiver_row"], "sent_tag": each["tag"], "sent_bytes": each["bytes"],
            "communicator": 1}


def test_regions_nest_and_values_are_counters(tools, record, tmp_path):
    record([tools.program("marked"), "regions"], 1, tmp_path)
    trace = load(tools, tmp_path / "run")
    assert [each[1] for each in trace.slices] == [
        "MPI_Init", *['=solve, "inner"', "MPI_Barrier", "step"] * 3, "MPI_Finalize", "main"]
    assert [value for name, value in trace.counters if name == "residual"] == [0.1, 0.05, 0.025]


def test_a_prv_keeps_its_states_events_and_totals(tools, tmp_path):
    seeds = shutil.copytree(ROOT / "tests/fuzz/seeds", tmp_path / "seeds")
    trace = load(tools, seeds / "typed.prv")
    assert (1, "State: Waiting a message", 0, 400) in [each[:4] for each in trace.slices]
    assert trace.instants == [("I/O calls", 100, {"value": b"read"}),
                              ("I/O calls", 300, {"value": b"End"})]
    assert trace.counters == [("I/O size", 4096)]

    trace = load(tools, seeds / "full.prv", "--to", "700ns")
    assert trace.instants == [("MPI_Send", 200, {"calls": 20, "time_ns": 200})]
    assert trace.slices[-1] == (0, "Not recorded", 200, 700,
                                {"sent_bytes": 160, "sent_messages": 20})
