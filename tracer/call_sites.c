#include "tracer/call_sites.h"

#include "formats/checksum.h"
#include "tracer/python_site.h"

#define UNW_LOCAL_ONLY
#include <libunwind.h>

enum {
    MAX_FRAMES = 12, /* ours, a binding's few, and the user's */
    FRAME_UNMEASURED = 0,
    FRAME_VARIES = UINT16_MAX,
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

static struct site_note *note_of(struct recorder *recorder, const void *address)
{
    struct site_note *note =
        &recorder->site_notes[hash_top_bits((uintptr_t)address) >> (64 - SITE_NOTE_BITS)];
    uint32_t stamp = shape_stamp(0);
    if (note->address != address || note->stamp != stamp)
        *note = (struct site_note){address, stamp, origin_of_module(modules_locate(address).path)};
    return note;
}

/* The size of the frame on this stack that `address` returns into, with its own return address. */
static uint16_t measure_frame(const void *address)
{
#ifdef __x86_64__
    unw_context_t context;
    unw_cursor_t cursor;
    unw_word_t ip = 0, low, high, base;
    if (unw_getcontext(&context) != 0 || unw_init_local(&cursor, &context) != 0)
        return FRAME_VARIES;
    for (int depth = 0; ip != (uintptr_t)address; depth++) {
        if (depth == MAX_FRAMES || unw_step(&cursor) <= 0 ||
            unw_get_reg(&cursor, UNW_REG_IP, &ip) != 0)
            return FRAME_VARIES;
    }
    /* A frame whose size varies needs its base register to point into it. */
    if (unw_get_reg(&cursor, UNW_REG_SP, &low) == 0 &&
        unw_get_reg(&cursor, UNW_X86_64_RBP, &base) == 0 && unw_step(&cursor) > 0 &&
        unw_get_reg(&cursor, UNW_REG_SP, &high) == 0 && (base < low || base >= high) &&
        high > low && (high - low) / sizeof address < FRAME_VARIES)
        return (uint16_t)((high - low) / sizeof address);
#endif
    (void)address;
    return FRAME_VARIES;
}

/* Steps over the binding's frames by their known sizes, which is far faster than unwinding. NULL if
 * one has no fixed size. */
__attribute__((no_sanitize_address)) static const void *hop_to_user(struct recorder *recorder,
                                                                    const void *const *return_slot)
{
    for (int depth = 0; depth < MAX_FRAMES; depth++) {
        struct site_note *note = note_of(recorder, *return_slot);
        if (note->origin != ORIGIN_MPI)
            return *return_slot;
        if (note->frame_words == FRAME_UNMEASURED)
            note->frame_words = measure_frame(*return_slot);
        if (note->frame_words == FRAME_VARIES)
            break;
        return_slot += note->frame_words;
    }
    return NULL;
}

static const void *unwind_to_user(struct recorder *recorder, const void *return_address)
{
    void *frames[MAX_FRAMES];
    int count = unw_backtrace(frames, MAX_FRAMES), at = 0;
    while (at < count && frames[at] != return_address)
        at++;
    while (at < count && note_of(recorder, frames[at])->origin == ORIGIN_MPI)
        at++;
    return at < count ? frames[at] : return_address;
}

struct user_site call_site_of_user(struct recorder *recorder, const void *return_address,
                                   const void *frame)
{
    const void *const *return_slot = &frame_return_address(frame);
    struct user_site site = {*return_slot == return_address ? hop_to_user(recorder, return_slot)
                                                            : NULL};
    if (!site.address)
        site.address = note_of(recorder, return_address)->origin == ORIGIN_MPI
                           ? unwind_to_user(recorder, return_address)
                           : return_address;
    if (note_of(recorder, site.address)->origin == ORIGIN_PYTHON)
        python_site_find(&site);
    return site;
}

bool call_site_is_callback(struct recorder *recorder, const void *return_address)
{
    return !recorder->is_in_tool && note_of(recorder, return_address)->origin != ORIGIN_MPI;
}
