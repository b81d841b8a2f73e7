"""Paraver views, checked against sums by hand, a plain reference, and paramedir's answers."""

import csv
import gzip
import io
import json
import math
import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT, SHARED_TRACES, run

SEEDS = ROOT / "tests/fuzz/seeds"
STOCK = SHARED_TRACES.parent / "paraver-views"
ANSWERS = SHARED_TRACES.parent / "paraver-answers"
SUMMARIES = ["Total", "Average", "Maximum", "Minimum", "StDev", "Avg/Max"]
TICK = 9


def window(function="Last Evt Val", types=(1, 1), level="thread", more="", **slots):
    """A slot is a function's name, or that and its parameters; a filter's, that and its values."""
    slots = {"thread": function, "evt_type": ("[x,y]", types), **slots}
    text = f"window_name w\nwindow_type single\nwindow_units Nanoseconds\nwindow_level {level}\n"
    for slot, choice in slots.items():
        name, *lists = [choice] if isinstance(choice, str) else choice
        counted = [" ".join(map(str, [len(values), *values])) for values in lists]
        text += f"window_selected_functions {{ 1, {{ {{{slot}, {name}}} }} }}\n"
        if lists and slot.endswith(("_type", "_value", "_obj", "_msg")):
            text += f"window_filter_module {slot} {counted[0]}\n"
        elif lists:
            text += (f"window_semantic_module {slot} {name} "
                     f"{{ {len(lists)}, {{ {', '.join(counted)} }} }}\n")
    return text + more


def derived(operation, left=1, right=2, more=""):
    return (f"window_name d\nwindow_type composed\nwindow_units Nanoseconds\n"
            f"window_operation {operation}\nwindow_identifiers {left} {right}\n{more}")


def table(statistic="Time", control=1, data=None, bins=(0, 9, 1), **keys):
    keys = {"ControlWindow": control, "DataWindow": data or control, "Statistic": statistic,
            "ComputeYScale": not bins, **dict(zip(["Minimum", "Maximum", "Delta"], bins or ())),
            **keys}
    return "< NEW ANALYZER2D >\n" + "".join(
        f"Analyzer2D.{key.replace('plane_', '3D_')}: {value}\n" for key, value in keys.items())


def write_trace(path, end, tasks, records, nodes="0"):
    """`tasks` has each one's number of threads and its node."""
    shape = ",".join(f"{threads}:{node}" for threads, node in tasks)
    path.write_text(f"#Paraver (01/01/2026 at 00:00):{end}_ns:{nodes}:1:{len(tasks)}({shape})\n"
                    + "".join(":".join(map(str, record)) + "\n" for record in records))
    return path


@pytest.fixture
def ask(tools, tmp_path):
    def ask_view(trace, view, *options, status=0):
        if isinstance(view, str):
            (tmp_path / "view.cfg").write_bytes(view.encode())
            view = tmp_path / "view.cfg"
        return run(tools.stats, trace, "--cfg", view, "-f", "csv", *options, status=status)
    return ask_view


def rows_of(done):
    return list(csv.reader(io.StringIO(done.stdout)))


def cells(done):
    return {row[0]: [float(cell) if cell else None for cell in row[1:]]
            for row in rows_of(done)[1:] if row[0] not in SUMMARIES}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Ten ticks of 10 ns. Threads A and B are task 1 on node 1, and C is task 2 on node 2.
    B takes over A's CPU at 60."""
    a, b, moved_b, c = (1, 1, 1, 1), (2, 1, 1, 2), (1, 1, 1, 2), (3, 1, 2, 1)
    records = [
        (1, *a, 0, 20, 1), (1, *a, 20, 30, 3), (1, *a, 50, 60, 1), (1, *b, 10, 60, 1),
        (1, *moved_b, 60, 100, 5), (1, *c, 0, 100, 1),
        (2, *a, 10, 1, 4), (2, *a, 30, 1, 6), (2, *a, 40, 1, 0), (2, *a, 60, 1, 0, 2, 7),
        (2, *a, 80, 1, 4), (2, *a, 90, 1, 0),
        # Logical and physical send, logical and physical receive, bytes, tag.
        (3, *a, 10, 20, *c, 0, 50, 400, 7), (3, *a, 30, 30, *c, 70, 40, 80, 8),
        (3, *c, 50, 50, *a, 60, 60, 10, 9), (3, *c, 90, 90, *a, 70, 70, 5, 3),
    ]
    records += [(2, *place, 10 * tick, TICK, tick) for tick in range(10)
                for place in [a if tick < 6 else (0, 1, 1, 1), b if tick < 6 else moved_b, c]]
    path = tmp_path_factory.mktemp("views") / "small.prv"
    path.with_suffix(".pcf").write_text("STATES\n1 Running\n\nEVENT_TYPE\n0 1 Phase\nVALUES\n"
                                        "4 =solve\n6 halo\n\nEVENT_TYPE\n0 2 Load\nPRECISION 1\n")
    return write_trace(path, 100, [(2, 1), (1, 2)], records, "2(2,1)")


