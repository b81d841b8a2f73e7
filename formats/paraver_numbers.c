#include "formats/paraver_numbers.h"

#include <stdlib.h>

static const struct {
    enum paraver_type type;
    enum call_class call_class;
    enum paraver_state state;
    const char *calls;
} families[] = {
    {TYPE_POINT_TO_POINT, CLASS_SEND, STATE_SENDING, "Send=1 Bsend=33 Ssend=34 Rsend=35 "},
    {TYPE_POINT_TO_POINT, CLASS_RECEIVE, STATE_RECEIVING, "Recv=2 Mrecv=192 "},
    {TYPE_POINT_TO_POINT, CLASS_SEND, STATE_IMMEDIATE_SEND,
     "Isend=3 Ibsend=36 Issend=37 Irsend=38 "},
    {TYPE_POINT_TO_POINT, CLASS_RECEIVE, STATE_IMMEDIATE_RECEIVE, "Irecv=4 Imrecv=193 "},
    {TYPE_POINT_TO_POINT, CLASS_WAIT, STATE_WAITING, "Wait=5 Waitall=6 Waitany=59 Waitsome=60 "},
    {TYPE_POINT_TO_POINT, CLASS_OTHER, STATE_OTHER, "Cancel=40 "},
    {TYPE_POINT_TO_POINT, CLASS_RECEIVE, STATE_SEND_RECEIVE, "Sendrecv=41 Sendrecv_replace=42 "},
    {TYPE_POINT_TO_POINT, CLASS_WAIT, STATE_PROBING, "Probe=61 Mprobe=190 "},
    {TYPE_POINT_TO_POINT, CLASS_POLL, STATE_PROBING, "Iprobe=62 Improbe=191 "},
    {TYPE_POINT_TO_POINT, CLASS_SEND, STATE_OTHER,
     "Bsend_init=112 Send_init=117 Rsend_init=121 Ssend_init=122 "},
    {TYPE_POINT_TO_POINT, CLASS_RECEIVE, STATE_OTHER, "Recv_init=116 "},
    {TYPE_COLLECTIVE, CLASS_COLLECTIVE, STATE_COLLECTIVE,
     "Bcast=7 Barrier=8 Reduce=9 Allreduce=10 Alltoall=11 Alltoallv=12 Gather=13 Gatherv=14 "
     "Scatter=15 Scatterv=16 Allgather=17 Allgatherv=18 Scan=30 Reduce_scatter=80 Ireduce=154 "
     "Iallreduce=155 Ibarrier=156 Ibcast=157 Ialltoall=158 Ialltoallv=159 Iallgather=160 "
     "Iallgatherv=161 Igather=162 Igatherv=163 Iscatter=164 Iscatterv=165 Ireduce_scatter=166 "
     "Iscan=167 Reduce_scatter_block=168 Ireduce_scatter_block=169 Alltoallw=170 "
     "Ialltoallw=171 Neighbor_allgather=174 Ineighbor_allgather=175 Neighbor_allgatherv=176 "
     "Ineighbor_allgatherv=177 Neighbor_alltoall=178 Ineighbor_alltoall=179 "
     "Neighbor_alltoallv=180 Ineighbor_alltoallv=181 Neighbor_alltoallw=182 "
     "Ineighbor_alltoallw=183 Exscan=214 Iexscan=215 "},
    {TYPE_OTHER_MPI, CLASS_OTHER, STATE_OTHER,
     "Comm_rank=19 Comm_size=20 Comm_group=24 Comm_remote_group=26 Comm_remote_size=27 "
     "Comm_test_inter=28 Comm_compare=29 Cart_shift=44 Cart_coords=45 Cart_get=46 Cart_map=47 "
     "Cart_rank=48 Cartdim_get=50 Dims_create=51 Graph_get=52 Graph_map=53 Graph_neighbors=55 "
     "Graphdims_get=56 Graph_neighbors_count=57 Topo_test=58 Pack=76 Unpack=77 Op_create=78 "
     "Op_free=79 Attr_delete=81 Attr_get=82 Attr_put=83 Group_difference=84 Group_excl=85 "
     "Group_free=86 Group_incl=87 Group_intersection=88 Group_rank=89 Group_range_excl=90 "
     "Group_range_incl=91 Group_size=92 Group_translate_ranks=93 Group_union=94 "
     "Group_compare=95 Keyval_free=98 Keyval_create=99 Abort=100 Error_class=101 "
     "Errhandler_create=102 Errhandler_free=103 Errhandler_get=104 Error_string=105 "
     "Errhandler_set=106 Get_processor_name=107 Initialized=108 Wtick=109 Wtime=110 "
     "Address=111 Buffer_attach=113 Buffer_detach=114 Request_free=115 Get_count=118 "
     "Get_elements=119 Pack_size=120 Start=123 Startall=124 Test_cancelled=127 Type_commit=129 "
     "Type_contiguous=130 Type_extent=131 Type_free=132 Type_hindexed=133 Type_hvector=134 "
     "Type_indexed=135 Type_lb=136 Type_size=137 Type_struct=138 Type_ub=139 Type_vector=140 "},
    {TYPE_OTHER_MPI, CLASS_COMMUNICATOR, STATE_OTHER,
     "Comm_create=21 Comm_dup=22 Comm_split=23 Comm_free=25 Cart_create=43 Cart_sub=49 "
     "Graph_create=54 Intercomm_create=96 Intercomm_merge=97 Comm_spawn=151 "
     "Comm_spawn_multiple=152 Dist_graph_create=173 Comm_split_type=194 Comm_dup_with_info=211 "
     "Dist_graph_create_adjacent=212 Comm_create_group=213 "},
    {TYPE_OTHER_MPI, CLASS_STARTUP, STATE_OTHER, "Init=31 Init_thread=0 "},
    {TYPE_OTHER_MPI, CLASS_SHUTDOWN, STATE_OTHER, "Finalize=32 "},
    {TYPE_OTHER_MPI, CLASS_POLL, STATE_WAITING,
     "Test=39 Testall=125 Testany=126 Testsome=128 Request_get_status=153 "},
    {TYPE_ONE_SIDED, CLASS_ONE_SIDED, STATE_OTHER,
     "Win_create=63 Win_free=64 Win_start=69 Win_complete=70 Win_post=71 Win_wait=72 "
     "Win_test=73 Win_lock=74 Win_unlock=75 Win_flush=186 Win_flush_all=187 "
     "Win_flush_local=188 Win_flush_local_all=189 "},
    {TYPE_ONE_SIDED, CLASS_ONE_SIDED, STATE_TRANSFER,
     "Put=65 Get=66 Accumulate=67 Win_fence=68 Get_accumulate=172 Fetch_and_op=184 "
     "Compare_and_swap=185 "},
    {TYPE_FILE, CLASS_FILE, STATE_FILE,
     "File_open=141 File_close=142 File_read=143 File_read_all=144 File_write=145 "
     "File_write_all=146 File_read_at=147 File_read_at_all=148 File_write_at=149 "
     "File_write_at_all=150 File_write_all_begin=195 File_write_all_end=196 "
     "File_read_all_begin=197 File_read_all_end=198 File_write_at_all_begin=199 "
     "File_write_at_all_end=200 File_read_at_all_begin=201 File_read_at_all_end=202 "
     "File_read_ordered=203 File_read_ordered_begin=204 File_read_ordered_end=205 "
     "File_read_shared=206 File_write_ordered=207 File_write_ordered_begin=208 "
     "File_write_ordered_end=209 File_write_shared=210 "},
};

