"""trace-view: the pixels of screenshots, and the real window driven with xdotool."""
import itertools
import os
import shutil
import subprocess
import time

import pytest
from conftest import run

# From viewer/chart/theme.c and palette.c.
WHITE, DARK_BACKGROUND = 0xffffff, 0x1b1d21
COMPUTING, UNRECORDED, GRID = 0xd5e0ea, 0xf5f1ea, 0xe4e7eb
PLAYHEAD, CARD, NOTICE = 0xe01b24, 0xfefefe, 0xfdf0c2
SEND, RECV, BARRIER, INIT, FINALIZE = 0x2b7fd4, 0x288b3e, 0x942472, 0x8d949c, 0x666c74
WAITALL = 0xdc4e05

PATIENCE_S = 20


class Picture:
    def __init__(self, *reader, env=None):
        """`reader` is the start of an ImageMagick command."""
        ppm = subprocess.check_output([*reader, "-strip", "-depth", "8", "ppm:-"], env=env)
        _, size, _, self.rgb = ppm.split(b"\n", 3)
        self.width, self.height = map(int, size.split())

    def line_bytes(self, y):
        return self.rgb[3 * self.width * y:3 * self.width * (y + 1)]

    def line(self, y):
        rgb = self.line_bytes(y)
        return [int.from_bytes(rgb[at:at + 3], "big") for at in range(0, len(rgb), 3)]

    def columns_of(self, colour, y):
        return [x for x, pixel in enumerate(self.line(y)) if pixel == colour]

    def lines_with(self, colour, run=20):
        """The runs of lines that hold a stretch of `colour` longer than a legend's swatch."""
        stretch = colour.to_bytes(3, "big") * run
        groups = itertools.groupby(range(self.height), lambda y: stretch in self.line_bytes(y))
        return [list(lines) for found, lines in groups if found]

    def bars(self):
        """The lines of each row of the relay."""
        return self.lines_with(COMPUTING)

    def ink_between(self, upper, lower):
        """The columns where a message crosses the gap between two bars."""
        line = self.line((upper[-1] + lower[0]) // 2)
        start = min(self.columns_of(GRID, upper[0] - 2))
        return [x for x in range(start, self.width) if line[x] not in (WHITE, GRID)]


@pytest.fixture(scope="module")
def view(tools):
    if not tools.view.exists():
        pytest.skip("trace-view was not built")
    without_display = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    without_display["GDK_BACKEND"] = "x11"
    return lambda *words: run(tools.view, *words, env=without_display, status=None)


@pytest.fixture
def shoot(view, tmp_path):
    def screenshot(recording, *options):
        result = view(recording, "--screenshot", tmp_path / "shot.png", *options)
        assert result.returncode == 0, result.stderr
        return Picture("convert", tmp_path / "shot.png")
    return screenshot


@pytest.fixture(scope="module")
def relay(view, tools, record, tmp_path_factory):
    folder = tmp_path_factory.mktemp("relay")
    record([tools.build / "viewer/relay"], 4, folder)
    return folder / "run"


@pytest.fixture(scope="module")
def crowd(view, tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowd") / "run"
    run(tools.synthesize, folder, "random", 600, 300)
    return folder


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
    record([tools.build / "viewer/relay", "die"], 2, tmp_path, status=None)
    assert shoot(tmp_path / "run").lines_with(NOTICE)


def test_a_damaged_timeline_never_gives_a_wrong_screenshot(view, crowd, tmp_path):
    copy = shutil.copytree(crowd, tmp_path / "run")
    sound, shot = tmp_path / "sound.png", tmp_path / "shot.png"
    assert view(copy, "--size", "600x400", "--screenshot", sound).returncode == 0
    timeline = next(path for path in copy.rglob("*")
                    if path.is_file() and path.read_bytes().startswith(b"RANKTIME"))
    data = timeline.read_bytes()
    part = len(data) // 10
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


def test_frame_bench_prints_its_figures(tools, relay):
    result = run(tools.build / "viewer" / "frame-bench", relay)
    figures = {name: float(value) for name, value in map(str.split, result.stdout.splitlines())}
    assert list(figures) == [
        "frames", "median_ms", "p95_ms", "max_ms", "coarse_frames", "refine_max_ms"]
    assert figures["frames"] > 100


@pytest.fixture(scope="module")
def display(view):
    """The environment of a private X server and session bus, which last until `read` ends."""
    command = ["dbus-run-session", "--", "xvfb-run", "-a", "-s", "-screen 0 1000x640x24 -noreset",
               "sh", "-c", "echo $DISPLAY $XAUTHORITY $DBUS_SESSION_BUS_ADDRESS; read -r _"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as server:
        names = "DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"
        yield dict(os.environ, **dict(zip(names, server.stdout.readline().split())),
                   GDK_BACKEND="x11", GSK_RENDERER="cairo", G_DEBUG="fatal-warnings",
                   GTK_A11Y="none", GSETTINGS_BACKEND="memory", ADW_DISABLE_PORTAL="1")


class Window:
    """Each check waits for the picture that it wants, so a slow machine only takes longer."""

    def __init__(self, env, process):
        self.env, self.process = env, process

    def do(self, *words):
        run("xdotool", *words, env=self.env)

    def picture(self):
        return Picture("import", "-silent", "-window", "root", env=self.env)

    def until(self, wanted):
        deadline = time.monotonic() + PATIENCE_S
        while not wanted(picture := self.picture()):
            assert self.process.poll() is None, "trace-view has exited"
            assert time.monotonic() < deadline, "the window never showed what was wanted"
        return picture

    def rest_pointer(self):
        self.do("mousemove", 300, 20)


@pytest.fixture
def open_window(tools, display):
    windows = []

    def start(recording, is_drawn):
        argv = [tools.view, recording, "--size", "1000x640", "--theme", "light"]
        window = Window(display, subprocess.Popen(argv, env=display))
        windows.append(window)
        window.rest_pointer()
        window.first = window.until(is_drawn)
        window.do("search", "--onlyvisible", "--name", "Ranktape", "windowfocus", "--sync")
        return window

    yield start
    for window in windows:
        try:
            window.do("key", "ctrl+q")
            assert window.process.wait(PATIENCE_S) == 0
        finally:
            window.process.kill()


@pytest.fixture
def window(open_window, relay):
    window = open_window(relay, lambda picture: len(picture.bars()) >= 4)
    bars = window.first.bars()
    window.row_y = [bar[-4] for bar in bars]
    window.gap_y = (bars[0][-1] + bars[1][0]) // 2
    window.receive = window.first.columns_of(RECV, window.row_y[1])
    return window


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


def test_wheel_zooms_around_the_pointer_and_dragging_pans(window):
    begin, end = window.receive[0], window.receive[-1]
    window.do("mousemove", end, window.gap_y, "click", "--repeat", 2, "--delay", 20, 4)
    window.rest_pointer()
    _, zoomed_end = until_receive(window, lambda left, right: right - left > 1.8 * (end - begin))
    assert zoomed_end == pytest.approx(end, abs=5)

    window.do("mousemove", 500, window.gap_y, "mousedown", 1, "mousemove", 530, window.gap_y,
              "mousemove", 560, window.gap_y, "mouseup", 1)
    window.rest_pointer()
    until_receive(window, lambda left, right: abs(right - zoomed_end - 60) <= 3)

    window.do("key", "0")
    until_receive(window, lambda left, right: (left, right) == (begin, end))


def test_the_tape_plays_pauses_and_reverses(window):
    start = playhead_x(window, window.first)
    window.do("key", "space")
    until_playhead(window, lambda x: x > start + 40)
    window.do("key", "space", "mousemove", 500, window.row_y[1])
    paused = playhead_x(window, window.until(lambda picture: picture.lines_with(CARD)))
    assert playhead_x(window, window.picture()) == paused

    window.do("key", "r")
    until_playhead(window, lambda x: x == start)
    window.do("key", *["bracketright"] * 6, "space")
    until_playhead(window, lambda x: x > 975)


def test_stepping_stops_where_calls_start_and_end(window):
    begin, end = window.receive[0], window.receive[-1]
    window.do("mousemove", (begin + end) // 2, window.gap_y, "click", 1)
    window.rest_pointer()
    until_playhead(window, lambda x: abs(x - (begin + end) // 2) <= 2)
    window.do("key", "Right")
    sent = window.first.columns_of(SEND, window.first.bars()[0][-1])
    until_playhead(window, lambda x: (sent or [end])[0] - 4 <= x <= end + 4)
    window.do("key", "Left")
    until_playhead(window, lambda x: 0 < x < (begin + end) // 2)


def test_the_view_follows_the_playhead_and_the_scrubber(window):
    y = window.row_y[0]
    window.do("key", "End", *["plus"] * 6, "Home")
    window.until(lambda picture: not {BARRIER, FINALIZE} & set(picture.line(y)))
    window.do("key", *["bracketright"] * 9, "space")
    window.until(lambda picture: playhead_x(window, picture) > 975)

    scrubber_y = window.first.lines_with(BARRIER)[-1][-1]
    barrier = window.first.columns_of(BARRIER, scrubber_y)
    window.do("mousemove", barrier[len(barrier) // 2], scrubber_y, "click", 1)
    window.until(lambda picture: picture.line(y).count(BARRIER) > 900)


def test_pointing_shows_details(window):
    assert not window.first.lines_with(CARD)
    window.do("mousemove", window.receive[20], window.row_y[1])
    picture = window.until(lambda picture: picture.lines_with(CARD))
    card = picture.lines_with(CARD)[0]
    left = picture.columns_of(CARD, card[1])[0]
    assert any(RECV in picture.line(y)[left:left + 30] for y in card), "the card has the call's dot"
    window.rest_pointer()
    window.until(lambda picture: not picture.lines_with(CARD))


def test_rows_zoom_and_scroll_and_the_theme_changes(window):
    def rows(picture):
        return [RECV in picture.line(bar[-1]) for bar in picture.bars()[:-1]]
    window.do("key", "ctrl+equal")
    window.until(lambda picture: rows(picture) == [False, True])
    window.do("key", "Down")
    window.until(lambda picture: rows(picture) == [True, True])
    window.do("key", "t")
    window.until(lambda picture: picture.lines_with(DARK_BACKGROUND))


def test_a_coarse_picture_is_refined_even_while_it_plays(open_window, tools, tmp_path):
    """Too many ranks to scan within a frame: only the worker can show single calls."""
    run(tools.synthesize, tmp_path / "run", "halo", 1024, 2000)
    window = open_window(tmp_path / "run", lambda picture: picture.lines_with(PLAYHEAD, run=8))

    def is_sharp(picture):
        return picture.lines_with(WAITALL, run=150) and picture.lines_with(COMPUTING, run=150)

    def axis(picture):
        return picture.line_bytes(68)
    window.do("key", *["plus"] * 8)
    still = window.until(is_sharp)
    window.do("key", "bracketright", "bracketright", "bracketright", "space")
    window.until(lambda picture: is_sharp(picture) and axis(picture) != axis(still))


def test_the_window_can_close_after_its_first_frame(tools, display, crowd):
    run(tools.view, crowd, "--exit-after-first-frame", env=display)
