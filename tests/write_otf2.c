/* Writes a small archive with the habits of other tools. test_otf2.py knows what it holds.
 *
 *     write_otf2 FOLDER NESTING THREADS [POLLS]
 *
 * With POLLS, the first rank begins with a broadcast, and a send that it cancels after those. */
#include <glib.h>
#include <otf2/otf2.h>
#include <stdlib.h>

/* Two ticks are a nanosecond. The second rank's clock is SKEW ticks ahead. */
#define START 2000000000000000000ULL
#define AT(time_ns) (START + 2 * (uint64_t)(time_ns))
#define SKEW 5000

/* Each region has the number of its name. */
enum {
    MAIN,
    SEND,
    RECEIVE,
    BARRIER,
    TASK,
    PARALLEL,
    WRITE,
    ISEND,
    TEST,
    BROADCAST,
    REGIONS,
    CYCLES = REGIONS,
    HUGE,
    PHASE,
    SOLVE,
    NODE
};
static const char *const texts[] = {"main",     "MPI_Send()  ",   "mpi_recv_", "!$omp barrier",
                                    "task",     "!$omp parallel", "write",     "MPI_Isend",
                                    "MPI_Test", "MPI_Bcast",      "cycles",    "huge",
                                    "phase",    "solve",          "node7"};

