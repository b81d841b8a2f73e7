/* A trace's methods, apart from its loops over events. */
#include "analysis/lua/bindings.h"

#define RESULT_TYPE "table's cells"

static void set_integer(lua_State *lua, const char *name, int64_t number)
{
    lua_pushinteger(lua, number);
    lua_setfield(lua, -2, name);
}

static void set_text(lua_State *lua, const char *name, const char *text)
{
    lua_pushstring(lua, *text ? text : NULL);
    lua_setfield(lua, -2, name);
}

const struct script_trace *check_trace(lua_State *lua)
{
    const struct script_trace *self = luaL_checkudata(lua, 1, TRACE_TYPE);
    live_filling(lua, self->filling);
    return self;
}

int32_t check_index(lua_State *lua, int argument, const char *what)
{
    lua_Integer index = luaL_checkinteger(lua, argument);
    if (index < 0 || index > INT32_MAX)
        luaL_error(lua, "there is no %s %I", what, index);
    return (int32_t)index;
}

static void push_part(lua_State *lua, const struct script_trace *whole, int64_t from_ns,
                      int64_t to_ns, const char *ranks)
{
    struct script_trace *part = lua_newuserdatauv(lua, sizeof *part, 0);
    *part = (struct script_trace){whole->filling};
    luaL_setmetatable(lua, TRACE_TYPE);
    part->trace = ranktape_select(whole->trace, from_ns, to_ns, ranks);
    raise_unless(lua, part->trace);
}

static struct ranktape_extent extent_of(lua_State *lua, const ranktape_trace *trace)
{
    struct ranktape_extent extent;
    raise_unless(lua, ranktape_get_extent(trace, &extent) == 0);
    return extent;
}

void push_trace(lua_State *lua, const struct filling *filling)
{
    struct ranktape_extent extent = extent_of(lua, filling->trace);
    push_part(lua, &(struct script_trace){filling->number, (ranktape_trace *)filling->trace},
              extent.from_ns, extent.to_ns, NULL);
}

static int close_trace(lua_State *lua)
{
    struct script_trace *self = luaL_checkudata(lua, 1, TRACE_TYPE);
    ranktape_close(self->trace);
    *self = (struct script_trace){0};
    return 0;
}

static int select_part(lua_State *lua)
{
    const struct script_trace *self = check_trace(lua);
    struct ranktape_extent extent = extent_of(lua, self->trace);
    push_part(lua, self, luaL_optinteger(lua, 2, extent.from_ns),
              luaL_optinteger(lua, 3, extent.to_ns), luaL_optstring(lua, 4, NULL));
    return 1;
}

static int get_extent(lua_State *lua)
{
    struct ranktape_extent extent = extent_of(lua, check_trace(lua)->trace);
    lua_createtable(lua, 0, 5);
    set_integer(lua, "from_ns", extent.from_ns);
    set_integer(lua, "to_ns", extent.to_ns);
    set_integer(lua, "duration_ns", extent.duration_ns);
    set_integer(lua, "rank_count", extent.rank_count);
    set_integer(lua, "row_count", extent.row_count);
    return 1;
}

static int list_rows(lua_State *lua)
{
    const struct script_trace *self = check_trace(lua);
    int32_t count = extent_of(lua, self->trace).row_count;
    lua_createtable(lua, count, 0);
    for (int32_t index = 0; index < count; index++) {
        struct ranktape_row row;
        raise_unless(lua, ranktape_get_row(self->trace, index, &row) == 0);
        lua_createtable(lua, 0, 5);
        set_integer(lua, "rank", row.rank);
        set_integer(lua, "thread", row.thread);
        set_integer(lua, "begin_ns", row.begin_ns);
        set_integer(lua, "end_ns", row.end_ns);
        set_text(lua, "host", row.host);
        lua_rawseti(lua, -2, index + 1);
    }
    return 1;
}

static int list_frames(lua_State *lua)
{
    const struct script_trace *self = check_trace(lua);
    uint32_t stack = (uint32_t)check_index(lua, 2, "stack");
    int depth = ranktape_get_stack(self->trace, stack, NULL, 0);
    raise_unless(lua, depth >= 0);
    struct ranktape_frame *frames = lua_newuserdatauv(lua, (size_t)depth * sizeof *frames, 0);
    raise_unless(lua, ranktape_get_stack(self->trace, stack, frames, depth) == depth);
    lua_createtable(lua, depth, 0);
    for (int index = 0; index < depth; index++) {
        lua_createtable(lua, 0, 4);
        set_text(lua, "name", frames[index].function);
        set_text(lua, "file", frames[index].file);
        set_text(lua, "module", frames[index].module);
        if (frames[index].line)
            set_integer(lua, "line", frames[index].line);
        lua_rawseti(lua, -2, index + 1);
    }
    return 1;
}

static void push_cell(lua_State *lua, const struct ranktape_cell *cell)
{
    if (cell->type == RANKTAPE_UNKNOWN || cell->type == RANKTAPE_TEXT)
        lua_pushstring(lua, cell->text);
    else if (cell->type <= RANKTAPE_BYTES)
        lua_pushinteger(lua, cell->integer);
    else
        lua_pushnumber(lua, cell->real);
}

static int close_result(lua_State *lua)
{
    ranktape_table **result = luaL_checkudata(lua, 1, RESULT_TYPE);
    g_clear_pointer(result, ranktape_close_table);
    return 0;
}

static ranktape_table **push_result(lua_State *lua)
{
    ranktape_table **result = lua_newuserdatauv(lua, sizeof *result, 0);
    *result = NULL;
    luaL_setmetatable(lua, RESULT_TYPE);
    return result;
}

static int push_rows(lua_State *lua, ranktape_table **result)
{
    raise_unless(lua, *result);
    const struct ranktape_column *columns;
    int column_count = ranktape_table_columns(*result, &columns);
    lua_newtable(lua);
    for (int64_t row = 0, row_count = ranktape_table_rows(*result); row < row_count; row++) {
        lua_createtable(lua, 0, column_count);
        for (int column = 0; column < column_count; column++) {
            struct ranktape_cell cell;
            raise_unless(lua, ranktape_get_cell(*result, row, column, &cell) == 0);
            push_cell(lua, &cell);
            lua_setfield(lua, -2, columns[column].name);
        }
        lua_rawseti(lua, -2, row + 1);
    }
    g_clear_pointer(result, ranktape_close_table);
    return 1;
}

static int run_table(lua_State *lua)
{
    const struct script_trace *self = check_trace(lua);
    const char *name = luaL_checkstring(lua, 2);
    ranktape_table **result = push_result(lua);
    *result = ranktape_run(self->trace, name);
    return push_rows(lua, result);
}

int analyse_code(lua_State *lua)
{
    const char *binary = luaL_checkstring(lua, 1), *name = luaL_checkstring(lua, 2);
    const char *function = luaL_optstring(lua, 3, NULL), *cpu = luaL_optstring(lua, 4, NULL);
    ranktape_table **result = push_result(lua);
    *result = ranktape_analyse(binary, name, function, cpu);
    return push_rows(lua, result);
}

void open_traces(lua_State *lua)
{
    static const luaL_Reg methods[] = {
        {"select", select_part}, {"extent", get_extent}, {"rows", list_rows},
        {"stack", list_frames},  {"table", run_table},   {0},
    };
    push_metatable(lua, RESULT_TYPE);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__gc", close_result}, {0}}, 0);
    push_metatable(lua, TRACE_TYPE);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__gc", close_trace}, {0}}, 0);
    luaL_newlib(lua, methods);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 2);
}
