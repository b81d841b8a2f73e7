/* A plug-in with a table, and with a semantic function for views.
 *
 *     cc -shared -fPIC inbound.c $(pkg-config --cflags --libs ranktape) -o inbound.so
 *     trace-stats run/ --plugin inbound.so
 */
#include <ranktape.h>

static const struct ranktape_column columns[] = {
    {"rank", RANKTAPE_ID, "the receiver"},
    {"messages", RANKTAPE_COUNT, "how many were sent to it in the chosen time"},
    {"bytes", RANKTAPE_BYTES, "their size"},
    {"longest_flight_s", RANKTAPE_TIME, "the longest time from a send to its receive's end"},
};

static int add_rank(const ranktape_trace *trace, int32_t rank, ranktape_output *output)
{
    int64_t message_count = 0, bytes = 0, longest_ns = 0;
    ranktape_reader *reader = ranktape_read(trace, rank, RANKTAPE_ALL);
    const struct ranktape_message *messages;
    int count;
    while ((count = ranktape_next_messages(reader, &messages)) > 0) {
        message_count += count;
        for (int at = 0; at < count; at++) {
            int64_t flight_ns = messages[at].received_ns - messages[at].sent_ns;
            longest_ns = flight_ns > longest_ns ? flight_ns : longest_ns;
            bytes += messages[at].bytes;
        }
    }
    ranktape_close_reader(reader);
    ranktape_put_integer(output, rank);
    ranktape_put_integer(output, message_count);
    ranktape_put_integer(output, bytes);
    if (message_count)
        ranktape_put_integer(output, longest_ns);
    else
        ranktape_put_unknown(output);
    return count;
}

static int fill(const ranktape_trace *trace, ranktape_output *output, void *data)
{
    (void)data;
    struct ranktape_extent extent;
    if (ranktape_get_extent(trace, &extent) != 0)
        return -1;
    for (int32_t index = 0; index < extent.row_count; index++) {
        struct ranktape_row row;
        if (ranktape_get_row(trace, index, &row) != 0 ||
            (row.thread == 0 && add_rank(trace, row.rank, output) != 0))
            return -1;
    }
    return 0;
}

static int add_bytes(const struct ranktape_step *step, double *result, void *worker)
{
    (void)worker;
    *result += step->value;
    return 0;
}

int ranktape_plugin(void)
{
    static const struct ranktape_function bytes_so_far = {"Bytes Received So Far",
                                                          RANKTAPE_RECEIVES, add_bytes};
    if (ranktape_add_function(&bytes_so_far) != 0)
        return -1;
    return ranktape_add_table("inbound", "The messages that each rank receives", columns,
                              sizeof columns / sizeof *columns, fill, NULL);
}