enum {
    SECOND_RANK = 10,
    FIRST_RANK = 20,
    WORKER
};

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller,
                            bool is_final)
{
    (void)data, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

static void write_prelude(OTF2_EvtWriter *out, int poll_count)
{
    OTF2_EvtWriter_Enter(out, NULL, AT(0), BROADCAST);
    OTF2_EvtWriter_MpiCollectiveEnd(out, NULL, AT(0), OTF2_COLLECTIVE_OP_BCAST, 0,
                                    OTF2_COLLECTIVE_ROOT_THIS_GROUP, 0, 0);
    OTF2_EvtWriter_Leave(out, NULL, AT(0), BROADCAST);
    OTF2_EvtWriter_Enter(out, NULL, AT(0), ISEND);
    OTF2_EvtWriter_MpiIsend(out, NULL, AT(0), 0, 0, 7, 1000, 1);
    OTF2_EvtWriter_Leave(out, NULL, AT(0), ISEND);
    for (int poll = 1; poll <= poll_count; poll++) {
        OTF2_EvtWriter_Enter(out, NULL, AT(0), TEST);
        if (poll == poll_count)
            OTF2_EvtWriter_MpiRequestCancelled(out, NULL, AT(0), 1);
        OTF2_EvtWriter_Leave(out, NULL, AT(0), TEST);
    }
}

static void write_first_rank(OTF2_EvtWriter *out, int nesting)
{
    const OTF2_Type types[] = {OTF2_TYPE_UINT64, OTF2_TYPE_UINT64};
    const OTF2_MetricValue values[] = {{.unsigned_int = (1ULL << 60) + 1},
                                       {.unsigned_int = UINT64_MAX - 1}};
    OTF2_EvtWriter_Enter(out, NULL, AT(0), MAIN);
    OTF2_EvtWriter_Enter(out, NULL, AT(100), SEND);
    OTF2_EvtWriter_MpiSend(out, NULL, AT(110), 0, 0, 7, 64);
    OTF2_EvtWriter_Leave(out, NULL, AT(150), SEND);
    OTF2_EvtWriter_MpiSend(out, NULL, AT(200), 0, 0, 8, 1ULL << 33);
    OTF2_EvtWriter_Metric(out, NULL, AT(300), 0, 2, types, values);
    OTF2_EvtWriter_ParameterString(out, NULL, AT(310), 0, SOLVE);
    OTF2_EvtWriter_Enter(out, NULL, AT(400), WRITE);
    OTF2_EvtWriter_IoOperationBegin(out, NULL, AT(400), 0, OTF2_IO_OPERATION_MODE_WRITE, 0, 99, 1);
    OTF2_EvtWriter_IoOperationComplete(out, NULL, AT(420), 0, 90, 1);
    OTF2_EvtWriter_Leave(out, NULL, AT(430), WRITE);
    for (int depth = 0; depth < 2 * nesting; depth++)
        (depth < nesting ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(out, NULL, AT(500), TASK);
    OTF2_EvtWriter_Leave(out, NULL, AT(1000), MAIN);
}

static void write_worker(OTF2_EvtWriter *out)
{
    for (int begin_ns = 100; begin_ns < 1000; begin_ns += 500) {
        OTF2_EvtWriter_Enter(out, NULL, AT(begin_ns), PARALLEL);
        OTF2_EvtWriter_Enter(out, NULL, AT(begin_ns + 100), BARRIER);
        OTF2_EvtWriter_Enter(out, NULL, AT(begin_ns + 110), TASK);
        OTF2_EvtWriter_Leave(out, NULL, AT(begin_ns + 170), TASK);
        OTF2_EvtWriter_Leave(out, NULL, AT(begin_ns + 200), BARRIER);
        OTF2_EvtWriter_Leave(out, NULL, AT(begin_ns + 200), PARALLEL);
    }
}

static void write_second_rank(OTF2_Archive *archive)
{
    OTF2_EvtWriter *out = OTF2_Archive_GetEvtWriter(archive, SECOND_RANK);
    OTF2_EvtWriter_Enter(out, NULL, AT(50) + SKEW, RECEIVE);
    OTF2_EvtWriter_MpiRecv(out, NULL, AT(170) + SKEW, 0, 0, 7, 64);
    OTF2_EvtWriter_Leave(out, NULL, AT(180) + SKEW, RECEIVE);
    OTF2_EvtWriter_MpiRecv(out, NULL, AT(260) + SKEW, 0, 0, 8, 1ULL << 33);
    OTF2_DefWriter *own = OTF2_Archive_GetDefWriter(archive, SECOND_RANK);
    OTF2_DefWriter_WriteClockOffset(own, AT(0), -SKEW, 0);
    OTF2_DefWriter_WriteClockOffset(own, AT(10000), -SKEW, 0);
}

static void write_definitions(OTF2_GlobalDefWriter *out, int thread_count)
{
    OTF2_GlobalDefWriter_WriteClockProperties(out, 2000000000, 0, AT(1000),
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t id = 0; id < G_N_ELEMENTS(texts); id++)
        OTF2_GlobalDefWriter_WriteString(out, id, texts[id]);
    for (uint32_t id = 0; id < REGIONS; id++)
        OTF2_GlobalDefWriter_WriteRegion(out, id, id, id, id,
                                         id == BARRIER    ? OTF2_REGION_ROLE_BARRIER
                                         : id == PARALLEL ? OTF2_REGION_ROLE_PARALLEL
                                                          : OTF2_REGION_ROLE_FUNCTION,
                                         id >= BARRIER && id <= PARALLEL ? OTF2_PARADIGM_OPENMP
                                                                         : OTF2_PARADIGM_UNKNOWN,
                                         0, OTF2_UNDEFINED_STRING, 0, 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, NODE, NODE, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t id = 0; id < 2; id++) {
        OTF2_GlobalDefWriter_WriteLocationGroup(out, id, MAIN, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteMetricMember(out, id, CYCLES + id, 0, OTF2_METRIC_TYPE_OTHER,
                                               id ? OTF2_METRIC_ABSOLUTE_POINT
                                                  : OTF2_METRIC_ACCUMULATED_START,
                                               OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, 0);
    }
    OTF2_GlobalDefWriter_WriteLocation(out, SECOND_RANK, MAIN, OTF2_LOCATION_TYPE_CPU_THREAD, 0, 0);
    for (int thread = 0; thread < thread_count; thread++)
        OTF2_GlobalDefWriter_WriteLocation(out, FIRST_RANK + thread, MAIN,
                                           OTF2_LOCATION_TYPE_CPU_THREAD, 0, 1);
    OTF2_GlobalDefWriter_WriteMetricClass(out, 0, 2, (uint32_t[]){0, 1}, OTF2_METRIC_ASYNCHRONOUS,
                                          0);
    OTF2_GlobalDefWriter_WriteParameter(out, 0, PHASE, OTF2_PARAMETER_TYPE_STRING);
    OTF2_GlobalDefWriter_WriteGroup(out, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0,
                                    2, (uint64_t[]){FIRST_RANK, SECOND_RANK});
    for (uint64_t rank = 0; rank < 2; rank++)
        OTF2_GlobalDefWriter_WriteGroup(out, 1 + rank, 0, OTF2_GROUP_TYPE_COMM_GROUP,
                                        OTF2_PARADIGM_MPI, 0, 1, &rank);
    OTF2_GlobalDefWriter_WriteInterComm(out, 0, 0, 1, 2, OTF2_UNDEFINED_COMM, 0);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    OTF2_Archive *archive = OTF2_Archive_Open(argv[1], "made", OTF2_FILEMODE_WRITE, 1 << 20,
                                              1 << 20, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    static const OTF2_FlushCallbacks flushing = {flush};
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    OTF2_EvtWriter *first = OTF2_Archive_GetEvtWriter(archive, FIRST_RANK);
    if (argc > 4)
        write_prelude(first, (int)strtol(argv[4], NULL, 10));
    write_first_rank(first, (int)strtol(argv[2], NULL, 10));
    write_worker(OTF2_Archive_GetEvtWriter(archive, WORKER));
    write_second_rank(archive);
    OTF2_Archive_GetDefWriter(archive, FIRST_RANK);
    OTF2_Archive_GetDefWriter(archive, WORKER);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), (int)strtol(argv[3], NULL, 10));
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
