/* `for call in trace:calls() do`, and its kin. Each event is a copy, so a script may keep it. */
#include "analysis/lua/bindings.h"
#include "analysis/lua/fields.h"

#define LOOP_TYPE "loop"

/* clang-format off */
#define ROW_FIELDS(structure) FIELD(structure, rank, ID), FIELD(structure, thread, ID)
#define SPAN_FIELDS(structure) FIELD(structure, name, TEXT), FIELD(structure, begin_ns, INTEGER), \
    FIELD(structure, end_ns, INTEGER), ROW_FIELDS(structure)
#define STACK_FIELDS(structure) FIELD(structure, stack, ID), \
    {"site", FIELD_SITE, offsetof(struct structure, stack)}
/* clang-format on */

static const struct field call_fields[] = {
    SPAN_FIELDS(ranktape_call),
    FIELD(ranktape_call, count, INTEGER),
    FIELD(ranktape_call, category, TEXT),
    STACK_FIELDS(ranktape_call),
    FIELD(ranktape_call, sent_bytes, INTEGER),
    FIELD(ranktape_call, receive_bytes, INTEGER),
    FIELD(ranktape_call, destination, ID),
    FIELD(ranktape_call, source, ID),
    FIELD(ranktape_call, root, ID),
    FIELD(ranktape_call, tag, ID),
    {0},
};

static const struct field message_fields[] = {
    FIELD(ranktape_message, sender, ID),
    FIELD(ranktape_message, receiver, ID),
    FIELD(ranktape_message, bytes, INTEGER),
    FIELD(ranktape_message, sent_ns, INTEGER),
    FIELD(ranktape_message, posted_ns, INTEGER),
    FIELD(ranktape_message, received_ns, INTEGER),
    FIELD(ranktape_message, tag, ID),
    FIELD(ranktape_message, sender_thread, ID),
    FIELD(ranktape_message, receiver_thread, ID),
    {0},
};

static const struct field region_fields[] = {
    SPAN_FIELDS(ranktape_region),
    FIELD(ranktape_region, count, INTEGER),
    {0},
};

static const struct field value_fields[] = {
    FIELD(ranktape_named_value, name, TEXT),
    FIELD(ranktape_named_value, value, REAL),
    FIELD(ranktape_named_value, time_ns, INTEGER),
    FIELD(ranktape_named_value, text, TEXT),
    ROW_FIELDS(ranktape_named_value),
    {0},
};

static const struct field sample_fields[] = {
    SPAN_FIELDS(ranktape_sample),
    FIELD(ranktape_sample, amount, INTEGER),
    STACK_FIELDS(ranktape_sample),
    {0},
};

#define SORTS(SORT)                                                                                \
    SORT(calls, "call", ranktape_call, call_fields)                                                \
    SORT(states, "state", ranktape_call, call_fields)                                              \
    SORT(messages, "message", ranktape_message, message_fields)                                    \
    SORT(regions, "region", ranktape_region, region_fields)                                        \
    SORT(values, "value", ranktape_named_value, value_fields)                                      \
    SORT(samples, "sample", ranktape_sample, sample_fields)                                        \
    SORT(counts, "count", ranktape_sample, sample_fields)

#define DEFINE_NEXT(method, name, structure, fields)                                               \
    static int next_##method(ranktape_reader *reader, const char **bytes)                          \
    {                                                                                              \
        const struct structure *events;                                                            \
        int count = ranktape_next_##method(reader, &events);                                       \
        *bytes = (const char *)events;                                                             \
        return count;                                                                              \
    }
SORTS(DEFINE_NEXT)

#define DESCRIBE(method, name, structure, fields)                                                  \
    {#method, name, next_##method, sizeof(struct structure), fields},
static const struct sort {
    const char *method;
    const char *name;
    int (*next)(ranktape_reader *reader, const char **bytes);
    size_t event_bytes;
    const struct field *fields;
} sorts[] = {SORTS(DESCRIBE)};

struct loop {
    const struct sort *sort;
    struct record_head head; /* of its events */
    ranktape_reader *reader; /* NULL at the end */
    const char *next;
    int left_count;
};

static void end_loop(struct loop *loop)
{
    g_clear_pointer(&loop->reader, ranktape_close_reader);
    loop->left_count = 0;
}

static int close_loop(lua_State *lua)
{
    end_loop(luaL_checkudata(lua, 1, LOOP_TYPE));
    return 0;
}

/* Its upvalues are the loop and the events' metatable. */
static int next_event(lua_State *lua)
{
    struct loop *loop = lua_touserdata(lua, lua_upvalueindex(1));
    live_filling(lua, loop->head.filling);
    /* First, since making it may run a script's finaliser, which may use this loop. */
    void *event = push_record(lua, loop->head, loop->sort->event_bytes, lua_upvalueindex(2));
    if (!loop->left_count) {
        int count = loop->reader ? loop->sort->next(loop->reader, &loop->next) : 0;
        if (count <= 0) {
            end_loop(loop);
            raise_unless(lua, count == 0);
            return 0;
        }
        loop->left_count = count;
    }
    memcpy(event, loop->next, loop->sort->event_bytes);
    loop->next += loop->sort->event_bytes;
    loop->left_count--;
    return 1;
}

static int begin_loop(lua_State *lua)
{
    const struct sort *sort = lua_touserdata(lua, lua_upvalueindex(1));
    const struct script_trace *self = check_trace(lua);
    int32_t rank = lua_isnoneornil(lua, 2) ? RANKTAPE_ALL : check_index(lua, 2, "rank");
    int32_t thread = lua_isnoneornil(lua, 3) ? RANKTAPE_ALL : check_index(lua, 3, "thread");
    struct loop *loop = lua_newuserdatauv(lua, sizeof *loop, 0);
    int loop_at = lua_gettop(lua);
    *loop = (struct loop){sort, {self->filling}};
    luaL_setmetatable(lua, LOOP_TYPE);
    loop->reader = ranktape_read(self->trace, rank, thread);
    raise_unless(lua, loop->reader);
    lua_pushvalue(lua, loop_at);
    luaL_getmetatable(lua, sort->name);
    lua_getfield(lua, -1, FIELD_INDEX_KEY);
    loop->head.index = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    lua_pushcclosure(lua, next_event, 2);
    /* A `for` closes its fourth value, however it ends. */
    lua_pushnil(lua);
    lua_pushnil(lua);
    lua_pushvalue(lua, loop_at);
    return 4;
}

void open_events(lua_State *lua)
{
    push_metatable(lua, LOOP_TYPE);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__gc", close_loop}, {"__close", close_loop}, {0}}, 0);
    luaL_getmetatable(lua, TRACE_TYPE);
    lua_getfield(lua, -1, "__index");
    for (const struct sort *sort = sorts; sort < sorts + G_N_ELEMENTS(sorts); sort++) {
        push_record_metatable(lua, sort->name, sort->fields);
        lua_pop(lua, 1);
        lua_pushlightuserdata(lua, (void *)sort);
        lua_pushcclosure(lua, begin_loop, 1);
        lua_setfield(lua, -2, sort->method);
    }
    lua_pop(lua, 3);
}
