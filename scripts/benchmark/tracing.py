"""What the tracer costs, and how true its estimates are."""

import re
import time
from operator import attrgetter
from pathlib import Path

from .harness import ROOT, Bench, Command

PATTERNS = ("halo", "collective", "random")


def least_of_each(rounds: list[list[float]]) -> list[float]:
    return [min(turns) for turns in zip(*rounds)]


def show_added(bench: Bench, program: Command) -> None:
    """The program prints the nanoseconds of one of its steps."""
    rounds = [[float(bench.launch(program, 1, tracer)) for tracer in ("none", "run")]
              for _ in range(bench.repeats)]
    plain_ns, ours_ns = least_of_each(rounds)
    bench.show(f"added to each ({plain_ns:.0f} ns), ns", ours_ns - plain_ns)


def recording(bench: Bench, pattern: str, ranks: int) -> None:
    print(f"{pattern}: 10 million calls on {ranks} rank{'s' * (ranks > 1)}")
    tracers = ("none", "run", "calls_trace")
    rounds = [[bench.program(pattern, ranks, tracer) for tracer in tracers]
              for _ in range(bench.repeats)]
    plain, ours, peer = (min(runs, key=attrgetter("call_ns")) for runs in zip(*rounds))
    reads_ns = min(run.two_reads_ns for runs in rounds for run in runs)
    added_ns, peer_ns = ours.call_ns - plain.call_ns, peer.call_ns - plain.call_ns
    is_random = pattern == "random"
    bench.show("untraced, ns a call", plain.call_ns)
    bench.show("added, ns a call", added_ns)
    bench.show("added by EZTrace, ns a call", peer_ns)
    bench.show(f"added / two counter reads ({reads_ns:.1f} ns)", added_ns / reads_ns,
               at_most=2.5 if is_random else 1.6)
    bench.show("added by EZTrace / added", peer_ns / added_ns, at_least=5)
    bench.show("added memory, MiB a rank", ours.peak_mib - plain.peak_mib, at_most=16)
    bench.show("recording, bytes a call", bench.size_bytes("run/*/*") / ours.calls,
               at_most=10 if is_random else 4)

    merge, reading = bench.best([bench.merge, "run"],
                                ["otf2-print", "--silent", "calls_trace/eztrace_log.otf2"])
    bench.show("with the timeline, bytes a call", bench.size_bytes("run/*/*") / ours.calls,
               at_most=24 if is_random else 12)
    bench.show("merge, s", merge.seconds, at_most=0.7)
    bench.show("merge, MiB", merge.peak_mib, at_most=256)
    bench.show(f"merge / otf2-print ({reading.seconds:.2f} s)", merge.seconds / reading.seconds,
               at_most=0.5)


def fortran(bench: Bench) -> None:
    print("collective: 10 million calls on 1 rank, through mpi_f08")
    bench.run(["mpif90", "-O2", ROOT / "scripts/benchmark/reduce.f90", "-o", "reduce"])
    show_added(bench, ["./reduce"])


def python(bench: Bench) -> None:
    print("a barrier on 1 rank, through mpi4py, at the end of a script of 1,000 lines")
    (bench.folder / "long.py").write_text(
        "import timeit\nfrom mpi4py.MPI import COMM_WORLD as world\n"
        + "rank = world.rank\n" * 1000 + "start = timeit.default_timer()\n"
        "for _ in range(10**6): world.Barrier()\nprint(1000 * (timeit.default_timer() - start))\n")
    show_added(bench, ["/usr/bin/python3", "long.py"])


def polls(bench: Bench) -> None:
    print("failed polls")
    rounds = [[bench.program("polls", 1, tracer).call_ns for tracer in ("none", "run")]
              for _ in range(bench.repeats)]
    plain_ns, ours_ns = least_of_each(rounds)
    bench.show("added to each of 10 million in a row, ns", ours_ns - plain_ns, at_most=10)
    for name, work_ns in (("1 us", 1000), ("100 us", 100_000), ("10 ms", 10_000_000)):
        program: Command = [bench.build / "scripts/benchmark/calls", "work", work_ns]
        words = bench.launch(program, 1, "run").split()
        work_s, loop_s = float(words[1]), int(words[3]) * float(words[4]) / 1e9
        polls_s = next(float(row["time_s"]) for row in bench.table("run", "calls")
                       if row["call"] == "MPI_Test")
        bench.show(f"polls' time with {name} of work, % of the run", 100 * polls_s / loop_s)
        bench.show("  work taken for MPI, % of the run",
                   100 * max(work_s - (loop_s - polls_s), 0) / loop_s, at_most=2)


