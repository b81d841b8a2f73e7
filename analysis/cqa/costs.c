/* LLVM's scheduling tables, as llvm-mca prints them. */
#include "analysis/cqa/costs.h"

#include "analysis/code/llvm.h"
#include "analysis/code/patterns.h"

#include <json-glib/json-glib.h>

/* Each list has the units that take the same kinds of work. A unit's other copies always do. */
static const char *const families[] = {
    "^(HW|BW|SK.|ICX)Port[0156]$|Port(0[0156]|10)$",
    "^(HW|BW|SK.)Port[237]$|ICXPort[23]$|Port(02|03|11)$",
    "Port0?[78]$",
    "Port0?[49]$",
    "ALU|BRU",
    "AGU|EAG|IPEX",
    "FPU?[0-3]$|IPFL|UnitV|A57Unit[WX]",
    "^[NV][0-9]Unit[SM]|A57UnitI",
    "UnitL",
};

static const char memory_units[] = "^(HW|BW|SK.|ICX)Port[2347-9]$|Port(0[2347-9]|11)$|AGU|LSU|Load|"
                                   "Store|FP45|FPSt|Unit[LD]|A57UnitS|EAG";

static size_t family_of(const char *name)
{
    size_t family = 0;
    while (family < G_N_ELEMENTS(families) && !pattern_matches(families[family], name, -1))
        family++;
    return family;
}

/* Without the core's prefix. A unit's copies end in a dot and a byte, and get a number instead. */
static const char *short_name(const char *name, unsigned copy)
{
    g_autoptr(GRegex) prefix =
        g_regex_new("^(Zn\\d|A64FXIP|.*Unit|[A-Z]+?(?=Port|F?P?Divider))", 0, 0, NULL);
    g_autofree char *stem = g_strndup(name, strcspn(name, "."));
    g_autofree char *plain = g_regex_replace_literal(prefix, stem, -1, 0, "", 0, NULL);
    g_autofree char *numbered = g_strdup_printf("%s.%u", plain, copy);
    return g_intern_string(strchr(name, '.') ? numbered : plain);
}

static void take_units(struct units *units, JsonArray *names)
{
    static const char *const own[] = {"divider",      "integer divider", "loads",
                                      "vector loads", "stores",          "accesses"};
    *units = (struct units){MIN(OWN_UNITS + json_array_get_length(names), MOST_UNITS),
                            .of_memory = (UNIT_BIT(OWN_UNITS) - 1) & ~DIVIDERS};
    memcpy(units->names, own, sizeof own);
    size_t kinds[MOST_UNITS] = {0};
    for (unsigned unit = OWN_UNITS, copy = 0; unit < units->count; unit++) {
        const char *name = json_array_get_string_element(names, unit - OWN_UNITS);
        const char *before =
            unit > OWN_UNITS ? json_array_get_string_element(names, unit - OWN_UNITS - 1) : "";
        copy = strchr(name, '.') && !strncmp(name, before, strcspn(name, ".") + 1) ? copy + 1 : 0;
        units->names[unit] = short_name(name, copy);
        units->of_memory |= pattern_matches(memory_units, name, -1) ? UNIT_BIT(unit) : 0;
        kinds[unit] = family_of(name);
        kinds[unit] += kinds[unit] == G_N_ELEMENTS(families) ? unit - copy : 0;
    }
    for (unsigned unit = OWN_UNITS; unit < units->count; unit++) {
        for (unsigned other = OWN_UNITS; other < units->count; other++)
            units->families[unit] |= kinds[unit] == kinds[other] ? UNIT_BIT(other) : 0;
    }
}

/* llvm-mca spreads each use evenly over the units that could take it. Taking off the thinnest
 * layer, again and again, finds those sets. */
