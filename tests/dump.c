/* Prints every call and message of a recording as a line of JSON, for the tests of the tracer. */
#include "formats/call_block.h"
#include "tests/support/scratch_run.h"
#include "tools/command.h"

#include <inttypes.h>
#include <stdio.h>

/* Prints the rows whose first member is `call`, without that member. */
static void print_rows(const char *name, const void *rows, size_t count, size_t row_bytes,
                       size_t call)
{
    size_t column_count = row_bytes / sizeof(int64_t), printed_count = 0;
    printf(", \"%s\": [", name);
    for (size_t row = 0; row < count; row++) {
        const int64_t *values = (const int64_t *)rows + row * column_count;
        if ((size_t)values[0] != call)
            continue;
        for (size_t column = 1; column < column_count; column++)
            printf("%s%" PRId64, column > 1 ? ", " : printed_count++ ? ", [" : "[", values[column]);
        printf("]");
    }
    printf("]");
}

#define PRINT_ROWS(block, name, call)                                                              \
    print_rows(#name, (block).name.items, (block).name.count, sizeof *(block).name.items, call)

static void print_calls(const struct timeline *timeline, const struct timeline_row *row)
{
    CLEANUP(call_block_release) struct call_block block = {0};
    for (uint64_t index = 0; index < row->blocks.count; index++) {
        struct call_block_entry entry = row_block_entry(timeline, row, index);
        call_block_read(&block, timeline, &entry, PART_CALLS | PART_ALL_DETAILS);
        for (size_t at = 0; at < block.calls.count; at++) {
            const struct call *call = &block.calls.items[at];
            const struct timeline_site *site = &timeline->sites[call->site];
            struct timeline_frame frame = timeline_frame(timeline, site->frame);
            struct timeline_place place = timeline_place(timeline, frame.place);
            printf("{\"rank\": %" PRIu32 ", \"thread\": %" PRIu32
                   ", \"call\": \"%s\", \"begin\": %" PRId64 ", \"end\": %" PRId64
                   ", \"function\": \"%s\", \"file\": \"%s\", \"line\": %" PRIu32
                   ", \"callers\": [",
                   row->rank, row->thread, timeline_kind_name(timeline, site->kind), call->begin_ns,
                   call->end_ns, timeline_text(timeline, place.function),
                   timeline_text(timeline, place.file), place.line);
            while (frame.caller) {
                frame = timeline_frame(timeline, frame.caller);
                printf("\"%s\"%s",
                       timeline_text(timeline, timeline_place(timeline, frame.place).function),
                       frame.caller ? ", " : "");
            }
            printf("]");
            PRINT_ROWS(block, transfers, at);
            PRINT_ROWS(block, completions, at);
            PRINT_ROWS(block, collectives, at);
            puts("}");
        }
    }
}

static void print_messages(const struct timeline *timeline, uint32_t rank)
{
    g_autoptr(GArray) messages = messages_to(timeline, rank);
    for (guint index = 0; index < messages->len; index++) {
        const struct message *message = &g_array_index(messages, struct message, index);
        printf("{\"sender_row\": %d, \"receiver_row\": %d, \"sent\": %" PRId64
               ", \"received\": %" PRId64 ", \"tag\": %d, \"bytes\": %" PRId64 "}\n",
               (int)message->sender_row, (int)message->receiver_row, message->sent_ns,
               message->received_ns, message->tag, message->size_bytes);
    }
}

int main(int argc, char **argv)
{
    const char *input = command_parse(&(struct command){"dump"}, argc, argv);
    g_autoptr(GError) error = NULL;
    g_autoptr(Timeline) timeline = merger_open(input, MERGE_IF_NEEDED, &command_observer, &error);
    if (!timeline)
        return command_fail(error);
    for (uint32_t index = 0; index < timeline->row_count; index++) {
        struct timeline_row row = timeline_row(timeline, index);
        print_calls(timeline, &row);
    }
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++)
        print_messages(timeline, rank);
    return timeline_check(timeline, &error) ? EXIT_DONE : command_fail(error);
}