def at_ticks(ask, trace, windows, level="thread"):
    """The last window's value in each tick."""
    count = windows.count("window_name")
    ticks = window(types=(TICK, TICK), level=level, topcompose1=("Mod", [10]),
                   **dict.fromkeys(["task", "appl", "workload", "node", "system"], "Maximum"))
    return list(cells(ask(trace, windows + ticks + table("Average value", count + 1, count))
                      ).values())


def numbers(text):
    return [float(word) for word in text.split()]


PHYSICAL = "window_logical_filtered false\nwindow_physical_filtered true\n"

# Each gives a window, and what thread A has in it.
THREAD_A = [(window(function, **slots), values) for function, slots, values in [
    ("State As Is", {}, "1 1 3 0 0 1 0 0 0 0"),
    ("Useful", {}, "1 1 0 0 0 1 0 0 0 0"),
    ("State Sign", {}, "1 1 1 0 0 1 0 0 0 0"),
    (("Given State", [3, 5]), {}, "0 0 3 0 0 0 0 0 0 0"),
    (("In State", [0]), {}, "0 0 0 1 1 0 1 1 1 1"),
    (("Not In State", [0, 3]), {}, "1 1 0 0 0 1 0 0 0 0"),
    (("State Record Dur.", [0, 1]), {}, "20 20 0 20 20 10 40 40 40 40"),
    ("Last Evt Val", {}, "0 4 4 6 0 0 0 0 4 0"),
    ("Last Evt Val", {"types": (1, 2)}, "0 4 4 6 0 0 .7 .7 4 0"),
    ("Last Evt Val", {"evt_value": ("!=", [0, 6])}, "0 4 4 4 4 4 4 4 4 4"),
    ("Last Evt Val", {"evt_type": ("=", [5]), "more":
                      'window_filter_module evt_type_label 1 "Load"\n'}, "0 0 0 0 0 0 .7 .7 .7 .7"),
    ("Last Evt Type", {"evt_type": ("<", [9])}, "0 1 1 1 1 1 2 2 1 1"),
    ("Last Evt Val w/o Bursts", {}, "0 4 4 6 6 6 6 6 4 4"),
    ("Next Evt Val", {}, "4 6 6 0 0 0 4 4 0 0"),
    ("Next Evt Type", {"types": (2, 2)}, "2 2 2 2 2 2 0 0 0 0"),
    (("Avg Next Evt Val", [10]), {}, "4 3 3 0 0 0 2 2 0 0"),
    (("Avg Last Evt Val", [10]), {}, "0 2 2 6 0 0 0 0 4 0"),
    (("Given Evt Val", [6]), {}, "0 0 0 6 0 0 0 0 0 0"),
    (("In Evt Val", [4]), {}, "0 1 1 0 0 0 0 0 1 0"),
    (("Not In Evt Val", [4]), {}, "0 0 0 1 1 1 1 1 0 1"),
    (("In Evt Range", [5], [6]), {}, "0 0 0 1 0 0 0 0 0 0"),
    ("Int. Between Evt", {}, "0 20 20 10 20 20 20 20 10 0"),
    ("Event Bytes", {}, "0 400 400 80 10 10 5 5 0 0"),
    ("Event Sent Bytes", {}, "0 400 400 80 0 0 0 0 0 0"),
    ("Event Bytes", {"size_msg": (">", [10]), "tag_msg": ("!=", [7])}, "0 0 0 80 0 0 0 0 0 0"),
    ("Event Bytes", {"size_msg": ("<", [6]), "tag_msg": ("=", [7]),
                     "more": "window_comm_tagsize false\n"}, "0 400 400 0 0 0 5 5 0 0"),
    ("Event Bytes", {"from_obj": ("=", [3])}, "0 0 0 0 10 10 5 5 0 0"),
    ("Event Bytes", {"bw_msg": (">", [5])}, "0 400 400 0 0 0 0 0 0 0"),
    ("Event Bytes", {"more": "window_intercomms_enabled false\n"}, "0 0 0 0 0 0 0 0 0 0"),
    ("Last Tag", {}, "0 0 0 0 0 0 9 3 3 3"),
    ("Comm Size", {}, "0 400 400 80 80 80 10 5 5 5"),
    ("Last Send Size", {}, "0 400 400 80 80 80 80 80 80 80"),
    ("Last Send Dur.", {}, "0 40 40 40 40 40 40 40 40 40"),
    ("Next Recv Dur.", {}, "0 0 0 0 0 0 30 0 0 0"),
    ("Comm Partner", {}, "0 3 3 3 3 3 3 3 3 3"),
    ("Comm Recv. Partner", {}, "0 0 0 0 0 0 3 0 0 0"),
    ("Send Messages in Transit", {}, "0 1 1 2 2 1 1 0 0 0"),
    ("Send Bytes in Transit", {}, "0 400 400 480 480 80 80 0 0 0"),
    ("Send Bytes in Transit", {"more": PHYSICAL}, "0 0 400 480 400 0 0 0 0 0"),
    (("Send BandWidth", [2]), {}, "0 5 5 6 6 1 1 0 0 0"),
    ("Recv Messages in Transit", {}, "0 0 0 0 0 1 0 0 0 0"),
    ("Recv Bytes in Transit", {}, "0 0 0 0 0 10 0 0 0 0"),
    ("Recv BandWidth", {}, "0 0 0 0 0 1 0 0 0 0"),
    ("Recv Negative Messages", {}, "0 0 0 0 0 0 0 1 1 0"),
    ("Recv Negative Bytes", {}, "0 0 0 0 0 0 0 5 5 0"),
    ("Number Of Sends", {}, "0 1 1 2 2 2 2 2 2 2"),
    ("Number Of Send Bytes", {"more": PHYSICAL}, "0 0 400 480 480 480 480 480 480 480"),
    ("Number Of Receives", {}, "0 0 0 0 0 0 1 2 2 2"),
    ("Number Of Receive Bytes", {}, "0 0 0 0 0 0 10 15 15 15"),
]] + [(window(compose_thread=compose), values) for compose, values in [
    ("Stacked Val", "0 4 4 6 4 4 0 0 4 0"),
    (("In Stacked Val", [4]), "0 4 4 0 4 4 0 0 4 0"),
    ("Nesting level", "0 1 1 2 1 1 0 0 1 0"),
    (("LRU Depth", [5]), "0 6 6 6 0 0 0 0 2 0"),
    (("LRU Depth", [1]), "0 2 2 2 0 0 0 0 2 0"),
    ("Enumerate", "0 1 1 2 2 2 2 2 3 3"),
    ("Accumulate", "0 4 4 10 10 10 10 10 14 14"),
    ("Delta", "0 4 4 2 -6 -6 0 0 4 -4"),
    ("Burst Time", "10 20 20 10 20 20 20 20 10 10"),
    ("Divide by Burst Time", "0 .2 .2 .6 0 0 0 0 .4 0"),
    ("Begin Time", "0 10 10 30 40 40 60 60 80 90"),
    ("End Time", "10 30 30 40 60 60 80 80 90 100"),
    (("Timer", [25]), "0 4 4 3 0 0 0 0 4 0"),
]] + [(window() + window("State As Is") + derived(operation, more=more), values)
      for operation, more, values in [
    ("add", "window_factors 0.5 10\n", "10 12 32 3 0 10 0 0 2 0"),
    ("product", "", "0 4 12 0 0 0 0 0 0 0"),
    ("substract", "", "-1 3 1 6 0 -1 0 0 4 0"),
    ("divide", "window_factors 3 1\n", "0 12 4 0 0 0 0 0 0 0"),
    ("maximum", "", "1 4 4 6 0 1 0 0 4 0"),
    ("minimum", "", "0 1 3 0 0 0 0 0 0 0"),
    ("different", "", "1 1 1 1 0 1 0 0 1 0"),
    ("controlled: clear by", "", "0 4 4 0 0 0 0 0 4 0"),
    ("controlled: enumerate", "", "0 1 1 0 0 0 0 0 1 1"),
    ("controlled: add", "", "4 4 4 6 6 0 4 4 4 4"),
    ("controlled: maximum", "", "4 4 4 6 6 0 4 4 4 4"),
    ("controlled: average", "", "2 2 4 3 3 0 1 1 1 1"),
    ("add", "window_factors 1 0\nwindow_shifts 1 0\n", "4 6 6 0 0 0 4 4 0 0"),
    ("add", "window_factors 1 0\nwindow_shifts -2 0\n", "0 0 0 0 4 4 6 6 0 0"),
]] + [
    (window(compose_thread="Join Bursts", topcompose1="Burst Time"),
     "10 20 20 10 40 40 40 40 10 10"),
    (window(topcompose1=("Add", [1]), topcompose2=("Prod", [2]), compose_task=("Add", [5]),
            extratopcompose1=("Prod", [-1])), "-1 -9 -9 -13 -1 -1 -1 -1 -9 -1"),
]


