#include "collector/launcher.h"
#include "tracer/mpi_family.h"

#include <stdlib.h>

MPI_Request ready_request;

void family_start(void)
{
    MPI_Request request;
    PMPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &request);
    ready_request = request;
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

void family_name_job(uint64_t *job_id, uint64_t *world_id)
{
    *job_id =
        hash_variable("SLURM_JOB_ID", hash_variable("OMPI_MCA_orte_precondition_transports", 0));
    *world_id = hash_variable("PMIX_NAMESPACE", *job_id);
    /* mpirun starts its daemons with srun, so only then do the ranks' steps differ. */
    if (!getenv("OMPI_COMM_WORLD_SIZE"))
        *world_id = hash_variable("SLURM_STEP_ID", *world_id);
}
