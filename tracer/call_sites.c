#include "tracer/call_sites.h"

#include "tracer/python_site.h"

#define UNW_LOCAL_ONLY
#include <libunwind.h>

enum {
    MAX_FRAMES = 12, /* ours, a binding's few, and the user's */
};

enum origin {
    ORIGIN_USER,
    ORIGIN_MPI,
    ORIGIN_PYTHON,
};

static enum origin origin_of_module(const char *path)
{
    static const char *const mpi_names[] = {"libmpi.",   "libmpi_", "libmpich", "libmpifort",
                                            "libmpicxx", "libmca_", "mca_",     "libtrace"};
    const char *name = strrchr(path, '/');
    name = name ? name + 1 : path;
    for (size_t index = 0; index < sizeof mpi_names / sizeof *mpi_names; index++) {
        if (strncmp(name, mpi_names[index], strlen(mpi_names[index])) == 0)
            return ORIGIN_MPI;
    }
    return strstr(path, "/mpi4py/MPI.") ? ORIGIN_PYTHON : ORIGIN_USER;
}

static enum origin origin_of(struct recorder *recorder, const void *address)
{
    struct site_note *note =
        &recorder->site_notes[(uintptr_t)address * 0x9e3779b97f4a7c15ULL >> (64 - SITE_NOTE_BITS)];
    uint32_t stamp = shape_stamp(0);
    if (note->address != address || note->stamp != stamp)
        *note = (struct site_note){address, stamp, origin_of_module(modules_locate(address).path)};
    return note->value;
}

struct user_site call_site_of_user(struct recorder *recorder, const void *return_address)
{
    struct user_site site = {return_address};
    enum origin origin = origin_of(recorder, return_address);
    if (origin == ORIGIN_MPI) {
        void *frames[MAX_FRAMES];
        int count = unw_backtrace(frames, MAX_FRAMES), at = 0;
        while (at < count && frames[at] != return_address)
            at++;
        while (at < count && (origin = origin_of(recorder, frames[at])) == ORIGIN_MPI)
            at++;
        site.address = at < count ? frames[at] : return_address;
    }
    if (origin == ORIGIN_PYTHON)
        python_site_find(&site);
    return site;
}

bool call_site_is_callback(struct recorder *recorder, const void *return_address)
{
    return !recorder->is_in_tool && origin_of(recorder, return_address) != ORIGIN_MPI;
}
