"""trace-run: launchers, programs without MPI, signals, and experiments."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import TIME_LIMIT_S, run

MPIRUN = ["mpirun", "--oversubscribe"]
SHOW = ["sh", "-c", 'echo "$LD_PRELOAD|$TRACE_CALLERS|$TRACE_DIR"']


@pytest.fixture
def env(tools, record):
    """A sanitised tracer needs its runtime, which trace-run takes from the user's preload."""
    return dict(os.environ, LD_PRELOAD=tools.preload(), ASAN_OPTIONS="detect_leaks=0")


@pytest.fixture
def trace_run(tools, env, tmp_path):
    def start(*words, status=0, **more):
        return run(tools.build / "tools/trace-run", *words, cwd=tmp_path, env=env | more,
                   status=status)
    return start


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def recordings(folder):
    return sorted((folder / "run").glob("job-*"))


def test_a_job_gets_a_summary_and_a_report_of_its_own_recording(tools, trace_run, family, tmp_path):
    launcher = MPIRUN if family == "openmpi" else ["mpirun.mpich", "-genvlist", "ASAN_OPTIONS"]
    run(tools.synthesize, tmp_path / "newer", "halo", 7, 10)
    job = write_script(tmp_path / "job", '"$@"; mv newer run/job-newer 2>/dev/null; true')
    done = trace_run("--callers", 2, "--", *launcher, "-np", 2, job,
                     tools.program("calls", family), "blocking")
    (own,) = set(recordings(tmp_path)) - {tmp_path / "run/job-newer"}
    assert done.stdout == "" and done.stderr.endswith(f"trace-view run/{own.name}\n")
    assert "fficiency" in done.stderr and len(done.stderr.splitlines()) < 55
    assert (own / "report.html").exists()
    assert tools.summary(own)["matched_messages"] == "8"
    assert [row["value"] for row in tools.table(own, "machine")
            if row["fact"] == "TRACE_CALLERS"] == ["2", "2"]


@pytest.mark.chancy
def test_a_program_without_mpi_is_profiled_and_keeps_its_streams(tools, env, tmp_path):
    odd = ["two words", "it's \"quoted\"", "--", "-x", "$HOME;*", ""]
    done = subprocess.run([tools.build / "tools/trace-run", tools.program("alone"), "7", *odd],
                          input=b"\xff\x00input\n", capture_output=True, cwd=tmp_path, env=env,
                          timeout=TIME_LIMIT_S, check=False)
    assert done.returncode == 7 and b"burn" in done.stderr
    assert done.stdout == b"\xff\x00input\n" + "".join(f"[{word}]\n" for word in odd).encode()
    (recording,) = recordings(tmp_path)
    assert tools.summary(recording)["complete"] == "yes"
    assert len(tools.table(recording, "openmp")) == 2
    (burn,) = [row for row in tools.table(recording, "functions") if row["function"] == "burn"]
    assert 0.08 < float(burn["total_s"]) < 0.2


def test_a_script_is_not_taken_for_its_program(tools, trace_run, tmp_path):
    job = write_script(tmp_path / "job", f"mkdir out; ls >out/a; {tools.program('alone')} 0; ls")
    trace_run(job)
    assert [tools.summary(path)["program"] for path in recordings(tmp_path)] == ["alone"]


def test_a_crashed_or_interrupted_job_still_gets_its_summary(tools, trace_run, env, tmp_path):
    assert "burn" in trace_run(tools.program("alone"), "crash", status=-signal.SIGABRT).stderr
    with subprocess.Popen([tools.build / "tools/trace-run", tools.program("alone"), "wait", "up"],
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          cwd=tmp_path, env=env, text=True) as job:
        assert job.stdout.readline() == "[up]\n"
        job.terminate()
        summary = job.stderr.read()
    assert job.returncode == -signal.SIGTERM and "burn" in summary and "interrupted" in summary


@pytest.mark.parametrize("options", [
    [], ["-x", "LD_PRELOAD=libm.so.6", "-x", "TRACE_CALLERS=3"],
    ["--mca", "mca_base_env_list", "ASAN_OPTIONS"], "script"])
