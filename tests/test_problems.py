"""Problems: the engines and their logs, states, suppressions, SARIF, and a running job's stacks."""

import csv
import io
import json
import os
import random
import shutil
import signal
import struct
import subprocess
import time
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from conftest import PROGRAMS, TIME_LIMIT_S, line_of, run
from screen import GRID, INIT, POOR

FAULTS = PROGRAMS / "faults.c"
ODD = "<b>&amp;{0}\"=x"
LIBC, LIBMPI = "/usr/lib/x86_64-linux-gnu/libc.so.6", "/opt/mpi/lib/libmpi.so.40"
MALLOC = ("malloc", "/usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so")


@pytest.fixture(scope="module")
def check(tools):
    return lambda *words, **more: run(tools.build / "tools/trace-check", *words, **more)


@pytest.fixture(scope="module")
def problems(check):
    def table(*words, status=None):
        done = check(*words, "--format", "csv", status=status)
        assert done.returncode < 2, done.stderr
        return list(csv.DictReader(io.StringIO(done.stdout)))
    return table


def log_of(recording, rank=0):
    header = (recording / f"rank-{rank}.tape").read_bytes()
    (recording / "logs").mkdir(exist_ok=True)
    host, (process,) = header[112:184].rstrip(b"\0").decode(), struct.unpack_from("<I", header, 64)
    return recording / "logs" / f"{host}.{process}"


def stack(*frames):
    """Each frame is a function and its library, or a function, a source file and a line."""
    def frame(function, path, line=None):
        place = (f"<obj>/home/app</obj><dir>{escape(str(path.parent))}</dir>"
                 f"<file>{escape(path.name)}</file><line>{line}</line>"
                 if line else f"<obj>{path}</obj>")
        return f"<frame><ip>0x1</ip><fn>{escape(function)}</fn>{place}</frame>\n"
    return "<stack>\n" + "".join(frame(*each) for each in frames) + "</stack>\n"


def error(kind, what, *rest):
    return f"<kind>{kind}</kind><what>{escape(what)}</what>" + "".join(rest)


def leak(*frames):
    return error("Leak_DefinitelyLost", "8 bytes are lost in loss record 1 of 9",
                 stack(MALLOC, *frames))


def valgrind_log(*errors, ending=""):
    return ('<?xml version="1.0"?>\n<valgrindoutput>\n'
            + "".join(f"<error><unique>{at:#x}</unique>{text}</error>\n"
                      for at, text in enumerate(errors)) + ending + "</valgrindoutput>\n")


@pytest.fixture
def pretend(tools, record, tmp_path):
    """Records a program that does nothing, and gives it that log of an engine."""
    def make(log, engine="Memcheck", argument="", program="/bin/true"):
        before = set(tmp_path.glob("run/*"))
        run("sh", "-c", f'RANKTAPE_ALONE=$$ LD_PRELOAD="$0" exec {program} {argument}',
            tools.preload(), cwd=tmp_path, status=None,
            env=dict(os.environ, TRACE_DISTURBED=engine, TRACE_SAMPLE_INTERVAL="off",
                     TRACE_COUNTERS="none", ASAN_OPTIONS="detect_leaks=0"))
        (recording,) = set(tmp_path.glob("run/*")) - before
        log_of(recording).write_text(log)
        return recording
    return make


@pytest.fixture
def leaks_in(pretend, problems, tmp_path):
    """Writes those lines as the source, and gives the states after a run in which each that has
    `malloc` leaks."""
    def rerun(*lines, cut=False, status=None, **how):
        source = tmp_path / "app.c"
        source.write_text("\n".join(lines) + "\n")
        log = valgrind_log(*(leak(("main", source, at + 1))
                             for at, text in enumerate(lines) if "malloc" in text))
        rerun.recording = pretend(log[:-5] if cut else log, **how)
        rerun.rows = problems(tmp_path / "run", status=status)
        return [(int(row["line"]), row["state"]) for row in rerun.rows]
    return rerun


