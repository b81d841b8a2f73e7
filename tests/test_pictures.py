"""trace-view --screenshot: the pixels of runs whose picture is known."""

import pytest
from conftest import ROOT, run
from screen import (BARRIER, COMPUTING, DARK_BACKGROUND, FINALIZE, INIT, LATE_TO_COLLECTIVE, NOTICE,
                    RAMP_END, RECV, SEND, UNRECORDED, WHITE, write_paraver)


def test_calls_are_as_wide_as_the_statistics_say(tools, relay, shoot):
    picture = shoot(relay, "--no-messages", "--size", "1200x600")
    assert (picture.width, picture.height) == (1200, 600)
    seconds = {(int(row["rank"]), row["call"]): float(row["time_s"])
               for row in tools.table(relay, "calls")}
    lines = [picture.line(bar[len(bar) // 2]) for bar in picture.bars()]
    assert len(lines) == 4
    px_per_second = lines[3].count(RECV) / seconds[3, "MPI_Recv"]
    for rank, line in enumerate(lines):
        for call, colour in ("MPI_Recv", RECV), ("MPI_Barrier", BARRIER), ("MPI_Init", INIT):
            expected_px = seconds.get((rank, call), 0) * px_per_second
            assert line.count(colour) == pytest.approx(expected_px, abs=5, rel=0.02)


def test_a_call_far_shorter_than_a_pixel_is_shown(relay, shoot):
    picture = shoot(relay, "--no-messages", "--size", "400x500")
    bars = picture.lines_with(COMPUTING, run=12)
    assert [SEND in picture.line(bar[-1]) for bar in bars] == [True, True, True, False]


def test_a_message_runs_from_its_send_to_the_end_of_its_receive(relay, shoot):
    picture, bare = shoot(relay), shoot(relay, "--no-messages")
    bars = picture.bars()
    for sender, receiver in zip(bars, bars[1:]):
        sent = bare.columns_of(SEND, sender[-1])[0]
        received = bare.columns_of(RECV, receiver[-1])[-1]
        ink = picture.ink_between(sender, receiver)
        assert ink and sent - 3 <= ink[0] and ink[-1] <= received + 3
        assert not bare.ink_between(sender, receiver)


def test_ranks_narrow_the_rows_and_the_messages(relay, shoot):
    picture = shoot(relay, "--ranks", "0,2-3")
    bars = picture.bars()
    assert [RECV in picture.line(bar[-1]) for bar in bars] == [False, True, True]
    assert not picture.ink_between(bars[0], bars[1])
    assert picture.ink_between(bars[1], bars[2])


def test_from_and_to_narrow_the_time(tools, relay, shoot):
    whole = shoot(relay)
    line = whole.line(whole.bars()[3][-1])
    plot = [x for x, pixel in enumerate(line) if pixel in (UNRECORDED, INIT, FINALIZE)]
    calls_s = sum(float(row["time_s"]) for row in tools.table(relay, "calls")
                  if (row["rank"], row["call"]) == ("3", "MPI_Recv"))
    begin_s = (line.index(RECV) - plot[0]) * calls_s / line.count(RECV)

    part = shoot(relay, "--from", f"{begin_s + 0.03:.4f}", "--to", f"{begin_s + 0.09:.4f}")
    assert len(part.bars()) == 1
    receiving = part.lines_with(RECV, run=len(line) * 9 // 10)
    assert receiving and not part.lines_with(BARRIER) and not part.lines_with(INIT)


def test_calls_keep_their_colours_in_the_dark(relay, shoot):
    picture = shoot(relay, "--theme", "dark")
    assert picture.line(0)[0] == DARK_BACKGROUND
    assert len(picture.lines_with(RECV)) == 3


def test_dense_messages_thin_out(crowd, shoot):
    lined, bare = (shoot(crowd, "--size", "800x500", *more) for more in ([], ["--no-messages"]))
    pairs = [pair for y in range(100, 400, 7) for pair in zip(lined.line(y), bare.line(y))]
    assert 0.005 < sum(one != other for one, other in pairs) / len(pairs) < 0.25


@pytest.mark.parametrize("ranks", ["0-599", "3-500,598", ",".join(map(str, range(0, 600, 2)))],
                         ids=["all", "ragged", "scattered"])
def test_more_ranks_than_pixels_fill_the_picture(crowd, shoot, ranks):
    picture = shoot(crowd, "--size", "400x300", "--ranks", ranks, "--no-messages")
    painted = [picture.line(y)[100:300].count(WHITE) < 100 for y in range(70, 200)]
    assert sum(painted) > 0.6 * len(painted)


def test_an_incomplete_recording_says_so(tools, record, relay, shoot, tmp_path):
    assert not shoot(relay).lines_with(NOTICE)
    record([tools.build / "tests/relay", "die"], 2, tmp_path, status=None)
    assert shoot(tmp_path / "run").lines_with(NOTICE)


def test_a_damaged_timeline_never_gives_a_wrong_screenshot(tools, view, tmp_path):
    copy = tmp_path / "run"
    run(tools.synthesize, copy, "random", 32, 1500)
    sound, shot = tmp_path / "sound.png", tmp_path / "shot.png"
    assert view(copy, "--size", "600x400", "--screenshot", sound).returncode == 0
    timeline = next(path for path in copy.rglob("*")
                    if path.is_file() and path.read_bytes().startswith(b"RANKTIME"))
    data = timeline.read_bytes()
    part = len(data) // 6
    rebuilds = 0
    for start in range(0, len(data) - part, part):
        timeline.write_bytes(data[:start] + bytes(part) + data[start + part:])
        shot.unlink(missing_ok=True)
        result = view(copy, "--size", "600x400", "--screenshot", shot)
        assert result.returncode == 0 and shot.read_bytes() == sound.read_bytes()
        rebuilds += "built again" in result.stderr
    assert rebuilds


@pytest.mark.parametrize("options, complaint", [
    (["--size", "10x10"], "--size"),
    (["--size", "wide"], "--size"),
    (["--theme", "pink"], "--theme"),
    (["--ranks", "9"], "9"),
    (["--from", "soon"], "soon"),
])
def test_a_wrong_option_leaves_the_old_file(view, relay, tmp_path, options, complaint):
    old = tmp_path / "old.png"
    old.write_text("old")
    result = view(relay, "--screenshot", old, *options)
    assert result.returncode == 2 and complaint in result.stderr
    assert old.read_text() == "old"


@pytest.mark.parametrize("name", ["nowhere/shot.png", "folder"])
def test_a_screenshot_that_cannot_be_saved_names_the_file(view, relay, tmp_path, name):
    (tmp_path / "folder").mkdir()
    result = view(relay, "--screenshot", tmp_path / name)
    assert result.returncode == 2 and name in result.stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["folder"]


def test_a_write_that_fails_midway_leaves_no_file(tools, relay, shoot, tmp_path):
    shoot(relay)
    before = (tmp_path / "shot.png").read_bytes()
    result = run("prlimit", "--fsize=2000", tools.view, relay, "--theme", "dark",
                 "--screenshot", tmp_path / "shot.png", status=None)
    assert result.returncode == 2 and "shot.png" in result.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_missing_input_is_named(view, tmp_path):
    result = view(tmp_path / "absent")
    assert result.returncode == 2 and "absent" in result.stderr


def test_without_a_display_it_suggests_a_screenshot(view, relay):
    result = view(relay)
    assert result.returncode == 2 and "--screenshot" in result.stderr


def middles(picture, bars):
    return [picture.line(bar[len(bar) // 2]) for bar in bars]


def test_waits_lie_where_the_ranks_wait(relay, shoot):
    """A late sender has the colour of MPI_Recv."""
    calls, waits = shoot(relay, "--show", ""), shoot(relay, "--show", "", "--colour", "wait")
    for plain, waiting in zip(middles(calls, calls.bars()), middles(waits, calls.bars())):
        assert waiting.count(RECV) == pytest.approx(plain.count(RECV), abs=30)
        assert waiting.count(LATE_TO_COLLECTIVE) <= plain.count(BARRIER) + 2
    assert waits.lines_with(LATE_TO_COLLECTIVE, run=200)


def test_the_critical_path_follows_the_baton(relay, shoot):
    bare, lined = shoot(relay, "--show", ""), shoot(relay, "--show", "path")
    for rank, bar in enumerate(bare.bars()[1:], 1):
        before, after = (picture.line(bar[len(bar) // 2]) for picture in (bare, lined))
        received = bare.columns_of(RECV, bar[-1])
        assert before[received[20]:received[-20]] == after[received[20]:received[-20]], rank
        assert COMPUTING not in after[received[-1] + 10:received[-1] + 90], rank


def test_rows_sort_and_fold(relay, shoot):
    by_rank = shoot(relay, "--show", "")
    widths = [line.count(RECV) for line in middles(by_rank, by_rank.bars())]
    busiest = shoot(relay, "--show", "", "--ranks", "0,2-3", "--sort", "mpi")
    assert sorted(line.count(RECV) for line in middles(busiest, busiest.bars())) == [
        widths[0], widths[2], widths[3]]
    assert len(shoot(relay, "--show", "", "--fold", "node").bars()) == 1


def test_one_odd_call_shows_among_thousands_of_ranks(shoot, tmp_path):
    ranks, odd = 3000, 1777
    calls = (1000, 2000, 3, range(ranks)), (500000, 500001, 2, [odd]), (
        990000, 999000, 3, range(ranks))
    write_paraver(tmp_path / "wide.prv", ranks, 1000000, [
        (2, rank, time, 50000001, own) for begin, end, value, callers in calls
        for time, own in ((begin, value), (end, 0)) for rank in callers])
    picture = shoot(tmp_path / "wide.prv", "--size", "600x400")
    plot = [y for bar in picture.lines_with(COMPUTING, run=100) for y in bar]
    (y, x), *_ = [(y, x) for y in range(plot[0], plot[-1]) for x in picture.columns_of(RECV, y)]
    assert (y - plot[0]) / (plot[-1] - plot[0]) == pytest.approx(odd / ranks, abs=0.03)
    assert 300 < x < 370


def test_one_wild_reading_does_not_set_a_counters_scale(shoot, tmp_path):
    """The rest count 10^8 a second, which is then the top of the scale."""
    trace = write_paraver(tmp_path / "counted.prv", 1, 1000000, [
        (2, 0, 1000 * step, 42000050, 100000 if step == 500 else 100) for step in range(1001)])
    trace.with_suffix(".pcf").write_text("EVENT_TYPE\n7 42000050 PAPI_TOT_INS\n")
    picture = shoot(trace, "--colour", "papi_tot_ins", "--size", "600x240")
    assert picture.lines_with(RAMP_END, run=400)


def test_a_view_and_a_script_colour_the_rows(relay, shoot, tmp_path):
    """Both are 1 inside MPI_Recv, and 0 while computing."""
    (tmp_path / "idle.lua").write_text("""ranktape.semantic{name = "Idle", inputs = {"burst"},
        step = function(burst) return burst.value == 1 and 0 or 1 end}""")
    calls = shoot(relay, "--show", "")
    script = ["--show", "", "--script", ROOT / "examples/long_calls.lua",
              "--script", tmp_path / "idle.lua"]
    y = calls.bars()[3][-12]
    received = calls.columns_of(RECV, y)
    for choice in ["--cfg", ROOT / "examples/long_calls.cfg"], ["--colour", "idle"]:
        line = shoot(relay, *script, *choice).line(y)
        assert line[received[-30]] not in (WHITE, COMPUTING), choice
        assert line[received[-1] + 40] == COMPUTING, choice


def test_the_matrix_has_a_cell_for_each_pair_that_talks(relay, shoot):
    picture = shoot(relay, "--view", "matrix", "--size", "700x400")
    lines = sum(picture.lines_with(RAMP_END, run=100), [])
    lefts = sorted({picture.columns_of(RAMP_END, y)[0] for y in lines})
    assert len(lefts) == 3 and lefts[1] - lefts[0] == pytest.approx(lefts[2] - lefts[1], abs=1)
    assert lefts[1] - lefts[0] > 100


@pytest.mark.parametrize("name", ["efficiency_tree", "finding_list", "flame", "cores", "now",
                                  "computing_duration", "call_duration", "top_down", "waits"])
def test_every_view_is_saved_as_a_drawing(view, relay, tmp_path, name):
    ending, start = (".svg", b"<?xml") if len(name) % 2 else (".PDF", b"%PDF")
    saved = tmp_path / (name + ending)
    result = view(relay, "--view", name, "--at", "0.5s", "--screenshot", saved)
    assert result.returncode == 0, result.stderr
    assert saved.read_bytes().startswith(start) and saved.stat().st_size > 4000


def test_a_view_is_read_however_it_was_saved(view, relay, tmp_path):
    text = (ROOT / "examples/long_calls.cfg").read_text()
    shots = []
    for saved in text, "\ufeff" + text.replace("\n", "\r\n"), text.replace("Inside", "Outside"):
        (tmp_path / "my view.cfg").write_bytes(saved.encode())
        result = view(relay, "--script", ROOT / "examples/long_calls.lua", "--cfg",
                      tmp_path / "my view.cfg", "--screenshot", tmp_path / "shot.png")
        shots.append((tmp_path / "shot.png").read_bytes())
    assert shots[0] == shots[1]
    assert result.returncode == 2 and "my view.cfg:" in result.stderr and "Outside" in result.stderr
