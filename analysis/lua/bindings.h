/* The C API as a script sees it. */
#pragma once

#include "analysis/lua/interpreter.h"

/* ranktape.table{} and ranktape.semantic{} */
int define_table(lua_State *lua);
int define_function(lua_State *lua);

/* ranktape.analyse() */
int analyse_code(lua_State *lua);

/* These make the metatables. The second adds its loops to the methods of the first. */
void open_traces(lua_State *lua);
void open_events(lua_State *lua);

#define TRACE_TYPE "trace"

struct script_trace {
    uint64_t filling;
    ranktape_trace *trace;
};

void push_trace(lua_State *lua, const struct filling *filling);

/* The first argument, which must be a live trace. */
const struct script_trace *check_trace(lua_State *lua);

/* An argument from 0 to INT32_MAX. */
int32_t check_index(lua_State *lua, int argument, const char *what);
