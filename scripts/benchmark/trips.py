"""How much counting trips slows a run."""

import glob
import re
import shutil
from pathlib import Path

from .harness import ROOT, Bench, Command

SHAPES = {
    "tight": "a loop of one cycle",
    "short": "2 trips an entry, in a counted loop",
    "medium": "64 trips an entry",
    "calling": "a loop that calls an empty function",
}


def slow_down(bench: Bench, title: str, program: Command) -> None:
    """The program prints its own time, as LAMMPS does."""
    bench.launch(program, 1, "run")
    shutil.rmtree(bench.folder / "profile", ignore_errors=True)
    (bench.folder / "run").rename(bench.folder / "profile")
    experiment = bench.build / "tests/experiment"
    bench.run([experiment, "plan", "profile", "plan"])
    pairs = [(bench.launch(program, 1, "none"), bench.launch(program, 1, "run", "TRACE_TRIPS=plan"))
             for _ in range(bench.repeats)]
    plain_s, counted_s = (min(float(output.partition("Loop time of")[2].split()[0])
                              for output in outputs) for outputs in zip(*pairs))
    bench.run([experiment, "attach", "profile", "plan", *glob.glob(f"{bench.folder}/run/*")])
    rows = bench.table("profile", "loop_trips")
    counted = sum(row["counted"] == "exact" for row in rows)
    bench.show(f"{title} ({counted} of {len(rows)} loops)",
               counted_s / plain_s if counted else -1, at_most=3)


def trips_part(bench: Bench) -> None:
    print("Counting trips: times as slow")
    bench.run(["mpicc", "-g", "-O2", ROOT / "scripts/benchmark/trips.c", "-o", "trips"])
    for shape, title in SHAPES.items():
        slow_down(bench, title, ["./trips", shape])
    melt = Path("/usr/share/lammps/examples/melt/in.melt").read_text()
    (bench.folder / "in.melt").write_text(re.sub(r"(?m)^run.*", "run 1000", melt))
    slow_down(bench, "LAMMPS's melt", ["lmp", "-in", "in.melt", "-log", "none"])