static void take_pressure(struct cost *cost, const struct units *units, float *pressure)
{
    const float least_seen = 0.01F;
    for (unsigned unit = OWN_UNITS; unit < units->count; unit++) {
        while (pressure[unit] > least_seen) {
            uint64_t layer = 0;
            float depth = pressure[unit];
            for (unsigned other = unit; other < units->count; other++) {
                if (units->families[unit] & UNIT_BIT(other) && pressure[other] > least_seen) {
                    layer |= UNIT_BIT(other);
                    depth = MIN(depth, pressure[other]);
                }
            }
            for (unsigned other = unit; other < units->count; other++)
                pressure[other] -= layer & UNIT_BIT(other) ? depth : 0;
            cost_add_use(cost, layer, depth * (float)__builtin_popcountll(layer));
        }
    }
}

static JsonArray *list_in(JsonObject *region, const char *view, const char *name)
{
    return json_object_get_array_member(json_object_get_object_member(region, view), name);
}

static void take_costs(JsonObject *region, const char *separator, const struct units *units,
                       struct cost *costs, size_t count)
{
    JsonArray *texts = json_object_get_array_member(region, "Instructions");
    JsonArray *infos = list_in(region, "InstructionInfoView", "InstructionList");
    JsonArray *uses = list_in(region, "ResourcePressureView", "ResourcePressureInfo");
    struct cost *cost = costs;
    for (guint index = 0, next_use = 0;
         index < json_array_get_length(texts) && cost < costs + count; index++) {
        float pressure[MOST_UNITS] = {0};
        for (; next_use < json_array_get_length(uses); next_use++) {
            JsonObject *use = json_array_get_object_element(uses, next_use);
            if (json_object_get_int_member(use, "InstructionIndex") != index)
                break;
            pressure[(OWN_UNITS + json_object_get_int_member(use, "ResourceIndex")) % MOST_UNITS] =
                (float)json_object_get_double_member(use, "ResourceUsage");
        }
        if (!strncmp(json_array_get_string_element(texts, index), separator,
                     strcspn(separator, " "))) {
            cost++;
            continue;
        }
        JsonObject *info = json_array_get_object_element(infos, index);
        cost->is_known = true;
        cost->slots += (float)json_object_get_int_member(info, "NumMicroOpcodes");
        cost->latency += (float)json_object_get_int_member(info, "Latency");
        take_pressure(cost, units, pressure);
    }
}

struct llvm_tool *costs_start_tool(const struct core *core, enum machine machine, GError **error)
{
    const char *words[] = {"llvm-mca",
                           "--mtriple",
                           llvm_triple(machine),
                           "--mcpu",
                           core->name,
                           "--instruction-tables",
                           "--json",
                           "--skip-unsupported-instructions=any",
                           NULL};
    return llvm_tool_start(words, error);
}

bool costs_look_up(struct llvm_tool *tool, enum machine machine, char *const *texts, size_t count,
                   struct units *units, struct cost *costs, GError **error)
{
    /* What llvm-mca does not know, it leaves out. No loop holds one of these. */
    const char *separator = machine == MACHINE_ARM64 ? "brk #0" : "ud2";
    g_autoptr(GString) input = g_string_new(NULL);
    for (size_t index = 0; index < count; index++)
        g_string_append_printf(input, "%s\n%s\n", texts[index], separator);
    CLEANUP(tool_result_release)
    struct tool_result answer = llvm_tool_finish(tool, input->str, input->len);
    size_t size_bytes;
    const char *json = g_bytes_get_data(answer.output, &size_bytes);
    g_autoptr(JsonParser) parser = json_parser_new_immutable();
    if (!answer.has_succeeded || !size_bytes ||
        !json_parser_load_from_data(parser, json, (gssize)size_bytes, NULL))
        return fail(error, "llvm-mca failed: %.200s", answer.complaints);
    JsonObject *top = json_node_get_object(json_parser_get_root(parser));
    if (!units->count)
        take_units(units, list_in(top, "TargetInfo", "Resources"));
    memset(costs, 0, count * sizeof *costs);
    take_costs(json_array_get_object_element(json_object_get_array_member(top, "CodeRegions"), 0),
               separator, units, costs, count);
    return true;
}
