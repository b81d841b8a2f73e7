#include "analysis/picture/call_colours.h"

#include "analysis/picture/layer.h"

/* A class keeps to a family of hues, and its calls differ in lightness, so that they stay apart
 * with red or green blindness too. */
const struct named_colour common_calls[] = {
    {"MPI_Send", 0x2b7fd4},
    {"MPI_Isend", 0x63b1fa},
    {"MPI_Sendrecv", 0x5142c4},
    {"MPI_Recv", 0x288b3e},
    {"MPI_Irecv", 0x44d593},
    {"MPI_Wait", 0xeda012},
    {"MPI_Waitall", 0xdc4e05},
    {"MPI_Waitany", 0x8a3c05},
    {"MPI_Test", 0xf5ef45},
    {"MPI_Allreduce", 0xb84cab},
    {"MPI_Bcast", 0xe0aed2},
    {"MPI_Barrier", 0x942472},
    {"MPI_Reduce", 0x7f86fa},
    {"MPI_Alltoall", 0x6d0ca1},
    {"MPI_Allgather", 0xf66072},
    {"MPI_Init", 0x8d949c},
    {"MPI_Init_thread", 0x8d949c},
    {"MPI_Finalize", 0x666c74},
    {OPENMP_IDLE_NAME, 0x9fb4c4},
    {"OpenMP barrier", 0xc9372c},
    {"Paused", 0x4d5360},
    {"Late sender", 0x288b3e},
    {"Late receiver", 0x63b1fa},
    {"Late to a collective", 0xb84cab},
    {"One-sided wait", 0xeda012},
    {"OpenMP lock", 0x8a3c05},
    {"State: Not created", 0xa9a7a1},
    {NULL},
};

static const uint32_t class_colours[] = {
    [CLASS_OTHER] = 0xa08c78,     [CLASS_STARTUP] = 0x8d949c,    [CLASS_SHUTDOWN] = 0x666c74,
    [CLASS_SEND] = 0x2596be,      [CLASS_RECEIVE] = 0x3aa655,    [CLASS_WAIT] = 0xe8823a,
    [CLASS_POLL] = 0xd4bc3c,      [CLASS_COLLECTIVE] = 0xc266d1, [CLASS_COMMUNICATOR] = 0x8f9a35,
    [CLASS_ONE_SIDED] = 0x1fa89a, [CLASS_FILE] = 0x9a6a3c,       [CLASS_OPENMP] = 0xd9695f,
    [CLASS_PAUSE] = 0x4d5360,
};

/* Neighbours differ in lightness as well as in hue. */
static const uint32_t own_colours[] = {0x2f7f86, 0xd9a441, 0x7d6bb0, 0xa5cf86, 0x9c3f62, 0x88bde6,
                                       0xa5713f, 0xf0a3b4, 0x33497e, 0xc9c24b, 0x2c5e33, 0xc8b4ea,
                                       0xe2764a, 0x7fd6c8, 0x5c4a42, 0xb0b7bf};

uint32_t colour_in_turn(size_t turn)
{
    return own_colours[turn % G_N_ELEMENTS(own_colours)];
}

bool class_colour(uint64_t call_class, uint32_t *colour)
{
    if (call_class < G_N_ELEMENTS(class_colours))
        *colour = class_colours[call_class];
    return call_class < G_N_ELEMENTS(class_colours);
}

/* Any other call is its class's colour, tinted by its name. */
static uint32_t tinted_colour(const char *name, uint64_t call_class)
{
    static const uint32_t tints[] = {0x000000, 0xffffff, 0x2040ff, 0xff8000,
                                     0x00c0c0, 0xffff00, 0xff80ff, 0x800000};
    uint32_t hash = g_str_hash(name) * 0x9e3779b1u;
    return call_class < G_N_ELEMENTS(class_colours)
               ? colour_mix(class_colours[call_class], tints[hash >> 29], 32 + (hash >> 20) % 72)
               : colour_in_turn(hash >> 16);
}

uint32_t call_colour(const char *name, uint64_t call_class)
{
    for (const struct named_colour *common = common_calls; common->name; common++) {
        if (g_str_equal(name, common->name))
            return common->colour;
    }
    return tinted_colour(name, call_class);
}

uint32_t colour_readable_on(uint32_t background)
{
    double luma = 0.299 * (background >> 16 & 0xff) + 0.587 * (background >> 8 & 0xff) +
                  0.114 * (background & 0xff);
    return luma > 0.56 * 0xff ? 0x14171a : 0xffffff;
}
