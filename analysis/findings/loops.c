/* Loops that one option or a small change could make much faster. Each is named once. */
#include "analysis/cqa/notes.h"
#include "analysis/findings/review.h"
#include "analysis/loops/profile.h"

#include <inttypes.h>

/* The copies of one source loop, each with its best advice. */
struct copies {
    const struct loop_change *hottest;
    uint32_t latest_loop;
    int64_t time_ns;
    int64_t saving_ns;
};

static void add_finding(struct review *review, const struct loop_profile *profile,
                        const struct copies *copies)
{
    const struct loop_change *change = copies->hottest;
    const struct value *advice = change->advice;
    char gain[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *title = loop_title(profile->hot.loops.items[change->loop].row);
    g_autofree char *file = g_path_get_basename(text_or(advice[ADVICE_FILE], ""));
    g_autofree char *site = advice[ADVICE_LINE].type
                                ? g_strdup_printf("%s:%" PRId64, file, advice[ADVICE_LINE].number)
                                : g_strdup(text_or(advice[ADVICE_FUNCTION], ""));
    review_add(
        review,
        (struct finding){
            "slow_loop", copies->saving_ns,
            g_strdup_printf("The loop in %s takes %s in all, and could be %s times as fast if its "
                            "data stays in the cache",
                            title, review_duration(review, (double)copies->time_ns),
                            g_ascii_formatd(gain, sizeof gain, "%.1f", change->gain)),
            .advice = g_strdup(text_or(advice[ADVICE_TEXT], "")),
            .site = g_string_chunk_insert(review->texts, site)});
}

void find_slow_loops(struct review *review)
{
    CLEANUP(loop_profile_release) struct loop_profile profile = {0};
    /* The table `loops` says why, if they cannot be analysed. */
    struct selection quiet = *review->selection;
    quiet.observer = NULL;
    if (!loop_profile_make(&profile, review->timeline, &quiet, false, NULL))
        return;
    static const char *const need_new_methods[] = {"recurrence", "indirect", NULL};
    g_autofree struct copies *by_source = g_new0(struct copies, profile.sources.count);
    for (size_t index = 0; index < profile.changes.count; index++) {
        const struct loop_change *change = &profile.changes.items[index];
        struct copies *copies = &by_source[profile.source_of[change->loop]];
        if ((copies->hottest && copies->latest_loop == change->loop) ||
            !advice_is_enough(change->advice) ||
            g_strv_contains(need_new_methods, text_or(change->advice[ADVICE_KIND], "")))
            continue;
        bool is_hottest = !copies->hottest || profile.times[change->loop].self_ns >
                                                  profile.times[copies->hottest->loop].self_ns;
        *copies = (struct copies){is_hottest ? change : copies->hottest, change->loop,
                                  copies->time_ns + profile.times[change->loop].total_ns,
                                  copies->saving_ns + profile.savings_ns[index]};
    }
    for (size_t source = 0; source < profile.sources.count; source++) {
        if (by_source[source].hottest && by_source[source].saving_ns >= review->least_saving_ns)
            add_finding(review, &profile, &by_source[source]);
    }
}
