"""Paraver views, beside paramedir if it is installed."""

import shutil

from .harness import CALLS, Bench, Command
from .paraver import MPI_PROFILE


def window(function: str, types: str = "50000001 50000005", more: str = "") -> str:
    return (f"window_name w\nwindow_type single\n{more}"
            f"window_selected_functions {{ 2, {{ {{thread, {function}}}, "
            f"{{evt_type, [x,y]}} }} }}\nwindow_filter_module evt_type 2 {types}\n")


def table(statistic: str, control: int = 1, data: int = 1) -> str:
    return (f"< NEW ANALYZER2D >\nAnalyzer2D.ControlWindow: {control}\n"
            f"Analyzer2D.DataWindow: {data}\nAnalyzer2D.Statistic: {statistic}\n"
            "Analyzer2D.HideCols: True\nAnalyzer2D.ComputeYScale: True\n")


# Each is built as one of the views that Paraver ships.
VIEWS = {
    "MPI profile": MPI_PROFILE,
    "useful duration": window("State Record Dur.",
                              more="window_color_mode window_in_null_gradient_mode\n")
    + table("Time"),
    "parallelism": window("Useful", more="window_level appl\n")
    + table("Average value").replace("Scale: True", "Scale: False") + "Analyzer2D.Maximum: 1e6\n",
    "call duration": window("Int. Between Evt") + window("Last Evt Val")
    + "window_name d\nwindow_type composed\nwindow_operation product\nwindow_identifiers 1 2\n"
    + window("Last Evt Val") + table("Average value", 4, 3),
    "bytes by partner": window("Last Evt Val") + table("Bytes sent"),
}


def command(bench: Bench, trace: str, name: str) -> Command:
    (bench.folder / "view.cfg").write_text(VIEWS[name])
    return [bench.stats, trace, "--cfg", "view.cfg", "-f", "csv"]


def time_views(bench: Bench, trace: str, names: list[str], at_most_s: float | None) -> None:
    bench.run([bench.merge, trace])
    for name in names:
        [best] = bench.best(command(bench, trace, name))
        bench.show(f"{name}, s", best.seconds, at_most=at_most_s)
        bench.show(f"{name}, MiB", best.peak_mib, at_most=256)


def beside_paramedir(bench: Bench) -> None:
    """It holds a whole trace in memory, so this one is smaller."""
    print(f"Views: an MPI profile of {CALLS // 5:,} calls, beside paramedir")
    bench.synthesize("large", "halo", 16, CALLS // 5)
    bench.run([bench.build / "tools/trace-export", "large", "-o", "large.prv"])
    ours = command(bench, "large.prv", "MPI profile")
    merged, indexed, theirs = bench.best([bench.merge, "large.prv"], ours,
                                         ["paramedir", "large.prv", "view.cfg", "view.txt"])
    bench.show("paramedir's time / ours, indexed", theirs.seconds / indexed.seconds, at_least=50)
    bench.show("paramedir's time / ours, from the bare .prv",
               theirs.seconds / (merged.seconds + indexed.seconds), at_least=10)


def views_part(bench: Bench) -> None:
    print(f"Views: a recording of {CALLS:,} calls on 16 ranks")
    bench.synthesize("large", "halo", 16, CALLS)
    time_views(bench, "large", list(VIEWS), 0.7)
    print("Views: the same as a .prv")
    bench.run([bench.build / "tools/trace-export", "large", "-o", "large.prv"])
    time_views(bench, "large.prv", list(VIEWS), 0.7)
    print("Views: the same on 100,000 ranks")
    bench.synthesize("large", "halo", 100_000, CALLS)
    time_views(bench, "large", ["MPI profile", "parallelism"], None)
    if shutil.which("paramedir"):
        beside_paramedir(bench)
    for path in bench.folder.glob("large.*"):
        path.unlink()
