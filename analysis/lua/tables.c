/* ranktape.table{name =, help =, columns = {{name, type, help}...}, fill = function(trace, add)} */
#include "analysis/lua/bindings.h"

/* A userdata that Lua's registry keeps. */
struct script_table {
    struct interpreter *interpreter;
    int fill; /* a reference */
    int column_count;
    struct ranktape_column columns[];
};

static int put_cell(lua_State *lua, ranktape_output *output, const struct ranktape_column *column,
                    int at)
{
    if (lua_isnil(lua, at))
        return ranktape_put_unknown(output);
    /* In C, a time that is an integer would be nanoseconds. */
    if (lua_isinteger(lua, at) && column->type != RANKTAPE_TIME)
        return ranktape_put_integer(output, lua_tointeger(lua, at));
    if (lua_type(lua, at) == LUA_TNUMBER)
        return ranktape_put_real(output, lua_tonumber(lua, at));
    size_t length;
    const char *text = lua_tolstring(lua, at, &length);
    g_autofree char *whole = strlen(text) < length ? g_utf8_make_valid(text, (gssize)length) : NULL;
    return ranktape_put_text(output, whole ? whole : text);
}

static int add_row(lua_State *lua)
{
    struct filling *filling = live_filling(lua, (uint64_t)lua_tointeger(lua, lua_upvalueindex(1)));
    if (lua_gettop(lua) != filling->column_count)
        return luaL_error(lua, "a row needs %d cells, not %d", filling->column_count,
                          lua_gettop(lua));
    for (int at = 1; at <= filling->column_count; at++) {
        if (!lua_isnil(lua, at) && !lua_isstring(lua, at))
            return luaL_error(lua, "the column '%s' cannot take a %s",
                              filling->columns[at - 1].name, luaL_typename(lua, at));
    }
    for (int at = 1; at <= filling->column_count; at++)
        raise_unless(lua, put_cell(lua, filling->output, &filling->columns[at - 1], at) == 0);
    return 0;
}

static int call_fill(lua_State *lua)
{
    const struct script_table *table = lua_touserdata(lua, 1);
    const struct filling *filling = table->interpreter->filling;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, table->fill);
    push_trace(lua, filling);
    lua_pushinteger(lua, (lua_Integer)filling->number);
    lua_pushcclosure(lua, add_row, 1);
    lua_call(lua, 2, 0);
    return 0;
}

static int fill(const ranktape_trace *trace, ranktape_output *output, void *data)
{
    const struct script_table *table = data;
    struct interpreter *interpreter = table->interpreter;
    struct filling filling = {
        ++interpreter->filling_count, trace, output, table->columns, table->column_count,
        interpreter->filling,
    };
    interpreter->filling = &filling;
    int status = interpreter_call(interpreter, call_fill, data);
    interpreter->filling = filling.outer;
    return status;
}

static struct ranktape_column read_column(lua_State *lua, int columns, int number)
{
    static const char *const types[] = {"text", "id",    "count", "bytes",
                                        "time", "ratio", "real",  "mixed"};
    const char *words[3] = {0};
    bool is_list = lua_rawgeti(lua, columns, number) == LUA_TTABLE;
    for (int at = 0; at < 3; at++, lua_pop(lua, 1)) {
        if (!is_list || lua_rawgeti(lua, -1, at + 1) != LUA_TSTRING)
            luaL_error(lua, "column %d must be three texts: {name, type, help}", number);
        words[at] = g_intern_string(lua_tostring(lua, -1));
    }
    lua_pop(lua, 1);
    for (size_t at = 0; at < G_N_ELEMENTS(types); at++) {
        if (g_ascii_strcasecmp(words[1], types[at]) == 0)
            return (struct ranktape_column){words[0], RANKTAPE_TEXT + at, words[2]};
    }
    luaL_error(lua,
               "the column '%s' has the type '%s'; the types are: text, id, count, bytes, time, "
               "ratio, real, mixed",
               words[0], words[1]);
    return (struct ranktape_column){0};
}

int define_table(lua_State *lua)
{
    struct interpreter *interpreter = interpreter_of(lua);
    check_is_loading(lua);
    if (interpreter->is_copy)
        return 0;
    luaL_checktype(lua, 1, LUA_TTABLE);
    const char *name = text_field(lua, 1, "name"), *help = text_field(lua, 1, "help");
    push_field(lua, 1, "columns", LUA_TTABLE);
    int columns = lua_gettop(lua), count = (int)MIN(lua_rawlen(lua, columns), INT16_MAX);
    struct script_table *table =
        lua_newuserdatauv(lua, sizeof *table + (size_t)count * sizeof *table->columns, 0);
    push_field(lua, 1, "fill", LUA_TFUNCTION);
    *table = (struct script_table){interpreter, luaL_ref(lua, LUA_REGISTRYINDEX), count};
    for (int at = 0; at < count; at++)
        table->columns[at] = read_column(lua, columns, at + 1);
    luaL_ref(lua, LUA_REGISTRYINDEX);
    raise_unless(lua, ranktape_add_table(name, help, table->columns, count, fill, table) == 0);
    return 0;
}
