"""An export never leaves half a file, and replaces only what is its own."""

import os
import resource
import signal

import pytest
from conftest import run

pytestmark = pytest.mark.usefixtures("with_otf2")


def content(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes()
            for path in folder.rglob("*")}


@pytest.fixture
def folder(tools, tmp_path):
    run(tools.synthesize, tmp_path / "run", "halo", 3, 500)
    run(tools.merge, tmp_path / "run")
    return tmp_path


def refused(tools, folder, *words, **options):
    before = content(folder)
    done = run(tools.export, *words, cwd=folder, status=2, **options)
    assert content(folder) == before
    assert all(line.startswith("trace-export: ") for line in done.stderr.splitlines())
    return done.stderr


@pytest.mark.parametrize("source, output, words", [
    ("run/", "run.otf2", "belongs to the input"), ("run", "./run/../run.otf2", "belongs to the"),
    ("run", "out.json", ".otf2, .pftrace"), ("run", "out.OTF2", "lower case"),
    ("run", "absent/out.pftrace", "No such file"), ("run", "other.otf2", "not an earlier export"),
    ("run", "other/0.evt.otf2", "in the way of its folder")])
def test_a_bad_name_is_refused(tools, folder, source, output, words):
    (folder / "other").mkdir()
    (folder / "other/0.evt").write_text("mine")
    assert words in refused(tools, folder, source, "-o", output)


def test_an_archive_is_not_written_over_itself(tools, folder):
    run(tools.export, "run", "-o", "x.otf2", cwd=folder)
    (folder / "link.def").symlink_to("x.def")
    for output in ("x.otf2", "x/inner.otf2", "link.otf2"):
        assert "belongs to the input" in refused(tools, folder, "x.otf2", "-o", output)


def test_only_an_earlier_export_is_replaced(tools, folder):
    run(tools.export, "run", "-o", "an export.otf2", cwd=folder)
    assert len(tools.counts(folder / "an export.otf2")) == 18
    run(tools.export, "run", "-o", "an export.otf2", "--ranks", "1", cwd=folder)
    assert tools.counts(folder / "an export.otf2") == tools.counts(folder / "run", "--ranks", "1")
    assert not list(folder.glob(".*"))

    (folder / "an export/notes.txt").write_text("mine")
    assert "not an earlier export" in refused(tools, folder, "run", "-o", "an export.otf2")
    run(tools.build / "tests/write_otf2", folder, 0, 2)
    assert "not an earlier export" in refused(tools, folder, "run", "-o", "made.otf2")


@pytest.mark.parametrize("output", ["out.otf2", "out.pftrace"])
@pytest.mark.parametrize("calls, room_bytes", [(10, 100), (500, 5000), (200000, 1 << 20)])
def test_a_full_disk_leaves_the_earlier_export(tools, folder, output, calls, room_bytes):
    def leave_little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, room_bytes))

    run(tools.export, "run", "-o", output, cwd=folder)
    run(tools.synthesize, folder / "more", "halo", 1, calls)
    run(tools.merge, folder / "more")
    # An archive that libotf2 failed to write cannot be freed.
    message = refused(tools, folder, "more", "-o", output, preexec_fn=leave_little_room,
                      env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"})
    assert output in message and "too large" in message and "draft" not in message
