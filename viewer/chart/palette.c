#include "viewer/chart/palette.h"

#include <string.h>

enum {
    RARE_IS_ONE_CALL_IN = 200
};

/* A class keeps to a family of hues, and its calls differ in lightness, so that they stay apart
 * with red or green blindness too. */
static const struct {
    const char *name;
    uint32_t colour;
} common_calls[] = {
    {"MPI_Send", 0x2b7fd4},       {"MPI_Isend", 0x63b1fa},       {"MPI_Sendrecv", 0x5142c4},
    {"MPI_Recv", 0x288b3e},       {"MPI_Irecv", 0x44d593},       {"MPI_Wait", 0xeda012},
    {"MPI_Waitall", 0xdc4e05},    {"MPI_Waitany", 0x8a3c05},     {"MPI_Test", 0xf5ef45},
    {"MPI_Allreduce", 0xb84cab},  {"MPI_Bcast", 0xe0aed2},       {"MPI_Barrier", 0x942472},
    {"MPI_Reduce", 0x7f86fa},     {"MPI_Alltoall", 0x6d0ca1},    {"MPI_Allgather", 0xf66072},
    {"MPI_Init", 0x8d949c},       {"MPI_Init_thread", 0x8d949c}, {"MPI_Finalize", 0x666c74},
    {OPENMP_IDLE_NAME, 0x9fb4c4}, {"OpenMP barrier", 0xc9372c},  {"Paused", 0x4d5360},
};

static const uint32_t class_colours[] = {
    [CLASS_OTHER] = 0xa08c78,     [CLASS_STARTUP] = 0x8d949c,    [CLASS_SHUTDOWN] = 0x666c74,
    [CLASS_SEND] = 0x2596be,      [CLASS_RECEIVE] = 0x3aa655,    [CLASS_WAIT] = 0xe8823a,
    [CLASS_POLL] = 0xd4bc3c,      [CLASS_COLLECTIVE] = 0xc266d1, [CLASS_COMMUNICATOR] = 0x8f9a35,
    [CLASS_ONE_SIDED] = 0x1fa89a, [CLASS_FILE] = 0x9a6a3c,       [CLASS_OPENMP] = 0xd9695f,
    [CLASS_PAUSE] = 0x4d5360,
};

uint32_t palette_call_colour(const char *name, enum call_class call_class)
{
    for (size_t i = 0; i < G_N_ELEMENTS(common_calls); i++)
        if (strcmp(name, common_calls[i].name) == 0)
            return common_calls[i].colour;

    /* Any other call is its class's colour, tinted by its name. */
    static const uint32_t tints[] = {0x000000, 0xffffff, 0x2040ff, 0xff8000,
                                     0x00c0c0, 0xffff00, 0xff80ff, 0x800000};
    uint32_t hash = g_str_hash(name) * 0x9e3779b1u;
    uint32_t base = class_colours[call_class < G_N_ELEMENTS(class_colours) ? call_class : 0];
    return colour_mix(base, tints[hash >> 29], 32 + (hash >> 20) % 72);
}

struct palette *palette_new(const struct timeline *timeline)
{
    struct palette *palette = g_new0(struct palette, 1);
    palette->timeline = timeline;
    uint32_t kind_count = MIN(timeline->kind_count, MAX_KINDS);
    uint64_t call_count = 0;
    for (uint32_t kind = KIND_FIRST_CALL; kind < kind_count; kind++)
        call_count += timeline->kinds[kind].count;

    uint64_t used_bits = 0;
    for (uint32_t kind = KIND_FIRST_CALL; kind < kind_count; kind++) {
        const struct timeline_kind *call = &timeline->kinds[kind];
        palette->call_colours[kind] =
            palette_call_colour(timeline_kind_name(timeline, kind), call->call_class);
        if (call->present_bit >= PRESENT_BITS)
            continue;

        /* A shared bit does not say which call occurred. */
        uint64_t mask = UINT64_C(1) << call->present_bit;
        if (call->count <= call_count / RARE_IS_ONE_CALL_IN && !(used_bits & mask))
            palette->rare_mask |= mask;
        else
            palette->rare_mask &= ~mask;
        used_bits |= mask;
        palette->present_masks[kind] = mask;
        palette->kind_of_bit[call->present_bit] = kind;
    }
    return palette;
}

uint32_t palette_colour(const struct palette *palette, const struct theme *theme, uint32_t kind)
{
    if (kind >= KIND_FIRST_CALL)
        return palette->call_colours[kind % MAX_KINDS];
    return kind == KIND_COMPUTING ? theme->computing : theme->unrecorded;
}

const char *palette_name(const struct palette *palette, uint32_t kind)
{
    return timeline_kind_name(palette->timeline, kind);
}

uint32_t palette_rarest(const struct palette *palette, uint64_t present)
{
    const struct timeline_kind *kinds = palette->timeline->kinds;
    uint32_t rarest = palette->kind_of_bit[__builtin_ctzll(present)];
    for (; present; present &= present - 1) {
        uint32_t kind = palette->kind_of_bit[__builtin_ctzll(present)];
        if (kinds[kind].count < kinds[rarest].count)
            rarest = kind;
    }
    return rarest;
}
