/* SARIF 2.1.0, for editors and code scanning. */
#include "analysis/check/check.h"
#include "analysis/words.h"

#include <json-glib/json-glib.h>

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

/* These return what they have added, which its parent owns. */
static JsonObject *add_object(JsonObject *parent, const char *name)
{
    JsonObject *child = json_object_new();
    json_object_set_object_member(parent, name, child);
    return child;
}

static JsonArray *array_in(JsonObject *parent, const char *name)
{
    if (!json_object_has_member(parent, name))
        json_object_set_array_member(parent, name, json_array_new());
    return json_object_get_array_member(parent, name);
}

static JsonObject *add_element(JsonObject *parent, const char *array_name)
{
    JsonObject *element = json_object_new();
    json_array_add_object_element(array_in(parent, array_name), element);
    return element;
}

/* A single brace would begin a placeholder. */
static void add_message(JsonObject *parent, const char *name, const char *text)
{
    g_autoptr(GString) literal = g_string_new(text);
    g_string_replace(literal, "{", "{{", 0);
    g_string_replace(literal, "}", "}}", 0);
    json_object_set_string_member(add_object(parent, name), "text", literal->str);
}

static void describe_frame(JsonObject *location, const struct problem_frame *frame)
{
    if (*frame->function)
        json_object_set_string_member(add_element(location, "logicalLocations"),
                                      "fullyQualifiedName", frame->function);
    if (!*frame->file)
        return;
    JsonObject *physical = add_object(location, "physicalLocation");
    g_autofree char *path = g_uri_escape_string(frame->file, "/", false),
                    *uri = g_strconcat(*path == '/' ? "file://" : "", path, NULL);
    json_object_set_string_member(add_object(physical, "artifactLocation"), "uri", uri);
    if (frame->line)
        json_object_set_int_member(add_object(physical, "region"), "startLine", frame->line);
}

static void add_location(JsonObject *result, const struct problem_location *location, size_t index)
{
    JsonObject *own = add_element(result, index ? "relatedLocations" : "locations"),
               *stack = add_element(result, "stacks");
    json_object_set_int_member(own, "id", (int64_t)index);
    add_message(own, "message", location->role);
    describe_frame(own, location->frames);
    add_message(stack, "message", location->role);
    json_object_set_int_member(add_object(stack, "properties"), "location", (int64_t)index);
    for (size_t depth = 0; depth < location->frame_count; depth++)
        describe_frame(add_object(add_element(stack, "frames"), "location"),
                       &location->frames[depth]);
}

static void add_result(JsonObject *run, const struct listed_problem *listed, bool has_baseline)
{
    static const char *const baseline_states[PROBLEM_STATES] = {"new", "unchanged", NULL, "absent"};
    const struct problem *problem = &listed->is;
    JsonObject *result = add_element(run, "results");
    bool is_fixed = listed->state == STATE_FIXED;
    json_object_set_string_member(result, "ruleId", problem->kind);
    json_object_set_string_member(result, "kind", is_fixed ? "pass" : "fail");
    json_object_set_string_member(result, "level",
                                  is_fixed ? "none" : severity_names[problem->severity]);
    add_message(result, "message", problem->message);
    for (size_t at = 0; at < problem->location_count; at++) {
        if (problem->locations[at].frame_count)
            add_location(result, &problem->locations[at], at);
    }
    json_object_set_int_member(result, "occurrenceCount", (int64_t)MAX(problem->count, 1));
    json_object_set_string_member(add_object(result, "partialFingerprints"), "ranktape/v1",
                                  listed->id);
    if (has_baseline)
        json_object_set_string_member(
            result, "baselineState",
            baseline_states[listed->reason ? listed->unsuppressed_state : listed->state]);
    array_in(result, "suppressions");
    if (listed->reason) {
        JsonObject *suppression = add_element(result, "suppressions");
        json_object_set_string_member(suppression, "kind", "external");
        json_object_set_string_member(suppression, "justification", listed->reason);
    }
    JsonObject *properties = add_object(result, "properties");
    json_object_set_string_member(properties, "ranks", listed->ranks);
    json_object_set_string_member(properties, "state", state_names[listed->state]);
}

static void add_tool(JsonObject *run, const struct problems *problems)
{
    JsonObject *driver = add_object(add_object(run, "tool"), "driver");
    json_object_set_string_member(driver, "name", "Ranktape");
    json_object_set_string_member(driver, "version", RANKTAPE_VERSION);
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_PROBLEM (problem, problems) {
        if (!g_hash_table_add(kinds, (char *)problem->is.kind))
            continue;
        JsonObject *rule = add_element(driver, "rules");
        g_autofree char *title = words_of_name(problem->is.kind);
        json_object_set_string_member(rule, "id", problem->is.kind);
        add_message(rule, "shortDescription", title);
    }
}

void problems_write_sarif(const struct problems *problems, FILE *out)
{
    g_autoptr(JsonObject) log = json_object_new();
    json_object_set_string_member(log, "$schema", SCHEMA);
    json_object_set_string_member(log, "version", "2.1.0");
    JsonObject *run = add_element(log, "runs");
    add_tool(run, problems);
    JsonObject *invocation = add_element(run, "invocations");
    json_object_set_boolean_member(invocation, "executionSuccessful", true);
    for (guint at = 0; at < problems->doubts->len; at++)
        add_message(add_element(invocation, "toolExecutionNotifications"), "message",
                    problems->doubts->pdata[at]);
    array_in(run, "results");
    EACH_PROBLEM (problem, problems)
        add_result(run, problem, problems->baseline);
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), log);
    g_autofree char *text = json_to_string(root, true);
    fprintf(out, "%s\n", text);
}