def test_functions_give_what_was_worked_out_by_hand(ask, small):
    for windows, values in THREAD_A:
        assert at_ticks(ask, small, windows)[0] == pytest.approx(numbers(values)), windows


def test_compose_functions_of_the_value_alone(ask, small):
    for compose, result in [
        ("As Is", lambda v: v), ("Sign", bool), ("1-Sign", lambda v: not v),
        (("Mod", [2]), lambda v: math.fmod(v, 2)), (("Mod+1", [2]), lambda v: math.fmod(v, 2) + 1),
        (("Div", [4]), lambda v: v / 4), (("Div", [0]), lambda v: 0),
        (("Subs", [1]), lambda v: v - 1),
        (("Complement", [3]), lambda v: 3 - v), (("Inverse Div", [3]), lambda v: v and 3 / v),
        (("Select Range", [2], [1]), lambda v: v * (1 <= v <= 2)),
        (("Select Range [)", [2], [1]), lambda v: v * (1 <= v < 2)),
        (("Is In Range", [2, -1], [1, -1]), lambda v: 1 <= v <= 2 or v == -1),
        (("Is In Range [)", [2], [1]), lambda v: 1 <= v < 2),
        (("Is Equal", [2, -1]), lambda v: v * (v in (2, -1))),
        (("Is Equal (Sign)", [0]), lambda v: v == 0),
        (("Translate", [1, 7, 2, 8]), lambda v: {1: 7, 2: 8}.get(v, v)),
        ("Floor", math.floor), ("Ceil", math.ceil), ("Round", round), ("Abs", abs),
        ("sin", math.sin), ("cos", math.cos), ("arc tan", math.atan),
        ("sqrt (abs)", lambda v: abs(v) ** 0.5), (("exp", [2]), lambda v: 2 ** v),
        (("log N", [2]), lambda v: math.log2(max(v, 1))),
    ]:
        view = window(types=(TICK, TICK), compose_thread=("Subs", [3]), topcompose2=("Div", [2]),
                      topcompose1=compose)
        assert at_ticks(ask, small, view)[2] == pytest.approx(
            [float(result((tick - 3) / 2)) for tick in range(10)]), compose


