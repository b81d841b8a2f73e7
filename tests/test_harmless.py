"""Programs that are easily disturbed run under the tracer as they do without it."""

import os
import resource
from pathlib import Path

import pytest
from conftest import ROOT, run

CALLERS = "TRACE_CALLERS=3"
FAST = "TRACE_SAMPLE_INTERVAL=100us"


@pytest.fixture
def survive(tools, record, tmp_path):
    """Runs a scenario, which checks itself. Gives the summary."""
    def survive_with(scenario, *settings):
        options = [word for setting in settings for word in ("-x", setting)]
        # Naming the transport saves the search for a network.
        record([tools.program("delicate"), scenario], 1, tmp_path, "--mca", "pml", "ob1", *options)
        summary = tools.summary(tmp_path / "run")
        assert summary["complete"] == "yes"
        return summary

    return survive_with


@pytest.fixture
def cpu_s(tools, tmp_path):
    return lambda function: sum(
        float(row["total_s"]) for row in tools.table(tmp_path / "run", "functions")
        if row["function"] == function)


@pytest.fixture
def needs_plain_build(tools):
    if tools.is_sanitised():
        pytest.skip("the sanitizer stands in for the same functions, and enlarges frames")


@pytest.mark.parametrize("scenario", [
    "flags", "traps", "joins_at_fork", "inside_loader", "keeps_mask", "after_finalize"])
def test_the_program_runs_as_it_does_untraced(survive, scenario):
    assert "problem" not in survive(scenario)


def test_cancellation_never_acts_inside_the_tracer(survive, tools, tmp_path):
    survive("cancelled", "TRACE_COUNTERS=perf::PAGE-FAULTS", FAST)
    assert tools.counts(tmp_path / "run")[0, "MPI_Send"] == 60000


@pytest.mark.parametrize("limit", ["TRACE_MAX_SIZE=1G", "TRACE_MAX_SIZE=1M"])
@pytest.mark.usefixtures("needs_plain_build")
def test_the_smallest_stack_is_enough(survive, tools, tmp_path, limit):
    survive("small_stacks", CALLERS, FAST, limit)
    assert tools.counts(tmp_path / "run")[0, "MPI_Send"] == 60000


@pytest.mark.chancy
def test_the_program_may_use_libunwind(survive, cpu_s):
    survive("unwinds", FAST)
    assert cpu_s("unwinds") > 0.2


@pytest.mark.alone
def test_a_thread_that_blocked_signals_early_is_reported(survive, cpu_s):
    assert "blocked the sampler's signal" in survive("blocked")["problem"]
    assert cpu_s("[unknown]") == pytest.approx(0.2, rel=0.2)


@pytest.mark.parametrize("scenario, function",
                         [("signal_server", "serve_signals"), ("c11_thread", "c11_worker")])
@pytest.mark.alone
def test_unusual_threads_are_sampled(survive, cpu_s, scenario, function):
    assert "problem" not in survive(scenario)
    assert cpu_s(function) == pytest.approx(0.2, rel=0.2)


@pytest.mark.chancy
def test_a_coroutine_on_the_heap_is_not_overrun(needs_plain_build, survive, cpu_s):
    before = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (before[1], before[1]))
    try:
        survive("coroutine", CALLERS)
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, before)
    assert cpu_s("in_coroutine") > 0.07


@pytest.fixture
def run_c(tools, tmp_path):
    """Builds libraries and then a program, each from its text and flags, and runs that."""
    if not tools.libtrace.exists():
        pytest.skip("the tracer was not built")

    def build_and_run(*parts):
        for name, text, *flags in parts:
            (tmp_path / "part.c").write_text(text)
            run("cc", "part.c", "-o", name, "-fPIC", *flags, cwd=tmp_path)
        preload = {"LD_PRELOAD": tools.preload(), "ASAN_OPTIONS": "detect_leaks=0"}
        return run(tmp_path / parts[-1][0], cwd=tmp_path, env=os.environ | preload).stdout

    return build_and_run


@pytest.mark.parametrize("runtimes", ["one", "two", "two, and the other is global"])
def test_openmp_runs_in_a_librarys_constructor(run_c, tmp_path, runtimes):
    """The helper names the other runtime, but the loader binds it to its library's, or to a global
    one. Its regions and its threads' numbers must come from the same."""
    runtime = Path(run("cc", "-print-file-name=libgomp.so.1").stdout.strip()).read_bytes()
    (tmp_path / "libgomq.so.1").write_bytes(runtime.replace(b"libgomp.so", b"libgomq.so"))
    other = ["-fopenmp"] if runtimes == "one" else ["-fopenmp", "libgomq.so.1", "-Wl,-rpath,."]
    helper = """int omp_get_thread_num(void), count;
        void help(void) { if (omp_get_thread_num()) { _Pragma("omp critical") count++; } }
        void work(void) { _Pragma("omp parallel num_threads(3)") help(); }"""
    library = """void help(void), work(void); extern int count; int printf(const char *, ...);
        __attribute__((constructor)) static void start(void)
        { _Pragma("omp parallel num_threads(3)") help(); work(); printf("%d", count); }"""
    host = """#include <dlfcn.h>
        int main(void) { if (IS_GLOBAL) dlopen("./libgomq.so.1", RTLD_NOW | RTLD_GLOBAL);
        return !dlopen("./library.so", RTLD_NOW); }"""
    assert run_c(("helper.so", helper, "-shared", *other),
                 ("library.so", library, "-shared", "-fopenmp", "./helper.so"),
                 ("host", host, "-ldl", f"-DIS_GLOBAL={int('global' in runtimes)}")) == "4"


def test_a_constructor_may_wait_for_a_thread_that_uses_signals(run_c):
    library = """#include <pthread.h>
        #include <stdio.h>
        #include <sys/signalfd.h>
        static void *serve(void *set) { printf("%d", signalfd(-1, set, 0) >= 0); return set; }
        __attribute__((constructor)) static void start(void) { static sigset_t set; pthread_t id;
        pthread_create(&id, NULL, serve, &set); pthread_join(id, NULL); }"""
    host = '#include <dlfcn.h>\nint main(void) { return !dlopen("./library.so", RTLD_NOW); }'
    assert run_c(("library.so", library, "-shared", "-pthread"), ("host", host, "-ldl")) == "1"


def test_a_weak_reference_finds_no_openmp(run_c):
    text = """void GOMP_barrier(void) __attribute__((weak)); int puts(const char *);
        int main(void) { puts(GOMP_barrier ? "found" : "absent"); }"""
    assert run_c(("weak", text)) == "absent\n"


def test_a_nested_lock_keeps_its_version(run_c):
    text = """#include <omp.h>
        #include <stdio.h>
        int main(void) { omp_nest_lock_t lock; omp_init_nest_lock(&lock); omp_set_nest_lock(&lock);
        omp_set_nest_lock(&lock); printf("%d", omp_test_nest_lock(&lock)); }"""
    assert run_c(("locks", text, "-fopenmp")) == "3"


def test_no_overflow_interrupts_the_thread_sanitizer(needs_plain_build, tools, record, tmp_path):
    run("mpicc", "-fsanitize=thread", ROOT / "examples/halo.c", "-o", tmp_path / "halo")
    record([tmp_path / "halo"], 1, tmp_path, "-x", FAST, "-x", "UCX_MEM_EVENTS=no",
           "-x", "TSAN_OPTIONS=report_bugs=0")
    assert [row["value"] for row in tools.table(tmp_path / "run", "machine")
            if row["fact"] == "sampler"] == ["CPU timer"]
