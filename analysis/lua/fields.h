/* The members of the API's structures, as Lua reads them by name. */
#pragma once

#include "analysis/lua/interpreter.h"

enum field_type {
    FIELD_TEXT,
    FIELD_INTEGER,
    FIELD_ID, /* 32 bits; RANKTAPE_NONE is nil */
    FIELD_REAL,
    FIELD_SITE,  /* the text for a stack */
    FIELD_INPUT, /* the name of an enum ranktape_input */
};

struct field {
    const char *name;
    enum field_type type;
    size_t offset;
};

/* clang-format off */
#define FIELD(structure, member, type) {#member, FIELD_##type, offsetof(struct structure, member)}
/* clang-format on */

/* What a userdata with fields starts with. The structure follows. */
struct record_head {
    uint64_t filling; /* that owns its texts, or 0 if it has none */
    const struct field_index *index;
};

/* The names of the bits of enum ranktape_input, from the lowest. */
extern const char *const input_names[];

#define FIELD_INDEX_KEY "fields"

/* Pushes the metatable for such userdata, which keeps the result under that key. `fields` ends with
 * a zeroed one. */
const struct field_index *push_record_metatable(lua_State *lua, const char *name,
                                                const struct field *fields);

/* Returns the room for the structure. `metatable` is its place on the stack. */
static inline void *push_record(lua_State *lua, struct record_head start, size_t size_bytes,
                                int metatable)
{
    struct record_head *head = lua_newuserdatauv(lua, sizeof *head + size_bytes, 0);
    *head = start;
    lua_pushvalue(lua, metatable);
    lua_setmetatable(lua, -2);
    return head + 1;
}