def test_threads_know_where_they_run(ask, small):
    for function, values in [
        ("Thread ID", [2, 2, 3]), ("TaskID", [1, 1, 2]), ("Application ID", [1, 1, 1]),
        ("Cpu ID", [2, 1, 3]), ("Node ID", [1, 1, 2]), (("In Thread ID", [3]), [0, 0, 3]),
        (("In Task ID", [1]), [1, 1, 0]), (("In Appl ID", [2]), [0, 0, 0]),
        (("In Cpu ID", [2]), [2, 0, 0]), (("In Node ID", [2]), [0, 0, 2]),
    ]:
        _, b, c = at_ticks(ask, small, window(function))
        assert [b[2], b[8], c[2]] == values, function


def test_rows_combine_up_both_trees(ask, small):
    """The states are A: 1 1 3 0 0 1 0 0 0 0, B: 0 1 1 1 1 1 5 5 5 5, and C: 1 throughout."""
    for level, slots, values in [
        ("task", {}, "1 2 4 1 1 2 5 5 5 5"),
        ("task", {"task": "Average"}, ".5 1 2 .5 .5 1 2.5 2.5 2.5 2.5"),
        ("task", {"task": "Maximum"}, "1 1 3 1 1 1 5 5 5 5"),
        ("task", {"task": "Minimum"}, "0 1 1 0 0 1 0 0 0 0"),
        ("task", {"task": "Adding Sign", "compose_thread": ("Subs", [1])}, "0 0 1 0 0 0 1 1 1 1"),
        ("task", {"task": ("Activity", [1])}, "0 1 0 0 0 1 0 0 0 0"),
        ("task", {"task": ("In Activity", [3])}, "0 0 0 0 0 0 0 0 0 0"),
        ("task", {"task": ("Thread i", [2])}, "0 1 1 1 1 1 5 5 5 5"),
        ("task", {"task": "Changed value"}, "1 1 3 0 0 1 0 0 0 0"),
        ("appl", {"appl": "Mode"}, "1 2 4 1 1 2 5 5 5 5"),
        ("appl", {"appl": ("Add Tasks", [1, 1])}, "2 2 2 2 2 2 2 2 2 2"),
        ("workload", {"compose_task": "Sign"}, "2 2 2 2 2 2 2 2 2 2"),
        ("cpu", {}, "1 1 3 0 0 1 5 5 5 5"),
        ("cpu", {"cpu": "Active Thd Sign"}, "1 1 1 0 0 1 1 1 1 1"),
        ("cpu", {"cpu": ("Active Thd Val", [5])}, "0 0 0 0 0 0 5 5 5 5"),
        ("cpu", {"cpu": ("Active Thd Val Sign", [0])}, "0 0 0 1 1 0 0 0 0 0"),
        ("node", {}, "1 2 4 1 1 2 5 5 5 5"),
        ("system", {}, "2 3 5 2 2 3 6 6 6 6"),
    ]:
        view = window("State As Is", level=level, **slots)
        assert at_ticks(ask, small, view, level)[0] == numbers(values), (level, slots)


def test_windows_of_different_levels_meet(ask, small):
    states, total = window("State As Is"), window("State As Is", level="appl")
    assert at_ticks(ask, small, states + total + derived("substract"))[2] == numbers(
        "-1 -2 -4 -1 -1 -2 -5 -5 -5 -5")
    assert cells(ask(small, total + states + table("Integral", 1, 2, (2, 2, 1)))) == {
        "APPL 1": [60]}
    assert cells(ask(small, total + table(bins=(1, 2, 1)), "--ranks", "1")) == {"APPL 1": [100, 0]}


