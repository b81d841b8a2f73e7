"""Each kind of output under kills, limits and odd surroundings: it is right, or it is not there.

RANKTAPE_KILLS sets the number of seeded moments here and in test_safety.py."""

import os
import random
import re
import resource
import shutil
import subprocess
import time
import zipfile

import pytest
from conftest import KILLS, private_mounts, run

MAKERS = {"csv": "tools/trace-stats -t call_sites -o", "json": "tools/trace-stats -t waits -o",
          "sarif": "tools/trace-check -o", "svg": "viewer/trace-view --screenshot",
          **dict.fromkeys(("prv", "prv.gz", "otf2", "pftrace"), "tools/trace-export -o"),
          **dict.fromkeys(("html", "xlsx", "txt"), "tools/trace-report -o")}
pytestmark = pytest.mark.parametrize("ending", MAKERS)


class Job:
    """Merges a copy of a recording, and writes out/x.ENDING."""

    def __init__(self, tools, recording, folder, ending):
        program, *options = MAKERS[ending].split()
        self.argv = [tools.build / program, "run", *options, f"out/x.{ending}"]
        self.folder, self.output = folder, folder / f"out/x.{ending}"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(recording, folder / "run")
        self.output.parent.mkdir()

    def run(self, *before, **options):
        return run(*before, *self.argv, cwd=self.folder, **options)

    def content(self):
        if not self.output.exists():
            return None
        if self.output.suffix == ".otf2":
            return run("otf2-print", self.output).stdout
        if self.output.suffix == ".xlsx":
            with zipfile.ZipFile(self.output) as book:
                return [book.read(name) for name in book.namelist() if "worksheets" in name]
        return re.sub(rb"surface\d+", b"", self.output.read_bytes())


@pytest.fixture(scope="module")
def known():
    return {}


@pytest.fixture
def case(tools, tmp_path_factory, known, ending):
    """A maker of new jobs, their right output, and the time that one takes."""
    if tools.is_sanitised():
        pytest.skip("the sanitizer itself cannot live within these limits")
    base = tmp_path_factory.getbasetemp() / "hardship"
    if not base.exists():
        base.mkdir()
        run(tools.synthesize, base / "recording", "random", 6, 2000)

    def new_job(name="job"):
        return Job(tools, base / "recording", base / name, ending)

    if ending not in known:
        job, start = new_job(), time.monotonic()
        job.run()
        known[ending] = job.content(), time.monotonic() - start
    return new_job, *known[ending]


def test_a_kill_leaves_nothing_half_written(case, ending):
    new_job, right, seconds = case
    moments = random.Random(ending)
    for _ in range(KILLS):
        job = new_job()
        with subprocess.Popen(job.argv, cwd=job.folder, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as process:
            time.sleep(moments.uniform(0, seconds))
            process.kill()
        assert job.content() in (None, right)
        drafts = list(job.folder.rglob(".*"))
        # An empty one may be a running command's, until it is old.
        for draft in drafts:
            os.utime(draft, (0, 0))
        job.run()
        assert job.content() == right
        assert not [draft for draft in drafts if draft.exists()]


@pytest.mark.parametrize("limit, sizes", [
    (resource.RLIMIT_NOFILE, (6, 9, 14)), (resource.RLIMIT_FSIZE, (300, 20_000, 400_000)),
    (resource.RLIMIT_DATA, (5 << 20, 12 << 20, 40 << 20))], ids=["files", "size", "memory"])
def test_a_low_limit_gives_the_right_output_or_an_error(case, ending, limit, sizes):
    new_job, right, _ = case
    if limit == resource.RLIMIT_DATA and ending == "svg":
        pytest.skip("fontconfig then takes other fonts")
    for size in sizes:
        job = new_job()
        done = job.run(status=None, preexec_fn=lambda: resource.setrlimit(limit, (size, size)))
        assert (done.returncode, job.content()) in ((0, right), (2, None)), (size, done.stderr)
        assert done.returncode == 0 or done.stderr.splitlines()[-1].startswith("trace-")
        job.run()
        assert job.content() == right


@pytest.mark.parametrize("mount", ["ro", "size=4k"])
def test_a_full_or_read_only_folder_is_named(case, mount):
    job = case[0]()
    private = private_mounts(job.folder)
    script = f'mount -t tmpfs -o {mount} small out; echo >out/filler; "$@"; echo $? $(ls -A out)'
    done = job.run(*private, "sh", "-c", script, "sh")
    assert done.stdout.replace("filler", "").split() == ["2"]
    assert re.search("out.*(No space left|Read-only)", done.stderr)


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE")
    settings = {"LOCPATH": str(folder), "LC_ALL": "de_DE"}
    assert run("/usr/bin/printf", "%.1f", 2, env=settings).stdout == "2,0"
    return settings


def test_a_decimal_comma_and_an_odd_path_change_nothing(case, german):
    job = case[0]("my Größe 測定")
    job.run()
    right = job.content()
    job = case[0]("my Größe 測定")
    job.run(env={**os.environ, **german})
    assert job.content() == right
