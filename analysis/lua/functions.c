/* ranktape.semantic{name =, inputs = {...}, step = function(step, memory, parameters)}
 * Each thread that a view uses runs the script anew, in a state of its own. */
#include "analysis/lua/bindings.h"
#include "analysis/lua/fields.h"

#define STEP_TYPE "step"
#define STEPS_KEY "semantic functions"

static const struct field step_fields[] = {
    FIELD(ranktape_step, value, REAL),
    FIELD(ranktape_step, begin_ns, INTEGER),
    FIELD(ranktape_step, end_ns, INTEGER),
    FIELD(ranktape_step, type, INTEGER),
    FIELD(ranktape_step, input, INPUT),
    FIELD(ranktape_step, partner, ID),
    FIELD(ranktape_step, object, ID),
    FIELD(ranktape_step, unit_ns, REAL),
    {0},
};

struct definition {
    const struct interpreter *original;
    const char *name;
};

/* The numbers here and in a row are references into Lua's registry. */
struct worker {
    struct interpreter interpreter;
    const char *name;
    int function;
    int metatable;
    struct record_head head; /* of its steps */
};

struct row_memory {
    int memory;
    int parameters;
};

struct stepping {
    const struct worker *worker;
    const struct ranktape_step *step;
    double *result;
};

static void begin_row(lua_State *lua, const struct ranktape_step *step)
{
    struct row_memory *row = step->memory;
    lua_newtable(lua);
    for (size_t list = 0; list < step->parameter_count; list++) {
        lua_newtable(lua);
        for (size_t at = 0; at < step->parameters[list].count; at++) {
            lua_pushnumber(lua, step->parameters[list].values[at]);
            lua_rawseti(lua, -2, (lua_Integer)at + 1);
        }
        lua_rawseti(lua, -2, (lua_Integer)list + 1);
    }
    row->parameters = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_newtable(lua);
    row->memory = luaL_ref(lua, LUA_REGISTRYINDEX);
}

static int refuse_result(lua_State *lua, const struct worker *worker)
{
    lua_Debug function;
    const char *type = luaL_typename(lua, -1);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, worker->function);
    lua_getinfo(lua, ">S", &function);
    return luaL_error(lua, "%s:%d: the function '%s' must return a number or nil, not a %s",
                      function.short_src, function.linedefined, worker->name, type);
}

static int call_step(lua_State *lua)
{
    const struct stepping *stepping = lua_touserdata(lua, 1);
    const struct ranktape_step *step = stepping->step;
    const struct row_memory *row = step->memory;
    if (!row->memory)
        begin_row(lua, step);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, stepping->worker->metatable);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, stepping->worker->function);
    *(struct ranktape_step *)push_record(lua, stepping->worker->head, sizeof *step, 2) = *step;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, row->memory);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, row->parameters);
    lua_call(lua, 3, 1);
    if (lua_type(lua, -1) == LUA_TNUMBER)
        *stepping->result = lua_tonumber(lua, -1);
    else if (!lua_isnil(lua, -1))
        return refuse_result(lua, stepping->worker);
    return 0;
}

static int take_step(const struct ranktape_step *step, double *result, void *data)
{
    struct worker *worker = data;
    return interpreter_call(&worker->interpreter, call_step,
                            &(struct stepping){worker, step, result});
}

static void release_memory(void *memory, void *data)
{
    const struct row_memory *row = memory;
    lua_State *lua = ((struct worker *)data)->interpreter.lua;
    luaL_unref(lua, LUA_REGISTRYINDEX, row->memory ? row->memory : LUA_NOREF);
    luaL_unref(lua, LUA_REGISTRYINDEX, row->parameters ? row->parameters : LUA_NOREF);
}

static int find_function(lua_State *lua)
{
    struct worker *worker = lua_touserdata(lua, 1);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, STEPS_KEY);
    if (lua_getfield(lua, -1, worker->name) != LUA_TFUNCTION)
        return luaL_error(lua, "run again, the script did not define '%s'", worker->name);
    worker->function = luaL_ref(lua, LUA_REGISTRYINDEX);
    worker->head.index = push_record_metatable(lua, STEP_TYPE, step_fields);
    worker->metatable = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

static void free_worker(void *data)
{
    struct worker *worker = data;
    interpreter_release(&worker->interpreter);
    g_free(worker);
}

static void *new_worker(void *data)
{
    const struct definition *definition = data;
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){{definition->original->path, definition->original->source, true},
                              definition->name};
    if (interpreter_start(&worker->interpreter) == 0 &&
        interpreter_call(&worker->interpreter, find_function, worker) == 0)
        return worker;
    free_worker(worker);
    return NULL;
}

static unsigned read_inputs(lua_State *lua)
{
    unsigned inputs = 0;
    push_field(lua, 1, "inputs", LUA_TTABLE);
    for (lua_Integer at = 1; lua_rawgeti(lua, -1, at) != LUA_TNIL; at++, lua_pop(lua, 2)) {
        const char *name = luaL_tolstring(lua, -1, NULL);
        size_t bit = 0;
        while (input_names[bit] && g_ascii_strcasecmp(name, input_names[bit]) != 0)
            bit++;
        if (!input_names[bit])
            luaL_error(lua, "there is no input '%s'; they are: state, event, send, receive, burst",
                       name);
        inputs |= 1U << bit;
    }
    return inputs;
}

int define_function(lua_State *lua)
{
    const struct interpreter *interpreter = interpreter_of(lua);
    check_is_loading(lua);
    luaL_checktype(lua, 1, LUA_TTABLE);
    const char *name = g_intern_string(text_field(lua, 1, "name"));
    unsigned inputs = read_inputs(lua);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, STEPS_KEY);
    push_field(lua, 1, "step", LUA_TFUNCTION);
    lua_setfield(lua, -2, name);
    if (interpreter->is_copy)
        return 0;
    struct definition *definition = lua_newuserdatauv(lua, sizeof *definition, 0);
    *definition = (struct definition){interpreter, name};
    luaL_ref(lua, LUA_REGISTRYINDEX);
    struct ranktape_function function = {
        name,           inputs,     take_step,  sizeof(struct row_memory),
        release_memory, definition, new_worker, free_worker,
    };
    raise_unless(lua, ranktape_add_function(&function) == 0);
    return 0;
}
