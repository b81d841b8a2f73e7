#include "analysis/units.h"

#include "formats/error.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    const char *name;
    double ns;
} typed_units[] = {
    {"", 1e9},   {"s", 1e9},  {"sec", 1e9}, {"ms", 1e6},   {"us", 1e3},
    {"µs", 1e3}, {"μs", 1e3}, {"ns", 1},    {"min", 60e9}, {"h", 3600e9},
};

bool units_parse_time(const char *text, int64_t *time_ns, GError **error)
{
    g_autofree char *typed = g_strstrip(g_ascii_strdown(text, -1));
    char *unit;
    double number = g_ascii_strtod(typed, &unit);
    bool is_number = unit != typed && number >= 0 && !strchr(typed, 'x');
    g_strchug(unit);
    for (size_t index = 0; is_number && index < G_N_ELEMENTS(typed_units); index++) {
        double exact_ns = number * typed_units[index].ns;
        if (g_str_equal(unit, typed_units[index].name) && isfinite(exact_ns)) {
            *time_ns = llround(MIN(exact_ns, 0x1p62));
            return true;
        }
    }
    return fail(error, "'%s' is not a time; write it like 1.5s, 200ms, 30us, 40ns, 2min or 1h",
                text);
}

char *units_format_time(int64_t time_ns, int64_t step_ns, int64_t scale_ns)
{
    static const char *const names[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    uint64_t unit_ns = 1;
    for (; unit + 1 < G_N_ELEMENTS(names) && (uint64_t)ABS(scale_ns) >= 1000 * unit_ns; unit++)
        unit_ns *= 1000;
    int decimals = 0;
    uint64_t digit_ns = unit_ns;
    for (; digit_ns > (uint64_t)MAX(step_ns, 1); digit_ns /= 10)
        decimals++;

    uint64_t rounded_ns = ((uint64_t)ABS(time_ns) + digit_ns / 2) / digit_ns * digit_ns;
    return g_strdup_printf("%s%" PRIu64 "%s%.*" PRIu64 " %s", time_ns < 0 && rounded_ns ? "-" : "",
                           rounded_ns / unit_ns, decimals ? "." : "", decimals,
                           rounded_ns % unit_ns / digit_ns, names[unit]);
}

bool units_parse_share(const char *option, const char *text, double *share, GError **error)
{
    g_autofree char *typed = g_strstrip(g_strdup(text));
    char *unit;
    double number = g_ascii_strtod(typed, &unit);
    bool is_number = unit != typed && number >= 0 && isfinite(number) && !strpbrk(typed, "xX");
    bool is_percent = g_str_equal(g_strchug(unit), "%");
    /* A bare 5 might mean 5% or 500%. */
    if (!is_number || !(is_percent || (!*unit && number < 1)))
        return fail(error, "%s: '%s' is not a share; write it like 5%% or 0.05", option, text);
    *share = is_percent ? number / 100 : number;
    return true;
}

char *units_format_duration(int64_t duration_ns)
{
    /* What rounds up to a power of ten takes that one's unit and digits. */
    int64_t size_ns = MIN(ABS(duration_ns), INT64_MAX / 2);
    size_ns += size_ns / 1999;
    return units_format_time(duration_ns, size_ns / 100, size_ns);
}

int64_t units_round_step_ns(double least_ns)
{
    int64_t decade = 1;
    while (5.0 * (double)decade < least_ns && decade < INT64_MAX / 100)
        decade *= 10;
    return (double)decade >= least_ns ? decade
                                      : (2.0 * (double)decade >= least_ns ? 2 : 5) * decade;
}