def prepare_hpcc(bench: Bench) -> None:
    example = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    (bench.folder / "hpccinf.txt").write_text(re.sub(r"(?m)^2 +Ps", "1 Ps", example))


def hpcc(bench: Bench) -> None:
    print("hpcc, N=1000, on 2 ranks")
    prepare_hpcc(bench)
    for _ in range(3 * bench.repeats):
        bench.launch(["hpcc"], 2, "none")
        bench.launch(["hpcc"], 2, "run")
    results = (bench.folder / "hpccoutf.txt").read_text()
    times = [float(time) for time in re.findall(r"MPIRandomAccess_time=(\S+)", results)]
    bench.show("RandomAccess, traced / untraced", min(times[1::2]) / min(times[::2]),
               at_most=1.3)
    bench.show("recording, MB", bench.size_bytes("run/*/*") / 1e6, at_most=1)


def startup(bench: Bench) -> None:
    print("a program that makes no calls, on 2 ranks")
    for family, suffix in (("openmpi", ""), ("mpich", "-mpich")):
        program: Command = [bench.build / f"tests/programs/hazards{suffix}", "nothing"]
        launcher: Command = [f"mpirun.{family}", "-np", 2, "env"]
        preload = f"LD_PRELOAD={bench.build}/tracer/libtrace.so"
        rounds = []
        for _ in range(bench.repeats):
            # The kernel keeps its counters ready for a second, as it would not for a real job.
            time.sleep(1.2)
            rounds.append([bench.run([*launcher, *settings, *program]).seconds
                           for settings in ((), (preload,))])
        plain_s, ours_s = least_of_each(rounds)
        bench.show(f"added to start-up and finish with {family}, ms", 1000 * (ours_s - plain_s),
                   at_most=50)


def callers(bench: Bench) -> None:
    print("collective: 10 million calls on 1 rank, with TRACE_CALLERS=3")
    rounds = [[bench.program("callers", 1, tracer, "TRACE_CALLERS=3").call_ns
               for tracer in ("none", "run")] for _ in range(bench.repeats)]
    plain_ns, ours_ns = least_of_each(rounds)
    bench.show("added, ns a call", ours_ns - plain_ns, at_most=200)


def sampling(bench: Bench) -> None:
    print("sampling")
    program: Command = [bench.build / "scripts/benchmark/calls", "gaps", 2]
    rounds = [[float(bench.launch(program, 1, tracer).split()[1]) for tracer in ("none", "run")]
              for _ in range(bench.repeats)]
    plain, ours = least_of_each(rounds)
    bench.show("time taken from the program, %", 100 * (ours - plain), at_most=1)

    errors: dict[str, float] = {}
    for scenario in ("phases", "mixed") * bench.repeats:
        program = [bench.build / "tests/programs/sampled-optimised", scenario]
        own = dict(map(str.split, bench.launch(program, 1, "run").splitlines()))
        for row in bench.table("run", "functions"):
            if (name := row["function"]) in own:
                found_s = float(row["total_off_cpu_s" if name == "sleeps" else "total_s"])
                errors[name] = max(errors.get(name, 0), abs(found_s / float(own[name]) - 1))
    bench.show("worst error of a second's computing, %", 100 * errors["computes"], at_most=5)
    bench.show("the same in system calls, %", 100 * errors["calls_kernel"], at_most=5)
    bench.show("the same asleep, %", 100 * errors["sleeps"])
    bench.show("the same where two take turns every 1 to 2 ms, %",
               100 * max(errors["user_part"], errors["read_zeros"]))
    # The program fails if a wait ends early.
    bench.launch([bench.build / "tests/programs/sampled-optimised", "waits"], 1, "run")


def openmp(bench: Bench) -> None:
    print("OpenMP: empty parallel regions on 2 threads")
    show_added(bench, ["--bind-to", "none", bench.build / "scripts/benchmark/regions"])


def record_part(bench: Bench) -> None:
    for ranks in (1, 2):
        for pattern in PATTERNS:
            recording(bench, pattern, ranks)
    fortran(bench)
    python(bench)


def poll_part(bench: Bench) -> None:
    polls(bench)
    hpcc(bench)
    startup(bench)


def sample_part(bench: Bench) -> None:
    sampling(bench)
    callers(bench)
    openmp(bench)
