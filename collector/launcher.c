#include "collector/launcher.h"

#include "formats/checksum.h"

#include <stdlib.h>
#include <string.h>

/* By the first of the variables that is set. */
static bool is_rank_zero(const char *const *names)
{
    const char *rank = NULL;
    while (*names && !(rank = getenv(*names)))
        names++;
    return !rank || strcmp(rank, "0") == 0;
}

bool launcher_is_first_rank(void)
{
    return is_rank_zero((const char *[]){"PMIX_RANK", "PMI_RANK", "SLURM_PROCID", NULL});
}

bool launcher_is_first_on_host(void)
{
    return is_rank_zero(
        (const char *[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID", NULL});
}

uint64_t hash_variable(const char *name, uint64_t hash)
{
    const char *value = getenv(name);
    return value ? hash_bytes(value, strlen(value), hash) : hash;
}
