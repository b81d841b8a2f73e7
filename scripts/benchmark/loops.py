"""The analysis of loops: its error beside llvm-mca's, its advice, and its speed."""

import csv
import glob
import os
import re
import shutil
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from .harness import ROOT, Bench

KERNELS = ROOT / "scripts/benchmark/kernels"
NATIVE = "-march=native -fno-math-errno"
BUILDS = (
    *(("gcc", flags) for flags in ("-O0", "-O2", "-O3", f"-O3 {NATIVE}", f"-Ofast {NATIVE}")),
    *(("clang", flags) for flags in ("-O1", "-O2", f"-Ofast {NATIVE}")),
    *(("gfortran", flags) for flags in ("-O0", "-O2", "-O3", f"-Ofast {NATIVE}")),
)
LIBRARIES = ("liblammps.so.0", "libgromacs.so.7", "openblas-pthread/libopenblas.so.0")


@dataclass(frozen=True)
class Timed:
    name: str
    is_held_out: bool
    measured: float
    ours: float
    theirs: float


def cqa(bench: Bench, binary: str, table: str, *options: str) -> list[dict[str, str]]:
    text = bench.run([bench.build / "tools/trace-cqa", binary, "-t", table, "-f", "csv", *options])
    return list(csv.DictReader(text.output.splitlines()))


def build(bench: Bench, compiler: str, source: Path, flags: str, library: str) -> None:
    bench.run([compiler, "-g", "-shared", "-fPIC", *flags.split(), source, "-o", library, "-lm",
               *["-ffree-line-length-none"] * (compiler == "gfortran")])


def time_loops(bench: Bench, library: str, names: list[str], *options: str) -> list[list[str]]:
    text = bench.run([bench.build / "scripts/benchmark/time-loops", *options, library, *names])
    return [line.split() for line in text.output.splitlines()]


def simulate(bench: Bench, cpu: str, instructions: list[str]) -> float:
    (bench.folder / "loop.s").write_text(
        "".join(re.sub(r" <.*", "", text) + "\n" for text in instructions))
    text = bench.run(["llvm-mca-19", f"-mcpu={cpu}", "-iterations=300", "--all-views=0",
                      "--summary-view", "--skip-unsupported-instructions=any", "loop.s"]).output
    return int(re.findall(r"Total Cycles: +(\d+)", text)[0]) / 300


def time_build(bench: Bench, compiler: str, flags: str) -> list[Timed]:
    """Stepping through a kernel tells which machine loop runs, and how often."""
    source = KERNELS / ("kernels.F90" if compiler == "gfortran" else "kernels.c")
    names = re.findall(r"(?m)^(?:KERNEL|BEGIN)\((\w+)", source.read_text())
    build(bench, compiler, source, flags, "./kernels.so")
    reached: dict[str, dict[str, int]] = defaultdict(dict)
    for name, address, count in time_loops(bench, "./kernels.so", names, "--count"):
        reached[name][address] = int(count)
    loops = {row["loop"]: row for row in cqa(bench, "./kernels.so", "loops")}
    texts = {row["address"]: row["instruction"]
             for row in cqa(bench, "./kernels.so", "instructions")}
    timed = []
    for index, (name, cycles) in enumerate(time_loops(bench, "./kernels.so", names)):
        header = max((address for address in reached[name] if address in loops),
                     key=reached[name].__getitem__)
        passes, loop = reached[name][header], loops[header]
        usual = [texts[address] for address, count in reached[name].items()
                 if 2 * count >= passes and address in texts]
        timed.append(Timed(f"{name}, {compiler} {flags.replace(NATIVE, 'native')}", index % 3 == 2,
                           float(cycles) / passes, float(loop["cycles_per_iteration"]),
                           simulate(bench, loop["cpu"], usual)))
    return timed


def show_errors(bench: Bench, timed: list[Timed], is_held_out: bool) -> None:
    chosen = [loop for loop in timed if loop.is_held_out == is_held_out]
    print(f"{len(chosen)} loops that were {'held out of' if is_held_out else 'used in'} tuning")
    ours = [100 * abs(loop.ours / loop.measured - 1) for loop in chosen]
    theirs = [100 * abs(loop.theirs / loop.measured - 1) for loop in chosen]
    bench.show("mean error, %", statistics.mean(ours), at_most=13 if is_held_out else None)
    bench.show("median error, %", statistics.median(ours), at_most=5 if is_held_out else None)
    bench.show("llvm-mca's mean error, %", statistics.mean(theirs))
    bench.show("llvm-mca's median error, %", statistics.median(theirs))
    bench.show("our mean error / llvm-mca's", statistics.mean(ours) / statistics.mean(theirs),
               at_most=0.5 if is_held_out else None)