@pytest.fixture(scope="module")
def two_ranks(tools, record, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    record([tools.program("faults")], 2, folder, "-x", "TRACE_DISTURBED=Memcheck")
    (recording,) = folder.glob("run/*")
    source = folder / "a b#.c"
    source.write_text("one\ntwo\nthree\n")
    here, caller = (ODD, source, 2), ("main", source, 3)
    noise = [leak(("ompi_init", LIBMPI), caller), leak(("strdup", LIBC)),
             leak(("start", "/opt/ranktape/lib/libtrace-openmpi.so"), caller),
             error("Leak_PossiblyLost", "lost", stack(MALLOC, caller)),
             error("SyscallParam", "writev", stack(("writev", LIBC), ("send", LIBMPI), caller))]
    overrun = error("InvalidWrite", "Invalid write of size 4", stack(here, caller, ("start", LIBC)),
                    "<auxwhat>Address 0x4a is 0 bytes after a block of size 8 alloc'd</auxwhat>",
                    stack(MALLOC, ("main", source, 1)))
    counts = "<errorcounts><pair><count>5</count><unique>0x0</unique></pair></errorcounts>"
    log_of(recording, 0).write_text(valgrind_log(overrun, *noise, ending=counts))
    log_of(recording, 1).write_text(valgrind_log(*noise, overrun, leak(caller)))
    return recording


def test_reports_are_merged_across_ranks_without_noise(tools, problems, two_ranks):
    rows = problems(two_ranks.parent, status=1)
    assert list(rows[0])[:5] == ["kind", "rank", "file", "line", "message"]
    assert [(row["kind"], row["rank"], row["ranks"], row["count"], row["line"], row["message"])
            for row in rows] == [
        ("invalid_write", "0", "0-1", "6", "2",
         "Invalid write of size 4. Address is 0 bytes after a block of size 8 alloc'd."),
        ("leak", "1", "1", "1", "3", "8 bytes are lost.")]
    assert tools.table(two_ranks, "problems") == rows
    assert [(row["role"], row["frame"], row["function"], row["line"])
            for row in tools.table(two_ranks, "problem_locations") if row["problem"] == "1"] == [
        ("written here", "0", ODD, "2"), ("written here", "1", "main", "3"),
        ("allocated here", "0", "main", "1")]
    (alone,) = problems(two_ranks, "--ranks", "0")
    assert (alone["ranks"], alone["count"], alone["id"]) == ("0", "5", rows[0]["id"])


def test_every_form_has_the_stacks_and_keeps_names_as_text(tools, check, two_ranks, tmp_path):
    source = two_ranks.parent.parent / "a b#.c"
    text = check(two_ranks, status=1).stdout
    assert text.startswith(f"{source}:2: error: invalid_write (new, ranks 0-1, 6 times;")
    assert f"written here: {ODD} at a b#.c:2\n      from main at a b#.c:3\n" in text

    check(two_ranks, "-o", tmp_path / "out.sarif", status=1)
    log = json.loads((tmp_path / "out.sarif").read_text())
    overrun, _ = log["runs"][0]["results"]
    assert (log["version"], overrun["ruleId"], overrun["level"]) == (
        "2.1.0", "invalid_write", "error")
    assert overrun["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": source.as_uri()}, "region": {"startLine": 2}}
    assert [len(each["frames"]) for each in overrun["stacks"]] == [2, 1]

    outputs = [tmp_path / f"report.{ending}" for ending in ("html", "txt", "xlsx")]
    run(tools.build / "tools/trace-report", two_ranks, *(f"--output={path}" for path in outputs))
    assert escape(ODD, {'"': "&quot;"}) + " at a b#.c:2" in outputs[0].read_text()
    assert ODD not in outputs[0].read_text()
    assert text[:text.index("\n\n")] in outputs[1].read_text()
    assert escape(ODD) in zipfile.ZipFile(outputs[2]).read("xl/sharedStrings.xml").decode()


def test_a_log_that_is_cut_off_anywhere_keeps_its_whole_reports(check, problems, pretend, tmp_path):
    log = valgrind_log(*(leak(("main", tmp_path / "app.c", line)) for line in range(1, 5)))
    recording = pretend(log)
    for end in random.Random(9).sample(range(len(log) - 2), 8):
        log_of(recording).write_text(log[:end])
        assert len(problems(recording)) == log[:end].count("</error>")
    assert "missing or cut off" in check(recording, status=None).stdout
    log_of(recording).write_bytes(log.encode().replace(b"main", b"m\xe4in"))
    assert len(problems(recording)) == 4


