#include "tracer/mpi_spawn.h"

#include "collector/job_folder.h"
#include "collector/rank_file.h"
#include "tracer/mpi_queries.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Open MPI's hints, with a line for each variable. Another MPI ignores them. */
#define OLD_HINT "env"
#define NEW_HINT "PMIX_ENVAR"

/* It warns of the old hint, and its -x does not reach a spawned job. */
static bool is_open_mpi_5_or_later(void)
{
    static const char name[] = "Open MPI v";
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    pmpi.Get_library_version(version, &length);
    return strncmp(version, name, strlen(name)) == 0 &&
           strtol(version + strlen(name), NULL, 10) >= 5;
}

static bool add_line(char *lines, const char *line)
{
    size_t length = strlen(lines);
    if (strchr(line, '\n') || length + 1 + strlen(line) >= MPI_MAX_INFO_VAL)
        return false;
    snprintf(lines + length, MPI_MAX_INFO_VAL - length, "%s%s", length ? "\n" : "", line);
    return true;
}

/* What the program itself sets for its children stands. */
static void add_inherited(char *lines, MPI_Info info, const char *prefix)
{
    char old_lines[MPI_MAX_INFO_VAL + 1] = "";
    int is_there;
    pmpi.Info_get(info, OLD_HINT, MPI_MAX_INFO_VAL, old_lines, &is_there);
    if (strstr(lines, prefix) || strstr(old_lines, prefix))
        return;
    for (char **variable = environ; variable && *variable; variable++) {
        if (strncmp(*variable, prefix, strlen(prefix)) == 0)
            add_line(lines, *variable);
    }
}

static MPI_Info with_variables(MPI_Info given, uint64_t key)
{
    MPI_Info info;
    if (given == MPI_INFO_NULL)
        pmpi.Info_create(&info);
    else
        pmpi.Info_dup(given, &info);
    bool is_new = is_open_mpi_5_or_later();
    const char *hint = is_new ? NEW_HINT : OLD_HINT;
    char lines[MPI_MAX_INFO_VAL + 1] = "";
    int is_there;
    pmpi.Info_get(info, hint, MPI_MAX_INFO_VAL, lines, &is_there);
    if (is_new)
        add_inherited(lines, info, "LD_PRELOAD=");

    /* A hint is short. The folder's name alone serves children that start in the same directory. */
    const char *folders[] = {rank_file_job_folder(), basename(rank_file_job_folder())};
    for (size_t index = 0; index < sizeof folders / sizeof *folders; index++) {
        char line[MPI_MAX_INFO_VAL + 1];
        snprintf(line, sizeof line, PARENT_VARIABLE "=%" PRIx64 ":%s", key, folders[index]);
        if (add_line(lines, line))
            break;
    }
    if (is_new)
        add_inherited(lines, info, "TRACE_");
    if (*lines)
        pmpi.Info_set(info, hint, lines);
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
        spawn.infos[index] = with_variables(infos[index], spawn.key);
    errno = saved_errno;
    return spawn;
}

void spawn_end(struct spawn *spawn, MPI_Comm made)
{
    for (int index = 0; spawn->infos && index < spawn->count; index++)
        pmpi.Info_free(&spawn->infos[index]);
    free(spawn->infos);
    if (rank_file_is_open() && made != MPI_COMM_NULL)
        communicator_spawned(made, spawn->key, false);
}

void spawn_meet_parent(void)
{
    MPI_Comm parent;
    pmpi.Comm_get_parent(&parent);
    const char *told = getenv(PARENT_VARIABLE);
    if (told && parent != MPI_COMM_NULL)
        communicator_spawned(parent, strtoull(told, NULL, 16), true);
}
