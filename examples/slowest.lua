-- A table: the MPI calls of each line of the source, with the slowest of them.
--
--     trace-stats run/ --script slowest.lua

ranktape.table {
    name = "slowest",
    help = "Each line's MPI calls and the slowest of them, the most costly first",
    columns = {
        { "call", "text", "the MPI function" },
        { "site", "text", "where it was called" },
        { "count", "count", "calls that start in the chosen time" },
        { "time_s", "time", "time inside them" },
        { "slowest_s", "time", "the longest of them" },
        { "slowest_rank", "id", "the rank that made it" },
    },
    fill = function(trace, add)
        local by_name, lines = {}, {}
        for call in trace:calls() do
            local name, site = call.name, call.site or ""
            local by_site = by_name[name]
            if not by_site then
                by_site = {}
                by_name[name] = by_site
            end
            local line = by_site[site]
            if not line then
                line = { first = call, count = 0, time_ns = 0, slowest_ns = 0 }
                by_site[site], lines[#lines + 1] = line, line
            end
            local time_ns = call.end_ns - call.begin_ns
            line.count, line.time_ns = line.count + call.count, line.time_ns + time_ns
            if time_ns > line.slowest_ns then
                line.slowest_ns, line.slowest_rank = time_ns, call.rank
            end
        end
        table.sort(lines, function(one, other) return one.time_ns > other.time_ns end)
        for _, line in ipairs(lines) do
            add(line.first.name, line.first.site, line.count, line.time_ns / 1e9,
                line.slowest_ns / 1e9, line.slowest_rank)
        end
    end,
}