def test_states_follow_a_problem_through_edits(leaks_in, problems):
    first, second, third = "a = malloc(1);", "b = malloc(2);", "c = malloc(3);"
    assert leaks_in(first, second, status=1) == [(1, "new"), (2, "new")]
    oldest, ids = leaks_in.recording, [row["id"] for row in leaks_in.rows]
    assert leaks_in("", "  b=malloc(2);", "", third) == [(2, "not fixed"), (4, "new"), (1, "fixed")]
    assert (leaks_in.rows[0]["id"], leaks_in.rows[2]["id"]) == (ids[1], ids[0])
    assert leaks_in(second, "", "", "c = malloc(30);") == [(1, "not fixed"), (4, "not fixed")]
    assert leaks_in("", status=0) == [(1, "fixed"), (4, "fixed")]
    assert leaks_in("", status=0) == []
    for baseline in oldest, oldest / "problems.json":
        assert [row["id"] for row in problems(leaks_in.recording, "--baseline", baseline)] == ids
    assert leaks_in(first) == [(1, "new")]


def test_only_a_run_that_could_have_found_it_calls_it_fixed(check, leaks_in, tmp_path):
    assert leaks_in("malloc(1);") == [(1, "new")]
    assert leaks_in("", cut=True) == []
    assert "1 did not show but may remain" in " ".join(check(tmp_path / "run").stdout.split())
    assert leaks_in("", argument="other.dat") == []
    assert leaks_in("", engine="Helgrind") == []
    assert leaks_in("", program="/bin/false") == []
    assert leaks_in("", "malloc(1);") == [(2, "not fixed")]
    assert leaks_in("") == [(2, "fixed")]


def test_suppressions(check, leaks_in, problems, tmp_path):
    leaks_in("a = malloc(1);", "b = malloc(2);")
    recording, usual = leaks_in.recording, tmp_path / "ranktape.suppressions"

    def states(text, status=None):
        usual.write_bytes(text.encode())
        return [(row["line"], row["state"], row["reason"])
                for row in problems(recording, status=status)]

    assert states(f"suppress = {leaks_in.rows[0]['id']}\nreason = #7, known", status=1) == [
        ("2", "new", ""), ("1", "suppressed", "#7, known")]
    assert {state for _, state, _ in states(
        "\ufeff# ours\r\n\r\nSuppress = LEAK\r\nfile = app.c\r\nfunction = ma*\r\n", status=0)} == {
        "suppressed"}
    result = json.loads(check(recording, "-f", "sarif").stdout)["runs"][0]["results"][0]
    assert result["suppressions"] == [{"kind": "external", "justification": f"{usual}:3"}]
    for other in "file = pp.c", "function = other", "message = 9 bytes":
        assert {state for _, state, _ in states(f"suppress = *\n{other}")} == {"new"}
    for text, line in ("file = app.c", 1), ("suppress = leak\nfile =", 2), ("\nkind = leak", 2):
        usual.write_text(text)
        assert f"{usual}:{line}: " in check(recording, status=2).stderr
    check(recording, "--suppressions", "/dev/null", status=1)


def test_the_saved_result_is_used_and_version_1_stays_readable(problems, leaks_in, tmp_path):
    leaks_in("malloc(1);")
    saved = leaks_in.recording / "problems.json"
    saved.write_text(saved.read_text().replace("8 bytes", "9 bytes"))
    assert problems(leaks_in.recording)[0]["message"] == "9 bytes are lost."
    assert problems(leaks_in.recording, "--again")[0]["message"] == "8 bytes are lost."
    saved.write_text('{"format": [')
    assert len(problems(leaks_in.recording)) == 1
    old = Path(__file__).parent / "recordings/problems-version-1.json"
    assert [(row["kind"], row["line"], row["state"], row["id"])
            for row in problems(leaks_in.recording, "--baseline", old)] == [
        ("leak", "1", "new", leaks_in.rows[0]["id"]), ("leak", "12", "fixed", "0f9c5dcec595")]


