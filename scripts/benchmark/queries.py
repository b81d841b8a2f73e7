"""Tables and pictures of a large timeline."""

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


def first_picture(bench: Bench) -> None:
    view = bench.build / "viewer/trace-view"
    tiny, large = bench.best([view, "tiny", "--exit-after-first-frame"],
                             [view, "large", "--exit-after-first-frame"])
    bench.show(f"first picture / that of a tiny trace ({tiny.seconds:.2f} s)",
               large.seconds / tiny.seconds, at_most=1.5)


def pictures(bench: Bench) -> None:
    first_picture(bench)
    runs = [bench.run([bench.build / "viewer/frame-bench", "large"]) for _ in range(bench.repeats)]
    sweeps = [{name: float(value) for name, value in map(str.split, run.output.splitlines())}
              for run in runs]
    frames = min(sweeps, key=lambda sweep: sweep["max_ms"])
    bench.show("median frame, ms", frames["median_ms"])
    bench.show("slowest frame, ms", frames["max_ms"], at_most=8)
    bench.show("share of frames first drawn coarse", frames["coarse_frames"] / frames["frames"])
    bench.show("longest refinement in the background, ms", frames["refine_max_ms"])
    bench.show("all zooms, MiB", runs[0].peak_mib)


def queries(bench: Bench, pattern: str, ranks: int) -> None:
    print(f"{pattern}: 100 million synthetic calls on {ranks} ranks")
    bench.synthesize("tiny", pattern, 4, 400)
    bench.run([bench.merge, "tiny"])
    bench.synthesize("large", pattern, ranks, 10 * CALLS)
    merge = bench.run([bench.merge, "large"])
    bench.show("merge, s", merge.seconds)
    bench.show("merge, MiB", merge.peak_mib, at_most=256)
    tables(bench)
    pictures(bench)


def query_part(bench: Bench) -> None:
    for pattern, ranks in LARGE_RUNS:
        queries(bench, pattern, ranks)
