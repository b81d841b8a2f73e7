"""What trace-run adds to a job."""

from pathlib import Path

from .harness import Bench, Command

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
JOB_S = 10


def run_part(bench: Bench) -> None:
    def lammps(steps: int) -> Command:
        (bench.folder / "in.melt").write_text(MELT.read_text().replace("250", str(steps)))
        return ["mpirun", "-np", 2, "lmp", "-in", "in.melt", "-log", "none"]
    short, longer = (bench.run(lammps(steps)).seconds for steps in (250, 2250))
    job = lammps(int(2000 * JOB_S / (longer - short)))
    plain, traced = bench.best(job, [bench.build / "tools/trace-run", "--", *job])
    print(f"trace-run on LAMMPS, which takes {plain.seconds:.1f} s on 2 ranks")
    bench.show("added, with the summary and the page, s", traced.seconds - plain.seconds, at_most=1)