def test_open_mpi_gives_the_settings_to_other_hosts(tools, trace_run, tmp_path, options):
    """The other host is this one, reached with an empty environment."""
    agent = write_script(tmp_path / "agent", 'shift; exec env -i PATH="$PATH" HOME=~ sh -c "$*"')
    own_preload = "-x" in options
    if own_preload:
        options = [word.replace("libm", tools.preload() + ":libm") for word in options]
    launch = [*MPIRUN, "--mca", "plm_rsh_agent", agent, "--host", "far:2", "--map-by", "node",
              *([] if options == "script" else options), "-np", 1, *SHOW, ":", "-np", 1, *SHOW]
    if options == "script":
        launch.insert(0, write_script(tmp_path / "job", '"$@"'))
    shown = trace_run(*([] if own_preload else ["--callers", 3]), "--", *launch).stdout
    preload = tools.preload() + (":libm.so.6" if own_preload else "")
    assert shown.splitlines() == [f"{preload}|3|{tmp_path}/run"] * 2


def test_srun_is_told_what_to_export(trace_run, tmp_path):
    srun = write_script(tmp_path / "srun", 'echo "$SLURM_EXPORT_ENV"; printf "%s\\n" "$@"')
    lines = trace_run("--ranks", 8, "--", srun, "--export=A", "-n4", "./app", "-n2", "--export=B",
                      SLURM_EXPORT_ENV="NONE").stdout.splitlines()
    names = "LD_PRELOAD,TRACE_DIR,RANKTAPE_JOB"
    assert lines == [names, f"--export=A,{names}", "-n8", "./app", "-n2", "--export=B"]


def test_the_program_is_told_from_the_launchers_values(trace_run, tmp_path):
    """`test` is a program too, and `app` is one only in the working folder."""
    srun = write_script(tmp_path / "srun", 'printf "%s\\n" "$*"')
    write_script(tmp_path / "app", "")
    shown = trace_run("--ranks", 8, "--", srun, "--chdir", "test", "-n", 4, "--label", "app",
                      "-n", 2).stdout
    assert shown == "--chdir test -n 8 --label app -n 2\n"
    assert trace_run("--ranks", 8, "--", srun, "--label", "app", "-n", 2).stdout == (
        "-n 8 --label app -n 2\n")


@pytest.mark.parametrize("before", [[], ["./srun"]])
def test_env_does_not_undo_the_settings(trace_run, tmp_path, before):
    write_script(tmp_path / "srun", 'exec "$@"')
    shown = trace_run("--threads", 3, "--", *before, "env", "A=1", "OMP_NUM_THREADS=1", "sh", "-c",
                      'echo "$A $OMP_NUM_THREADS"').stdout
    assert shown == "1 3\n"


def test_it_says_why_nothing_was_recorded(tools, trace_run, tmp_path):
    (tmp_path / "a.c").write_text("int main(void) { return 3; }")
    run("cc", "-static", "a.c", "-o", "static", cwd=tmp_path)
    assert "./static is a static binary" in trace_run("./static", status=3).stderr
    (tmp_path / "mpi.c").write_text("int MPI_Init(void) { return 0; } int PMPI_Initialized;")
    (tmp_path / "a.c").write_text("int MPI_Init(void); int main(void) { return MPI_Init(); }")
    run("cc", "-shared", "mpi.c", "-o", tmp_path / "libother.so", cwd=tmp_path)
    run("cc", "a.c", tmp_path / "libother.so", "-o", "other", cwd=tmp_path)
    assert "another MPI" in trace_run("./other").stderr
    done = trace_run("--dir", "a.c/run", tools.program("alone"), 0, "ran")
    assert done.stdout == "[ran]\n" and "a.c/run cannot be written" in done.stderr
    assert "./absent: No such file" in trace_run("./absent", status=127).stderr


def test_it_works_from_a_moved_prefix_with_a_space(tools, env, tmp_path):
    tools.install(tmp_path / "stage")
    prefix = next((tmp_path / "stage").rglob("bin")).parent.rename(tmp_path / "my tools")
    runtime = {"LD_PRELOAD": tools.preload().rpartition(":")[0]}
    lines = run(prefix / "bin/trace-run", "--doctor", env=env | runtime).stdout.splitlines()
    verdicts = {line[:14].strip(): line[14:19].strip() for line in lines}
    assert {verdicts[name] for name in ("Open MPI", "Recording", "Samples")} == {"yes"}
    assert {verdicts[name] for name in ("Counters", "Fast clock", "OMPT")} <= {"yes", "no"}
    shutil.rmtree(prefix)


def test_the_doctor_tells_of_a_cpu_that_papi_does_not_know(tools, env):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("the kernel allows no performance events here")
    runtime = {"LD_PRELOAD": tools.preload().rpartition(":")[0], "LIBPFM_FORCE_PMU": "unknown"}
    words = " ".join(run(tools.build / "tools/trace-run", "--doctor",
                         env=env | runtime).stdout.split())
    assert "Samples yes CPU timer Counters no PAPI is off: " in words
    assert "newer libpfm.so.4" in words


