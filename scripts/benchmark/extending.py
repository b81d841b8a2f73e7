"""Users' own analyses: how fast C and Lua read events, and in how much memory."""

from .harness import CALLS, ROOT, Bench, Command

LUA_TABLE = """
ranktape.table{name = "sums", help = "Sums by key",
    columns = {{"key", "mixed", "the key"}, {"sum", "count", "its sum"}},
    fill = function(trace, add)
        local sums = {}
        for event in trace:%s() do
            local key = event.%s
            sums[key] = (sums[key] or 0) + %s
        end
        for key, sum in pairs(sums) do add(key, sum) end
    end}
"""


def extending_part(bench: Bench) -> None:
    (bench.folder / "calls.lua").write_text(
        LUA_TABLE % ("calls", "name", "event.end_ns - event.begin_ns"))
    (bench.folder / "messages.lua").write_text(LUA_TABLE % ("messages", "sender", "event.bytes"))
    program, examples = bench.build / "examples/call_totals", ROOT / "examples"
    stats: Command = [bench.stats, "own"]
    for pattern, ranks in (("halo", 4), ("random", 64)):
        print(f"{pattern}: 10 million synthetic calls on {ranks} ranks")
        bench.synthesize("own", pattern, ranks, CALLS)
        summary = bench.summary("own")
        calls, messages = int(summary["calls"]) / 1e6, int(summary["messages"]) / 1e6
        readers: list[tuple[str, Command, float, float | None]] = [
            ("C program, million calls", [program, "own"], calls, 50),
            ("C plug-in, million messages",
             [*stats, "--plugin", bench.build / "examples/inbound.so"], messages, 50),
            ("Lua, million calls", [*stats, "--script", "calls.lua"], calls, 5),
            ("Lua, million messages", [*stats, "--script", "messages.lua"], messages, 5),
            ("slowest.lua, million calls",
             [*stats, "--script", examples / "slowest.lua"], calls, None),
        ]
        for (name, _, millions, target), run in zip(
                readers, bench.best(*(reader[1] for reader in readers))):
            bench.show(f"{name} a second", millions / run.seconds, at_least=target)

    print("halo: 100 million synthetic calls on 4 ranks")
    bench.synthesize("own", "halo", 4, 10 * CALLS)
    bench.run([bench.merge, "own"])
    bench.show("C program, MiB", bench.run([program, "own"]).peak_mib, at_most=256)
    bench.show("Lua, MiB", bench.run([*stats, "--script", "calls.lua"]).peak_mib, at_most=256)
