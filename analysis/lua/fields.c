#include "analysis/lua/fields.h"

enum {
    MAX_FIELDS = 16,
};

const char *const input_names[] = {"state", "event", "send", "receive", "burst", NULL};

/* Lua keeps each short string once, so a key's address tells which field it names. */
struct field_index {
    const char *type_name;
    const struct field *fields;
    size_t count;
    const void *keys[MAX_FIELDS];
};

static void push_field_value(lua_State *lua, const struct record_head *head,
                             const struct field *field)
{
    const void *member = (const char *)(head + 1) + field->offset;
    switch (field->type) {
    case FIELD_TEXT:
        live_filling(lua, head->filling);
        lua_pushstring(lua, *(const char *const *)member);
        break;
    case FIELD_INTEGER:
        lua_pushinteger(lua, *(const int64_t *)member);
        break;
    case FIELD_ID:
        if (*(const int32_t *)member == RANKTAPE_NONE)
            lua_pushnil(lua);
        else
            lua_pushinteger(lua, *(const int32_t *)member);
        break;
    case FIELD_REAL:
        lua_pushnumber(lua, *(const double *)member);
        break;
    case FIELD_SITE: {
        const char *site =
            ranktape_site(live_filling(lua, head->filling)->trace, *(const uint32_t *)member);
        raise_unless(lua, site);
        lua_pushstring(lua, site && *site ? site : NULL);
        break;
    }
    case FIELD_INPUT:
        lua_pushstring(lua, input_names[__builtin_ctz(*(const unsigned *)member)]);
        break;
    }
}

static int refuse_field(lua_State *lua, const struct field_index *index)
{
    luaL_Buffer names;
    const char *key = luaL_tolstring(lua, 2, NULL);
    luaL_buffinit(lua, &names);
    for (size_t at = 0; at < index->count; at++) {
        luaL_addstring(&names, at ? ", " : "");
        luaL_addstring(&names, index->fields[at].name);
    }
    luaL_pushresult(&names);
    return luaL_error(lua, "a %s has no '%s'; it has: %s", index->type_name, key,
                      lua_tostring(lua, -1));
}

/* Scripts cannot reach the metatable, so the first argument is one of its userdata. */
static int get_field(lua_State *lua)
{
    const struct record_head *head = lua_touserdata(lua, 1);
    const struct field_index *index = head->index;
    const void *key = lua_topointer(lua, 2);
    for (size_t at = 0; at < index->count; at++) {
        if (index->keys[at] == key) {
            push_field_value(lua, head, &index->fields[at]);
            return 1;
        }
    }
    return refuse_field(lua, index);
}

const struct field_index *push_record_metatable(lua_State *lua, const char *name,
                                                const struct field *fields)
{
    push_metatable(lua, name);
    struct field_index *index = lua_newuserdatauv(lua, sizeof *index, MAX_FIELDS);
    *index = (struct field_index){name, fields};
    while (fields[index->count].name) {
        g_assert(index->count < MAX_FIELDS);
        lua_pushstring(lua, fields[index->count].name);
        index->keys[index->count++] = lua_topointer(lua, -1);
        lua_setiuservalue(lua, -2, (int)index->count);
    }
    lua_setfield(lua, -2, FIELD_INDEX_KEY);
    lua_pushcfunction(lua, get_field);
    lua_setfield(lua, -2, "__index");
    return index;
}
