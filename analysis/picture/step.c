#include "analysis/picture/step.h"

#include "analysis/picture/stretch.h"
#include "formats/message_tree.h"

int64_t step_query(const struct timeline *timeline, uint32_t first_row, uint32_t row_count,
                   int64_t time_ns, bool backward)
{
    int64_t duration_ns = timeline->header.duration_ns;
    int64_t nearest_ns = backward ? 0 : duration_ns;
    int64_t inside_ns = CLAMP(time_ns - backward, 0, duration_ns - 1);
    CLEANUP(call_block_release) struct call_block block = {0};
    for (uint32_t index = first_row; index - first_row < row_count && index < timeline->row_count;
         index++) {
        struct timeline_row row = timeline_row(timeline, index);
        struct stretch stretch = stretch_at(timeline, &row, inside_ns, &block, 0);
        nearest_ns = backward ? MAX(nearest_ns, stretch.begin_ns) : MIN(nearest_ns, stretch.end_ns);
    }
    return nearest_ns;
}

struct message_step {
    uint32_t first_row;
    uint32_t row_count;
    bool backward;
};

/* The walk's far end is the nearest so far, so it passes over all that lies beyond. */
static void narrow(struct message_walk *walk, const struct message *message)
{
    const struct message_step *step = walk->data;
    const int64_t ends_ns[] = {message->sent_ns, message->received_ns};
    for (size_t end = 0; end < 2 && message->receiver_row - step->first_row < step->row_count;
         end++) {
        if (ends_ns[end] >= walk->from_ns && ends_ns[end] <= walk->to_ns)
            *(step->backward ? &walk->from_ns : &walk->to_ns) = ends_ns[end];
    }
}

static bool narrow_by_sample(struct message_walk *walk, const struct message_node *node)
{
    narrow(walk, &node->sample);
    return true;
}

int64_t step_to_message(const struct timeline *timeline, uint32_t first_row, uint32_t row_count,
                        int64_t time_ns, bool backward)
{
    struct message_step step = {first_row, row_count, backward};
    int64_t duration_ns = timeline->header.duration_ns;
    struct message_walk walk = {timeline,
                                backward ? 0 : time_ns + 1,
                                backward ? time_ns - 1 : duration_ns,
                                narrow_by_sample,
                                narrow,
                                &step};
    uint32_t last_rank = timeline_row(timeline, first_row + row_count - 1).rank;
    for (uint32_t rank = timeline_row(timeline, first_row).rank; rank <= last_rank; rank++)
        message_tree_walk(&walk, rank);
    return backward ? walk.from_ns : walk.to_ns;
}
