"""Reading and writing Paraver traces, beside paramedir if it is installed."""

import random
import shutil

from .harness import CALLS, Bench

MPI_PROFILE = """ConfigFile.Version: 3.4
ConfigFile.NumWindows: 1
< NEW DISPLAYING WINDOW calls >
window_name calls
window_type single
window_id 1
window_level thread
window_begin_time_relative 0
window_end_time_relative 1
window_selected_functions { 2, { {thread, Last Evt Val}, {evt_type, [x,y]} } }
window_filter_module evt_type 2 50000001 50000005
< NEW ANALYZER2D >
Analyzer2D.Name: profile
Analyzer2D.ControlWindow: 1
Analyzer2D.DataWindow: 1
Analyzer2D.Statistic: Time
Analyzer2D.AnalysisLimits: Alltrace
Analyzer2D.ComputeYScale: False
Analyzer2D.Minimum: 0
Analyzer2D.Maximum: 200
Analyzer2D.Delta: 1
"""


def write_counted_trace(bench: Bench, name: str, size_bytes: int) -> None:
    """A ring of 16 ranks as Extrae records it: eight counters on each event, and three callers."""
    rng = random.Random(1)
    types = [42000050, 42000059, 42000000, 42000002, 42000008, 42000055, 42000046, 42001047]
    counts = ["".join(f":{kind}:{rng.randrange(10 ** rng.randrange(1, 7))}" for kind in types)
              for _ in range(1009)]
    callers = "".join(f":7000000{depth}:{depth + 3}:8000000{depth}:{depth + 50}"
                      for depth in (1, 2, 3))
    with (bench.folder / name).open("w") as out:
        out.write(f"#Paraver (01/01/2026 at 00:00):0_ns:1(16):1:16({','.join(['1:1'] * 16)})\n")
        now, written = 10 ** 9, 0
        while written < size_bytes:
            entries, exits = [], []
            for task in range(1, 17):
                place, peer = f"{task}:1:{task}:1", task % 16 + 1
                begin, end = now + 100 * task + rng.randrange(99), now + 5000 + 100 * task
                entries.append(f"1:{place}:{begin}:{end}:16\n"
                               f"2:{place}:{begin}:50000001:41{rng.choice(counts)}{callers}\n")
                exits.append(f"1:{place}:{end}:{now + 20000}:1\n"
                             f"2:{place}:{end}:50000001:0{rng.choice(counts)}\n"
                             f"3:{place}:{begin}:{end}:{peer}:1:{peer}:1:{now + 100 * peer + 99}:"
                             f"{now + 5000 + 100 * peer}:8192:1\n")
            written += out.write("".join(entries + exits))
            now += 20000


def read_trace(bench: Bench, name: str) -> None:
    size_mb = bench.size_bytes(name) / 1e6
    [read] = bench.best([bench.merge, name])
    bench.show(f"read {size_mb:.0f} MB, MB/s", size_mb / read.seconds, at_least=500)
    bench.show("read, MiB", read.peak_mib, at_most=256)


def beside_paramedir(bench: Bench) -> None:
    print("an MPI profile from a bare .prv, beside paramedir")
    bench.synthesize("large", "halo", 16, CALLS // 5)
    bench.run([bench.build / "tools/trace-export", "large", "-o", "large.prv"])
    (bench.folder / "profile.cfg").write_text(MPI_PROFILE)
    size_mb = bench.size_bytes("large.prv") / 1e6
    ours, theirs = bench.best([bench.merge, "large.prv"],
                              ["paramedir", "large.prv", "profile.cfg", "profile.txt"])
    bench.show("paramedir, MB/s", size_mb / theirs.seconds)
    bench.show("paramedir, MiB", theirs.peak_mib)
    bench.show("paramedir's time / ours", theirs.seconds / ours.seconds, at_least=10)


def paraver_part(bench: Bench) -> None:
    for ranks in (16, 100_000):
        print(f"Paraver: halo on {ranks:,} ranks")
        bench.synthesize("large", "halo", ranks, CALLS * 2 // 3)
        bench.run([bench.merge, "large"])
        [written] = bench.best([bench.build / "tools/trace-export", "large", "-o", "large.prv"])
        bench.show("write, MB/s", bench.size_bytes("large.prv") / 1e6 / written.seconds,
                   at_least=500)
        bench.show("write, MiB", written.peak_mib)
        read_trace(bench, "large.prv")
    print("Paraver: counters on every event")
    write_counted_trace(bench, "large.prv", 10 ** 9)
    read_trace(bench, "large.prv")
    if shutil.which("paramedir"):
        beside_paramedir(bench)
    for path in bench.folder.glob("large.*"):
        path.unlink()
