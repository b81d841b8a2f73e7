#include "analysis/waits/what_if.h"

#include "analysis/units.h"
#include "analysis/waits/prediction.h"
#include "formats/error.h"

static bool parse_bandwidth(char *text, double *ns_per_byte)
{
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"b/s", 1},        {"kb/s", 1e3},       {"mb/s", 1e6},      {"gb/s", 1e9},
                 {"tb/s", 1e12},    {"kib/s", 0x1p10},   {"mib/s", 0x1p20},  {"gib/s", 0x1p30},
                 {"tib/s", 0x1p40}, {"mbit/s", 1e6 / 8}, {"gbit/s", 1e9 / 8}};
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    g_strstrip(unit);
    /* `Gb/s` means bits to some and bytes to others. */
    if (!(number >= 1e-6) || (g_ascii_isupper(*unit) && g_str_equal(unit + 1, "b/s")))
        return false;
    for (size_t index = 0; index < G_N_ELEMENTS(units); index++) {
        if (g_ascii_strcasecmp(unit, units[index].name) == 0) {
            *ns_per_byte = 1e9 / (number * units[index].bytes);
            return *ns_per_byte <= 1e6;
        }
    }
    return false;
}

static bool parse_network(const char *text, struct network *network, GError **error)
{
    *network = (struct network){g_ascii_strcasecmp(text, "measured") != 0};
    if (!network->is_modelled || g_ascii_strcasecmp(text, "ideal") == 0)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, ",", 2);
    int64_t latency_ns = 0;
    bool is_parsed = parts[0] && parts[1] && units_parse_time(parts[0], &latency_ns, NULL) &&
                     latency_ns <= 1000000000 && parse_bandwidth(parts[1], &network->ns_per_byte);
    network->latency_ns = (double)latency_ns;
    return is_parsed ||
           fail(error,
                "--network: '%s' is not 'measured', 'ideal', or a latency of up to 1s and a "
                "bandwidth from 1kB/s, such as 2us,10GB/s or 2us,100Gbit/s",
                text);
}

bool what_if_is_asked(const struct what_if_text *text)
{
    return text->network || text->function || text->faster || text->balanced || text->save_path;
}

bool what_if_parse(struct what_if *what_if, const struct what_if_text *text, GError **error)
{
    bool changes_work = text->faster || text->balanced;
    *what_if =
        (struct what_if){{!changes_work}, text->function, 1, text->balanced, text->save_path};
    if (text->save_path && !prediction_check_path(text->save_path, error))
        return false;
    if (text->function && !changes_work)
        return fail(error, "--function needs --faster or --balanced");
    if (text->faster) {
        char *end;
        what_if->speedup = g_ascii_strtod(text->faster, &end);
        if (end == text->faster || (*end && g_ascii_strcasecmp(end, "x") != 0) ||
            !(what_if->speedup >= 0.001))
            return fail(error, "--faster: '%s' is not a factor from 0.001, such as 2 or 0.5",
                        text->faster);
    }
    return !text->network || parse_network(text->network, &what_if->network, error);
}

bool what_if_run(const struct what_if *what_if, const struct timeline *timeline,
                 const struct selection *selection, struct sweep_listener listener,
                 struct sweep_result *result, GError **error)
{
    struct progress progress = {selection_observer(selection)};
    CLEANUP(work_change_release)
    struct work_change change = {timeline, selection, what_if->function, what_if->speedup,
                                 what_if->balances};
    bool changes_work = what_if->speedup != 1 || what_if->balances || what_if->function;
    if (timeline->header.trust.summed_calls)
        return fail(error, "a replay needs every call, and a full file kept only totals of some");
    bool is_done =
        (!changes_work || work_change_prepare(&change, error)) &&
        sweep_run(&(struct sweep_plan){timeline, timeline->header.duration_ns, what_if->network,
                                       changes_work ? &change : NULL, listener, &progress},
                  result, error);
    observer_end_progress(progress.observer);
    return is_done;
}