def test_statistics(ask, small):
    """A's control is 0 for 60 ns, in the pieces 10:1, 10:0, 10:1, 20:0 and 10:0 (length:data)."""
    both = window() + window("State As Is")
    for statistic, zero, four in [
        ("Time", 60, 30), ("% Time", 200 / 3, 100 / 3), ("% Time Not Zero", 0, 100),
        ("% Window Time", 60, 30), ("# Bursts", 5, 3), ("% # Bursts", 62.5, 37.5),
        ("# Bursts != 0", 2, 2), ("Integral", 20, 40), ("Sum bursts", 2, 4),
        ("Average value", 1 / 3, 4 / 3), ("Average value != 0", 1, 2),
        ("Average per Burst", 0.4, 4 / 3), ("Average per Burst != 0", 1, 2), ("Maximum", 1, 3),
        ("Minimum", 0, 0), ("Average Burst Time", 12, 10), ("Stdev Burst Time", 4, 0),
    ]:
        row = cells(ask(small, both + table(statistic, 1, 2, (0, 5, 1))))["THREAD 1.1.1"]
        assert [row[0], row[4]] == pytest.approx([zero, four]), statistic
        assert row[1] == (None if statistic.startswith(("Av", "M", "St")) else 0)
    limited = table("Time", 1, 2, Parameters="4 0 0 15 1000")
    assert cells(ask(small, both + limited))["THREAD 1.1.1"] == [20] + [0] * 9
    for statistic, value in [
        ("#Sends", 2), ("Bytes sent", 480), ("Average bytes sent", 240), ("Minimum bytes sent", 80),
        ("Maximum bytes sent", 400), ("#Receives", 2), ("Bytes received", 15),
        ("Average bytes received", 7.5), ("Minimum bytes received", 5),
        ("Maximum bytes received", 10),
    ]:
        assert cells(ask(small, both + table(statistic)))["THREAD 1.1.1"][2] == value, statistic


def test_a_table_has_paravers_layout_in_every_format(ask, small):
    view = window("State As Is") + window() + table(HideCols=True)
    assert ask(small, view, "-f", "text").stdout == """\
object        state 0  Running  state 3  state 5
THREAD 1.1.1    60.00    30.00    10.00        0
THREAD 1.1.2    10.00    50.00        0    40.00
THREAD 1.2.1        0   100.00        0        0
Total           70.00   180.00    10.00    40.00
Average         35.00    60.00    10.00    40.00
Maximum         60.00   100.00    10.00    40.00
Minimum         10.00    30.00    10.00    40.00
StDev           25.00    29.44        0        0
Avg/Max          0.58     0.60     1.00     1.00
"""
    view += "Analyzer2D.3D_ControlWindow: 2\n"
    rows = json.loads(ask(small, view, "-f", "json").stdout)
    assert [row for row in rows if row["object"] == "THREAD 1.1.1"] == [
        {"object": "THREAD 1.1.1", "plane": "=solve", "state 0": 10, "Running": 10, "state 3": 10},
        {"object": "THREAD 1.1.1", "plane": "halo", "state 0": 10, "Running": 0, "state 3": 0}]
    assert rows_of(ask(small, view))[1][1] == "'=solve"
    by_phase = window() + table("Bytes sent", plane_ControlWindow=1)
    assert [row[1:] for row in rows_of(ask(small, by_phase)) if row[0] == "THREAD 1.1.1"] == [
        ["'=solve", "0", "0", "400"], ["halo", "0", "0", "80"]]


def test_bins_are_fitted_as_in_paraver(ask, small):
    assert rows_of(ask(small, window() + table(bins=None)))[0][1:] == ["'=solve", "value 5", "halo"]
    gradient = window(more="window_color_mode window_in_null_gradient_mode\n")
    labels = rows_of(ask(small, gradient + table(bins=None)))[0][1:]
    assert (len(labels), labels[0], labels[-1]) == (200, "[4.00..4.01)", "[6.09..6.10]")
    done = ask(small, window() + table(bins=(0, 0.004, 0.002)))
    assert rows_of(done)[0][1:] == ["[0.000..0.002)", "[0.002..0.004]"]
    assert "for 13.3% of the time, 'w' lies outside" in done.stderr


def test_a_table_or_a_window_is_chosen(ask, small):
    windows = (window(more="window_open true\n") + window("Useful").replace("name w", "name busy")
               + window(types=(5, 5)).replace("name w", "name absent"))
    assert cells(ask(small, windows))["THREAD 1.1.1"] == [60, 30, 10]
    assert cells(ask(small, windows, "-t", "busy"))["THREAD 1.1.1"] == [70, 30]
    assert "'absent' finds none of its records" in ask(small, windows, "-t", "absent").stderr
    view = windows + table(Name="first") + table("# Bursts", Name="second")
    assert "1 'first', 2 'second'" in ask(small, view).stderr
    for options, value in [([], 4), (["-t", "1"], 60), (["-t", "FIRST"], 60)]:
        assert cells(ask(small, view, *options))["THREAD 1.1.1"][0] == value
    assert "'first', 2 'second', and the windows 'w'" in ask(small, view, "-t", 3, status=2).stderr