def test_a_failed_run_is_reported_and_the_study_resumes(tools, trace_run, tmp_path):
    write_script(tmp_path / "job", f'echo $1 $OMP_NUM_THREADS; test -e fails-$1 && exit 5\n'
                                   f'exec {tools.program("alone")} 0')
    (tmp_path / "my study").write_bytes(
        b"\xef\xbb\xbf# a study\r\n\r\nCommand = ./job {threads}\r\nTHREADS = 3, 1,2\r\n"
        b"level\xc2\xa0=1\r\nreport = my report.txt\r\nsample-interval = 2ms\r\n")
    (tmp_path / "fails-2").touch()
    assert "needs 3 runs" in trace_run("-e", "my study", "--dry-run").stderr
    assert not (tmp_path / "run").exists()

    done = trace_run("-e", "my study", status=5)
    assert done.stdout == "1 1\n2 2\n3 3\n" and len(recordings(tmp_path)) == 2
    assert "'profile, 2 threads' ended with exit status 5" in " ".join(
        (tmp_path / "my report.txt").read_text().split())

    (tmp_path / "fails-2").unlink()
    done = trace_run("-e", "my study")
    assert done.stdout == "2 2\n" and "of which 2 ended well" in done.stderr
    assert sorted((tmp_path / "run").iterdir()) == recordings(tmp_path)


@pytest.mark.alone
def test_level_3_doubles_the_ranks_and_counts_trips_in_a_disturbed_run(tools, trace_run, tmp_path):
    if not tools.cqa.exists():
        pytest.skip("trace-cqa was not built")
    run("mpicc", "-g", "-O1", Path(__file__).parent / "programs/loops.c", "-o", tmp_path / "loops")
    done = trace_run("--level", 3, "--", *MPIRUN, "-np", 2, "./loops")
    assert "level 3 needs 3 runs" in done.stderr and len(recordings(tmp_path)) == 3
    assert tools.summary(tmp_path / "run")["ranks"] == "2"
    assert tools.table(tmp_path / "run", "loop_trips") and tools.table(tmp_path / "run", "roofline")


@pytest.mark.parametrize("text, complaint", [
    ("command = touch ran\n\nrnaks = 2", "study:3: 'rnaks' is not a key"),
    ("command = touch ran\nrepeats = many", "study:2: 'many' is not a number"),
    ("command = touch ran\nmax_size = 5", "study:2: '5' is not a size"),
    ("command = touch ran > log", "study:1: no shell reads"),
    ("command = touch ran~ '*' ~/ran", "study:1: no shell reads the command, so quote its '~'"),
    ("command = touch ran *.dat", "so quote its '*'"),
    ("command = touch 'ran", "study:1: "),
    ("level = 1\ncommand = touch ran\nLevel = 2", "study:3: 'level' was given before"),
    ("command = touch ran\nranks = 1,2", "write {ranks}"),
    ("command = touch ran\nreport = a.doc", "study:2: 'a.doc' must end in"),
    ("command = touch ran\nlayout = layout", "layout:2: 'sektion' is not a key"),
    ("touch ran", "study:1: a line must read KEY = VALUE"),
])
def test_a_wrong_file_is_named_before_any_run(trace_run, tmp_path, text, complaint):
    (tmp_path / "study").write_text(text)
    (tmp_path / "layout").write_text("\nsektion = findings\n")
    assert complaint in trace_run("-e", "study", status=2).stderr
    assert not (tmp_path / "ran").exists()


def test_the_viewer_records_stops_and_opens_a_run(tools, record, open_window, tmp_path):
    if tools.preload() != str(tools.libtrace):
        pytest.skip("the window cannot be given the sanitised tracer's runtime")
    window = open_window()
    window.do("key", "ctrl+shift+r")
    for key, text in ("alt+f", tmp_path), ("alt+r", 0), ("alt+c", ""):
        window.until(lambda picture: picture.lines_with(0xffffff, run=900))
        window.do("key", key, "ctrl+a", "type", "--delay", 1, text)
    window.enter(f"{tools.program('alone')} wait")
    window.wait_for(lambda: list(tmp_path.glob("run/*/*.tape")))
    window.do("key", "alt+p")
    window.wait_for(lambda: list(tmp_path.glob("run/*/report.html")))
    window.wait_for(lambda: window.do("key", "alt+o") or window.finds("alone – Ranktape"))