const struct paraver_state_label paraver_states[STATE_COUNT] = {
    {"Idle", 0x75c3ff},
    {"Running", 0x0000ff},
    {"Not created", 0xffffff},
    {"Waiting a message", 0xff0000},
    {"Blocking Send", 0xff00ae},
    {"Synchronization", 0xb30000},
    {"Test/Probe", 0x00ff00},
    {"Scheduling and Fork/Join", 0xffff00},
    {"Wait/WaitAll", 0xeb0000},
    {"Blocked", 0x00a200},
    {"Immediate Send", 0xff00ff},
    {"Immediate Receive", 0x6464b1},
    {"I/O", 0xacae29},
    {"Group Communication", 0xff901a},
    {"Tracing Disabled", 0x02ffb1},
    {"Others", 0xc0e000},
    {"Send Receive", 0x424242},
    {"Memory transfer", 0xff0060},
};

/* Ends with a call that has no name. */
static void *list_calls(void *unused)
{
    (void)unused;
    GArray *calls = g_array_new(true, true, sizeof(struct paraver_call));
    for (size_t index = 0; index < G_N_ELEMENTS(families); index++) {
        for (char *at = (char *)families[index].calls; *at; at++) {
            size_t length = strcspn(at, "=");
            struct paraver_call call = {g_strndup(at, length), 0, families[index].call_class,
                                        families[index].state, families[index].type};
            call.value = (uint32_t)strtoul(at + length + 1, &at, 10);
            g_array_append_val(calls, call);
        }
    }
    return g_array_free(calls, false);
}

