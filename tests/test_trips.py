"""Counting trips in unmodified binaries, disturbed recordings, and the tables made of counts."""

import json
import platform
import random
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from conftest import BUILD, PROGRAMS, run, warnings

pytestmark = [pytest.mark.chancy,
              pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 is counted")]
EXPERIMENT = BUILD / "tests/experiment"
SIZES = [1, 2, 3, 62, 63, 64, 1000, 5000, 7]
THREADS = 3
COMPILED = ["arithmetic", "nested", "thrown_out", "caught_inside", "recursive", "branching"]
TABLES = ["loop_trips", "loop_trip_histogram", "loop_rates", "roofline", "peaks"]
SEEDS = range(10)

# Each keeps the carry, and what lies on the stack and below it, from one trip to the next.
PIECES = [
    "adc %rdx, %rax", "adc $1, %eax", "cmc", "xchg %eax, %edx", "rcl %rax",
    "adc constant(%rip), %rax", "adcq $77, 8(%rsp); adc 8(%rsp), %rax", "adc %rax, (%rsp)",
    "jc 5f; adc (%rsp), %rdx; 5:", "jo 5f; bswap %rax; 5:", "setp %dl",
    "imul $3, constant(%rip), %rsi",
    *(f"adc %r{number}, %rax" for number in (8, 9, 10, 11, "cx", "si", "di")),
]
WITHOUT_CALLS = ["adc %rax, -8(%rsp); adc -128(%rsp), %rdx", "mov %rsp, %rsi; mov -8(%rsi), %rsi"]
WITH_CALLS = ["call mix", "call *%r12", "push %rax; pop %rdx"]
CRAMPED = """
.globl cramped; .type cramped, @function
cramped: 1: dec %edi; jnz 1b; 2: mov %edi, %eax; ret; jmp 2b
.size cramped, .-cramped
"""


def random_kernel(seed):
    """Two entries of an inner loop, among instructions that show any change of state."""
    chance = random.Random(seed)
    pieces = PIECES + (WITH_CALLS * 2 if seed % 3 == 0 else WITHOUT_CALLS)

    def some(least=0):
        return "; ".join(chance.choices(pieces, k=chance.randint(least, 5)))

    others = ("rdx", "rcx", "rsi", "r8", "r9", "r10", "r11")
    return f"""
.globl random{seed}; .type random{seed}, @function
random{seed}: .cfi_startproc
    push %rbx; push %rbp; push %r12; push %rdi; push %rdi; push %rdi; .cfi_def_cfa_offset 56
    lea mix(%rip), %r12; mov %rdi, -8(%rsp); mov %rdi, -128(%rsp); xor %eax, %eax
    {"; ".join(f"mov ${chance.randrange(1 << 30)}, %{name}" for name in others)}
    mov $2, %ebp
1:  {some()}; mov 16(%rsp), %rbx
2:  {some(2)}; xchg %rax, %rdx; adc $0x12345, %rax; dec %rbx; jnz 2b
    {some()}; adc $0x12345, %rax; dec %ebp; jnz 1b
    {"; ".join(f"adc %{name}, %rax" for name in (*others, "rdi"))}
    adc (%rsp), %rax; add $24, %rsp; pop %r12; pop %rbp; pop %rbx; ret
.cfi_endproc; .size random{seed}, .-random{seed}
"""


@dataclass
class Counted:
    folder: Path
    profile: Path
    counting: Path
    command: list


def count(tools, record, folder, kernels, ranks, *build):
    if not tools.cqa.exists():
        pytest.skip("trace-cqa was not built")
    run(*build, "-shared", "-fPIC", "-o", folder / "lib kernels.so")
    run("mpicc", "-g", "-rdynamic", PROGRAMS / "trips.c", "-Wl,--no-as-needed",
        folder / "lib kernels.so", "-o", folder / "trips", *["-no-pie"] * (ranks == 1))
    record([folder / "trips", "heat", *kernels], ranks, folder, "-x", "TRACE_SAMPLE_INTERVAL=1ms")
    profile, = (folder / "run").iterdir()
    run(EXPERIMENT, "plan", profile, folder / "plan")
    command = [folder / "trips", "count", *kernels]
    done = record(command, ranks, folder, "-x", f"TRACE_TRIPS={folder}/plan")
    plain = record(command, ranks, folder, traced=False)
    assert sorted(done.stdout.splitlines()) == sorted(plain.stdout.splitlines())
    assert len(plain.stdout.splitlines()) == ranks * len(kernels) and not warnings(done)
    counting, = set((folder / "run").iterdir()) - {profile}
    run(EXPERIMENT, "attach", profile, folder / "plan", counting)
    return Counted(folder, profile, counting, command)


@pytest.fixture(scope="module", params=[("-O0", 1), ("-O2", 2)], ids=["plain", "optimised"])
def compiled(tools, record, tmp_path_factory, request):
    level, ranks = request.param
    return ranks, count(tools, record, tmp_path_factory.mktemp("trips"), [*COMPILED, "in_program"],
                        ranks, "g++", "-g", level, PROGRAMS / "trip_kernels.cpp")


@pytest.fixture(scope="module")
def assembled(tools, record, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trips")
    (folder / "kernels.s").write_text(
        ".section .note.GNU-stack; .data; constant: .quad 12345; .text\n"
        ".type mix, @function; mix: adc %rdx, %rax; ret; .size mix, .-mix\n"
        + CRAMPED + "".join(map(random_kernel, SEEDS)))
    return count(tools, record, folder, ["cramped", *(f"random{seed}" for seed in SEEDS)], 1,
                 "cc", folder / "kernels.s")


def trips_of(ranks):
    return [size + rank for size in SIZES for rank in ranks] * THREADS


def figures(trips):
    return len(trips), sum(trips), min(trips), max(trips)


def rows_of(tools, profile, table, function):
    return [row for row in tools.table(profile, table) if row["function"] == function]


def counted_figures(rows, function):
    names = ("entries", "trips", "least_trips", "most_trips")
    return sorted(tuple(int(row[name]) for name in names)
                  for row in rows if row["function"] == function and row["counted"] == "exact")


def test_compiled_loops_are_counted_exactly(tools, compiled):
    ranks, job = compiled
    for chosen in (range(ranks), [ranks - 1]):
        rows = tools.table(job.profile, "loop_trips", "--ranks", ",".join(map(str, chosen)))
        trips = trips_of(chosen)
        for name in ("arithmetic", "thrown_out", "caught_inside", "in_program"):
            assert counted_figures(rows, name) == [figures(trips)], name
        assert counted_figures(rows, "nested") == [figures([2] * len(trips)), figures(2 * trips)]
        recursive, = (row for row in rows if row["function"].startswith("descend"))
        assert [recursive[name] for name in ("counted", "entries", "trips", "most_trips")] == [
            "totals", str(2 * len(trips)), str(sum(trips) + 4 * len(trips)), ""]
        assert "recursion" in recursive["note"]


def test_histogram_has_a_bin_for_each_power_of_two(tools, compiled):
    ranks, job = compiled
    bins = Counter(trips.bit_length() for trips in trips_of(range(ranks)))
    assert {(int(row["from_trips"]), int(row["to_trips"])): int(row["entries"])
            for row in rows_of(tools, job.profile, "loop_trip_histogram", "arithmetic")} == {
        (2 ** (bits - 1), 2 ** bits - 1): entries for bits, entries in bins.items()}


def test_operations_follow_the_branches_that_were_taken(tools, compiled):
    ranks, job = compiled
    assert [(row["operations"], int(row["scalar_flops"]))
            for row in rows_of(tools, job.profile, "loop_rates", "branching")] == [
        ("exact", sum(trips + 2 * len(range(0, trips, 8)) for trips in trips_of(range(ranks))))]


def test_rates_are_counts_over_the_profiles_times(tools, compiled):
    ranks, job = compiled
    trips = sum(trips_of(range(ranks)))
    row, = rows_of(tools, job.profile, "loop_rates", "arithmetic")
    assert [int(row[name]) for name in ("scalar_flops", "vector_flops", "vector_instructions")] == [
        trips, 4 * trips, 2 * trips]
    own, = rows_of(tools, job.profile, "loops", "arithmetic")
    assert all(row[name] == own[name] for name in ("loop", "self_s", "cycles_per_iteration"))
    assert float(row["gflops"]) == pytest.approx(5 * trips / float(own["self_s"]) / 1e9)
    assert 0.3e9 < float(row["measured_cycles"]) * trips / float(own["self_s"]) < 7e9


@pytest.mark.parametrize("memory, cache, roof, times", [
    (2, 8, "memory", 2), (0.5, 8, "L1", 8), (0.5, 200, "fp64", 100), (0.25, 0.5, "L1", 0.5)])
def test_the_roof_is_the_nearest_above(tools, compiled, tmp_path, memory, cache, roof, times):
    """The peaks are made up, as multiples of what the loop reaches."""
    profile = shutil.copytree(compiled[1].profile, tmp_path / "job")
    rate, = rows_of(tools, profile, "loop_rates", "arithmetic")
    gflops, gbytes = float(rate["gflops"]), float(rate["gbytes_per_s"])
    (profile / "peaks.json").write_text(json.dumps({
        "format": "ranktape-peaks", "version": 1,
        "peaks": {"fp64": {"gflops": 100 * gflops}, "L1": {"gbytes_per_s": cache * gbytes},
                  "memory": {"gbytes_per_s": memory * gbytes}}}))
    row, = rows_of(tools, profile, "roofline", "arithmetic")
    assert row["roof"] == roof
    assert [float(row[name]) for name in ("intensity", "roof_gflops", "roof_share")] == (
        pytest.approx([gflops / gbytes, times * gflops, 1 / times]))


def test_random_loops_keep_flags_stack_and_registers(tools, assembled):
    rows, trips = tools.table(assembled.profile, "loop_trips"), trips_of([0])
    for seed in SEEDS:
        assert counted_figures(rows, f"random{seed}") == [
            figures([2] * len(trips)), figures(2 * trips)], seed


def test_a_loop_without_room_for_a_jump_says_so(tools, assembled):
    row, = rows_of(tools, assembled.profile, "loop_trips", "cramped")
    assert (row["counted"], row["trips"]) == ("no", "") and "no safe place" in row["note"]


def test_counts_outlive_a_kill_and_another_build_is_left_alone(tools, record, compiled, tmp_path):
    ranks, job = compiled
    if ranks > 1:
        pytest.skip("one build is enough")
    run("mpicc", "-O1", "-rdynamic", PROGRAMS / "trips.c", "-Wl,--no-as-needed",
        job.folder / "lib kernels.so", "-o", tmp_path / "trips")
    record([tmp_path / "trips", "crash", "nested", "in_program"], 1, tmp_path,
           "-x", f"TRACE_TRIPS={job.folder}/plan", status=None)
    profile = shutil.copytree(job.profile, tmp_path / "job")
    run(EXPERIMENT, "attach", profile, job.folder / "plan", *(tmp_path / "run").iterdir())
    rows = {row["function"]: row for row in tools.table(profile, "loop_trips")[::-1]}
    assert (rows["nested"]["counted"], int(rows["nested"]["trips"])) == (
        "partial", 2 * sum(trips_of([0])))
    assert rows["in_program"]["counted"] == "no" and "not loaded" in rows["in_program"]["note"]
    assert not any(row["gflops"] for row in tools.table(profile, "loop_rates"))


def test_a_disturbed_recording_is_taken_only_by_name(tools, assembled):
    done = run(tools.stats, assembled.folder / "run")
    assert str(assembled.profile) in done.stderr and "disturbed" not in done.stdout
    assert tools.summary(assembled.counting)["disturbed"] == "counting trips"
    for table in TABLES:
        assert tools.table(assembled.counting, table) == []


def test_bad_plans_and_folders_are_named(tools, record, assembled, tmp_path):
    plan = (assembled.folder / "plan").read_bytes()
    (tmp_path / "plan").write_bytes(plan[:-1] + b"?")
    done = record(assembled.command[:3], 1, tmp_path, "-x", "TRACE_TRIPS=plan",
                  "-x", "TRACE_DISTURBED=Valgrind")
    assert len(warnings(done)) == 1 and "plan: not a whole plan" in done.stderr
    uncounted, = (tmp_path / "run").iterdir()
    assert tools.summary(uncounted)["disturbed"] == "Valgrind"
    assert f"name it: {uncounted}" in run(tools.stats, tmp_path / "run", status=2).stderr
    for profile, folder, counting, message in [
            (assembled.profile, tmp_path, assembled.counting, "not a whole plan"),
            (assembled.profile, assembled.folder, uncounted, "has no counts"),
            (uncounted, assembled.folder, assembled.counting, "the plan of another run")]:
        assert message in run(EXPERIMENT, "attach", profile, folder / "plan", counting,
                              status=2).stderr


def test_peaks_are_in_their_natural_order(tools, assembled):
    run(EXPERIMENT, "peaks", assembled.profile)
    rows = tools.table(assembled.profile, "peaks")
    assert all(bool(row["gflops"]) != bool(row["gbytes_per_s"]) for row in rows)
    peaks = {row["name"]: float(row["gflops"] or row["gbytes_per_s"]) for row in rows}
    assert 0.5 < peaks["fp64"] < peaks["fp32"] < 1000 and 0.5 < peaks["memory"] < peaks["L1"] < 2000
