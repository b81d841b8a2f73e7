"""Every kind of input goes through every writer, and reads back the same."""

import re
import shutil

import pytest
from conftest import ROOT, run

pytestmark = pytest.mark.usefixtures("with_otf2")

SEEDS = ROOT / "tests/fuzz/seeds"


def rows(tools, source, table, *options):
    return [tuple(row.values()) for row in tools.table(source, table, *options)]


def convert(tools, source, folder, *options):
    """Gives the two exports that can be read."""
    for ending in ("prv", "otf2", "pftrace"):
        run(tools.export, source, "-o", folder / f"out.{ending}", *options)
    assert run("otf2-print", "--silent", "-Werror", folder / "out.otf2").stderr == ""
    return folder / "out.prv", folder / "out.otf2"


def check_conversions(tools, source, folder):
    elapsed_ns = int(float(tools.summary(source)["elapsed_s"]) * 1e9)
    for options in (("--from", f"{elapsed_ns // 2}ns", "--to", f"{elapsed_ns * 7 // 8}ns"), ()):
        exports = convert(tools, source, folder, *options)
        for table in ("calls", "messages"):
            expected = sorted(rows(tools, source, table, *options))
            assert all(sorted(rows(tools, export, table)) == expected for export in exports)
    return exports


@pytest.mark.parametrize("name", ["prv-compss-cholesky/cholesky_autoparallel.prv",
                                  "prv-hybrid/hybrid2x2.prv", "otf2-pingpong-papi/traces.otf2"])
def test_other_tools_traces(tools, shared_trace, tmp_path, name):
    folder, file = name.split("/")
    check_conversions(tools, shared_trace(folder) / file, tmp_path)


def test_a_full_and_killed_recording(tools, tmp_path):
    shutil.unpack_archive(ROOT / "tests/recordings/version-2-full-killed.tar.xz", tmp_path / "run")
    for export in check_conversions(tools, tmp_path / "run", tmp_path):
        assert tools.counts(export)[0, "MPI_Send"] == 300000
        assert (tools.summary(export)["summed_calls"]
                == tools.summary(tmp_path / "run")["summed_calls"] != "0")


def test_totals_are_shared_out_by_time(tools, tmp_path):
    """From 200 to 1200 ns, the first task has only totals: 40 sends of 320 bytes in 400 ns."""
    source = shutil.copy(SEEDS / "full.prv", tmp_path)
    assert tools.counts(source) == {(0, "MPI_Barrier"): 1, (0, "MPI_Send"): 40,
                                    (0, "MPI_Finalize"): 1}
    archive = check_conversions(tools, source, tmp_path)[1]
    (tmp_path / "cut").mkdir()
    for whole in (source, archive):
        for cut in convert(tools, whole, tmp_path / "cut", "--from", "450ns", "--to", "700ns"):
            assert rows(tools, cut, "calls") == [("0", "MPI_Send", "10", "0.000000100")]
            assert rows(tools, cut, "messages") == [("0", "1", "10", "80")]


def test_states_and_typed_events_reach_otf2(tools, tmp_path):
    source = shutil.copytree(SEEDS, tmp_path / "seeds") / "typed.prv"
    archive = check_conversions(tools, source, tmp_path)[1]
    assert [(row["name"], row["value"]) for row in tools.table(archive, "values")] == [
        ("I/O calls", "read"), ("I/O size", "4096"), ("I/O calls", "End")]
    assert [(call["call"], call["begin"], call["end"]) for call in tools.dump(archive)[0]] == [
        ("State: I/O", 100, 150), ("Message", 150, 151), ("State: I/O", 151, 300),
        ("State: Waiting a message", 0, 400)]


def test_a_prediction_is_exported_and_left_alone(tools, tmp_path):
    source = tmp_path / "faster.rtl"
    run(tools.synthesize, tmp_path / "run", "halo", 3, 200)
    run(tools.stats, tmp_path / "run", "--faster", 2, "--save", source)
    before = source.read_bytes()
    check_conversions(tools, source, tmp_path)
    refusal = run(tools.export, source, "-o", f"{source}.otf2", status=2)
    assert "belongs to the input" in refusal.stderr and source.read_bytes() == before


def test_a_region_or_team_with_pauses_is_written_once(tools, record, tmp_path):
    record([tools.program("timed"), "pauses"], 1, tmp_path, "--bind-to", "none")
    prv, archive = check_conversions(tools, tmp_path / "run", tmp_path)
    spans = tools.table(archive, "regions") + tools.table(archive, "openmp")
    assert [row["count"] for row in spans] == ["1"] * 3
    assert len(re.findall(r":6000001[89]:[1-9]", prv.read_text())) == 3
