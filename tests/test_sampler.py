"""Samples, counters and callers, against what the program measures of itself."""

import shutil

import pytest
from conftest import run, warnings

pytestmark = pytest.mark.alone
FAULTS = "perf::PAGE-FAULTS"


def functions(tools, folder, *options):
    return {row["function"]: {name: float(row[name]) for name in row if name.endswith("_s")}
            for row in tools.table(folder / "run", "functions", *options)}


def facts(tools, folder):
    return {row["fact"]: row["value"] for row in tools.table(folder / "run", "machine")}


@pytest.fixture
def sample(tools, record, tmp_path):
    """Runs a scenario. Gives the functions' table, and the seconds that the program printed."""
    def sample_with(scenario, *settings, program="sampled"):
        options = [word for setting in settings for word in ("-x", setting)]
        done = record([tools.program(program), scenario], 1, tmp_path, *options)
        assert [line for line in done.stderr.splitlines() if "swapcontext" not in line] == []
        printed = {name: float(value) for name, value in map(str.split, done.stdout.splitlines())}
        return functions(tools, tmp_path), printed

    return sample_with


@pytest.fixture(scope="session")
def needs_events():
    if "OK" not in run("sh", "-c", f"papi_command_line {FAULTS} | sed 's/^{FAULTS} :/OK/'").stdout:
        pytest.skip("PAPI counts none of the kernel's events here")


@pytest.mark.parametrize("program", ["sampled", "sampled-optimised"])
def test_time_on_and_off_the_cpu_goes_to_its_function(sample, program):
    found, own = sample("phases", program=program)
    assert found["computes"]["total_s"] == pytest.approx(own["computes"], rel=0.05)
    assert found["calls_kernel"]["total_s"] == pytest.approx(own["calls_kernel"], rel=0.05)
    assert found["calls_kernel"]["self_s"] < 0.05
    assert found["sleeps"]["total_off_cpu_s"] == pytest.approx(own["sleeps"], rel=0.1)
    assert found["sleeps"]["total_s"] < 0.05 and found["computes"]["total_off_cpu_s"] < 0.05
    assert found["main"]["total_s"] > 1.9 and found["main"]["total_off_cpu_s"] > 0.85
    assert found["spin"]["self_s"] > 0.9 * own["computes"], "it is inlined, and still named"


def test_the_kernels_time_is_not_the_next_functions(sample):
    found, own = sample("mixed", "TRACE_SAMPLE_INTERVAL=1ms")
    for name in ("user_part", "read_zeros"):
        assert found[name]["total_s"] == pytest.approx(own[name], rel=0.1)


def test_adjoining_times_add_up(tools, sample, tmp_path):
    whole, _ = sample("computes", "TRACE_SAMPLE_INTERVAL=100us")
    middle = float(tools.summary(tmp_path / "run")["elapsed_s"]) - 0.5
    early, late = (functions(tools, tmp_path, option, middle) for option in ("--to", "--from"))
    assert min(early["computes"]["total_s"], late["computes"]["total_s"]) > 0.1
    assert early["computes"]["total_s"] + late["computes"]["total_s"] == pytest.approx(
        whole["computes"]["total_s"], abs=1e-9)


def test_no_wait_is_cut_short(sample):
    assert "waits" in sample("waits", "TRACE_SAMPLE_INTERVAL=100us")[0]


def test_it_can_be_switched_off(tools, sample, tmp_path):
    assert sample("callers", "TRACE_SAMPLE_INTERVAL= Off")[0] == {}
    assert tools.table(tmp_path / "run", "threads")[0]["cpu_s"] == ""


def test_a_program_keeps_its_own_signals_and_the_timer_takes_over(tools, sample, tmp_path):
    found, own = sample("own_signals")
    assert found["computes"]["total_s"] == pytest.approx(own["computes"], rel=0.05)
    assert facts(tools, tmp_path)["sampler"] == "CPU timer"


def test_a_program_that_resets_every_signal_lives_and_the_loss_is_told(tools, sample, tmp_path):
    sample("resets_signals")
    assert "samples are missing" in tools.summary(tmp_path / "run")["problem"]


