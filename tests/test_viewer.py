"""The real window, with GTK's warnings fatal."""

import csv
import shutil

import pytest
from conftest import PROGRAMS, ROOT, run
from screen import (ACCENT, BANNER, BARRIER, CARD, COMPUTING, DARK_BACKGROUND, FINALIZE,
                    HOTTEST_LOOP, PLAYHEAD, POOR, RAMP_END, RECV, WAITALL, Picture)

PLOT_END = 930
SIDE, MINIMAP, WHOLE = "320x560+958+96", "1280x50+0+665", "1280x660+0+0"
# Of the Loops page. Further right, a hot line may have the colour of a notice.
SOURCE_EDGE = "4x100+6+220"
NOTICE_LINE = "60x1+610+660"


def shows_notice(picture):
    return max(picture.line(0)) < 0x505050


def find_rows(window):
    window.first = window.until(lambda picture: len(picture.bars()) >= 4)
    bars = window.first.bars()
    window.row_y = [bar[-4] for bar in bars]
    window.gap_y = (bars[0][-1] + bars[1][0]) // 2
    window.receive = window.first.columns_of(RECV, window.row_y[1])
    return window


@pytest.fixture
def window(open_window, relay):
    return find_rows(open_window(relay, "--no-messages"))


def playhead_x(window, picture):
    return next(iter(picture.columns_of(PLAYHEAD, window.gap_y)), -1)


def until_playhead(window, wanted):
    return playhead_x(window, window.until(lambda picture: wanted(playhead_x(window, picture))))


def until_receive(window, wanted):
    """Waits for the first and last columns of rank 1's MPI_Recv."""
    def ends(picture):
        columns = picture.columns_of(RECV, window.row_y[1]) or [-1]
        return columns[0], columns[-1]
    return ends(window.until(lambda picture: wanted(*ends(picture))))


def test_the_wheel_and_a_box_zoom_and_the_history_goes_back(window):
    begin, end = window.receive[0], window.receive[-1]
    window.do("mousemove", begin, window.gap_y, "click", "--repeat", 2, "--delay", 20, 4)
    window.rest_pointer()
    left, zoomed_end = until_receive(window, lambda left, right: right - left > 1.8 * (end - begin))
    assert left == pytest.approx(begin, abs=5)

    window.do("mousemove", 500, window.gap_y, "mousedown", 1, "mousemove", 470, window.gap_y,
              "mousemove", 440, window.gap_y, "mouseup", 1)
    window.rest_pointer()
    until_receive(window, lambda left, right: abs(right - zoomed_end + 60) <= 4)
    window.do("key", "0")
    until_receive(window, lambda left, right: (left, right) == (begin, end))

    window.do("mousemove", begin + 5, window.gap_y, "mousedown", 3, "mousemove", begin + 20,
              window.gap_y, "mousemove", end - 5, window.gap_y, "mouseup", 3)
    window.rest_pointer()
    until_receive(window, lambda left, right: right - left > 850)
    window.do("key", "BackSpace")
    until_receive(window, lambda left, right: (left, right) == (begin, end))

    window.do("key", "ctrl+equal")
    window.until(lambda picture: len(picture.bars()) == 2)
    window.do("key", "t")
    window.until(lambda picture: picture.lines_with(DARK_BACKGROUND))


def test_the_tape_plays_pauses_reverses_and_loops(window):
    start = playhead_x(window, window.first)
    window.do("key", "space")
    until_playhead(window, lambda x: x > start + 40)
    window.do("key", "space", "mousemove", 500, window.row_y[1])
    paused = playhead_x(window, window.until(lambda picture: picture.lines_with(CARD)))
    assert playhead_x(window, window.picture()) == paused
    window.rest_pointer()

    window.do("key", "r")
    until_playhead(window, lambda x: x == start)
    window.do("key", *["bracketright"] * 6, "space")
    until_playhead(window, lambda x: x > PLOT_END)

    for x, mark in (400, "i"), (600, "o"):
        window.click(x, window.gap_y)
        window.do("key", mark)
    window.do("key", "shift+l", "space")
    for _ in range(3):
        assert 398 <= until_playhead(window, lambda x: 0 < x and abs(x - 600) > 4) <= 602


