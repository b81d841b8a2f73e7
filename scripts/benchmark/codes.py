"""Debian's real codes: the same results traced as untraced, the cost, and every later step."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .harness import Bench, Command
from .running import MELT
from .tracing import prepare_hpcc

INPUTS = Path(__file__).with_name("inputs")
CAVITY = Path("/usr/share/doc/openfoam-examples/examples/incompressible/icoFoam/cavity/cavity")


@dataclass(frozen=True)
class Code:
    command: Command
    results: str  # a pattern for what it computes
    files: str = "output"  # where that stands
    ranks: int = 2


def edit(path: Path, old: str, new: str) -> None:
    path.write_text(re.sub(old, new, path.read_text()))


def lammps(bench: Bench) -> Code:
    (bench.folder / "in.melt").write_text(MELT.read_text().replace("250", "4000"))
    return Code(["lmp", "-in", "in.melt", "-log", "none"], r"(?m)^ +\d+ +[-\d. ]+$")


def gromacs(bench: Bench, ranks: int = 2, threads: int = 1) -> Code:
    os.environ["GMX_MAXBACKUP"] = "-1"
    shutil.copy(INPUTS / "water.top", bench.folder)
    bench.run(["gmx", "solvate", "-cs", "spc216", "-box", 3, 3, 3, "-o", "water.gro", "-p",
               "water.top"])
    bench.run(["gmx", "grompp", "-f", INPUTS / "water.mdp", "-c", "water.gro", "-p", "water.top"])
    return Code(["--bind-to", "none", "gmx_mpi", "mdrun", "-reprod", "-ntomp", threads],
                r"(?s).+", "confout.gro", ranks)


def espresso(_: Bench) -> Code:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    return Code(["pw.x", "-in", INPUTS / "silicon.in"], r"total energy += .*")


def openfoam(bench: Bench) -> Code:
    os.environ["WM_PROJECT_DIR"] = "/usr/share/openfoam"
    case = shutil.copytree(CAVITY, bench.folder / "cavity")
    edit(case / "system/blockMeshDict", r"\(20 20 1\)", "(100 100 1)")
    edit(case / "system/controlDict", r"(?m)^deltaT .*", "deltaT 0.001;")
    edit(case / "system/controlDict", r"(?m)^writeInterval .*", "writeInterval 500;")
    shutil.copy(INPUTS / "decomposeParDict", case / "system")
    bench.run(["blockMesh", "-case", case])
    bench.run(["decomposePar", "-case", case])
    return Code(["icoFoam", "-parallel", "-case", case], r"Solving for .*")


def hpcc(bench: Bench) -> Code:
    prepare_hpcc(bench)
    return Code(["hpcc"], r"(?m)^(?:Success|HPL_[RAXB]norm.|MPIRandomAccess\w*_Errors)=.*",
                "hpccoutf.txt")


def python(_: Bench) -> Code:
    return Code(["/usr/bin/python3", INPUTS / "relax.py"], r"sum .*")


CODES: dict[str, Callable[[Bench], Code]] = {
    "LAMMPS": lammps, "GROMACS": gromacs,
    "GROMACS with OpenMP": lambda bench: gromacs(bench, 1, 2),
    "Quantum ESPRESSO": espresso, "OpenFOAM": openfoam, "hpcc": hpcc, "mpi4py": python,
}


def run_once(bench: Bench, code: Code, tracer: str) -> tuple[float, str]:
    """The time, and a hash of the results."""
    shutil.rmtree(bench.folder / tracer, ignore_errors=True)
    (bench.folder / code.files).unlink(missing_ok=True)
    done = bench.run(["mpirun", "-np", code.ranks, *bench.prefix(tracer), *code.command])
    (bench.folder / "output").write_text(done.output)
    results = re.findall(code.results, (bench.folder / code.files).read_text())
    assert results, done.output
    return done.seconds, hashlib.sha256("".join(results).encode()).hexdigest()


def later_steps(bench: Bench) -> None:
    tools = bench.build / "tools"
    steps: dict[str, Command] = {
        "merge": [bench.merge], "summary": [bench.stats], "check": [tools / "trace-check"],
        "report": [tools / "trace-report", "-o", "report.html"],
        "picture": [bench.build / "viewer/trace-view", "--screenshot", "picture.png"],
        **{f"export as {ending}": [tools / "trace-export", "-o", f"run/out.{ending}"]
           for ending in ("prv", "otf2", "pftrace")},
    }
    (recording,) = (bench.folder / "run").iterdir()
    for name, command in steps.items():
        bench.show(f"{name}, s", bench.run([*command, recording]).seconds)
    summary = bench.summary(str(recording))
    bench.show("million calls", int(summary["calls"]) / 1e6)
    bench.show("unmatched messages", int(summary["unmatched_messages"]), at_most=0)


def codes_part(bench: Bench) -> None:
    for name, prepare in CODES.items():
        print(name)
        settings = dict(os.environ)
        code = prepare(bench)
        rounds = [[run_once(bench, code, tracer) for tracer in ("none", "run")]
                  for _ in range(bench.repeats)]
        plain, traced = ([seconds for seconds, _ in runs] for runs in zip(*rounds))
        noise = max(plain) / min(plain) - 1
        bench.show("different results", len({one[1] for pair in rounds for one in pair}) - 1,
                   at_most=0)
        bench.show(f"slower, %; untraced {min(plain):.1f} s, and up to {noise:.1%} more",
                   max(0, 100 * (min(traced) / min(plain) - 1)), at_most=max(2, 100 * noise))
        later_steps(bench)
        os.environ.clear()
        os.environ.update(settings)
