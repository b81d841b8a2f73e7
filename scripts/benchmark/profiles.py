"""Every table of trace-stats, on many calls and on many ranks."""

import re
import shutil

from .harness import CALLS, Bench

PASSES = ("call_sites", "message_sizes", "collectives", "busy_cores", "ranks")
WIDE_RANKS = 100_000


def profiles_part(bench: Bench) -> None:
    tables = re.findall(r"(?m)^(\w+):", bench.run([bench.stats, "--list"]).output)
    for pattern, ranks in (("halo", 16), ("halo", WIDE_RANKS)):
        print(f"{pattern}: each table of 10 million synthetic calls on {ranks} ranks")
        bench.synthesize("profiled", pattern, ranks, CALLS)
        # The first question merges, and finds the waits.
        calls = int(bench.summary("profiled")["calls"])
        peak_mib = 0.0
        for name in tables:
            [best] = bench.best([bench.stats, "profiled", "--table", name, "--format", "csv"])
            peak_mib = max(peak_mib, best.peak_mib)
            bench.show(f"{name}, s", best.seconds)
            if name in PASSES and ranks < WIDE_RANKS:
                bench.show(f"{name}, million calls a second", calls / best.seconds / 1e6,
                           at_least=30)
        bench.show("the most of any table, MiB", peak_mib)
        [compared] = bench.best([bench.stats, "profiled", "--compare", "profiled", "-t", "calls"])
        bench.show("calls with --compare, s", compared.seconds)
        shutil.rmtree(bench.folder / "profiled")
