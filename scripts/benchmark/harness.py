"""Runs and times commands, and shows each figure beside its target."""

import csv
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
CALLS = 10_000_000
Command = Sequence[str | Path | int]


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mib: float
    output: str


@dataclass(frozen=True)
class Measured:
    """What scripts/benchmark/calls prints."""

    calls: int
    call_ns: float
    two_reads_ns: float
    peak_mib: float


class Bench:
    def __init__(self, build: Path, folder: Path, repeats: int) -> None:
        self.build, self.folder, self.repeats = build, folder, repeats
        self.merge, self.stats = build / "tools/trace-merge", build / "tools/trace-stats"
        self.missed = 0

    def run(self, command: Command, keep_output: bool = True) -> Run:
        """GNU time gives the peak memory: that of a child of ours would start from our own."""
        usage = self.folder / "usage"
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", str(usage), *map(str, command)], cwd=self.folder, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
            stderr=subprocess.PIPE, timeout=600, check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return Run(seconds, int(usage.read_text()) / 1024, done.stdout or "")

    def best(self, *commands: Command) -> list[Run]:
        rounds = [[self.run(command, False) for command in commands] for _ in range(self.repeats)]
        return [min(runs, key=attrgetter("seconds")) for runs in zip(*rounds)]

    def show(self, name: str, value: float, at_most: float | None = None,
             at_least: float | None = None) -> None:
        is_missed = (at_most is not None and value > at_most) or (
            at_least is not None and value < at_least)
        target = (f"at most {at_most:.4g}" if at_most is not None
                  else f"at least {at_least:g}" if at_least else "")
        # A tracer cannot save time: the machine changed speed between the contenders.
        verdict = "UNCLEAR" if target and value < 0 else "MISSED" if is_missed else ""
        self.missed += bool(verdict)
        print(f"  {name:58} {value:9.3f}  {target:14}{verdict}".rstrip(), flush=True)

    def prefix(self, tracer: str) -> Command:
        """A tracer is named by the folder that it writes."""
        prefixes: dict[str, Command] = {
            "none": [],
            "run": ["-x", f"LD_PRELOAD={self.build}/tracer/libtrace.so"],
            "calls_trace": ["eztrace", "-t", "openmpi"],
        }
        return prefixes[tracer]

    def launch(self, program: Command, ranks: int, tracer: str, *settings: str) -> str:
        shutil.rmtree(self.folder / tracer, ignore_errors=True)
        options = [word for setting in settings for word in ("-x", setting)]
        return self.run(["mpirun", "-np", ranks, *options, *self.prefix(tracer), *program]).output

    def program(self, pattern: str, ranks: int, tracer: str, *settings: str) -> Measured:
        output = self.launch([self.build / "scripts/benchmark/calls", pattern, CALLS // ranks],
                             ranks, tracer, *settings)
        calls, call_ns, reads_ns, peak_kib = output.partition("measured")[2].split()[:4]
        return Measured(int(calls) * ranks, float(call_ns), float(reads_ns), int(peak_kib) / 1024)

    def size_bytes(self, pattern: str) -> int:
        return sum(path.stat().st_size for path in self.folder.glob(pattern))

    def table(self, trace: str, name: str) -> list[dict[str, str]]:
        text = self.run([self.stats, trace, "-t", name, "-f", "csv"]).output
        return list(csv.DictReader(text.splitlines()))

    def summary(self, trace: str) -> dict[str, str]:
        return {row["metric"]: row["value"] for row in self.table(trace, "summary")}

    def synthesize(self, name: str, pattern: str, ranks: int, calls: int, *more: int) -> None:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        self.run([self.build / "tests/synthesize", name, pattern, ranks, calls // ranks, *more])
