#include "tracer/mpi_spawn.h"

#include "collector/job_folder.h"
#include "collector/rank_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Open MPI's hint, with a line for each variable. Another MPI ignores it. */
#define VARIABLES_HINT "env"

static MPI_Info with_variable(MPI_Info given, uint64_t key)
{
    MPI_Info info;
    char lines[MPI_MAX_INFO_VAL + 1] = "";
    int has_lines = false;
    if (given == MPI_INFO_NULL)
        PMPI_Info_create(&info);
    else
        PMPI_Info_dup(given, &info);
    PMPI_Info_get(info, VARIABLES_HINT, MPI_MAX_INFO_VAL, lines, &has_lines);

    /* A hint is short. The folder's name alone serves children that start in the same directory. */
    const char *folders[] = {rank_file_job_folder(), basename(rank_file_job_folder())};
    for (size_t index = 0; index < sizeof folders / sizeof *folders; index++) {
        char all[MPI_MAX_INFO_VAL];
        if (!strchr(folders[index], '\n') &&
            snprintf(all, sizeof all, "%s%s" PARENT_VARIABLE "=%" PRIx64 ":%s", lines,
                     has_lines ? "\n" : "", key, folders[index]) < (int)sizeof all) {
            PMPI_Info_set(info, VARIABLES_HINT, all);
            break;
        }
    }
    return info;
}

struct spawn spawn_begin(MPI_Comm parent, int root, int count, const MPI_Info *infos)
{
    if (!rank_file_is_open())
        return (struct spawn){0};
    int saved_errno = errno;
    struct spawn spawn = {communicator_next_key(parent), count};
    const struct communicator *group = communicator_of(parent);
    bool is_root = group->size && group->rank == root && count > 0 && infos;
    for (int index = 0; is_root && index < count; index++)
        is_root = infos[index] != NO_HANDLE;
    spawn.infos = is_root ? calloc((size_t)count, sizeof *infos) : NULL;
    for (int index = 0; spawn.infos && index < count; index++)
        spawn.infos[index] = with_variable(infos[index], spawn.key);
    errno = saved_errno;
    return spawn;
}

void spawn_end(struct spawn *spawn, MPI_Comm made)
{
    for (int index = 0; spawn->infos && index < spawn->count; index++)
        PMPI_Info_free(&spawn->infos[index]);
    free(spawn->infos);
    if (rank_file_is_open() && made != MPI_COMM_NULL)
        communicator_spawned(made, spawn->key, false);
}

void spawn_meet_parent(void)
{
    MPI_Comm parent;
    PMPI_Comm_get_parent(&parent);
    const char *told = getenv(PARENT_VARIABLE);
    if (told && parent != MPI_COMM_NULL)
        communicator_spawned(parent, strtoull(told, NULL, 16), true);
}
