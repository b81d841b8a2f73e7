/* Prints what the Paraver reader gives for every row, or with `count` only how many records. */
#include "analysis/paraver/reader.h"
#include "tools/command.h"

#include <inttypes.h>
#include <stdio.h>

static void print_record(uint32_t row, const struct foreign_record *record)
{
    const struct foreign_message *message = &record->message;
    printf("%u %" PRId64 " %d", row, record->time_ns, record->stream);
    if (record->stream == FOREIGN_STATES)
        printf(" %" PRId64 " %" PRIu64, record->end_ns, record->state);
    else if (record->stream != FOREIGN_EVENTS)
        printf(" %u %u %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64, message->sender_row,
               message->receiver_row, message->logical_send_ns, message->physical_send_ns,
               message->logical_receive_ns, message->physical_receive_ns);
    for (size_t index = 0; record->stream == FOREIGN_EVENTS && index < record->event_count; index++)
        printf(" %u %" PRIu64, record->events[index].type, record->events[index].value);
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc < 6) {
        fputs("usage: paraver_rows TRACE STREAM_BITS FROM_NS FIRST_TYPE LAST_TYPE [count]\n",
              stderr);
        return 2;
    }
    int64_t numbers[4];
    for (int index = 0; index < 4; index++)
        numbers[index] = g_ascii_strtoll(argv[2 + index], NULL, 10);
    const struct paraver_type_range types = {(uint32_t)numbers[2], (uint32_t)numbers[3]};
    const struct paraver_filter filter = {(unsigned)numbers[0], &types, 1};
    g_autoptr(GError) error = NULL;
    g_autoptr(Timeline) timeline =
        merger_open(argv[1], MERGE_IF_NEEDED, &(struct merge_observer){0}, &error);
    CLEANUP(selection_release) struct selection selection = {0};
    if (!timeline || !selection_parse(&selection, &(struct selection_text){0}, timeline, &error))
        return command_fail(error);
    g_autoptr(ParaverTrace) trace = paraver_trace_open(timeline, &selection, NULL);
    if (!paraver_prepare(trace, &filter, &error))
        return command_fail(error);
    CLEANUP(paraver_reader_release) struct paraver_reader reader = {0};
    uint64_t count = 0;
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        paraver_reader_start(&reader, trace, &filter, row, numbers[1]);
        for (const struct foreign_record *record; (record = paraver_reader_next(&reader));
             count++) {
            if (argc == 6)
                print_record(row, record);
        }
    }
    if (argc > 6)
        printf("%" PRIu64 "\n", count);
    return paraver_check(trace, &error) ? EXIT_DONE : command_fail(error);
}
