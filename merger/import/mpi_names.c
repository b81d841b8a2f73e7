#include "merger/import/mpi_names.h"

#include <glib.h>

enum call_class class_of_mpi_name(const char *name)
{
    static const struct {
        enum call_class call_class;
        const char *pattern;
    } rules[] = {
        {CLASS_STARTUP, "^MPI_Init(_thread)?$"},
        {CLASS_SHUTDOWN, "^MPI_Finalize$"},
        {CLASS_FILE, "^MPI_File_"},
        {CLASS_POLL, "^MPI_(Test(all|any|some)?$|Im?probe|Parrived|Request_get_status|Win_test)"},
        {CLASS_WAIT, "^MPI_(Wait|Probe|Mprobe|Buffer_detach|"
                     "Win_(fence|lock|unlock|flush|post|start|complete|wait))"},
        {CLASS_RECEIVE, "^MPI_.*[Rr]ecv"},
        {CLASS_SEND, "^MPI_(I?[BSRPbsr]?[Ss]end|Start|Pready)"},
        {CLASS_ONE_SIDED, "^MPI_(Win_|R?([Pp]ut|[Gg]et|[Gg]et_accumulate|[Aa]ccumulate)(_c)?$|"
                          "Fetch_and_op|Compare_and_swap)"},
        {CLASS_COMMUNICATOR, "^MPI_(Comm_(i?dup|split|create(_(from_)?group)?$|accept|connect|join|"
                             "spawn|free$|disconnect)|Intercomm_|Cart_(create|sub)|.*raph_create|"
                             ".*_port$|.*ublish_name|Lookup_name)"},
        {CLASS_COLLECTIVE, "(?i)^MPI_I?(Neighbor_)?(Barrier|Bcast|(All)?gather|Scatter|Alltoall|"
                           "Allreduce|Reduce(?!_local)|(Ex)?scan)"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(rules); index++) {
        if (g_regex_match_simple(rules[index].pattern, name, 0, 0))
            return rules[index].call_class;
    }
    return CLASS_OTHER;
}
