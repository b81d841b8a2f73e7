/* Programs that die, err, or do what a tracer might not expect. */
#include "tests/programs/scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int value, values[8];

static void barriers(long count)
{
    for (long step = 0; step < count; step++)
        MPI_Barrier(MPI_COMM_SELF);
}

static void nothing(void)
{
}

/* Three ranks make 100,000 calls, and hang: in a receive, in a wait, and outside MPI. */
static void hang(void)
{
    MPI_Request requests[3];
    barriers(100000);
    if (rank == 1) {
        /* So many that the table of requests is a large one. */
        for (int count = 0; count < 1000; count++)
            MPI_Recv_init(values, 1, MPI_INT, 0, 39, WORLD, requests);
        MPI_Irecv(&values[0], 1, MPI_INT, 0, 41, WORLD, &requests[0]);
        MPI_Irecv(&values[1], 1, MPI_INT, 2, 42, WORLD, &requests[1]);
        MPI_Issend(&value, 1, MPI_INT, 2, 43, WORLD, &requests[2]);
    }
    printf("%d\n", getpid());
    fflush(stdout);
    if (rank == 0)
        MPI_Recv(values, 5, MPI_INT, 1, 40, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Waitall(2, &requests[1], MPI_STATUSES_IGNORE);
    pause();
}

/* Counts its returned calls in the file `count`, until it is killed. */
static void count_forever(void)
{
    int fd = open("count", O_WRONLY | O_CREAT, 0600);
    printf("%d\n", getpid());
    fflush(stdout);
    for (long count = 1;; count++) {
        MPI_Barrier(WORLD);
        EXPECT(pwrite(fd, &count, sizeof count, 0) == sizeof count);
    }
}

static void abort_job(void)
{
    barriers(10);
    MPI_Abort(WORLD, 7);
}

static void print_class(int result)
{
    int error_class;
    MPI_Error_class(result, &error_class);
    printf("%d\n", error_class);
}

/* One rank. Prints what each faulty call returns. */
static void errors(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    print_class(MPI_Send(&value, 1, MPI_INT, 99, 0, WORLD));
    print_class(MPI_Send(&value, -1, MPI_INT, 0, 0, WORLD));
    print_class(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
    print_class(MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    print_class(MPI_Isend(&value, 1, MPI_INT, 0, -5, WORLD, &request));
    print_class(MPI_Irecv(&value, 1, MPI_INT, 0, 0, WORLD, NULL));
    print_class(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    print_class(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE));
    print_class(MPI_Waitany(1, &request, NULL, MPI_STATUS_IGNORE));
    print_class(MPI_Testsome(1, &request, NULL, NULL, MPI_STATUSES_IGNORE));
    print_class(MPI_Iprobe(99, 0, WORLD, &value, MPI_STATUS_IGNORE));
    print_class(MPI_Bcast(&value, 1, MPI_INT, 99, WORLD));
    print_class(MPI_Allreduce(&value, values, 1, MPI_INT, MPI_OP_NULL, WORLD));
#ifdef OPEN_MPI /* MPICH crashes on this. */
    print_class(MPI_Alltoallv(values, NULL, NULL, MPI_INT, values, NULL, NULL, MPI_INT, WORLD));
#else
    print_class(MPI_Send(&value, 1, WORLD, 0, 0, MPI_INT));
#endif
    print_class(MPI_Barrier(MPI_COMM_NULL));
    print_class(MPI_Comm_split(MPI_COMM_NULL, 0, 0, &comm));
    print_class(MPI_Comm_free(&comm));

    MPI_Isend(values, 2, MPI_INT, 0, 1, WORLD, &request);
    print_class(MPI_Recv(&value, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static jmp_buf escape;

static void jump_out(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(escape, 1);
}

static int free_inner(MPI_Comm comm, int key, void *inner, void *extra)
{
    (void)comm, (void)key, (void)extra;
    return MPI_Comm_free(inner);
}

/* One rank. MPI calls back into MPI, and then an error handler never returns. */
static void callbacks(void)
{
    MPI_Comm outer, inner;
    MPI_Errhandler handler;
    int key;
    MPI_Comm_dup(WORLD, &outer);
    MPI_Comm_dup(WORLD, &inner);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_inner, &key, NULL);
    MPI_Comm_set_attr(outer, key, &inner);
    MPI_Comm_free(&outer);

    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(escape))
        MPI_Send(&value, 1, MPI_INT, 99, 0, WORLD);
    barriers(3);
}

static void abort_now(int signal_number)
{
    MPI_Abort(WORLD, signal_number); /* NOLINT(bugprone-signal-handler): as watchdogs do */
}

/* The signal comes while the tracer writes a block. */
static void watchdog(void)
{
    int changes = inotify_init1(0);
    glob_t files;
    EXPECT(glob("run/*/*.tape", 0, NULL, &files) == 0);
    signal(SIGIO, abort_now);
    EXPECT(fcntl(changes, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) == 0);
    EXPECT(fcntl(changes, F_SETFL, O_ASYNC) == 0);
    EXPECT(inotify_add_watch(changes, files.gl_pathv[0], IN_MODIFY) >= 0);
    barriers(10000000);
}

/* Requests end where the tracer cannot see it, and their handle comes back each time. */
static void unseen_waits(void)
{
    Dl_info mpi;
    EXPECT(dladdr(dlsym(RTLD_DEFAULT, "PMPI_Initialized"), &mpi));
    int (*own_wait)(MPI_Request *, MPI_Status *) =
        dlsym(dlopen(mpi.dli_fname, RTLD_LAZY), "PMPI_Wait");
    for (int step = 0; step <= 1000000; step++) {
        MPI_Request request;
        MPI_Irecv(&value, 1, MPI_INT, 0, 0, WORLD, &request);
        MPI_Send(values, 1, MPI_INT, 0, 0, WORLD);
        MPI_Waitall(step == 1000000, &request, MPI_STATUSES_IGNORE);
        own_wait(&request, MPI_STATUS_IGNORE);
    }
}

/* Both ranks spawn two children together, and then each spawns one by itself. Every message's size
 * tells its tag, and its tag the communicator. */
static void spawn(void)
{
    MPI_Comm other, merged, copy, own;
    MPI_Info info;
    char self[4096] = "";
    int other_count, place;
    MPI_Comm_get_parent(&other);
    int is_child = other != MPI_COMM_NULL;
    EXPECT(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    MPI_Info_create(&info);
    MPI_Info_set(info, "env", "GREETING=hello");
    if (!is_child)
        MPI_Comm_spawn(self, (char *[]){"spawn", NULL}, 2, info, 1, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    MPI_Comm_remote_size(other, &other_count);
    if (other_count == 1) {
        MPI_Send(values, 4, MPI_INT, 0, 4, other);
        MPI_Comm_disconnect(&other);
        return;
    }
    EXPECT(!is_child || getenv("GREETING"));
    MPI_Sendrecv_replace(values, 1, MPI_INT, rank, 1, rank, 1, other, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(values, 2, MPI_INT, 1 - rank, 2, 1 - rank, 2, WORLD, MPI_STATUS_IGNORE);
    MPI_Intercomm_merge(other, is_child, &merged);
    MPI_Comm_split(merged, rank, 0, &copy);
    MPI_Comm_rank(copy, &place);
    MPI_Sendrecv_replace(values, 3, MPI_INT, 1 - place, 3, 1 - place, 3, copy, MPI_STATUS_IGNORE);
    for (int turn = 0; turn < 2; turn++) {
        if (!is_child && rank == turn) {
            MPI_Comm_spawn(self, (char *[]){"spawn", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF,
                           &own, MPI_ERRCODES_IGNORE);
            MPI_Recv(values, 4, MPI_INT, 0, 4, own, MPI_STATUS_IGNORE);
            MPI_Comm_disconnect(&own);
        }
        MPI_Barrier(other);
    }
    /* Open MPI may otherwise die of SIGPIPE as it finishes. */
    MPI_Comm_free(&copy);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&other);
}

static void segfault(void)
{
    barriers(10);
    MPI_Send((void *)8, 1, MPI_INT, 0, 0, WORLD);
    MPI_Recv(values, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void time_limit(void)
{
    barriers(10);
    raise(SIGTERM);
}

static void children(void)
{
    barriers(5);
    pid_t child = fork();
    if (child == 0)
        exit(0);
    EXPECT(waitpid(child, &value, 0) == child && value == 0);
    EXPECT(system("true") == 0);
    EXPECT(chdir("/") == 0);
    for (int step = 0; step < 100000; step++) {
        errno = EDOM;
        barriers(1);
        EXPECT(errno == EDOM);
    }
}

/* Puts its own file, which must stay empty, under the recording's descriptor. */
static void steals_descriptor(void)
{
    int own = open("own", O_RDWR | O_CREAT, 0600);
    for (int fd = 3; fd < 256; fd++) {
        char link[32], target[4096] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        if (readlink(link, target, sizeof target - 1) > 0 && strstr(target, ".tape"))
            EXPECT(dup2(own, fd) == fd);
    }
    barriers(100000);
}

static void long_run(void)
{
    barriers(10000000);
    MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, WORLD);
    if (rank == 0)
        printf("sum %d\n", value);
}

/* To the tracer this is a disk that is full. */
static void limited_files(void)
{
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){500000, 500000}) == 0);
    long_run();
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void memory(void)
{
    barriers(500000);
    long early_kib = peak_kib();
    barriers(10000000);
    printf("%ld\n", peak_kib() - early_kib);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"nothing", nothing},
        {"hang", hang},
        {"count_forever", count_forever},
        {"abort", abort_job},
        {"errors", errors},
        {"callbacks", callbacks},
        {"watchdog", watchdog},
        {"unseen_waits", unseen_waits, MPI_THREAD_MULTIPLE},
        {"spawn", spawn},
        {"segfault", segfault},
        {"time_limit", time_limit},
        {"children", children},
        {"steals_descriptor", steals_descriptor},
        {"long_run", long_run},
        {"limited_files", limited_files},
        {"memory", memory},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
