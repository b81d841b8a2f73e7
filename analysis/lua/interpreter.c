#include "analysis/lua/interpreter.h"

#include "analysis/lua/bindings.h"
#include "formats/text_mark.h"

#include <lualib.h>

void raise_unless(lua_State *lua, bool is_well)
{
    if (is_well)
        return;
    /* A table that runs itself would give its place at every depth. */
    luaL_where(lua, 1);
    lua_pushstring(lua, ranktape_error());
    if (!g_str_has_prefix(lua_tostring(lua, -1), lua_tostring(lua, -2)))
        lua_concat(lua, 2);
    lua_error(lua);
}

void push_metatable(lua_State *lua, const char *name)
{
    luaL_newmetatable(lua, name);
    lua_pushstring(lua, name);
    lua_setfield(lua, -2, "__metatable");
}

void push_field(lua_State *lua, int definition, const char *name, int type)
{
    if (lua_getfield(lua, definition, name) != type)
        luaL_error(lua, "'%s' must be a %s, not %s", name, lua_typename(lua, type),
                   luaL_typename(lua, -1));
}

const char *text_field(lua_State *lua, int definition, const char *name)
{
    push_field(lua, definition, name, LUA_TSTRING);
    return lua_tostring(lua, -1);
}

void check_is_loading(lua_State *lua)
{
    if (interpreter_of(lua)->is_loaded)
        luaL_error(lua, "tables and functions can only be defined while the script loads");
}

/* Standard output is for the table. */
static int print_note(lua_State *lua)
{
    for (int at = 1, count = lua_gettop(lua); at <= count; at++, lua_pop(lua, 1))
        fprintf(stderr, "%s%s", at > 1 ? "\t" : "", luaL_tolstring(lua, at, NULL));
    fputc('\n', stderr);
    return 0;
}

/* By default, `require` would run files from the current folder. */
static void keep_absolute_paths(lua_State *lua, const char *field)
{
    lua_getglobal(lua, LUA_LOADLIBNAME);
    const char *entry = text_field(lua, -1, field);
    luaL_Buffer kept;
    luaL_buffinit(lua, &kept);
    for (size_t length; *entry; entry += length + (entry[length] != 0)) {
        length = strcspn(entry, LUA_PATH_SEP);
        if (*entry != '/')
            continue;
        luaL_addstring(&kept, luaL_bufflen(&kept) ? LUA_PATH_SEP : "");
        luaL_addlstring(&kept, entry, length);
    }
    luaL_pushresult(&kept);
    lua_setfield(lua, -3, field);
    lua_pop(lua, 2);
}

/* The rest of `debug` could reach and change what C code relies on. */
static void narrow_debug(lua_State *lua)
{
    lua_getglobal(lua, LUA_DBLIBNAME);
    for (lua_pushnil(lua); lua_next(lua, -2);) {
        const char *name = lua_tostring(lua, -2);
        lua_pop(lua, 1);
        if (!g_str_equal(name, "traceback")) {
            lua_pushnil(lua);
            lua_setfield(lua, -3, name);
        }
    }
    lua_pop(lua, 1);
}

static int run_script(lua_State *lua)
{
    static const luaL_Reg definers[] = {
        {"table", define_table}, {"semantic", define_function}, {"analyse", analyse_code}, {0}};
    const struct interpreter *interpreter = interpreter_of(lua);
    luaL_openlibs(lua);
    keep_absolute_paths(lua, "path");
    keep_absolute_paths(lua, "cpath");
    narrow_debug(lua);
    lua_register(lua, "print", print_note);
    open_traces(lua);
    open_events(lua);
    luaL_newlib(lua, definers);
    lua_setglobal(lua, "ranktape");

    size_t size_bytes;
    const char *text = g_bytes_get_data(interpreter->source, &size_bytes);
    /* A byte-order mark, and a first line for the shell, are not Lua. */
    const char *code = text + text_mark_bytes(text, size_bytes);
    code += *code == '#' ? strcspn(code, "\r\n") : 0;
    if (luaL_loadbufferx(lua, code, size_bytes - (size_t)(code - text),
                         lua_pushfstring(lua, "@%s", interpreter->path), "t") != LUA_OK)
        return lua_error(lua);
    lua_call(lua, 0, 0);
    return 0;
}

static bool has_place(const char *message)
{
    return g_regex_match_simple("^[^\n]*?\\S:[0-9]+: ", message, G_REGEX_RAW, 0);
}

/* error() may be given any value, and told to leave out the place. */
static int add_place(lua_State *lua)
{
    const char *message = luaL_tolstring(lua, 1, NULL);
    lua_Debug call;
    for (int level = 0; !has_place(message) && lua_getstack(lua, level, &call); level++) {
        if (lua_getinfo(lua, "Sl", &call) && call.currentline > 0) {
            lua_pushfstring(lua, "%s:%d: %s", call.short_src, call.currentline, message);
            break;
        }
    }
    return 1;
}

/* Lua cuts a long path down to its end. */
static int fail_with_whole_path(const char *path, const char *message)
{
    size_t length = strlen(path), shown_length = LUA_IDSIZE - sizeof "...";
    if (length >= LUA_IDSIZE && g_str_has_prefix(message, "...") &&
        g_str_has_prefix(message + 3, path + length - shown_length))
        return ranktape_fail("%s%s", path, message + 3 + shown_length);
    return has_place(message) ? ranktape_fail("%s", message)
                              : ranktape_fail("%s: %s", path, message);
}

int interpreter_call(struct interpreter *interpreter, lua_CFunction function, void *data)
{
    lua_State *lua = interpreter->lua;
    int top = lua_gettop(lua), status = 0;
    if (!lua_checkstack(lua, 3))
        return ranktape_fail("%s: stack overflow", interpreter->path);
    lua_pushcfunction(lua, add_place);
    lua_pushcfunction(lua, function);
    lua_pushlightuserdata(lua, data);
    if (lua_pcall(lua, 1, 0, top + 1) != LUA_OK)
        status = fail_with_whole_path(
            interpreter->path, lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "failed");
    lua_settop(lua, top);
    return status;
}

int interpreter_start(struct interpreter *interpreter)
{
    if (!(interpreter->lua = lua_newstate(block_cache_resize, &interpreter->blocks)))
        return ranktape_fail("%s: not enough memory", interpreter->path);
    *(struct interpreter **)lua_getextraspace(interpreter->lua) = interpreter;
    int status = interpreter_call(interpreter, run_script, NULL);
    interpreter->is_loaded = true;
    return status;
}

void interpreter_release(struct interpreter *interpreter)
{
    g_clear_pointer(&interpreter->lua, lua_close);
    block_cache_release(&interpreter->blocks);
}
