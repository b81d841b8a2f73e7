-- Two semantic functions, which long_calls.cfg names.
--
--     trace-stats run/ --script long_calls.lua --cfg long_calls.cfg

-- A thread function: 1 between an event that enters a call and the one that leaves it.
ranktape.semantic {
    name = "Inside",
    inputs = { "event" },
    step = function(event)
        return event.value ~= 0 and 1 or 0
    end,
}

-- A compose function: keeps a burst's value only if it lasts as long as the view's parameter.
ranktape.semantic {
    name = "Lasts At Least",
    inputs = { "burst" },
    step = function(burst, memory, parameters)
        local length = (burst.end_ns - burst.begin_ns) / burst.unit_ns
        return length >= parameters[1][1] and burst.value or 0
    end,
}