def sanitizer_race(source, *accesses, location=""):
    """Each access is what it does, its thread and its line."""
    text = "==================\nWARNING: ThreadSanitizer: data race (pid=7)\n"
    for way, thread, line in accesses:
        who = f"thread T{thread}" if thread else "main thread"
        text += (f"  {way} of size 8 at 0x7b by {who}:\n"
                 f"    #0|{line}|0|/home/app|{source}|work_._omp_fn.0\n"
                 "    #1|0|0|/usr/lib/libomp.so.5|<null>|<null>\n\n")
    return f"{text}  {location}\n\nSUMMARY: ThreadSanitizer: data race\n==================\n"


@pytest.mark.parametrize("directive, statement, accesses, wanted", [
    ("!$OMP PARALLEL DO", "IF (I.GT.1) U(I,J) = V", ("Write", 0, "Previous read", 1),
     "read after write: one writes 'U' at loop.f90:3, and a later one reads it at loop.f90:4"),
    ("!$omp do", "grid%u(i) = v", ("Read", 1, "Previous write", 2),
     "write after read: one reads 'grid%u' at loop.f90:4, and a later one writes it at loop.f90:3"),
    ("#pragma omp for schedule(dynamic)", "p->x[k[i]] = 1;", ("Write", 2, "Previous write", 1),
     "write after write: one writes 'p->x' at"),
    ("#pragma omp for \\\n schedule(static, 1)", "x[i] = 1;", ("Write", 0, "Previous read", 1),
     "in no fixed order. With schedule(static)"),
    ("#pragma omp parallel", "++count;", ("Read", 1, "Previous write", 0),
     "One thread writes 'count' at loop.f90:3 and another reads it at loop.f90:4"),
])
def test_a_race_is_named_by_the_order_of_the_iterations(problems, pretend, tmp_path, directive,
                                                        statement, accesses, wanted):
    source = tmp_path / "loop.f90"
    source.write_text(directive + "\n" * (2 - directive.count("\n")) + f"{statement}\nv = u\n")
    first, second = ((way, thread, 3 if "rite" in way else 4)
                     for way, thread in (accesses[:2], accesses[2:]))
    (row,) = problems(pretend(sanitizer_race(source, first, second), "ThreadSanitizer"), status=1)
    assert row["kind"] == "data_race" and wanted in row["message"]


@pytest.fixture
def checked(tools, record, tmp_path):
    if tools.is_sanitised():
        pytest.skip("no engine runs beside AddressSanitizer")

    def start(what, *command):
        done = run(tools.build / "tools/trace-run", "--check", what, "--", *command, cwd=tmp_path)
        (start.recording,) = tmp_path.glob("run/*")
        locations = tools.table(start.recording, "problem_locations")
        start.messages = [row["message"] for row in tools.table(start.recording, "problems")]
        start.screen = " ".join(done.stderr.split())
        return sorted((row["kind"], row["role"], int(row["line"]))
                      for row in locations if row["frame"] == "0")
    return start


def at(kind, role, comment):
    return kind, role, line_of(FAULTS, f"/* {comment} */")


needs_valgrind = pytest.mark.skipif(not shutil.which("valgrind"), reason="needs Valgrind")


@needs_valgrind
def test_memcheck_finds_each_planted_fault_and_no_other(tools, checked):
    # Valgrind takes its time over each component that Open MPI loads.
    few = [word for choice in ("pml ob1", "btl self", "coll basic,self,libnbc", "osc sm")
           for word in ("--mca", *choice.split())]
    found = checked("memory", "mpirun", "-np", 1, *few, tools.program("faults"), "exchange",
                    "memory")
    assert [each for each in found if each[0] != "invalid_write"] == [
        at("invalid_read", "allocated here", "allocates four"),
        at("invalid_read", "freed here", "frees"),
        at("invalid_read", "read here", "reads what is freed"),
        at("leak", "allocated here", "leaks"),
        at("uninitialised_value", "created here", "leaks"),
        at("uninitialised_value", "used here", "is uninitialised")]
    assert [each for each in found if each[1] == "written here"] == [
        at("invalid_write", "written here", "overruns"),
        at("invalid_write", "written here", "gives MPI too little")]
    assert "5 errors" in checked.screen
    assert tools.summary(checked.recording)["disturbed"] == "Memcheck"


