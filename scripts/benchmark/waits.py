"""Waits, their causes, the critical path and replays."""

from .harness import CALLS, Bench

RUNS = (("halo", 4), ("halo", 1024), ("collective", 64), ("random", 64), ("halo", 100_000))


def sweeps(bench: Bench, pattern: str, ranks: int) -> None:
    print(f"{pattern}: 100 million synthetic calls on {ranks:,} ranks")
    bench.synthesize("large", pattern, ranks, 10 * CALLS)
    merge = bench.run([bench.merge, "large"])
    # With a range, only the table that is asked for is made, and nothing is kept.
    for table in ("waits", "causes", "critical_path", "replay"):
        (run,) = bench.best([bench.stats, "large", "-t", table, "-f", "csv", "--from", "1ns"])
        bench.show(f"{table} ({run.peak_mib:.0f} MiB), million calls a second", 100 / run.seconds,
                   at_least=10)
    first = bench.run([bench.stats, "large"])
    bench.show(f"the first summary ({first.seconds:.1f} s) / the merge",
               first.seconds / merge.seconds)
    summary, screen = bench.best([bench.stats, "large", "-t", "summary"], [bench.stats, "large"])
    bench.show("a later one, s", summary.seconds, at_most=0.2)
    bench.show("with the findings, s", screen.seconds)


def waits_part(bench: Bench) -> None:
    for pattern, ranks in RUNS:
        sweeps(bench, pattern, ranks)
