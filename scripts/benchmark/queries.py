"""Tables of a large timeline."""

from .harness import CALLS, Bench, Command

LARGE_RUNS = (("halo", 4), ("halo", 64), ("random", 64), ("halo", 1024))


def tables(bench: Bench) -> None:
    stats: Command = [bench.stats, "large", "--format", "csv"]
    elapsed_s = float(bench.summary("large")["elapsed_s"])
    middle = ["--from", f"{0.31 * elapsed_s}s", "--to", f"{0.77 * elapsed_s}s"]
    for table in ("summary", "calls", "messages"):
        whole, part = bench.best([*stats, "--table", table], [*stats, "--table", table, *middle])
        bench.show(f"{table}, s", whole.seconds, at_most=0.2)
        bench.show(f"{table} with --from and --to, s", part.seconds, at_most=0.2)


def queries(bench: Bench, pattern: str, ranks: int) -> None:
    print(f"{pattern}: 100 million synthetic calls on {ranks} ranks")
    bench.synthesize("large", pattern, ranks, 10 * CALLS)
    merge = bench.run([bench.merge, "large"])
    bench.show("merge, s", merge.seconds)
    bench.show("merge, MiB", merge.peak_mib, at_most=256)
    tables(bench)


def query_part(bench: Bench) -> None:
    for pattern, ranks in LARGE_RUNS:
        queries(bench, pattern, ranks)
