/* One Lua state that has run one script. Lua's errors jump over C's scopes, so a function that may
 * raise one holds nothing that Lua's collector does not know. */
#pragma once

#include "analysis/api/ranktape_analysis.h"
#include "analysis/lua/block_cache.h"

#include <glib.h>
#include <lauxlib.h>
#include <stdbool.h>

/* A table that is being filled. What Lua holds from it has its number, to tell when it is stale. */
struct filling {
    uint64_t number;
    const ranktape_trace *trace;
    ranktape_output *output;
    const struct ranktape_column *columns;
    int column_count;
    struct filling *outer;
};

struct interpreter {
    const char *path;
    GBytes *source; /* followed by a zero */
    bool is_copy;   /* for one thread's semantic functions, so it adds nothing */
    lua_State *lua;
    bool is_loaded;
    struct filling *filling;
    uint64_t filling_count;
    struct block_cache blocks;
};

/* Runs the script. `interpreter` starts zeroed but for its first three, and must not move. Returns
 * 0, or -1 with the API's error set; release it either way. */
int interpreter_start(struct interpreter *interpreter);
void interpreter_release(struct interpreter *interpreter);

/* Calls `function` with `data` as a light userdata. Returns 0, or -1 with the API's error set. */
int interpreter_call(struct interpreter *interpreter, lua_CFunction function, void *data);

static inline struct interpreter *interpreter_of(lua_State *lua)
{
    return *(struct interpreter **)lua_getextraspace(lua);
}

/* Raises the API's error, unless `is_well`. */
void raise_unless(lua_State *lua, bool is_well);

/* Raises an error if that table is done. */
static inline struct filling *live_filling(lua_State *lua, uint64_t number)
{
    for (struct filling *live = interpreter_of(lua)->filling; live; live = live->outer) {
        if (live->number == number)
            return live;
    }
    luaL_error(lua, "this came from a table's fill that has returned, and ended with it");
    __builtin_unreachable();
}

/* Pushes a new metatable that scripts cannot reach. */
void push_metatable(lua_State *lua, const char *name);

/* For a definition. Both push the field, and raise an error if it has another type. */
void push_field(lua_State *lua, int definition, const char *name, int type);
const char *text_field(lua_State *lua, int definition, const char *name);

/* Raises an error unless the script is still loading. */
void check_is_loading(lua_State *lua);
