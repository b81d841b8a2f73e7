"""What the tests of the commands share. RANKTAPE_BUILD names the build folder."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("RANKTAPE_BUILD", ROOT / "build")).resolve()
PROGRAMS = ROOT / "tests/programs"
SHARED_TRACES = Path(os.environ.get("RANKTAPE_TRACES", ROOT.parent / "shared/traces"))
TIME_LIMIT_S = 60
KILLS = int(os.environ.get("RANKTAPE_KILLS", 3))

pytest_plugins = ["screen"]

os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
# Open MPI's other component sometimes hangs in MPI_Dist_graph_create, traced or not.
os.environ["OMPI_MCA_topo"] = "basic"
# Looking for fast networks takes 0.2 s of every start.
os.environ["OMPI_MCA_pml"] = "^cm,ucx"
for name in [name for name in os.environ if name.startswith("TRACE_")]:
    del os.environ[name]


def pytest_configure(config):
    config.addinivalue_line("markers", "alone: reads a program's clock, or needs both cores")
    config.addinivalue_line("markers", "chancy: depends on where samples fall, or on a real pace")


@pytest.fixture(scope="session", autouse=True)
def private_mpi_folder():
    """Two launchers that share one race to make and remove it."""
    with tempfile.TemporaryDirectory(prefix="mpi") as folder:
        os.environ["OMPI_MCA_orte_tmpdir_base"] = folder
        yield


def run(*argv, status=0, **options):
    done = subprocess.run(
        [str(word) for word in argv], capture_output=True, text=True, errors="replace",
        timeout=TIME_LIMIT_S, check=False, stdin=subprocess.DEVNULL, **options,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def private_mounts(folder):
    """The words before a command that mounts on `folder`. Skips where that is not allowed."""
    private = ["unshare", "--map-root-user", "--mount"]
    if run(*private, "mount", "-t", "tmpfs", "small", folder, status=None).returncode:
        pytest.skip("a small file system cannot be mounted here")
    return private


def warnings(done):
    return [line for line in done.stderr.splitlines() if "ranktape" in line]


def line_of(source, text):
    return 1 + next(at for at, line in enumerate(source.read_text().splitlines()) if text in line)


@dataclass(frozen=True)
class Tools:
    build: Path = BUILD
    merge: Path = BUILD / "tools/trace-merge"
    stats: Path = BUILD / "tools/trace-stats"
    export: Path = BUILD / "tools/trace-export"
    cqa: Path = BUILD / "tools/trace-cqa"
    view: Path = BUILD / "viewer/trace-view"
    synthesize: Path = BUILD / "tests/synthesize"
    libtrace: Path = BUILD / "tracer/libtrace.so"

    def program(self, name, family="openmpi"):
        return self.build / "tests/programs" / (name if family == "openmpi" else f"{name}-{family}")

    def table(self, folder, name, *options):
        text = run(self.stats, folder, "--table", name, "--format", "csv", *options).stdout
        return list(csv.DictReader(io.StringIO(text)))

    def code(self, binary, name="loops", *options):
        if not self.cqa.exists():
            pytest.skip("trace-cqa was not built")
        text = run(self.cqa, binary, "--table", name, "--format", "csv", *options).stdout
        return list(csv.DictReader(io.StringIO(text)))

    def summary(self, folder, *options):
        return {row["metric"]: row["value"] for row in self.table(folder, "summary", *options)}

    def counts(self, folder, *options):
        return {(int(row["rank"]), row["call"]): int(row["count"])
                for row in self.table(folder, "calls", *options)}

    def dump(self, folder):
        """Every call, and every message."""
        text = run(self.build / "tests/dump", folder).stdout
        lines = [json.loads(line) for line in text.splitlines()]
        return [line for line in lines if "call" in line], [line for line in lines if "tag" in line]

    def install(self, stage):
        run("meson", "install", "-C", self.build, "--no-rebuild", "--destdir", stage)

    def is_sanitised(self):
        return bool(re.search("lib[at]san", run("ldd", self.stats).stdout))

    def preload(self):
        """A sanitised tracer needs its runtime loaded first."""
        libraries = run("ldd", self.libtrace).stdout.split()
        runtimes = [word for word in libraries if re.match("/.*lib[at]san", word)]
        return ":".join([*runtimes, str(self.libtrace)])

    def mpirun(self, program_argv, ranks, *options, traced=True):
        """The command line. MPI's own leaks are not ours to find."""
        if any(str(word).endswith("-mpich") for word in program_argv):
            preload = ["-genv", "LD_PRELOAD", self.preload()] if traced else []
            return ["mpirun.mpich", "-np", str(ranks), "-genv", "ASAN_OPTIONS", "detect_leaks=0",
                    *preload, *map(str, program_argv)]
        preload = ["-x", f"LD_PRELOAD={self.preload()}"] if traced else []
        # When a rank dies, the launcher gives the others two seconds, even if there are none.
        no_grace = ["--mca", "odls_base_sigkill_timeout", "0"] if ranks == 1 else []
        return ["mpirun", "--oversubscribe", "-np", str(ranks), "-x", "ASAN_OPTIONS=detect_leaks=0",
                *no_grace, *preload, *map(str, options), *map(str, program_argv)]


@pytest.fixture(scope="session")
def tools():
    return Tools()


@pytest.fixture(scope="session")
def record(tools):
    """Runs a program under mpirun and the tracer, in `folder`."""
    if not tools.libtrace.exists():
        pytest.skip("the tracer was not built")

    def record_in(program_argv, ranks, folder, *options, status=0, traced=True):
        command = tools.mpirun(program_argv, ranks, *options, traced=traced)
        return run(*command, cwd=folder, status=status)

    return record_in


@pytest.fixture(scope="session", params=["openmpi", "mpich"])
def family(request, tools):
    if not (tools.libtrace.parent / f"libtrace-{request.param}.so").exists():
        pytest.skip(f"the tracer was not built for {request.param}")
    return request.param


@pytest.fixture
def shared_trace(tmp_path):
    """Copies a folder of other tools' traces, which lie outside the project."""
    def copy(name):
        if not (SHARED_TRACES / name).is_dir():
            pytest.skip(f"{SHARED_TRACES} is absent")
        return shutil.copytree(SHARED_TRACES / name, tmp_path / name, copy_function=shutil.copyfile)

    return copy


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))


@pytest.fixture(scope="session")
def with_otf2(tools):
    if not ((tools.build / "tests/write_otf2").exists() and shutil.which("otf2-print")):
        pytest.skip("needs libotf2 and otf2-print")
