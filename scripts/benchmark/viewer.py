"""The real window at 1920x1080: its first picture, its frames, its memory, and a slow link."""

import os
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from .harness import CALLS, Bench, Command

LARGE_RUNS = (("halo", 4, 10 * CALLS), ("random", 64, 10 * CALLS), ("halo", 1024, 100 * CALLS),
              ("halo", 100_000, 10 * CALLS))
OVERVIEW_S = 30


def family_mib(pid: int) -> float:
    """Proportional set sizes, so that a page which several processes share counts once."""
    total_mib = 0.0
    with suppress(OSError, IndexError):
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
        total_mib += int(rollup.split("\nPss:")[1].split()[0]) / 1024
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total_mib += sum(family_mib(int(child)) for child in children.read_text().split())
    return total_mib


def peak_mib(bench: Bench, command: Command, most_s: float) -> float:
    peak, deadline = 0.0, time.monotonic() + most_s
    with subprocess.Popen(list(map(str, command)), cwd=bench.folder, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as window:
        while window.poll() is None and time.monotonic() < deadline:
            peak = max(peak, family_mib(window.pid))
            time.sleep(0.05)
        window.terminate()
    return peak


def tour(bench: Bench, command: Command) -> dict[str, list[float]]:
    """The median, the 95th percentile and the most of each measure."""
    lines = bench.run([*command, "--time-tour"]).output.splitlines()
    return {name: list(map(float, values)) for name, *values in map(str.split, lines)}


def window(bench: Bench, run: str) -> None:
    view: Command = [bench.build / "viewer/trace-view", "--size", "1920x1080"]
    bench.show("peak memory of the first overview, with the analysis, MiB",
               peak_mib(bench, [*view, run], OVERVIEW_S), at_most=300)
    empty, first = bench.best([bench.build / "scripts/benchmark/empty-window"],
                              [*view, run, "--exit-after-first-frame"])
    bench.show(f"first picture after an empty window's ({empty.seconds:.2f} s), s",
               first.seconds - empty.seconds, at_most=0.3)
    near = tour(bench, [*view, run])
    bench.show("own work in a frame, 95th percentile, ms", near["frame_ms"][1], at_most=8)
    bench.show("own work in the slowest frame, ms", near["frame_ms"][2], at_most=50)
    bench.show("slowest zoom to its first picture, ms", near["first_ms"][2])
    bench.show("slowest zoom to its exact picture, ms", near["settle_ms"][2])
    bench.show("peak memory of the tour, MiB", peak_mib(bench, [*view, run, "--time-tour"], 600),
               at_most=300)
    link = shlex.join([sys.executable, str(Path(__file__).with_name("slow_link.py"))])
    far = tour(bench, [*view, f"far:{run}", "--ssh", link, "--server",
                       bench.build / "viewer/trace-serve"])
    bench.show("slow link: median zoom to its exact picture, ms", far["settle_ms"][0], at_most=200)
    bench.show("slow link: slowest zoom to its first picture, ms", far["first_ms"][2], at_most=200)
    bench.show("slow link: slowest zoom to its exact picture, ms", far["settle_ms"][2], at_most=200)
    bench.show("slow link: largest zoom, kB", far["zoom_kb"][2], at_most=200)


def use_plain_settings(bench: Bench) -> None:
    """The empty window gets the renderer that the viewer chooses, which starts soonest."""
    os.environ.update(GSK_RENDERER="cairo", GDK_DEBUG="gl-disable", GTK_A11Y="none",
                      XDG_CONFIG_HOME=str(bench.folder / "config"))


def viewer_part(bench: Bench) -> None:
    use_plain_settings(bench)
    for pattern, ranks, calls in LARGE_RUNS:
        print(f"{pattern}: the window on {calls:,} synthetic calls of {ranks:,} ranks")
        bench.synthesize("large", pattern, ranks, calls)
        bench.run([bench.merge, "large"])
        bench.run(["sync"])
        window(bench, "large")
