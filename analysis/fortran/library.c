/* What the intrinsic subroutines, and the commonest of MPI's, do with their arguments. */
#include "analysis/fortran/walk.h"

/* Each argument is read, written or both. A buffer that may also be sent from in place is both. */
static const struct {
    const char *names;
    const char *intents;
} subroutines[] = {
    {" cpu_time system_clock date_and_time random_number get_command mpi_init mpi_finalize ",
     "wwww"},
    {" get_command_argument get_environment_variable getarg getenv c_f_procpointer ", "rwww"},
    {" c_f_pointer ", "rwr"},
    {" move_alloc ", "bwww"},
    {" mvbits ", "rrrbr"},
    {" co_sum co_min co_max co_reduce co_broadcast ", "br"},
    {" random_seed ", "wrw"},
    {" random_init execute_command_line flush exit abort system ", "r"},
    {" mpi_init_thread mpi_comm_rank mpi_comm_size mpi_comm_dup mpi_barrier ", "rww"},
    {" mpi_comm_split ", "rrrww"},
    {" mpi_abort ", "rrw"},
    {" mpi_send mpi_ssend mpi_bsend mpi_rsend mpi_isend mpi_issend mpi_send_init ", "rrrrrrww"},
    {" mpi_recv mpi_irecv mpi_recv_init ", "wrrrrrww"},
    {" mpi_sendrecv ", "rrrrrwrrrrrww"},
    {" mpi_sendrecv_replace ", "brrrrrrrww"},
    {" mpi_wait mpi_test mpi_start mpi_comm_free mpi_type_commit mpi_type_free ", "bwww"},
    {" mpi_waitall mpi_waitany mpi_testall mpi_startall ", "rbwww"},
    {" mpi_bcast mpi_ibcast ", "brrrrww"},
    {" mpi_reduce ", "rbrrrrrw"},
    {" mpi_allreduce mpi_iallreduce mpi_scan mpi_exscan ", "rbrrrrww"},
    {" mpi_gather mpi_scatter ", "rrrbrrrrw"},
    {" mpi_allgather mpi_alltoall ", "rrrbrrrw"},
    {" mpi_gatherv ", "rrrbrrrrrw"},
    {" mpi_allgatherv ", "rrrbrrrrw"},
    {" mpi_scatterv ", "rrrrbrrrrw"},
    {" mpi_alltoallv ", "rrrrbrrrrw"},
};

const char *library_intents(struct name name)
{
    for (size_t at = 0; at < G_N_ELEMENTS(subroutines); at++) {
        if (name_is_among(name, subroutines[at].names))
            return subroutines[at].intents;
    }
    return NULL;
}

const struct symbol *library_dummy(const char *intents, size_t position)
{
    static const struct symbol dummies[] = {
        {.intent = USE_READ}, {.intent = USE_WRITTEN}, {.intent = USE_READ | USE_WRITTEN}};
    return intents && position < strlen(intents) ? &dummies[intents[position] == 'r'   ? 0
                                                            : intents[position] == 'w' ? 1
                                                                                       : 2]
                                                 : NULL;
}
