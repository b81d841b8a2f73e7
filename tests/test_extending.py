"""Users' own analyses: the installed C API, plug-ins and Lua scripts."""

import csv
import io
import json
import os
import random
import shlex
import shutil
from collections import Counter

import pytest
from conftest import ROOT, Tools, run

EXAMPLES = ROOT / "examples"
SMALL_PRV = ROOT / "tests/fuzz/seeds/small.prv"


def rows_of(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def ns(seconds):
    return int(seconds.replace(".", ""))


def sums(rows, keys, column, number=int):
    found = Counter()
    for row in rows:
        found[tuple(row[key] for key in keys.split())] += number(row[column])
    return +found


def table_script(body, *columns):
    """`body` is on line 2. A column is `name` or `name:type`."""
    described = ", ".join('{"%s", "%s", "h"}' % (*f"{column}:mixed".split(":")[:2],)
                          for column in columns or ["cell"])
    return (f'ranktape.table{{name = "own", help = "h", columns = {{{described}}}, '
            f'fill = function(trace, add)\n{body}\nend}}\n')


@pytest.fixture(scope="module")
def halo(tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("halo") / "run"
    run(tools.synthesize, folder / "job", "halo", 4, 5000)
    return folder


@pytest.fixture(scope="module")
def with_lua(tools):
    if "without Lua" in run(tools.stats, "--list", "--script", "absent", status=2).stderr:
        pytest.skip("built without Lua")


@pytest.fixture
def script(tools, halo, tmp_path, with_lua):
    def run_script(text, *options, trace=halo, status=0, **settings):
        (tmp_path / "own.lua").write_bytes(text if isinstance(text, bytes) else text.encode())
        return run(tools.stats, trace, "--script", "own.lua", "--format", "csv", *options,
                   status=status, cwd=tmp_path, **settings)

    return run_script


@pytest.fixture
def events(script):
    """Lists these fields of every event."""
    def list_events(trace, loop, fields, *options):
        cells = ", ".join(f"event.{field}" for field in fields.split())
        text = table_script(f"for event in trace:{loop} do add({cells}) end", *fields.split())
        return rows_of(script(text, *options, trace=trace))

    return list_events


@pytest.fixture(scope="module")
def prefix(tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    tools.install(folder / "stage")
    return next(folder.rglob("trace-stats")).parent.parent.rename(folder / "moved")


@pytest.fixture(scope="module")
def build_outside(prefix):
    flags = run("pkg-config", "--cflags", "--libs", "ranktape", env={
        **os.environ, "PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}).stdout
    is_sanitised = Tools().is_sanitised()

    def build(source, output, *compiler):
        run(*compiler, "-Wall", "-Wshadow", "-pedantic", "-Werror", "-Wl,--no-as-needed",
            *["-fsanitize=address"] * is_sanitised, shutil.copy(source, output.parent), "-o",
            output, *shlex.split(flags))
        return output

    return build


@pytest.mark.parametrize("compiler", [["cc", "-std=c99"], ["c++", "-std=c++11", "-x", "c++"]])
def test_the_example_program(tools, halo, build_outside, tmp_path, compiler):
    program = build_outside(EXAMPLES / "call_totals.c", tmp_path / "program", *compiler)
    *totals, balance = map(str.split, run(program, halo, "1-2").stdout.splitlines())
    calls = tools.table(halo, "calls", "--ranks", "1-2")
    assert {(line[0],): int(line[1]) for line in totals} == sums(calls, "call", "count")
    assert {(line[0],): ns(line[3]) for line in totals} == sums(calls, "call", "time_s", ns)
    assert balance[1] == tools.summary(halo, "--ranks", "1-2")["load_balance"]
    assert "no rank 9" in run(program, halo, "9", status=2).stderr


def test_a_program_that_only_marks_needs_no_library(build_outside, tmp_path):
    (tmp_path / "source").mkdir()
    source = tmp_path / "source/marks.c"
    source.write_text('#include <ranktape.h>\nint main(void) { ranktape_begin("a"); return 0; }\n')
    program = build_outside(source, tmp_path / "marks", "cc")
    assert "libranktape" not in run("ldd", program).stdout
    run(program)
    shutil.copy(ROOT / "tracer/api/ranktape.h", source.parent)
    run("cc", "-I.", "marks.c", "-ldl", cwd=source.parent)


def test_the_library_exports_the_api_alone(prefix):
    listed = run("nm", "-D", "--defined-only", next(prefix.rglob("libranktape.so.0"))).stdout
    header = (prefix / "include/ranktape_analysis.h").read_text()
    assert "ranktape_open" in listed
    assert [name for name in listed.split()[2::3] if f"{name}(" not in header] == []


def test_the_example_plugin(tools, halo, prefix, build_outside, tmp_path):
    build_outside(EXAMPLES / "inbound.c", tmp_path / "inbound.so", "cc", "-shared", "-fPIC",
                  "-fvisibility=hidden")

    def stats(*options):
        return run(prefix / "bin/trace-stats", "--plugin", "inbound.so", *options, cwd=tmp_path)

    assert "longest_flight_s the longest time from" in stats("--list").stdout
    time = ["--from", "3.3ms", "--to", "11.1ms"]
    found = rows_of(stats(halo, "-f", "csv", *time, "--ranks", "1,3"))
    sent = [row for row in tools.table(halo, "messages", *time) if row["receiver"] in "13"]
    assert sums(found, "rank", "messages") == sums(sent, "receiver", "count")
    assert sums(found, "rank", "bytes") == sums(sent, "receiver", "bytes")

    view = (EXAMPLES / "long_calls.cfg").read_text().replace("Lasts At Least", "As Is")
    view = view.replace("Inside", "Bytes Received So Far").replace(": Time\n", ": Maximum\n")
    (tmp_path / "view.cfg").write_text(view.replace("Maximum: 1\n", "Maximum: 1e9\n")
                                       .replace("Delta: 1\n", "Delta: 1e9\n"))
    cells = list(csv.reader(stats(halo, "--cfg", "view.cfg", "-f", "csv").stdout.splitlines()))
    assert {(str(rank),): float(cells[1 + rank][1]) for rank in range(4)} == sums(
        tools.table(halo, "messages"), "receiver", "bytes")


def test_a_plugin_is_never_searched_for(tools, tmp_path):
    def refusal(path):
        return run(tools.stats, "--list", "--plugin", path, status=2, cwd=tmp_path, env={
            **os.environ, "LD_LIBRARY_PATH": str(tools.build / "examples")}).stderr

    assert "inbound.so: No such file" in refusal("inbound.so")
    assert "does not define ranktape_plugin" in refusal(
        tools.build / "analysis/api/libranktape.so.0")
    assert "inbound.c: cannot be loaded" in refusal(EXAMPLES / "inbound.c")


def test_misuse_from_c(tools, halo):
    assert run(tools.build / "tests/extending", halo).stderr == ""


def test_the_example_table_as_people_save_it(tools, halo, script):
    text = (EXAMPLES / "slowest.lua").read_bytes()
    options = ["--from", "1.005ms", "--ranks", "0,2"]
    found = rows_of(script(text, *options))
    calls = tools.table(halo, "calls", *options)
    assert sums(found, "call", "count") == sums(calls, "call", "count")
    assert sums(found, "call", "time_s", ns) == sums(calls, "call", "time_s", ns)
    saved = b"\xef\xbb\xbf#!/bin/false\r\n" + text.replace(b"\n", b"\r\n")
    assert rows_of(script(saved, *options)) == found
    assert "own.lua:1: this is UTF-16" in script(text.decode().encode("utf-16"), status=2).stderr
    assert "\nslowest: Each line's" in script(text, "--list").stdout


def test_the_example_semantic_functions(tools, halo, script):
    text, view = (EXAMPLES / "long_calls.lua").read_text(), EXAMPLES / "long_calls.cfg"
    found = [float(row["1"]) for row in rows_of(script(text, "--cfg", view))[:4]]
    lengths = [(call["rank"], call["end"] - call["begin"]) for call in tools.dump(halo)[0]]
    assert found == pytest.approx([
        sum(length for own, length in lengths if own == rank and length >= 5000) / 1000
        for rank in range(4)], rel=1e-12)
    assert "defines no table" in script(text, status=2).stderr
    for wrong, message in [("event.valu", "own.lua:10: a step has no 'valu'"),
                           ("{} or 0", "own.lua:9: the function 'Inside' must return a number")]:
        assert message in script(text.replace("event.value", wrong), "--cfg", view, status=2).stderr


def test_a_semantic_function_remembers_each_row_apart(tools, halo, script):
    """It keeps each thread's first call alone."""
    text = (EXAMPLES / "long_calls.lua").read_text().replace(
        "return length >= parameters[1][1] and burst.value or 0",
        "memory.calls = (memory.calls or 0) + burst.value\n"
        "return memory.calls == 1 and burst.value or 0")
    found = rows_of(script(text, "--cfg", EXAMPLES / "long_calls.cfg"))
    assert [row["1"] for row in found[:4]] == ["100"] * 4


@pytest.mark.parametrize("source", ["random", "paraver"])
def test_events_add_up_to_the_tables_of_any_selection(tools, events, tmp_path, source):
    if source == "paraver":
        for path in SMALL_PRV.parent.glob("small.*"):
            shutil.copy(path, tmp_path)
        trace = tmp_path / SMALL_PRV.name
    else:
        trace = tmp_path / "run"
        run(tools.synthesize, trace, source, 3, 2500, 7)
    duration_ns, chance = ns(tools.summary(trace)["elapsed_s"]), random.Random(5)
    for first, last in [(0, duration_ns),
                        *(sorted(chance.sample(range(duration_ns), 2)) for _ in range(2))]:
        time = ["--from", f"{first}ns", "--to", f"{last}ns"]
        calls = events(trace, "calls()", "rank name count begin_ns end_ns", *time)
        table = tools.table(trace, "calls", *time)
        assert sums(calls, "rank name", "count") == sums(table, "rank call", "count")
        assert sums(calls, "rank name", "end_ns") - sums(calls, "rank name", "begin_ns") == sums(
            table, "rank call", "time_s", ns)
        assert sums(events(trace, "messages()", "sender receiver bytes", *time), "sender receiver",
                    "bytes") == sums(tools.table(trace, "messages", *time), "sender receiver",
                                     "bytes")


def test_a_calls_arguments(tools, halo, events):
    fields = "name category sent_bytes receive_bytes destination source root"
    calls = events(halo, "calls(2, 0)", fields)
    assert sums([call for call in calls if call["category"] == "send"], "destination",
                "sent_bytes") == sums(tools.table(halo, "messages", "--ranks", "2"), "receiver",
                                      "bytes")
    assert {(call["name"], call["source"], call["receive_bytes"]) for call in calls
            if call["receive_bytes"] != "0"} == {
        ("MPI_Irecv", "1", "8192"), ("MPI_Irecv", "3", "8192"), ("MPI_Allreduce", "", "8")}


def test_regions_values_and_sites(tools, record, events, tmp_path):
    record([tools.program("marked"), "regions"], 2, tmp_path)
    trace = tmp_path / "run"
    values = tools.table(trace, "values")
    for time in [[], ["--from", values[0]["time_s"], "--to", values[2]["time_s"]]]:
        regions = events(trace, "regions()", "rank name count begin_ns end_ns", *time)
        table = tools.table(trace, "regions", *time)
        assert sums(regions, "rank name", "count") == sums(table, "rank region", "count")
        assert sums(regions, "rank name", "end_ns") - sums(regions, "rank name", "begin_ns") == (
            sums(table, "rank region", "time_s", ns))
    assert [(row["name"], int(row["time_ns"]), row["value"] or "NaN")
            for row in events(trace, "values()", "name time_ns value")] == [
        (row["name"], ns(row["time_s"]), row["value"]) for row in values]
    assert [row["site"] for row in events(trace, "calls()", "site")] == [
        f"{os.path.basename(call['file'])}:{call['line']}" for call in tools.dump(trace)[0]]


def test_samples_counts_and_states(tools, record, events, script, tmp_path):
    record([tools.program("teams"), "uneven"], 1, tmp_path, "-x", "TRACE_SAMPLE_INTERVAL=100us",
           "-x", "TRACE_COUNTERS=perf::TASK-CLOCK")
    trace = tmp_path / "run"
    time = ["--to", f"{ns(tools.summary(trace)['elapsed_s']) - 20000000}ns"]
    samples = rows_of(script(table_script("""
        for sample in trace:samples() do
            add(sample.name, trace:stack(sample.stack)[1].name, sample.amount)
        end""", "name", "function", "amount"), *time, trace=trace))
    functions = tools.table(trace, "functions", *time)
    assert samples
    for name, column in [("on_cpu_ns", "self_s"), ("off_cpu_ns", "self_off_cpu_s")]:
        assert sums([row for row in samples if row["name"] == name], "function", "amount") == sums(
            functions, "function", column, ns)
    assert sums(events(trace, "counts()", "thread name amount", *time), "thread name",
                "amount") == sums(tools.table(trace, "counters", *time), "thread counter", "count")
    assert {row["category"] for row in events(trace, "states()", "category")} == {"openmp"}
    assert all(row["name"].startswith("MPI_") for row in events(trace, "calls()", "name"))


def test_a_full_file_is_told_of(script, tmp_path):
    shutil.unpack_archive(ROOT / "tests/recordings/version-2-full-killed.tar.xz", tmp_path / "run")
    done = script(table_script("for call in trace:calls() do end"), trace=tmp_path / "run")
    assert done.stderr.count("its later calls cannot be read one by one") == 1


def test_a_script_reads_other_tables_of_its_own_selections(tools, halo, script):
    text = table_script("""
        for _, row in ipairs(trace:rows()) do
            for _, call in ipairs(trace:select(nil, 2000000, row.rank):table("calls")) do
                add(call.rank, call.call, call.count, call.time_s)
            end
        end""", "rank:id", "call:text", "count:count", "time_s:time")
    assert rows_of(script(text, "--from", "1ms", "--ranks", "1-2")) == tools.table(
        halo, "calls", "--from", "1ms", "--to", "2ms", "--ranks", "1-2")


def test_a_long_table_is_filled_once(script):
    done = script("count = 0 " + table_script(
        'print("filling") for _ = 1, 40000 do count = count + 1 add(count, "n" .. count) end',
        "number:id", "name:text"), "--format", "json")
    assert json.loads(done.stdout) == [{"number": at, "name": f"n{at}"} for at in range(1, 40001)]
    assert done.stderr.count("filling") == 1


def test_loops_may_be_left_kept_and_mixed(tools, halo, script):
    done = script(table_script("""
        local first, kept = trace:calls(0), {}
        for _ = 1, 50 do for _ in trace:select():messages() do break end end
        for call in coroutine.wrap(function() for call in first do coroutine.yield(call) end end) do
            kept[#kept + 1] = call
        end
        collectgarbage()
        add(kept[1].name) add(kept[#kept].name) add(#kept) add(first() or "ended")"""))
    assert [row["cell"] for row in rows_of(done)] == [
        "MPI_Init", "MPI_Finalize", tools.summary(halo, "--ranks", "0")["calls"], "ended"]


def test_odd_cells_come_out_clean(script):
    done = script(table_script(r'add("a\0b\27[2J\n\255", 0/0, 2, 3.0, nil)', "text:text",
                               "real:real", "time_s:time", "count:count", "id:id"), "-f", "json")
    assert json.loads(done.stdout) == [
        {"text": "a\ufffdb?[2J?\ufffd", "real": None, "time_s": 2, "count": 3, "id": None}]


@pytest.mark.parametrize("body, message", [
    ("x = = 1", "unexpected symbol"),
    ("error({})", "table: 0x"),
    ("error('bare\\27', 0)", "bare?"),
    ("add(1, 2)", "a row needs 1 cells, not 2"),
    ("add('3')", "takes an integer, not a text"),
    ("add(1.5)", "takes an integer, not 1.5"),
    ("add(1e300)", "takes an integer, not 1e+300"),
    ("add({})", "cannot take a table"),
    ("trace:calls(4)", "there is no rank 4"),
    ("trace:calls(-1)", "there is no rank -1"),
    ("trace:calls(0, 1)", "there is no thread 1"),
    ("trace:select(nil, nil, '0'):calls(1)", "not among the chosen ranks"),
    ("trace:select(5, 5)", "holds nothing of the run"),
    ("trace:stack(1 << 30)", "there is no stack"),
    ("trace.calls(io.stdout)", "trace expected"),
    ("add(trace:calls()().bytes)", "a call has no 'bytes'; it has: name, "),
    ("getmetatable(trace:calls()()).__index(1, 'name')", "attempt to call a nil value"),
    ("trace:table('none')", "there is no table 'none'"),
    ("trace:table('own')", "does it run itself?"),
    ("ranktape.table{}", "only be defined while the script loads"),
    ("local function f() return 1 + f() end f()", "stack overflow"),
])
def test_an_error_gives_its_line(script, body, message):
    done = script(table_script(body, "count:count"), status=2)
    assert done.stdout == "" and message in done.stderr
    assert done.stderr.splitlines()[-1].startswith("trace-stats: own.lua:2: ")
    assert done.stderr.count("own.lua:") == 1


@pytest.mark.parametrize("use", ["old:rows()", "loop()", "print(call.name)", "old_add(1)"])
def test_what_outlives_its_table_is_refused(script, use):
    keeping = table_script("old, old_add, loop = trace, add, trace:calls() call = loop()")
    using = table_script(f"trace:table('inner') {use}")
    text = keeping.replace('"own"', '"inner"') + using
    assert "own.lua:5: this came from a table's fill" in script(text, "-t", "own", status=2).stderr


@pytest.mark.parametrize("text, message", [
    (table_script("", "time:time"), "must end in _s"),
    (table_script("", "a", "a"), "two columns are named 'a'"),
    (table_script("", "a:integer"), "the types are: text"),
    (table_script("", "a b"), "'a b' is no name"),
    (table_script("").replace('"own"', '"Calls"'), "there is a table 'Calls' already"),
    ("ranktape.table{name = 'a'}", "'help' must be a string, not nil"),
    ("ranktape.semantic{name = 'sign', inputs = {'burst'}, step = print}", "one of Paraver's"),
    ("ranktape.semantic{name = 'a', inputs = {'burst', 'send'}, step = print}", "either bursts"),
])
def test_a_wrong_definition(script, text, message):
    error = script(text, status=2).stderr
    assert error.startswith("trace-stats: own.lua:1: ") and message in error


def test_the_place_of_an_error_has_the_whole_path(tools, tmp_path, with_lua):
    path = tmp_path / f"{'long name ' * 8}.lua"
    path.write_bytes(b"\xef\xbb\xbf#!/bin/false\r\n\r\nerror('here')")
    assert run(tools.stats, "--list", "--script", path, status=2).stderr == (
        f"trace-stats: {path}:3: here\n")


def test_of_several_tables_one_must_be_named(script):
    text = table_script("add(1)") + table_script("add(2)").replace('"own"', '"other"')
    assert "your own are: own, other" in script(text, status=2).stderr
    assert script(text, "--table", "OTHER").stdout == "cell\n2\n"


@pytest.mark.parametrize("search", [None, ";;", "?.lua;./?.lua;?.so;./?.so"])
def test_nothing_runs_unless_it_is_named(tools, halo, script, tmp_path, search):
    shutil.copytree(halo / "job", tmp_path, dirs_exist_ok=True)
    for name in ("helper.lua", "init.lua", "ranktape.lua"):
        (tmp_path / name).write_text("print('it ran')")
    shutil.copy(tools.build / "examples/inbound.so", tmp_path / "helper.so")
    paths = {"LUA_PATH": search, "LUA_CPATH": search} if search else {}
    env = {**os.environ, "LUA_INIT": "@init.lua", **paths}
    error = script("require 'helper'", trace=".", status=2, env=env).stderr
    assert "module 'helper' not found" in error and "it ran" not in error
    assert "it ran" in script("require 'helper'", "--list",
                              env={**env, "LUA_PATH": f"{tmp_path}/?.lua"}).stderr
