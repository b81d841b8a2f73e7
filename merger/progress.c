#include "merger/progress.h"

#include "formats/error.h"

#include <stdatomic.h>

enum {
    STEPS_PER_STAGE = 200,
};

static void report(struct progress *progress)
{
    if (!progress->observer->progress)
        return;
    g_mutex_lock(&progress->lock);
    double fraction = (double)progress->done / (double)progress->total;
    progress->observer->progress(progress->stage, MIN(fraction, 1), progress->observer->data);
    g_mutex_unlock(&progress->lock);
}

void progress_begin(struct progress *progress, const char *stage, uint64_t total)
{
    progress->stage = stage;
    progress->total = MAX(total, 1);
    progress->done = 0;
    report(progress);
}

void progress_advance(struct progress *progress, uint64_t by)
{
    uint64_t step = progress->total / STEPS_PER_STAGE + 1;
    uint64_t before = atomic_fetch_add(&progress->done, by);
    if (before / step != (before + by) / step)
        report(progress);
}

void observer_end_progress(const struct merge_observer *observer)
{
    if (observer->progress)
        observer->progress(NULL, 1, observer->data);
}

void observer_note(const struct merge_observer *observer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = printable_text(raw, -1);
    if (observer->note)
        observer->note(text, observer->data);
}
