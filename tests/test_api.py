"""Regions, values and pauses, from C and from Fortran."""

import shutil

import pytest
from conftest import PROGRAMS, ROOT, run


@pytest.mark.alone
def test_regions_and_values(tools, record, family, tmp_path):
    record([tools.program("marked", family), "regions"], 2, tmp_path)
    folder = tmp_path / "run"
    regions = tools.table(folder, "regions", "--ranks", "1")
    assert [(row["region"], row["count"]) for row in regions] == [
        ("main", "1"), ("step", "3"), ("'=solve, \"inner\"", "3")]
    main_s, step_s, solve_s = (float(row["time_s"]) for row in regions)
    assert main_s > step_s > solve_s >= 0.06
    values = tools.table(folder, "values", "--ranks", "1")
    assert [(row["name"], row["value"]) for row in values] == [
        ("residual", "0.1"), ("residual", "0.05"), ("residual", "0.025"), ("lost", "NaN")]
    later = tools.table(folder, "values", "--ranks", "1", "--from", values[1]["time_s"])
    assert later == values[1:]
    assert tools.summary(folder)["unpaired_regions"] == "2"


def test_without_the_tracer_nothing_happens(tools, record, tmp_path):
    done = record([tools.program("marked"), "regions"], 2, tmp_path, traced=False)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == ("", "", [])


@pytest.mark.alone
def test_messages_still_match_across_pauses(tools, record, tmp_path):
    record([tools.program("marked"), "pauses"], 2, tmp_path)
    folder = tmp_path / "run"
    assert sum(path.stat().st_size for path in folder.glob("*/*.tape")) < 60000
    assert tools.counts(folder) == {
        **{(rank, f"MPI_{call}"): 1 for rank in (0, 1)
           for call in ("Init", "Irecv", "Wait", "Allreduce", "Finalize")},
        (0, "MPI_Send"): 2, (1, "MPI_Recv"): 3, (1, "MPI_Barrier"): 1}
    assert [message["bytes"] for message in tools.dump(folder)[1]] == [4, 16]
    summary = tools.summary(folder)
    assert [summary[name] for name in (
        "complete", "matched_messages", "paused_messages", "unmatched_messages",
        "matched_collectives", "unmatched_collectives")] == ["yes", "2", "3", "0", "2", "0"]
    assert float(summary["paused_s"]) > 0.3
    assert float(summary["measured_s"]) < float(summary["elapsed_s"]) - 0.3
    assert {row["region"] for row in tools.table(folder, "regions")} == {"main"}
    assert not tools.table(folder, "values")
    assert "pauses" not in [row["function"] for row in tools.table(folder, "functions")
                            if float(row["total_s"]) + float(row["total_off_cpu_s"]) > 0.1]


def test_fortran(tools, record, family, tmp_path):
    if not (shutil.which("gfortran") and shutil.which(f"mpif90.{family}")):
        pytest.skip("needs gfortran")
    program = tmp_path / f"marked-{family}"
    run(f"mpif90.{family}", "-std=f2018", "-Wall", "-Werror", ROOT / "tracer/api/ranktape.f90",
        PROGRAMS / "marked.f90", "-o", program, cwd=tmp_path)
    assert record([program], 1, tmp_path, traced=False).stderr == ""
    record([program], 1, tmp_path)
    folder = tmp_path / "run"
    assert [row["region"] for row in tools.table(folder, "regions")] == ["solve"]
    assert [(row["name"], row["value"]) for row in tools.table(folder, "values")] == [
        ("step", "7"), ("half", "0.5")]
    assert tools.counts(folder)[0, "MPI_Barrier"] == 1


@pytest.mark.parametrize("compiler", [["cc", "-std=c99"], ["c++", "-std=c++11", "-x", "c++"]])
def test_the_header_is_clean_c_and_cxx(compiler, tmp_path):
    (tmp_path / "use.c").write_text(
        '#include <ranktape.h>\nint main(void) { ranktape_begin("a"); return dlerror() != 0; }\n')
    run(*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{ROOT}/tracer/api", "use.c",
        "-ldl", cwd=tmp_path)
    assert run("./a.out", cwd=tmp_path).returncode == 0
