#include "formats/trip_plan.h"

#include "formats/checksum.h"
#include "formats/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

uint64_t trip_plan_checksum(const struct trip_plan *plan, size_t size_bytes)
{
    size_t start = offsetof(struct trip_plan, profile_unix_ns);
    return hash_bytes((const uint8_t *)plan + start, size_bytes - start, 0);
}

struct trip_plan *trip_plan_read(const char *path, const char **problem)
{
    CLEANUP(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        *problem = strerror(errno);
        return NULL;
    }
    size_t size_bytes = (size_t)status.st_size;
    bool may_be_plan = size_bytes >= sizeof(struct trip_plan) && size_bytes <= MAX_PLAN_BYTES;
    struct trip_plan *plan = may_be_plan ? malloc(size_bytes) : NULL;
    if (plan && read_at(fd, plan, size_bytes, 0) &&
        memcmp(plan->magic, TRIP_PLAN_MAGIC, sizeof plan->magic) == 0 &&
        plan->checksum == trip_plan_checksum(plan, size_bytes) &&
        plan->loop_count <= MAX_PLANNED_LOOPS && plan->copy_count <= plan->loop_count)
        return plan;
    free(plan);
    *problem = "not a whole plan for counting trips, as this Ranktape writes them";
    return NULL;
}
