#include "analysis/check/saved.h"

#include "formats/json_file.h"

static const struct json_format format = {"ranktape-problems", 1, "found"};

static const char *text_of(JsonNode *node)
{
    return node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node)
                                                                   : "";
}

static const char *text_member(JsonNode *object, const char *name)
{
    return text_of(json_member(object, name, G_TYPE_STRING));
}

static int64_t number_member(JsonNode *object, const char *name, int64_t otherwise)
{
    JsonNode *number = json_member(object, name, G_TYPE_INT64);
    return number && json_node_get_int(number) >= 0 ? json_node_get_int(number) : otherwise;
}

static guint length_of(JsonNode *array)
{
    return array ? json_array_get_length(json_node_get_array(array)) : 0;
}

static struct problem_location read_location(JsonNode *saved, GPtrArray *arrays)
{
    JsonNode *stack = json_member(saved, "stack", JSON_TYPE_ARRAY);
    struct problem_frame *frames = g_new(struct problem_frame, length_of(stack));
    g_ptr_array_add(arrays, frames);
    for (guint at = 0; at < length_of(stack); at++) {
        JsonNode *frame = json_element(stack, at);
        frames[at] =
            (struct problem_frame){text_member(frame, "function"), text_member(frame, "file"),
                                   (uint32_t)number_member(frame, "line", 0)};
    }
    return (struct problem_location){text_member(saved, "role"), frames, length_of(stack)};
}

static void read_problem(struct problems *problems, JsonNode *saved)
{
    JsonNode *list = json_member(saved, "locations", JSON_TYPE_ARRAY);
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct problem_location *locations = g_new(struct problem_location, length_of(list));
    for (guint at = 0; at < length_of(list); at++)
        locations[at] = read_location(json_element(list, at), arrays);
    enum finder finder = 0;
    while (finder < FINDERS && !g_str_equal(finder_names[finder], text_member(saved, "finder")))
        finder++;
    bool is_warning = g_str_equal(text_member(saved, "severity"), severity_names[SEVERITY_WARNING]);
    struct listed_problem problem = {
        {text_member(saved, "kind"), is_warning ? SEVERITY_WARNING : SEVERITY_ERROR,
         number_member(saved, "rank", NOT_KNOWN), number_member(saved, "time_ns", NOT_KNOWN),
         (uint64_t)number_member(saved, "count", 1), text_member(saved, "message"), locations,
         length_of(list)},
        finder,
        .ranks = text_member(saved, "ranks")};
    if (finder < FINDERS)
        problems_append(problems, &problem);
}

static void read_print(G_GNUC_UNUSED JsonObject *all, const char *line, JsonNode *print, void *data)
{
    struct problems *problems = data;
    g_hash_table_insert(problems->line_prints, (char *)problems_keep(problems, line),
                        (char *)problems_keep(problems, text_of(print)));
}

static void read_run(struct problems *problems, JsonNode *run)
{
    problems->check = problems_keep(problems, text_member(run, "check"));
    problems->stamp = problems_keep(problems, text_member(run, "stamp"));
    problems->arguments = problems_keep(problems, text_member(run, "arguments"));
    problems->threads = problems_keep(problems, text_member(run, "threads"));
    problems->rank_count = (uint32_t)number_member(run, "ranks", 0);
    JsonNode *finders = json_member(run, "finders", JSON_TYPE_OBJECT);
    for (enum finder finder = 0; finder < FINDERS; finder++) {
        problems->has_looked[finder] = json_member(finders, finder_names[finder], G_TYPE_BOOLEAN);
        problems->is_thorough[finder] = json_flag_member(finders, finder_names[finder]);
    }
}