def test_a_view_may_choose_its_rows_and_its_range(ask, small):
    def names(more, *options, **keys):
        return [name[7:] for name in cells(ask(small, window(more=more) + table(**keys), *options))]

    assert names("window_object thread { 0, 0, 2, { 0, 1 } }\n") == ["1.1.2", "1.2.1"]
    assert names("window_object task { 0, 2, { None, All, } }\n") == ["1.2.1"]
    assert names("window_object task { 0, 2, { None, All } }\n", "--ranks", 0) == ["1.1.1", "1.1.2"]
    assert len(names("window_object task { 0, 3, { None, All, All } }\n")) == 3
    assert names("", Objects="2,0") == ["1.1.1", "1.2.1"]
    part = window(more="window_begin_time_relative 0.2\nwindow_end_time_relative 0.35\n")
    assert cells(ask(small, part + table(bins=(4, 6, 1), AnalysisLimits="Allwindow")))[
        "THREAD 1.1.1"] == [10, 0, 5]


@pytest.mark.parametrize("seed, task_count, end", [(1, 3, 3000), (2, 2, 3000), (3, 700, 12)])
def test_random_traces_agree_with_a_look_at_each_nanosecond(ask, tmp_path, seed, task_count, end):
    """Some messages fly for long, and 700 rows are too many to have open at once."""
    rng = random.Random(seed)
    records, states, stacked, flying = [], [], [], [[0] * end for _ in range(task_count)]
    for task in range(task_count):
        place, stack = (0, 1, task + 1, 1), []
        states.append([0] * end)
        stacked.append([])
        edges = sorted(rng.sample(range(end), end // 3))
        for begin, until in zip(edges, edges[1:]):
            if state := rng.randrange(4):
                records.append((1, *place, begin, until, state))
                states[task][begin:until] = [state] * (until - begin)
        for now in range(end):
            while rng.random() < 0.2:
                value = rng.choice([0, 0, 0, 1, 2])
                records.append((2, *place, now, 1, value))
                stack = stack + [value] if value else stack[:-1]
            stacked[task].append(stack[-1] if stack else 0)
            if rng.random() < 0.3:
                peer, arrival = rng.randrange(task_count), now + int(rng.paretovariate(0.7))
                records.append((3, *place, now, now, 0, 1, peer + 1, 1, 0, min(arrival, end), 1, 0))
                flying[peer][now:arrival] = [count + 1 for count in flying[peer][now:arrival]]
    trace = write_trace(tmp_path / "random.prv", end, [(1, 0)] * task_count, records)

    def across(function, rows):
        return [[function(values) for values in zip(*rows)]]

    products = [[a * b for a, b in zip(*pair)] for pair in zip(states, stacked)]
    for view, rows in [
        (window("State As Is"), states),
        (window("Recv Messages in Transit"), flying),
        (window("State As Is") + window(topcompose1="Stacked Val") + derived("product"), products),
        (window("State As Is", level="appl"), across(sum, states)),
        (window("State As Is", level="appl", appl="Average", compose_appl=("Prod", [task_count]),
                topcompose1="Round"), across(sum, states)),
        (window("Recv Bytes in Transit", level="appl", appl="Maximum"), across(max, flying)),
        (window("State As Is", level="appl", appl=("Thread i", [2])), states[1:2]),
    ]:
        first = rng.randrange(end // 2)
        last = rng.randrange(first + 1, end + 1)
        bins = table(control=view.count("window_name"), bins=(0, 5000, 1), HideCols=True)
        heading, *answer = rows_of(ask(trace, view + bins, "--from", f"{first}ns", "--to",
                                       f"{last}ns"))
        assert [{int(label.split()[-1]): float(cell) for label, cell in zip(heading[1:], row[1:])
                 if cell != "0"} for row in answer[:-len(SUMMARIES)]] == [
                     Counter(row[first:last]) for row in rows], view


def test_a_recording_gives_what_its_export_gives(ask, tools, tmp_path):
    """It is long enough for its few rows to be split by time, and the calls table counts alike."""
    run(tools.synthesize, tmp_path / "run", "halo", 2, 60000)
    run(tools.export, tmp_path / "run", "-o", tmp_path / "run.prv")
    calls = window(types=(50000001, 50000005))
    for view in [calls + window("Useful") + table("Stdev Burst Time", 1, 2, None),
                 window("State Record Dur.", level="appl") + table("Sum bursts", bins=None),
                 calls + window("Event Bytes", (50000001, 50000001)) + table("Integral", 1, 2)]:
        assert ask(tmp_path / "run", view).stdout == ask(tmp_path / "run.prv", view).stdout
    heading, *rows = rows_of(ask(tmp_path / "run", calls + table("# Bursts", bins=None,
                                                                 HideCols=True)))
    assert {(rank, call): int(count) for rank in (0, 1)
            for call, count in zip(heading[1:], rows[rank][1:])} == tools.counts(tmp_path / "run")
    [sent] = [row for row in tools.table(tmp_path / "run", "messages") if row["sender"] == "0"]
    assert cells(ask(tmp_path / "run", calls + table("Bytes sent")))["THREAD 1.1.1"] == [
        0, int(sent["bytes"])]


@pytest.fixture(scope="module")
def scattered(tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scattered")
    run(tools.synthesize, folder / "run", "random", 5, 5000)
    run(tools.export, folder / "run", "-o", folder / "run.prv")
    return folder


@pytest.mark.parametrize("statistic, level, narrowing, keys", [
    ("Bytes sent", "thread", [], {}),
    ("#Sends", "task", ["--ranks", "1,3", "--from", "900us", "--to", "1.7ms"], {}),
    ("Maximum bytes received", "thread", ["--ranks", "0-2", "--from", "1.2ms"], {}),
    ("#Receives", "appl", ["--ranks", "2"], {"size_msg": (">", [500])}),
    ("#Sends", "thread", [], {"bw_msg": ("<", [0.01]), "to_obj": ("!=", [2])}),
])
def test_messages_count_alike_unsorted(ask, scattered, statistic, level, narrowing, keys):
    """A recording's are summed where they lie, and its export's are read in Paraver's order."""
    view = window(level=level, **keys) + table(statistic)
    done = ask(scattered / "run", view, *narrowing)
    assert any(any(row) for row in cells(done).values())
    assert done.stdout == ask(scattered / "run.prv", view, *narrowing).stdout


def test_views_read_otf2(ask, tools, shared_trace, with_otf2):
    [trace] = shared_trace("otf2-pingpong").rglob("*.otf2")
    heading, first, *_ = rows_of(ask(trace, window(types=(50000001, 50000005))))
    times = {row["call"]: float(row["time_s"]) for row in tools.table(trace, "calls", "--ranks", 0)}
    assert float(first[heading.index("MPI_Send")]) == pytest.approx(times["MPI_Send"] * 1e9)


def test_files_as_people_save_them_read_as_clean(ask, tmp_path):
    trace = shutil.copy(SEEDS / "small.prv", tmp_path)
    clean = (SEEDS / "small.cfg").read_text()
    for text in ["\ufeff" + clean.replace("\n", "\r\n"), clean.replace("\n", " \t\n\n  "),
                 clean.replace("\n", "\r"), clean.rstrip().replace("Last Evt Val", "LAST EVT VAL"),
                 clean.replace("window_level ", "Window_Level\t")]:
        assert ask(trace, text).stdout == ask(trace, clean).stdout


DOUBLING = window() + "".join(derived("add", place, place) for place in range(1, 10))
CHAIN = window() + "".join(derived("add", place, 1) for place in range(1, 34))


@pytest.mark.parametrize("view, marker, problem", [
    (window("Last Evt Vol"), "Vol", "there is no thread function 'Last Evt Vol'"),
    (window(system="Sum"), "Sum", "no function that combines rows 'Sum'"),
    (window(compose_cpu="Sine"), "Sine", "no compose function 'Sine'"),
    (window(tag_msg=">="), ">=", "no filter function '>='"),
    (window(compose_core="Sign"), "core", "no slot 'compose_core'"),
    (window() * 2 + derived("power"), "power", "no operation 'power'"),
    (window() + table("Median"), "Median", "no statistic 'Median'"),
    (window() + derived("add", 1, 2), "identifiers", "names window 2, but only 1 come before it"),
    (window() + table(control=2), "Control", "names window 2"),
    (window() + table(bins=(0, "1,5", 1)), "1,5", "more values than it should"),
    (window() + table(bins=(0, 1, 0)), "NEW", "Delta must be above 0"),
    (window() + table(bins=(0, 1e12, 1)), "NEW", "more than 1000000000 bins"),
    (window() + table(bins=(0, 1e6, 1)), "NEW", "would have 1000001 columns"),
    (window() + window(level="cpu") + table(data=2), "NEW", "mixes windows"),
    (window(("In State", ["x\x1b"])), "module thread", "has 'x"),
    (window(more="window_filter_module tag_msg 2 1\n"), "tag_msg", "lacks a number"),
    (window(more="window_compose_functions { 2, { {thread, Sign}"), "Sign", "1 of its 2"),
    (DOUBLING, "name d", "at most 256 single ones"),
    (CHAIN, "name d", "at most 32 deep"),
    (window() * 1001, "name w", "at most 1000 windows"),
], ids=lambda value: value if len(value) < 15 else "")
def test_a_fault_is_named_with_its_line(ask, small, view, marker, problem):
    line = max(at for at, text in enumerate(view.splitlines(), 1) if marker in text)
    done = ask(small, view, status=2)
    assert f"view.cfg:{line}: " in done.stderr and problem in done.stderr
    assert not done.stdout and "\x1b" not in done.stderr


def test_what_cannot_be_a_view_is_refused(ask, small, tmp_path):
    assert "not a Paraver view" in ask(small, small, status=2).stderr
    assert "not a Paraver view" in ask(small, "window_name w\n\0", status=2).stderr
    assert "at most 16 MiB" in ask(small, "#" * (17 << 20), status=2).stderr
    assert "absent.cfg: No such file" in ask(small, tmp_path / "absent.cfg", status=2).stderr
    bare = write_trace(tmp_path / "bare.prv", 9, [(1, 0)], [(1, 0, 1, 1, 1, 0, 9, 1)])
    assert "names no nodes or CPUs" in ask(bare, window(level="node"), status=2).stderr


def test_all_stock_views_run(ask, tools, shared_trace):
    trace = shared_trace("prv-hybrid") / "hybrid2x2.prv"
    run(tools.merge, trace)
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda view: ask(trace, view), STOCK.rglob("*.cfg")))
    assert [rows_of(done)[0][0] for done in answers] == ["object"] * 329


def paramedir_blocks(path):
    """Each plane's label, if there are several, its columns' labels, and its rows of cells."""
    blocks, plane = [], None
    for line in filter(None, path.read_text().split("\n")):
        name, *fields = line.removesuffix("\t").split("\t")
        if not name:
            blocks.append((plane, fields, {}))
        elif "\t" not in line:
            plane = name
        else:
            blocks[-1][2][name] = list(map(float, fields))
    return blocks


def our_blocks(done):
    heading, *rows = rows_of(done)
    first = 1 + (heading[1:2] == ["plane"])
    ends = [at + 1 for at, row in enumerate(rows) if row[0] == SUMMARIES[-1]]
    return [(rows[begin][1], heading[first:],
             {row[0]: [float(cell or 0) for cell in row[first:]] for row in rows[begin:end]})
            for begin, end in zip([0, *ends], ends)]


def filled_columns(block):
    """paramedir hides empty columns plane by plane, and we those that are empty in all."""
    objects = [values for name, values in block[2].items() if name not in SUMMARIES]
    return [column for column in zip(*objects) if any(abs(cell) > 0.005 for cell in column)]


def agree(ours, theirs):
    return len(ours) == len(theirs) and all(
        mine == pytest.approx(other, abs=0.00501, rel=1e-12) for mine, other in zip(ours, theirs))


# With SortCols and HideCols, paramedir prints the first plane's columns for every plane, so most of
# its cells are lost. Without SortCols its cells are ours.
LOSES_COLUMNS = {"2dp_MPItime_line", "2dp_line_call", "3dp_MPItime_line"}


def test_cells_equal_paramedirs(ask, shared_trace):
    trace = shared_trace("prv-epoch-mpi-scaling") / "epoch_4proc.prv.gz"
    answers = sorted(ANSWERS.rglob("*.tsv"))
    assert len(answers) == 61
    for path in answers:
        ours = our_blocks(ask(trace, STOCK / path.relative_to(ANSWERS).with_suffix(".cfg")))
        theirs = paramedir_blocks(path)
        assert list(ours[0][2]) == list(theirs[0][2]), path
        if path.stem in LOSES_COLUMNS:
            for mine, other in zip(ours, theirs, strict=True):
                assert all(any(agree([column], [known]) for known in filled_columns(mine))
                           for column in filled_columns(other)), path
        elif path.stem == "3dh_cycperus_duration":
            # It takes the length of the gap after a thread's last state to be that gap's time,
            # 6.08 s, and fits the planes to that. The planes differ, but add up to the same.
            assert theirs[1][0] == "[30,412.29..60,824.05)"
            for name in list(theirs[0][2])[:-len(SUMMARIES)]:
                ours_added, theirs_added = (
                    [sum(column) for column in zip(*(block[2][name] for block in blocks))]
                    for blocks in (ours, theirs))
                assert ours_added == pytest.approx(theirs_added, abs=0.1)
        elif path.stem == "Collective_stats":
            # Its Minimum starts anew after each 0, so "all in the collective" asks only the last.
            assert theirs[0][2]["APPL 1"][1] == 1
            assert ours[0][2]["APPL 1"][1] == pytest.approx(all_in_barrier_share(trace))
        else:
            ours, theirs = ([columns for columns in map(filled_columns, blocks) if columns]
                            for blocks in (ours, theirs))
            assert len(ours) == len(theirs) and all(map(agree, ours, theirs)), path


def all_in_barrier_share(trace):
    """Of the time in which the highest collective that any rank is in is MPI_Barrier, 8."""
    with gzip.open(trace, "rt") as lines:
        records = [line.split(":") for line in lines if line.startswith("2:")]
    changes = sorted(((int(fields[5]), fields[3], int(value)) for fields in records
                      for kind, value in zip(fields[6::2], fields[7::2]) if kind == "50000002"),
                     key=lambda change: change[0])
    current, times = dict.fromkeys("1234", 0), Counter()
    for (now, task, value), (later, _, _) in zip(changes, changes[1:]):
        current[task] = value
        times[max(current.values()), all(current.values())] += later - now
    return times[8, True] / (times[8, True] + times[8, False])
