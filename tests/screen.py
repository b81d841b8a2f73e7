"""Reads the viewer's pixels, and drives its real window with xdotool."""

import itertools
import os
import subprocess
import time

import pytest
from conftest import run

# From viewer/chart/theme.c and palette.c.
WHITE, DARK_BACKGROUND = 0xffffff, 0x1b1d21
COMPUTING, UNRECORDED, GRID = 0xd5e0ea, 0xf5f1ea, 0xe4e7eb
PLAYHEAD, CARD, NOTICE = 0xe01b24, 0xfefefe, 0xfdf0c2
SEND, RECV, BARRIER, INIT, FINALIZE = 0x2b7fd4, 0x288b3e, 0x942472, 0x8d949c, 0x666c74
WAITALL, LATE_TO_COLLECTIVE, HOTTEST_LOOP = 0xdc4e05, 0xb84cab, 0x2f7f86
ACCENT, POOR, RAMP_END, BANNER = 0x1c71d8, 0xc64600, 0x440a5e, 0xf4e1b6

PATIENCE_S = 30
# Of a window of 1280x720: all that is left of the side panel and above the tape's buttons.
CHART = "950x660+0+0"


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

    def holds(self, colour, run=200):
        """For the colours that GTK blends: whether a long stretch is near it."""
        def is_near(pixel):
            return all(abs((pixel >> at & 255) - (colour >> at & 255)) < 4 for at in (0, 8, 16))
        return any(10 * sum(map(is_near, self.line(y)[::10])) > run
                   for y in range(0, self.height, 5))

    def last_wait(self):
        """The width of the relay's lowest MPI_Recv."""
        found = self.lines_with(RECV, run=40)
        return self.line(found[-1][-1]).count(RECV) if found else 0

    def ink_between(self, upper, lower):
        """The columns where a message crosses the gap between two bars."""
        line = self.line((upper[-1] + lower[0]) // 2)
        start = min(self.columns_of(GRID, upper[0] - 2))
        return [x for x in range(start, self.width) if line[x] not in (WHITE, GRID)]


def pytest_collection_modifyitems(items):
    for item in items:
        if {"display", "relay"} & set(item.fixturenames):
            item.add_marker("chancy")


@pytest.fixture(scope="session")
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


def write_paraver(path, ranks, duration_ns, records):
    """Each record is its kind, its rank, its time and the rest of its fields."""
    lines = [f"#Paraver (01/01/2027 at 00:00):{duration_ns}_ns:1(1):1:{ranks}"
             f"({','.join(['1:1'] * ranks)}),1",
             f"c:1:1:{ranks}:" + ":".join(str(rank + 1) for rank in range(ranks))]
    lines += [":".join(map(str, [kind, 1, 1, rank + 1, 1, *rest]))
              for kind, rank, *rest in sorted(records, key=lambda record: record[2])]
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture(scope="session")
def relay(view, tmp_path_factory):
    """Each of four ranks waits in MPI_Recv for the one before it, computes for 150 ms, sends to the
    next, computes for 30 ms more, and waits in MPI_Barrier. A real run's times would vary."""
    ms, records = 1_000_000, []
    for rank in range(4):
        received = (260 + 150 * rank) * ms
        sent = received + 150 * ms - 20_000
        calls = [(5 * rank * ms, 259 * ms, 15, 50000003, 31),
                 *[(260 * ms, received, 3, 50000001, 2)] * (rank > 0),
                 *[(sent, sent + 10_000, 4, 50000001, 1)] * (rank < 3),
                 (sent + 30 * ms, 891 * ms, 5, 50000002, "8:50100004:1"),
                 (892 * ms, (941 + 3 * rank) * ms, 15, 50000003, 32)]
        for begin, end, state, event, value in calls:
            records += [(2, rank, begin, event, value), (1, rank, begin, end, state),
                        (2, rank, end, event, 0)]
        records += [(1, rank, before[1], after[0], 1) for before, after in zip(calls, calls[1:])]
        if rank < 3:
            records.append((3, rank, sent, sent, 1, 1, rank + 2, 1, 260 * ms, sent + 20_000, 4, 0))
    folder = tmp_path_factory.mktemp("relay")
    (folder / "relay.pcf").write_text("STATES\n1 Running\n")
    return write_paraver(folder / "relay.prv", 4, 950 * ms, records)


@pytest.fixture(scope="session")
def crowd(view, tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowd") / "run"
    run(tools.synthesize, folder, "random", 600, 300)
    return folder


@pytest.fixture(scope="session")
def display(view):
    """The environment of a private X server and session bus, which last until `read` ends."""
    command = ["dbus-run-session", "--", "xvfb-run", "-a", "-s", "-screen 0 1280x720x24 -noreset",
               "sh", "-c", "echo $DISPLAY $XAUTHORITY $DBUS_SESSION_BUS_ADDRESS; read -r _"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as server:
        names = "DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"
        yield dict(os.environ, **dict(zip(names, server.stdout.readline().split())),
                   GDK_BACKEND="x11", GSK_RENDERER="cairo", G_DEBUG="fatal-warnings",
                   GTK_A11Y="none", GSETTINGS_BACKEND="memory", ADW_DISABLE_PORTAL="1",
                   # GLib's table of names and GTK's file chooser both lose memory.
                   ASAN_OPTIONS="detect_leaks=0")


class Window:
    """Each check waits for the picture that it wants, so a slow machine only takes longer."""

    def __init__(self, env, argv, folder):
        self.env, self.last_look = env, folder / "last_look.png"
        self.process = subprocess.Popen(list(map(str, argv)), env=env, stdin=subprocess.DEVNULL)
        self.rest_pointer()
        self.focus("Ranktape")

    def do(self, *words):
        run("xdotool", *words, env=self.env)

    def finds(self, title, *then):
        return not run("xdotool", "search", "--onlyvisible", "--name", title, *then, env=self.env,
                       status=None).returncode

    def focus(self, title):
        """There is no window manager to do it."""
        self.wait_for(lambda: self.finds(title, "windowfocus", "--sync"))

    def picture(self, crop=CHART):
        return Picture("import", "-silent", "-window", "root", "-crop", crop, env=self.env)

    def wait_for(self, give):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := give()):
            assert self.process.poll() is None, "trace-view has exited"
            if time.monotonic() > deadline:
                run("import", "-silent", "-window", "root", self.last_look, env=self.env)
                pytest.fail(f"the window never did what was wanted; see {self.last_look}")
            time.sleep(0.08)
        return result

    def until(self, wanted, crop=CHART):
        return self.wait_for(lambda: wanted(picture := self.picture(crop)) and picture)

    def rest_pointer(self):
        self.do("mousemove", 300, 20)

    def click(self, x, y):
        self.do("mousemove", x, y, "click", 1)
        self.rest_pointer()

    def enter(self, text):
        self.do("type", "--delay", 1, text)
        self.do("key", "Return")

    def choose_file(self, key, title, path):
        self.do("key", key)
        self.focus(title)
        self.do("key", "ctrl+l", "ctrl+a")
        self.enter(path)
        self.wait_for(lambda: not self.finds(title))
        self.focus("Ranktape")

    def export(self, path):
        self.choose_file("ctrl+e", "Export", path)
        self.wait_for(path.exists)
        return path

    def close(self):
        try:
            if self.process.poll() is None:
                self.do("key", "ctrl+q")
            assert self.process.wait(PATIENCE_S) == 0
        finally:
            self.process.kill()


@pytest.fixture
def open_window(tools, display, tmp_path):
    windows = []

    def start(*words):
        env = dict(display, XDG_CONFIG_HOME=str(tmp_path / "config"),
                   XDG_DATA_HOME=str(tmp_path / "data"), XDG_CACHE_HOME=str(tmp_path / "cache"))
        argv = [tools.view, *words, "--size", "1280x720", "--theme", "light"]
        windows.append(Window(env, argv, tmp_path))
        return windows[-1]

    yield start
    for window in windows:
        window.close()