def test_archer_names_each_dependence_and_no_other(checked, tmp_path):
    if not shutil.which("clang"):
        pytest.skip("needs clang")
    run("mpicc", "-g", "-fopenmp", "-fsanitize=thread", FAULTS, "-o", tmp_path / "faults",
        env=dict(os.environ, OMPI_CC="clang"))
    found = checked("threads", "mpirun", "--oversubscribe", "-np", 2, "./faults", "exchange",
                    "loops", "dependences", "locks", "backwards")
    assert at("lock_order", 0, "locks backwards")[::2] in [each[::2] for each in found]

    def dependence(name, variable, earlier, later):
        later_way, _, earlier_way = name.split()
        return (f"Dependence between iterations, {name}: one {earlier_way}s '{variable}' at "
                f"faults.c:{at(0, 0, earlier)[2]}, and a later one {later_way}s it at "
                f"faults.c:{at(0, 0, later)[2]}.")

    assert sorted(text for text in checked.messages if "Locks" not in text) == [
        dependence("read after write", "left", "writes left", "reads the one before"),
        dependence("read after write", "total", "sums", "sums"),
        dependence("write after read", "right", "reads the next", "reads the next"),
        dependence("write after write", "last", "overwrites", "overwrites")]


@needs_valgrind
def test_the_tracer_hides_no_race_from_helgrind(checked, tmp_path):
    (tmp_path / "two.c").write_text(
        "#include <pthread.h>\n#include <unistd.h>\n"
        "int count; void *add(void *p) { count++; return p; }\n"
        "int main(void) { pthread_t a, b; pthread_create(&a, 0, add, 0); usleep(100000);\n"
        "pthread_create(&b, 0, add, 0); return pthread_join(a, 0) + pthread_join(b, 0); }\n")
    run("gcc", "-g", "-pthread", "two.c", "-o", "two", cwd=tmp_path)
    assert checked("threads", "./two") == [
        ("data_race", "read here", 3), ("data_race", "written here", 3)]
    assert "'count'" in checked.screen


def test_only_a_pointer_of_fortran_can_leak(problems, pretend, tmp_path):
    source = tmp_path / "app.f90"
    source.write_text("real, ALLOCATABLE :: u(:, :), &\n  part(:)  ! not p\nreal, pointer :: p(:)\n"
                      "allocate(U(n, size(p)), &\n  & cells(i)%part(0:n), stat=e)\n"
                      "allocate(u(1, 1), p(3))\npart = [1, 2]\nallocate(elsewhere(3))\n"
                      "if (.not. allocated(u)) allocate(u(2, 2))\n")
    log = valgrind_log(*(leak(("MAIN__", source, line)) for line in range(4, 10)))
    assert [row["line"] for row in problems(pretend(log))] == ["6", "8"]


def test_helgrind_gives_races_of_threads_but_not_of_openmp(check, problems, pretend, tmp_path):
    source = tmp_path / "app.c"

    def race(*frames):
        return ("<kind>Race</kind><xwhat><text>Possible data race during write of size 4 at 0x1 by "
                f"thread #3</text></xwhat>{stack(*frames)}<xauxwhat><text>This conflicts with a "
                f"previous read of size 4 by thread #2</text></xauxwhat>{stack(('f', source, 7))}"
                '<auxwhat>Address 0x1 is 0 bytes inside data symbol "total.1"</auxwhat>')

    races = race(("g", source, 5)), race(("_IO_puts", LIBC), ("g", source, 6))
    (row,) = problems(pretend(valgrind_log(*races), "Helgrind"))
    assert "writes 'total' at app.c:5 and another reads it at app.c:7" in row["message"]
    worker = stack(("clone", LIBC), ("team", "/usr/lib/libgomp.so.1"), ("main", source, 1))
    log = valgrind_log(*races, ending=f"<announcethread>{worker}</announcethread>")
    text = check(pretend(log, "Helgrind")).stdout
    assert "-fsanitize=thread" in text and "data_race" not in text


