/* What reading and writing OTF2 agree on. */
#pragma once

#include "formats/vocabulary.h"

#include <otf2/otf2.h>

#define CREATOR_NAME "Ranktape"
#define WORLD_NAME "MPI_COMM_WORLD"
#define UNRECORDED_NAME "Not recorded"
#define SUMMED_NAME "ranktape::summed" /* a parameter, with the count of a total */
#define OFF_CPU_NAME "Off the CPU"

enum {
    MAX_ARCHIVE_RANKS = 1 << 20, /* the members of a group must fit in one chunk */
};

/* What OTF2 has no field for. Other tools show these, and need none of them. */
enum attribute {
    ATTRIBUTE_CALLS,   /* of an entry: how many polls it stands for; 0 if it began earlier */
    ATTRIBUTE_SITE,    /* of an entry: where it is called from */
    ATTRIBUTE_ORDINAL, /* of a collective: its number, if some before it are left out */
    ATTRIBUTE_WEIGHT,  /* of a sample: the nanoseconds that it stands for */
    ATTRIBUTE_SENDER,  /* these three of a receive that is still open at the end */
    ATTRIBUTE_COMMUNICATOR,
    ATTRIBUTE_TAG,
    /* Of a total that a full file kept. It has one of the first two. */
    ATTRIBUTE_SUMMED_CALL,
    ATTRIBUTE_SUMMED_RECEIVER,
    ATTRIBUTE_SUMMED_AMOUNT, /* nanoseconds or bytes */
    ATTRIBUTE_COUNT,
};

struct attribute_meaning {
    const char *name;
    OTF2_Type type;
};

extern const struct attribute_meaning attribute_meanings[ATTRIBUTE_COUNT];

struct collective_meaning {
    const char *name;
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
};

/* Also for non-blocking and persistent forms. Any other call counts as a barrier, unless it makes
 * or frees a handle. */
struct collective_meaning collective_of_mpi_name(const char *name);

/* NULL if the role is no wait. */
const char *openmp_wait_of_role(OTF2_RegionRole role);

/* OTF2_REGION_ROLE_UNKNOWN if the name is not one of our waits. */
OTF2_RegionRole role_of_openmp_wait(const char *name);
