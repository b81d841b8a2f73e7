"""The merger on long runs, on wide runs, and spread over several processes."""

import csv
import json
import shutil

from .harness import CALLS, Bench, Command, Run

PATTERNS = ("halo", "all-to-all", "random")
MPIRUN: Command = ["mpirun", "--oversubscribe", "-np"]


def merge_once(bench: Bench, pattern: str, ranks: int, calls: int, *more: int) -> Run:
    bench.synthesize("large", pattern, ranks, calls, *more)
    bench.run(["sync"])
    return bench.run(["prlimit", "--nofile=1024", bench.merge, "large"])


def like_a_real_run(bench: Bench, pattern: str) -> None:
    """Both make the same number of messages: a real step of halo has no share of a reduction."""
    print(f"{pattern}: the generator beside a real run, on 64 ranks")
    calls = 3 * 5 * 8192
    shutil.rmtree(bench.folder / "run", ignore_errors=True)
    bench.run([*MPIRUN, 64, *bench.prefix("run"), bench.build / "scripts/benchmark/calls", pattern,
               calls])
    calls += calls // 50 + 1 if pattern == "halo" else 0
    bench.synthesize("large", pattern, 64, 64 * calls)
    real, made = bench.best([bench.merge, "run"], [bench.merge, "large"])
    counts = [{(row["sender"], row["receiver"]): int(row["count"])
               for row in bench.table(trace, "messages")} for trace in ("run", "large")]
    bench.show("messages, generated / real", sum(counts[1].values()) / sum(counts[0].values()),
               at_least=1, at_most=1)
    bench.show("pairs that talk, generated / real", len(counts[1]) / len(counts[0]), at_least=1,
               at_most=1)
    bench.show("bytes recorded, generated / real",
               bench.size_bytes("large/*.tape") / bench.size_bytes("run/*/*.tape"))
    bench.show("merge's time, generated / real", made.seconds / real.seconds)


def long_run(bench: Bench, pattern: str) -> None:
    print(f"{pattern}: a billion calls on 1,024 ranks")
    tenth = merge_once(bench, pattern, 1024, 10 * CALLS)
    whole = merge_once(bench, pattern, 1024, 100 * CALLS)
    bench.show("merge, s", whole.seconds, at_most=100)
    bench.show("merge, MiB", whole.peak_mib, at_most=1024)
    bench.show(f"time / that of a tenth ({tenth.seconds:.1f} s)", whole.seconds / tenth.seconds,
               at_most=12)
    bench.show(f"memory / that of a tenth ({tenth.peak_mib:.0f} MiB)",
               whole.peak_mib / tenth.peak_mib, at_most=2)
    bench.show("calls, s", bench.best([bench.stats, "large", "-t", "calls"])[0].seconds)


def wide_run(bench: Bench, pattern: str, ranks_per_clock: int = 100_000) -> None:
    machines = f", {ranks_per_clock} to a machine" if ranks_per_clock < 100_000 else ""
    print(f"{pattern}: 1,000 calls on each of 100,000 ranks{machines}")
    merge = merge_once(bench, pattern, 100_000, 10 * CALLS, 0, ranks_per_clock)
    bench.show("merge, s", merge.seconds, at_most=30)
    bench.show("merge, MiB", merge.peak_mib, at_most=2048)


def several_mergers(bench: Bench, pattern: str) -> None:
    print(f"{pattern}: 100 million calls on 1,024 ranks, by several mergers")
    bench.synthesize("large", pattern, 1024, 10 * CALLS)
    one, two = bench.best(*([*MPIRUN, count, "--bind-to", "hwthread", bench.merge, "large"]
                            for count in (1, 2)))
    bench.show(f"one merger ({one.seconds:.1f} s) / two, each with one thread",
               one.seconds / two.seconds, at_least=1.7)
    for count in (2, 8, 32):
        text = bench.run([*MPIRUN, count, bench.merge, "large", "--traffic"]).output
        rows = list(csv.DictReader(text.splitlines()))
        for column in ("read", "sent", "received"):
            bench.show(f"most {column} by one of {count}, MB",
                       max(int(row[f"{column}_bytes"]) for row in rows) / 1e6)


def flights_ns(bench: Bench) -> list[int]:
    lines = bench.run([bench.build / "tests/dump", "run"]).output.splitlines()
    return [line["received"] - line["sent"] for line in map(json.loads, lines) if "sent" in line]


def wrong_clocks(bench: Bench, name: str, program: Command) -> None:
    print(f"{name} on 2 ranks, with clocks 16 s and 100 ppm apart")
    bench.launch(program, 2, "run")
    true_ns = flights_ns(bench)
    paths = sorted(bench.folder.glob("run/*/*.tape"))
    for clock, (path, wrong) in enumerate(zip(paths, (("3.7", 0), ("-12.5", -100)))):
        bench.run([bench.build / "tests/skew", path, clock, *wrong])
    bench.run([bench.merge, "run"])
    bench.show("worst error, ns, beside the least latency",
               max(abs(new - old) for old, new in zip(true_ns, flights_ns(bench))),
               at_most=min(true_ns))
    bench.show("the bound in the summary, ns", 1e9 * float(bench.summary("run")["clock_error_s"]))


def mergers_part(bench: Bench) -> None:
    wrong_clocks(bench, "the example", [bench.build / "examples/halo"])
    wrong_clocks(bench, "LAMMPS", ["lmp", "-in", "/usr/share/lammps/examples/melt/in.melt"])
    for pattern in PATTERNS:
        like_a_real_run(bench, pattern)
        several_mergers(bench, pattern)


def long_part(bench: Bench) -> None:
    for pattern in PATTERNS:
        long_run(bench, pattern)


def wide_part(bench: Bench) -> None:
    for pattern in PATTERNS:
        wide_run(bench, pattern)
    wide_run(bench, "halo", 128)