def test_a_missing_engine_is_named_before_any_run(tools, record, tmp_path):
    def refusal(*words):
        return run(tools.build / "tools/trace-run", *words, "--", "/bin/true", cwd=tmp_path,
                   env=dict(os.environ, PATH=str(tmp_path)), status=2).stderr
    assert "Install the package valgrind" in refusal("--check", "Leaks")
    assert "not leaks, memory or threads" in refusal("--check", "all")
    assert "one run" in refusal("--check", "leaks", "--repeats", 2)
    assert not list(tmp_path.iterdir())


def test_an_interrupted_job_gets_its_deadlock_on_the_screen(tools, record, check, tmp_path):
    command = [tools.build / "tools/trace-run", "--", "mpirun", "--oversubscribe", "-np", "2",
               "--mca", "odls_base_sigkill_timeout", "0", tools.program("faults"), "hang"]
    env = dict(os.environ, LD_PRELOAD=tools.preload(), ASAN_OPTIONS="detect_leaks=0")
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True) as job:
        deadline = time.monotonic() + TIME_LIMIT_S
        while (time.monotonic() < deadline and
               "deadlock" not in check(tmp_path / "run", status=None).stdout):
            time.sleep(0.1)
        job.terminate()
        screen = job.communicate(timeout=TIME_LIMIT_S)[1]
    for rank in 0, 1:
        assert f"faults.c:{at(0, 0, 'hangs')[2]}: error: deadlock (new, rank {rank}," in screen


def test_stacks_and_a_debugger_reach_only_the_running_job(tools, record, check, tmp_path):
    command = tools.mpirun([tools.program("faults"), "stall"], 3, "--mca", "mpi_yield_when_idle", 1)
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          text=True) as job:
        try:
            assert [job.stdout.readline() for _ in range(3)] == ["stalled\n"] * 3
            (recording,) = tmp_path.glob("run/*")
            wanted = [("0", "stall", str(at(0, 0, "sleeps")[2])), ("1-2", "MPI_Barrier", ""),
                      ("1-2", "stall", str(at(0, 0, "waits for rank 0")[2]))]
            for _ in range(20):
                done = check(recording, "--stacks", "-f", "csv", status=None)
                if "not permitted" in done.stderr:
                    pytest.skip("ptrace is not permitted")
                found = [(row["ranks"], row["function"], row["line"])
                         for row in csv.DictReader(io.StringIO(done.stdout))
                         if row["function"] in ("stall", "MPI_Barrier")]
                if found == wanted:
                    break
            assert found == wanted

            (tmp_path / "gdb").write_text('#!/bin/sh\ngrep -az _WORLD_RANK= "/proc/$3/environ"\n')
            (tmp_path / "gdb").chmod(0o755)
            pretended = dict(os.environ, PATH=f"{tmp_path}:{os.environ['PATH']}")
            assert "RANK=2" in check(recording, "--attach", 2, env=pretended).stdout
            assert "no rank 3" in check(recording, "--attach", 3, status=2).stderr
            # Its process ids are alive, but they do not write these files.
            copy = shutil.copytree(recording, tmp_path / "copy" / recording.name)
            for errand in ["--stacks"], ["--attach", 1]:
                assert "copy of" in check(copy, *errand, env=pretended, status=2).stderr
            (tmp_path / "go").touch()
            assert job.wait(TIME_LIMIT_S) == 0
        finally:
            job.send_signal(signal.SIGTERM)
    assert "has finished" in check(recording, "--stacks", status=2).stderr


def test_the_page_filters_and_leads_to_the_timeline(open_window, two_ranks):
    window = open_window(two_ranks, "--page", "problems")

    def until_errors(count):
        window.until(lambda picture: len(picture.lines_with(POOR, run=3)) == count, "8x500+18+130")

    until_errors(2)
    window.click(600, 72)
    window.do("type", "are lost")
    until_errors(1)
    window.until(lambda picture: picture.lines_with(GRID, run=60), "80x4+115+242")
    window.click(150, 252)
    window.until(lambda picture: picture.lines_with(INIT))
