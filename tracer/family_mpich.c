#include "collector/launcher.h"
#include "formats/checksum.h"
#include "tracer/mpi_family.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

void family_start(void)
{
}

/* MPICH's launcher exports no name for the job, but tells it over the process manager's socket. */
static uint64_t hash_launchers_name(int socket, uint64_t hash)
{
    static const char question[] = "cmd=get_my_kvsname\n";
    if (send(socket, question, strlen(question), MSG_NOSIGNAL) != (ssize_t)strlen(question))
        return hash;
    for (char letter = 0; letter != '\n';) {
        ssize_t count = recv(socket, &letter, 1, 0);
        if (count == 1)
            hash = hash_bytes(&letter, 1, hash);
        else if (count == 0 || errno != EINTR)
            break;
    }
    return hash;
}

void family_name_job(uint64_t *job_id, uint64_t *world_id)
{
    const char *socket = getenv("PMI_FD");
    *job_id = hash_variable("SLURM_JOB_ID", 0);
    /* Only that launcher sets the second. Another's socket may speak another protocol. */
    if (socket && getenv("MPI_LOCALNRANKS"))
        *job_id = hash_launchers_name((int)strtol(socket, NULL, 10), *job_id);
    else
        *job_id = hash_variable("PMIX_NAMESPACE", hash_variable("SLURM_STEP_ID", *job_id));
    *world_id = *job_id;
}
