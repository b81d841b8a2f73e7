/* Puts a rank's samples into its rows. */
#include "merger/rank_pass.h"

static uint32_t resolve_frame(uint32_t caller, struct code_place place, void *ids)
{
    return rank_ids_frame(ids, caller, place);
}

void samples_take_all(struct rank_pass *pass, struct recording_file *file, int64_t end_ns)
{
    struct sample_reader *reader = &pass->samples;
    reader->resolve = resolve_frame;
    reader->data = &pass->ids;
    int64_t last_ns = 1;
    for (sample_reader_start(reader, file); sample_reader_next(reader);) {
        const struct recorded_sample *sample = &reader->sample;
        if (sample->thread >= pass->rank->record.row_count || !sample->amount)
            continue;
        struct thread_pass *thread = &pass->threads.items[sample->thread];
        int64_t time_ns = pass_time_ns(pass, sample->time);
        struct event event = {CLAMP(time_ns, 0, end_ns - 1), 0, sample->frame, sample->amount};
        last_ns = MAX(last_ns, event.begin_ns);
        if (sample->type == SAMPLE_COUNTER) {
            row_writer_add_event(&thread->writer, SERIES_SAMPLED_COUNTS,
                                 pass->ids.counters[sample->counter], event);
        } else {
            /* A sample stands for the time before it, which may be a long system call. */
            event.length_ns = MIN(sample->amount, event.begin_ns);
            event.begin_ns -= event.length_ns;
            row_writer_add_event(&thread->writer,
                                 sample->type == SAMPLE_ON_CPU ? SERIES_ON_CPU : SERIES_OFF_CPU, 0,
                                 event);
        }
        if (!thread_has_calls(thread)) {
            thread->first_mark_ns = MIN(thread->first_mark_ns, event.begin_ns);
            thread->last_mark_ns = MAX(thread->last_mark_ns, event.begin_ns + event.length_ns + 1);
        }
    }
    if (file->header.state != RECORDING_STOPPED)
        return;
    for (uint32_t index = 0; index < pass->rank->record.row_count; index++)
        pass->threads.items[index].writer.row.unsampled_from_ns = last_ns;
}
