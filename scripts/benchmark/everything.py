"""Every table, export, import, report and picture, through each interface, and how it grows."""

import re
import shutil

from .harness import Bench, Command

SHAPES = {  # pattern, ranks and calls; then the same at ten times the size
    "tiny": (("halo", 4, 2_000), ("halo", 4, 20_000)),
    "long": (("halo", 4, 1_000_000), ("halo", 4, 10_000_000)),
    "wide": (("halo", 3_000, 600_000), ("halo", 30_000, 6_000_000)),
    "irregular": (("random", 37, 500_000), ("random", 37, 5_000_000)),
}
SEED = 20270102
FIGURES = ("timeline", "efficiency_tree", "finding_list", "matrix", "flame", "cores",
           "computing_duration", "call_duration", "now")
COLOURINGS = ("state", "function", "region", "wait", "duration", "call_duration")
SHOWN = 12
LUA_TABLE = """ranktape.table{name = "rows", help = "Rows", columns = {{"rows", "count", "rows"}},
    fill = function(trace, add) add(#trace:table("%s")) end}"""


def jobs(bench: Bench) -> dict[str, Command]:
    tools = bench.build / "tools"
    picture: Command = [bench.build / "viewer/trace-view", "all", "--screenshot", "out/x.png"]
    found: dict[str, Command] = {"check": [tools / "trace-check", "all"]}
    for table in re.findall(r"(?m)^(\w+):", bench.run([bench.stats, "--list"]).output):
        (bench.folder / f"{table}.lua").write_text(LUA_TABLE % table)
        found |= {f"{table}, command": [bench.stats, "all", "-t", table, "-f", "csv"],
                  f"{table}, Lua": [bench.stats, "all", "--script", f"{table}.lua"],
                  f"{table}, C": [bench.build / "scripts/benchmark/run-table", "all", table],
                  f"{table}, viewer": [*picture, "--view", table]}
    found |= {f"figure {name}, viewer": [*picture, "--view", name] for name in FIGURES}
    found |= {f"colour {name}, viewer": [*picture, "--colour", name] for name in COLOURINGS}
    for ending in ("html", "xlsx", "txt"):
        found[f"report {ending}"] = [tools / "trace-report", "all", "-o", f"out/x.{ending}"]
    for ending in ("prv", "prv.gz", "otf2", "pftrace"):
        found[f"export {ending}"] = [tools / "trace-export", "all", "-o", f"out/x.{ending}"]
        if ending != "pftrace":
            found[f"import {ending}"] = [bench.merge, f"out/x.{ending}"]
    return found


def time_jobs(bench: Bench, size: tuple[str, int, int], repeats: int) -> dict[str, float]:
    """On a run that is merged and analysed. The time to write a large file varies severalfold."""
    bench.synthesize("all", *size, SEED)
    shutil.rmtree(bench.folder / "out", ignore_errors=True)
    (bench.folder / "out").mkdir()
    bench.run([bench.build / "tools/trace-report", "all"])
    commands = jobs(bench)
    commands["reading"] = [bench.build / "examples/call_totals", "all"]
    return {name: min(bench.run(command, False).seconds for _ in range(
                bench.repeats if name.startswith(("export", "import")) else repeats))
            for name, command in commands.items()}


def everything_part(bench: Bench) -> None:
    for shape, sizes in SHAPES.items():
        small, large = (time_jobs(bench, size, 2 if shape == "tiny" else 1) for size in sizes)
        print(f"{shape}: {len(small) - 1} jobs; reading all calls takes {large['reading']:.3f} s")
        if shape == "tiny":
            batch = [name for name in small if "viewer" not in name]
            for name in sorted(batch, key=small.__getitem__, reverse=True)[:SHOWN]:
                bench.show(f"{name}, ms", 1000 * small[name], at_most=50)
            continue
        for name in sorted(large, key=large.__getitem__, reverse=True)[:2 * SHOWN]:
            bench.show(f"{name} ({large[name]:.2f} s) / reading", large[name] / large["reading"])
        growth = {name: large[name] / small[name] for name in large}
        for name in sorted(growth, key=growth.__getitem__, reverse=True)[:SHOWN // 2]:
            bench.show(f"{name}: time at ten times the size", growth[name], at_most=12)