@pytest.mark.usefixtures("needs_events")
def test_a_program_keeps_its_own_papi(tools, sample, tmp_path):
    found, own = sample("own_papi")
    assert found["computes"]["total_s"] == pytest.approx(own["computes"], rel=0.05)
    assert facts(tools, tmp_path)["sampler"] == "PAPI and CPU timer"


def test_threads_that_never_call_mpi_get_rows_only_if_they_work(tools, sample, tmp_path):
    found, own = sample("plain_threads")
    for name in ("worker", "early_worker"):
        assert found[name]["total_s"] == pytest.approx(own[name], rel=0.05)
    assert len(tools.table(tmp_path / "run", "threads")) == 3
    assert tools.summary(tmp_path / "run")["load_balance"] == "1.000000000"


def test_ten_thousand_short_threads_share_a_row_and_keep_their_time(tools, sample, tmp_path):
    found, own = sample("short_threads")
    assert 0.7 * own["worker"] < found["worker"]["total_s"] < 1.4 * own["worker"]
    assert len(tools.table(tmp_path / "run", "threads")) == 2
    assert len(list(tmp_path.glob("run/*/*.tape"))) == 1


def test_a_small_stack_of_a_coroutine_is_sampled(sample):
    found, own = sample("coroutine")
    assert found["computes"]["total_s"] == pytest.approx(own["computes"], rel=0.05)


def build_plug_ins(folder):
    (folder / "work.c").write_text(
        "__attribute__((noinline)) static void hidden(void)"
        "{ for (volatile int step = 0; step < STEPS; step++); }\n"
        "void work(void) { hidden(); hidden(); __asm__(\"nop\"); }\n")
    for name, steps in (("first", 100000), ("second", 200000)):
        run("cc", "-O2", "-shared", "-fPIC", f"-DSTEPS={steps}", "work.c", "-o", f"lib{name}.so",
            cwd=folder)


def test_stripped_plug_ins_that_come_and_go(tools, sample, tmp_path):
    build_plug_ins(tmp_path)
    (line,) = [line for line in run("nm", tmp_path / "libfirst.so").stdout.splitlines()
               if " hidden" in line]
    run("strip", "libfirst.so", cwd=tmp_path)
    found, _ = sample("plug_ins")
    assert found[f"libfirst.so+{int(line.split()[0], 16):#x}"]["self_s"] > 0.25
    assert found["hidden"]["self_s"] > 0.25 and found["plug_ins"]["total_s"] > 0.5

    names = tools.table(tmp_path / "run", "functions")
    for path in [*tmp_path.glob("*.so"), *tmp_path.glob("run/*/timeline.rtl")]:
        path.unlink()
    assert tools.table(tmp_path / "run", "functions") == names, "from the saved symbols"


def test_samples_never_wait_for_the_loader(sample, tmp_path):
    build_plug_ins(tmp_path)
    functions = sample("busy_loader", "TRACE_SAMPLE_INTERVAL=100us")[0]
    assert functions["load_and_unload"]["total_s"] > 0.3


def test_all_time_inside_mpi_is_its_calls(tools, record, tmp_path):
    record([tools.program("hazards"), "long_run"], 1, tmp_path)
    found = functions(tools, tmp_path)
    assert found["MPI_Barrier"]["self_s"] == found["MPI_Barrier"]["total_s"] > 0.02
    assert not [name for name in found if "wrap_" in name or "coll_" in name or "ZSTD" in name]


@pytest.mark.usefixtures("needs_events")
@pytest.mark.parametrize("at_calls", ["no", "yes"])
def test_counters_count_what_the_program_does(tools, sample, tmp_path, at_calls):
    sample("faults", f"TRACE_COUNTERS={FAULTS.lower()}, perf::TASK-CLOCK",
           f"TRACE_CALL_COUNTERS={at_calls}")
    counters = {row["counter"].lower(): row for row in tools.table(tmp_path / "run", "counters")}
    faults, clock = counters[FAULTS.lower()], counters["perf::task-clock"]
    assert 25000 <= int(faults["count"]) < 28000
    cpu_s = float(tools.table(tmp_path / "run", "threads")[0]["cpu_s"])
    assert int(clock["count"]) / 1e9 > 0.5 * cpu_s > 0
    if at_calls == "yes":
        assert 5000 <= int(faults["in_calls"]) < 7000
        assert 20000 <= int(faults["between_calls"]) < 21000
    else:
        assert (faults["in_calls"], faults["between_calls"]) == ("", "")