def test_steps_searches_and_jumps_stop_at_events(window):
    begin, end = window.receive[0], window.receive[-1]
    window.click((begin + end) // 2, window.row_y[1])
    until_playhead(window, lambda x: abs(x - (begin + end) // 2) <= 2)
    window.until(lambda picture: picture.lines_with(RECV, run=4), "40x50+958+96")
    window.do("key", "j")
    until_playhead(window, lambda x: abs(x - end) <= 6)
    window.until(lambda picture: ACCENT in picture.line(window.row_y[0])[:12])

    window.click((begin + end) // 2, window.gap_y)
    window.do("key", "Right")
    until_playhead(window, lambda x: abs(x - end) <= 6)
    window.do("key", "Left")
    until_playhead(window, lambda x: 0 < x < (begin + end) // 2)

    window.do("key", "Home", "greater")
    until_playhead(window, lambda x: abs(x - end) <= 6)

    window.do("key", "slash")
    window.enter("bARRier")
    window.do("key", "Escape")
    barrier = window.first.columns_of(BARRIER, window.row_y[0])[0]
    until_playhead(window, lambda x: abs(x - barrier) <= 4)


def test_a_wrong_filter_changes_nothing_and_escape_passes_its_notice(window):
    window.do("key", "ctrl+r")
    window.enter("nowhere")
    window.until(shows_notice, NOTICE_LINE)
    window.do("key", "Escape")
    window.until(lambda picture: picture.bars() == window.first.bars())
    window.do("key", "ctrl+r", "ctrl+a")
    window.enter("0,3")
    window.until(lambda picture: len(picture.bars()) == 2)


def test_the_view_follows_the_playhead_and_the_minimap(window):
    y = window.row_y[0]
    minimap = window.until(lambda picture: picture.lines_with(BARRIER), MINIMAP)
    window.do("key", "End", *["plus"] * 6, "Home")
    window.until(lambda picture: not {BARRIER, FINALIZE} & set(picture.line(y)))
    top = minimap.lines_with(BARRIER)[0][0]
    barrier = minimap.columns_of(BARRIER, top)
    window.click(barrier[len(barrier) // 2], 665 + top)
    window.until(lambda picture: picture.line(y).count(BARRIER) > 800)


def test_timelines_share_their_zoom_until_unlinked_and_are_kept(open_window, window, relay):
    def widths(picture):
        return [picture.line(bar[-1]).count(RECV) for bar in picture.bars()[1::4]]
    window.do("key", "ctrl+t")
    usual, _ = widths(window.until(lambda picture: len(picture.bars()) == 8))
    window.click(window.receive[-1], 106)
    window.do("key", "b", "plus")
    window.until(lambda picture: len(found := widths(picture)) == 2 and min(found) > 1.5 * usual)
    window.do("key", "ctrl+l", "0")
    window.until(lambda picture: min(widths(picture)) < 1.2 * usual < max(widths(picture)))
    window.close()

    again = open_window(relay, "--page", "timeline")
    again.gap_y = 125
    again.until(lambda picture: len(picture.bars()) == 8)
    again.do("key", "apostrophe")
    until_playhead(again, lambda x: abs(x - window.receive[-1]) <= 3)


def test_pictures_and_tables_of_the_zoom_are_exported(tools, open_window, relay, tmp_path):
    window = open_window(relay, "--view", "calls", "--from", "0.5s", "--to", "0.8s")
    window.until(lambda picture: picture.lines_with(RECV, run=6), "300x300+190+320")
    expected = tools.table(relay, "calls", "--from", "0.5s", "--to", "0.8s")
    with window.export(tmp_path / "my calls.csv").open() as saved:
        assert list(csv.DictReader(saved)) == expected

    window.do("key", "ctrl+c")
    copied = window.wait_for(lambda: run("xclip", "-o", "-selection", "clipboard", env=window.env,
                                         status=None).stdout)
    assert list(csv.DictReader(copied.splitlines(), delimiter="\t")) == expected

    window.do("key", "2")
    shown = window.until(lambda picture: picture.line(520).count(RECV) + picture.line(520).count(
        BARRIER) + picture.line(520).count(COMPUTING) > 600).lines_with(BARRIER)
    saved = Picture("convert", window.export(tmp_path / "timeline.png")).lines_with(BARRIER)
    assert list(map(len, saved)) == list(map(len, shown))


def test_chosen_cells_are_highlighted(open_window, relay):
    window = open_window(relay, "--view", "computing_duration")
    window.until(lambda picture: picture.lines_with(RAMP_END, run=4), "1000x240+220+340")
    assert not window.picture().lines_with(ACCENT)
    window.do("mousemove", 240, 420, "mousedown", 1, "mousemove", 600, 420, "mousemove", 1255, 420,
              "mouseup", 1)
    window.rest_pointer()
    window.until(lambda picture: len(picture.lines_with(ACCENT, run=60)) == 1, "1000x120+260+110")
    window.do("key", "Escape")
    window.until(lambda picture: not picture.lines_with(ACCENT, run=60), "1000x120+260+110")


def test_a_derived_view_is_saved_for_other_tools(tools, window, relay, tmp_path):
    window.do("key", "ctrl+d")
    window.focus("Derive")
    window.do("key", "alt+c")
    window.choose_file("alt+a", "Save", tmp_path / "states.cfg")
    window.wait_for((tmp_path / "states.cfg").exists)
    cells = run(tools.stats, relay, "--cfg", tmp_path / "states.cfg", "-f", "csv").stdout
    running_us = [float(row["Running"]) for row in csv.DictReader(cells.splitlines())][:4]
    assert running_us == pytest.approx([182_000] * 4, abs=50)


def test_damage_gives_a_message_and_the_rest_works(open_window, relay, tmp_path):
    (tmp_path / "bad.prv").write_text("#Paraver (01/01/2027 at 00:00):9_ns:1(1):1:1(1:1)\n1:x\n")
    window = open_window(tmp_path / "bad.prv")
    window.until(lambda picture: picture.holds(BANNER))
    window.enter(relay)
    window.until(lambda picture: len(picture.bars()) >= 4, WHOLE)
    window.do("key", "2")

    text = (ROOT / "examples/long_calls.cfg").read_text()
    (tmp_path / "bad.cfg").write_text(text.replace("Inside", "<b>&"))
    window.choose_file("ctrl+i", "Open a Paraver", tmp_path / "bad.cfg")
    window.until(shows_notice, NOTICE_LINE)
    window.do("key", "plus", "0")
    window.until(lambda picture: len(picture.lines_with(RECV)) == 3)


def test_a_replay_stands_beside_the_run(open_window, relay):
    """Twice as fast, the last rank waits half as long for its baton."""
    window = open_window(relay, "--page", "compare")
    measured = window.until(Picture.last_wait, "640x240+0+120").last_wait()
    window.click(900, 73)
    window.enter(2)
    predicted = window.until(Picture.last_wait, "640x240+640+120").last_wait()
    assert predicted == pytest.approx(measured / 2, rel=0.2)


def test_a_finding_and_a_click_lead_to_a_loop_and_its_source(tools, record, open_window, tmp_path):
    def shows_code(picture):
        return picture.lines_with(POOR, run=4)

    def is_hot(picture):
        return any(pixel >> 16 > 0xf0 and pixel & 0xff < 0xb0 for y in range(0, picture.height, 7)
                   for pixel in picture.line(y)[-9:])

    def click_a_loop():
        """The picture may still be changing, so a click can miss."""
        chart, stretch = window.picture("950x380+0+0"), HOTTEST_LOOP.to_bytes(3, "big") * 3
        for lines in chart.lines_with(HOTTEST_LOOP, run=3)[:1]:
            window.click(chart.line_bytes(lines[0]).index(stretch) // 3 + 1, lines[0] + 2)
        return window.picture(SIDE).lines_with(HOTTEST_LOOP, run=4)

    if not tools.cqa.exists():
        pytest.skip("trace-cqa was not built")
    (tmp_path / "old").mkdir()
    source = shutil.copy(PROGRAMS / "loops.c", tmp_path / "old")
    run("mpicc", "-g", "-O1", source, "-o", tmp_path / "loops")
    record([tmp_path / "loops"], 2, tmp_path)
    run(tools.merge, tmp_path / "run")
    moved = (tmp_path / "old").rename(tmp_path / "new") / "loops.c"

    window = open_window(tmp_path / "run", "--source-root", tmp_path / "new")
    window.until(lambda picture: picture.lines_with(POOR, run=8), "40x60+415+90")
    window.click(700, 131)
    window.until(lambda picture: not picture.lines_with(PLAYHEAD, run=2), "1280x60+0+570")
    window.do("key", "0", "u", "u")
    window.wait_for(click_a_loop)
    window.do("key", "4")
    window.until(shows_code, "30x400+420+260")
    window.until(is_hot, "380x400+0+260")
    assert not window.picture(SOURCE_EDGE).holds(BANNER, run=0)
    window.close()

    moved.write_text("\n" + moved.read_text())
    window = open_window(tmp_path / "run", "--source-root", tmp_path / "new", "--page", "loops")
    window.until(lambda picture: picture.holds(BANNER, run=0), SOURCE_EDGE)


def test_a_coarse_picture_is_refined_even_while_it_plays(open_window, tools, tmp_path):
    """Too many ranks to scan at once: only the later answer can show single calls."""
    run(tools.synthesize, tmp_path / "run", "halo", 1024, 1000)
    window = open_window(tmp_path / "run", "--no-messages")
    window.until(lambda picture: picture.lines_with(PLAYHEAD, run=8))

    def is_sharp(picture):
        return picture.lines_with(WAITALL, run=100) and picture.lines_with(COMPUTING, run=100)

    def axis(picture):
        return picture.line_bytes(106)
    window.do("key", *["plus"] * 7)
    still = window.until(is_sharp)
    window.do("key", "bracketright", "bracketright", "bracketright", "space")
    window.until(lambda picture: is_sharp(picture) and axis(picture) != axis(still))


def test_every_page_and_panel_opens(window):
    before = window.picture(WHOLE).rgb
    for keys in "1", "3", "4", "5", "2 u 8", "9 k e p c c c c c c c c g v", "F9":
        window.do("key", *keys.split())
        before = window.until(lambda picture, old=before: picture.rgb != old, WHOLE).rgb
    window.do("key", "F1")
    window.focus("Keyboard shortcuts")
    window.do("key", "Escape")
    window.focus("Ranktape")
    window.do("key", "ctrl+d")
    window.focus("Derive")
    window.focus("Ranktape")
    window.do("key", "alt+Home")
    window.wait_for(lambda: not window.finds("Derive"))