def accuracy_part(bench: Bench) -> None:
    """Only a CPU without figures of its own is calibrated first, as its user would."""
    os.environ["XDG_CONFIG_HOME"] = str(bench.folder / "config")
    calibration = bench.run([bench.build / "tools/trace-cqa", "--calibrate"])
    print("Loops: calibration")
    bench.show("s", calibration.seconds, at_most=60)
    if any(bench.folder.glob("config/ranktape/znver[35].txt")):
        shutil.rmtree(bench.folder / "config")
    timed = [loop for compiler, flags in BUILDS for loop in time_build(bench, compiler, flags)]
    print("The worst of the loops for tuning: measured, ours and llvm-mca's cycles")
    tuning = sorted((loop for loop in timed if not loop.is_held_out),
                    key=lambda loop: -abs(loop.ours / loop.measured - 1))
    for loop in tuning[:5]:
        print(f"  {loop.name:58} {loop.measured:9.2f} {loop.ours:7.2f} {loop.theirs:7.2f}")
    show_errors(bench, timed, False)
    show_errors(bench, timed, True)


def advice_part(bench: Bench) -> None:
    print("Advice: the predicted and the measured gain from following it")
    build(bench, "gcc", KERNELS / "advised.c", "-O2", "./before.so")
    cpu = cqa(bench, "./before.so", "loops")[0]["cpu"]
    os.environ["OMP_NUM_THREADS"] = "2"
    for row in csv.DictReader((KERNELS / "advice.csv").read_text().splitlines()):
        kind, name = row["kind"], "d_" + row["kind"]
        before, added = (row[key].replace("CPU", "native") for key in ("built with", "advice adds"))
        build(bench, "gcc", KERNELS / "advised.c", before, "./before.so")
        build(bench, "gcc", KERNELS / "advised.c", f"{before} {added} -DADVISED", "./after.so")
        advice = cqa(bench, "./before.so", "advice", "--function", name, "--cores", "2",
                     "--cpu", cpu)
        predicted = max(float(own["gain"]) for own in advice if own["kind"] == kind)
        old, new = (float(time_loops(bench, library, [name])[0][1])
                    for library in ("./before.so", "./after.so"))
        bench.show(f"{kind} (predicted {predicted:.2f})", old / new, at_least=1)
    del os.environ["OMP_NUM_THREADS"]


def library_speed(bench: Bench, path: str) -> None:
    print(f"{Path(path).name}: every loop")
    command = bench.build / "tools/trace-cqa"
    ours, theirs = bench.best([command, path, "-f", "csv"], ["objdump", "-d", path])
    loops = cqa(bench, path, "loops")
    bench.show(f"time for {len(loops):,} loops / objdump -d's ({theirs.seconds:.1f} s)",
               ours.seconds / theirs.seconds, at_most=1)
    bench.show("MiB", ours.peak_mib, at_most=1024)
    name = loops[len(loops) // 2]["function"]
    bench.show("one function, s", bench.best([command, path, "--function", name])[0].seconds,
               at_most=0.1)


def hot_loops_speed(bench: Bench) -> None:
    print("LAMMPS's melt on 2 ranks")
    melt = Path("/usr/share/lammps/examples/melt/in.melt").read_text()
    (bench.folder / "in.melt").write_text(re.sub(r"(?m)^run.*", "run 4000", melt))
    bench.launch(["lmp", "-in", "in.melt", "-log", "none"], 2, "run")
    bench.run([bench.merge, "run"])
    next(bench.folder.glob("run/*/loops.json")).unlink()
    bench.show("the first `loops`, s", bench.run([bench.stats, "run", "-t", "loops"]).seconds,
               at_most=1)
    bench.show("a later one, s", bench.best([bench.stats, "run", "-t", "loops"])[0].seconds)


def loops_part(bench: Bench) -> None:
    for name in LIBRARIES:
        library_speed(bench, glob.glob(f"/usr/lib/*-linux-gnu/{name}")[0])
    hot_loops_speed(bench)