def test_hardware_counters_are_read_by_default(tools, record, tmp_path):
    if "PAPI_TOT_INS :" not in run("papi_command_line", "PAPI_TOT_INS", status=None).stdout:
        pytest.skip("this machine has no hardware counters")
    record([tools.program("hazards"), "long_run"], 1, tmp_path)
    counted = {row["counter"]: int(row["count"])
               for row in tools.table(tmp_path / "run", "counters")}
    assert counted["PAPI_TOT_INS"] > 10 * 10000000 and counted["PAPI_TOT_CYC"] > 10000000


@pytest.mark.usefixtures("needs_events")
def test_an_unknown_counter_gets_one_warning_and_the_rest_count(tools, record, tmp_path):
    done = record([tools.program("sampled"), "faults"], 2, tmp_path,
                  "-x", f"TRACE_COUNTERS=PAPI_TOT_NOTHING,{FAULTS},nor this")
    (warning,) = warnings(done)
    assert "PAPI_TOT_NOTHING, nor, this cannot" in warning and f", {FAULTS}" in warning
    assert [row["rank"] for row in tools.table(tmp_path / "run", "counters")] == ["0", "1"]


@pytest.mark.parametrize("program", ["sampled", "sampled-optimised"])
@pytest.mark.parametrize("count", [1, 3])
def test_callers(tools, sample, tmp_path, program, count):
    sample("callers", f"TRACE_CALLERS={count}", program=program)
    calls = [call for call in tools.dump(tmp_path / "run")[0] if call["call"] == "MPI_Barrier"]
    assert [[call["function"], *call["callers"]] for call in calls] == [
        ["innermost", "middle", "outer"][:count], ["innermost", "outer", "run_scenario"][:count]]


def test_the_machine_is_described_without_secrets(tools, record, family, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    monkeypatch.setenv("API_KEY", "hunter1")
    program = tools.program("calls", family)
    record([program, "blocking", "--password", "hunter2", "db=x://me:hunter3@host", "Token=hunter4",
            "in.txt"], 2, tmp_path)
    folder, found = tmp_path / "run", facts(tools, tmp_path)
    assert found["command"] == (
        f"{program} blocking --password *** db=x://***@host Token=*** in.txt")
    assert (found["host"], found["OMP_NUM_THREADS"]) == (run("hostname").stdout.strip(), "7")
    assert found["mpi_library"].startswith({"openmpi": "Open MPI v", "mpich": "MPICH"}[family])
    assert 5e6 < int(found["peak_memory_bytes"]) < 1e9
    assert b"hunter" not in next(folder.glob("*/timeline.rtl")).read_bytes()

    build_id = run("readelf", "-n", program).stdout.partition("Build ID: ")[2].split()[0]
    assert {"module": str(program), "build_id": build_id, "ranks": "2"} in tools.table(
        folder, "modules")
    parts = [row["part"] for row in tools.table(folder, "topology")]
    assert parts.count("Machine") == 1
    assert parts.count("PU") == int(run("getconf", "_NPROCESSORS_ONLN").stdout)


def test_a_threads_binding_is_kept(tools, record, tmp_path):
    if not shutil.which("taskset") or run("taskset", "-c", "1", "true", status=None).returncode:
        pytest.skip("needs a second CPU")
    record(["taskset", "-c", "1", tools.program("calls"), "blocking"], 2, tmp_path)
    assert [row["cpus"] for row in tools.table(tmp_path / "run", "threads")] == ["1", "1"]


def test_context_switches_are_counted_in_the_kernel(tools, record, tmp_path):
    """The program sleeps for 0.3 s, which takes at least one."""
    def counted(name):
        record([tools.program("teams"), "tasks"], 1, tmp_path, "-x", f"TRACE_COUNTERS={name}")
        return sum(int(row["count"]) for row in tools.table(tmp_path / "run", "counters"))

    if not counted("perf::CONTEXT-SWITCHES:k=1"):
        pytest.skip("the kernel's events cannot be counted here")
    assert counted("perf::CONTEXT-SWITCHES") > 0
