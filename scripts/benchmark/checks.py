"""trace-check's MPI checks."""

from .harness import CALLS, Bench
from .waits import RUNS


def check_part(bench: Bench) -> None:
    check = bench.build / "tools/trace-check"
    for pattern, ranks in RUNS:
        print(f"{pattern}: 100 million synthetic calls on {ranks:,} ranks")
        bench.synthesize("large", pattern, ranks, 10 * CALLS)
        bench.run([bench.merge, "large"])
        (run,) = bench.best([check, "large", "--again"])
        bench.show(f"checking ({run.peak_mib:.0f} MiB), million calls a second", 100 / run.seconds,
                   at_least=10)

    print("a deadlock of 100,000 ranks, after 10 million calls")
    bench.synthesize("large", "deadlock", 100_000, CALLS)
    bench.run([bench.merge, "large"])
    run = bench.run([bench.stats, "large", "-t", "problems", "-f", "csv"])
    bench.show(f"finding it ({run.peak_mib:.0f} MiB), s", run.seconds)
    bench.show("ranks in its cycle", run.output.count("\ndeadlock,"), at_least=100_000)