static const struct paraver_call *all_calls(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, list_calls, NULL);
}

struct paraver_call paraver_call_named(const char *name, enum call_class call_class)
{
    for (const struct paraver_call *call = all_calls(); call->name; call++) {
        if (g_str_has_prefix(name, "MPI_") && g_str_equal(name + strlen("MPI_"), call->name))
            return *call;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(families); index++) {
        if (families[index].call_class == call_class && call_class != CLASS_OTHER)
            return (struct paraver_call){NULL, 0, call_class, families[index].state,
                                         families[index].type};
    }
    return (struct paraver_call){NULL, 0, call_class, STATE_OTHER, TYPE_OTHER_MPI};
}

struct paraver_call paraver_call_numbered(uint32_t type, uint64_t value)
{
    for (const struct paraver_call *call = all_calls(); call->name; call++) {
        if (call->value == value)
            return *call;
    }
    return (struct paraver_call){.call_class = type == TYPE_COLLECTIVE  ? CLASS_COLLECTIVE
                                               : type == TYPE_ONE_SIDED ? CLASS_ONE_SIDED
                                               : type == TYPE_FILE      ? CLASS_FILE
                                                                        : CLASS_OTHER};
}

/* One in capitals counts if there is none in small letters. */
static char *companion(const char *base, const char *ending)
{
    g_autofree char *capitals = g_ascii_strup(ending, -1);
    g_autofree char *small = g_strconcat(base, ending, NULL);
    g_autofree char *large = g_strconcat(base, capitals, NULL);
    return g_strdup(
        !g_file_test(small, G_FILE_TEST_EXISTS) && g_file_test(large, G_FILE_TEST_EXISTS) ? large
                                                                                          : small);
}

GStrv paraver_list_parts(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_autofree char *base = g_strndup(path, (size_t)(g_strrstr(lower, ".prv") - lower));
    char *parts[] = {g_strdup(path), companion(base, ".pcf"), companion(base, ".row"), NULL};
    return g_memdup2(parts, sizeof parts);
}

bool paraver_type_is_in_no_table(uint32_t type)
{
    return type >= TYPE_SAMPLED_LINE + PARAVER_DEPTHS && type < TYPE_AFTER_EXTRAE &&
           !paraver_type_is_mpi(type) && !paraver_type_is_counter(type) &&
           !paraver_type_nests(type) && !(type >= TYPE_SENT_BYTES && type <= TYPE_COMMUNICATOR) &&
           !(type >= TYPE_CALL_COUNT && type <= TYPE_LAST_SUMMED) &&
           !paraver_type_is_within(type, TYPE_CALLER, PARAVER_DEPTHS) &&
           !paraver_type_is_within(type, TYPE_CALLER_LINE, PARAVER_DEPTHS);
}