static void read_part(G_GNUC_UNUSED JsonObject *all, const char *name, JsonNode *part, void *data)
{
    struct problems *problems = data;
    if (g_str_equal(name, "run"))
        read_run(problems, part);
    if (g_str_equal(name, "lines") && JSON_NODE_HOLDS_OBJECT(part))
        json_object_foreach_member(json_node_get_object(part), read_print, problems);
    for (guint at = 0; g_str_equal(name, "doubts") && json_element(part, at); at++)
        g_ptr_array_add(problems->doubts,
                        (char *)problems_keep(problems, text_of(json_element(part, at))));
    for (guint at = 0; g_str_equal(name, "problems") && json_element(part, at); at++)
        read_problem(problems, json_element(part, at));
}

struct problems *saved_problems_read(const char *path)
{
    g_autoptr(Problems) problems = problems_new();
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                   json_file_read(path, format, read_part, problems, NULL) && *problems->check
               ? g_steal_pointer(&problems)
               : NULL;
}

static JsonObject *location_to_json(const struct problem_location *location)
{
    JsonObject *saved = json_object_new();
    JsonArray *stack = json_array_new();
    for (size_t depth = 0; depth < location->frame_count; depth++) {
        JsonObject *frame = json_object_new();
        json_object_set_string_member(frame, "function", location->frames[depth].function);
        json_object_set_string_member(frame, "file", location->frames[depth].file);
        json_object_set_int_member(frame, "line", location->frames[depth].line);
        json_array_add_object_element(stack, frame);
    }
    json_object_set_string_member(saved, "role", location->role);
    json_object_set_array_member(saved, "stack", stack);
    return saved;
}

static JsonObject *problem_to_json(const struct listed_problem *problem)
{
    JsonObject *saved = json_object_new();
    JsonArray *locations = json_array_new();
    for (size_t at = 0; at < problem->is.location_count; at++)
        json_array_add_object_element(locations, location_to_json(&problem->is.locations[at]));
    json_object_set_string_member(saved, "kind", problem->is.kind);
    json_object_set_string_member(saved, "severity", severity_names[problem->is.severity]);
    json_object_set_string_member(saved, "finder", finder_names[problem->finder]);
    json_object_set_int_member(saved, "rank", problem->is.rank);
    json_object_set_string_member(saved, "ranks", problem->ranks);
    json_object_set_int_member(saved, "time_ns", problem->is.time_ns);
    json_object_set_int_member(saved, "count", (int64_t)problem->is.count);
    json_object_set_string_member(saved, "message", problem->is.message);
    json_object_set_array_member(saved, "locations", locations);
    return saved;
}

static JsonObject *run_to_json(const struct problems *problems)
{
    JsonObject *run = json_object_new(), *finders = json_object_new();
    for (enum finder finder = 0; finder < FINDERS; finder++) {
        if (problems->has_looked[finder])
            json_object_set_boolean_member(finders, finder_names[finder],
                                           problems->is_thorough[finder]);
    }
    json_object_set_string_member(run, "check", problems->check);
    json_object_set_string_member(run, "stamp", problems->stamp);
    json_object_set_string_member(run, "arguments", problems->arguments);
    json_object_set_string_member(run, "threads", problems->threads);
    json_object_set_int_member(run, "ranks", problems->rank_count);
    json_object_set_object_member(run, "finders", finders);
    return run;
}

static void add_print(void *line, void *print, void *lines)
{
    json_object_set_string_member(lines, line, print);
}

bool saved_problems_write(const struct problems *problems, const char *path)
{
    JsonObject *found = json_object_new(), *lines = json_object_new();
    JsonArray *doubts = json_array_new(), *list = json_array_new();
    for (guint at = 0; at < problems->doubts->len; at++)
        json_array_add_string_element(doubts, problems->doubts->pdata[at]);
    EACH_PROBLEM (problem, problems)
        json_array_add_object_element(list, problem_to_json(problem));
    g_hash_table_foreach(problems->line_prints, add_print, lines);
    json_object_set_object_member(found, "run", run_to_json(problems));
    json_object_set_array_member(found, "doubts", doubts);
    json_object_set_array_member(found, "problems", list);
    json_object_set_object_member(found, "lines", lines);
    return json_file_write(path, format, found, NULL);
}
