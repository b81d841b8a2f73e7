#include "collector/trip_patches.h"

#include "collector/modules.h"
#include "collector/signals.h"
#include "collector/trip_tallies.h"
#include "formats/checksum.h"
#include "formats/file_io.h"
#include "formats/trip_plan.h"

#include <dirent.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    JUMP_OPCODE = 0xe9,
    GAP_STEP_BYTES = 1 << 16,
    FARTHEST_BYTES = 1 << 30,
    QUIET_TRIES = 1000,
    QUIET_WAIT_US = 1000,
};

struct placement {
    const struct planned_copy *copy;
    uintptr_t bias;
    uint8_t *function; /* NULL unless its module is loaded */
    uint8_t *code;
    int protection;
    enum trip_outcome outcome;
};

static uint64_t hash_module(const struct dl_phdr_info *module)
{
    size_t size_bytes;
    const uint8_t *build_id = modules_build_id(module, &size_bytes);
    char path[PATH_MAX];
    if (size_bytes)
        return hash_bytes(build_id, size_bytes, 0);
    return realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", path)
               ? hash_bytes(path, strlen(path), 0)
               : 0;
}

static int find_function(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct placement *place = data;
    const struct planned_copy *copy = place->copy;
    if (hash_module(module) != copy->module_hash)
        return 0;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && segment->p_flags & PF_R &&
            copy->function_address >= segment->p_vaddr &&
            copy->function_address + copy->function_bytes <= segment->p_vaddr + segment->p_memsz) {
            place->bias = module->dlpi_addr;
            place->function = (uint8_t *)(place->bias + copy->function_address);
            place->protection = PROT_READ | PROT_EXEC | (segment->p_flags & PF_W ? PROT_WRITE : 0);
        }
    }
    return 1;
}

static bool fits_32_bits(intptr_t number)
{
    return number == (int32_t)number;
}

/* Below, since the heap grows upwards from a program. The kernel takes a free hint as it is. */
static uint8_t *map_below(const uint8_t *function, size_t size_bytes)
{
    uintptr_t start = (uintptr_t)function;
    for (uintptr_t gap = GAP_STEP_BYTES + size_bytes; gap < FARTHEST_BYTES && gap < start;
         gap += GAP_STEP_BYTES + gap / 8) {
        void *wanted = (void *)((start - gap) / GAP_STEP_BYTES * GAP_STEP_BYTES);
        void *code =
            mmap(wanted, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (code == wanted)
            return code;
        if (code != MAP_FAILED)
            munmap(code, size_bytes);
    }
    return NULL;
}

static bool fill_code(const struct placement *place)
{
    struct copy_parts parts = planned_copy_parts(place->copy);
    memcpy(place->code, parts.code, place->copy->code_bytes);
    memcpy(place->code, &(uintptr_t){(uintptr_t)trip_helper}, sizeof(uintptr_t));
    for (uint32_t index = 0; index < place->copy->fixup_count; index++) {
        const struct copy_fixup *fixup = &parts.fixups[index];
        intptr_t value = fixup->kind == FIXUP_TALLIES
                             ? trip_tallies_thread_offset()
                             : (intptr_t)(place->bias + fixup->address - (uintptr_t)place->code);
        if (!fits_32_bits(value))
            return false;
        memcpy(place->code + fixup->offset, &value, sizeof(int32_t));
    }
    return true;
}

static bool protect_function(const struct placement *place, int protection)
{
    size_t lead_bytes = (uintptr_t)place->function % (size_t)getpagesize();
    return mprotect(place->function - lead_bytes, lead_bytes + place->copy->function_bytes,
                    protection) == 0;
}

static enum trip_outcome prepare(struct placement *place)
{
    const struct planned_copy *copy = place->copy;
    dl_iterate_phdr(find_function, place);
    if (!place->function)
        return TRIPS_NOT_LOADED;
    if (hash_bytes(place->function, copy->function_bytes, 0) != copy->function_hash)
        return TRIPS_OTHER_BYTES;
    place->code = map_below(place->function, copy->code_bytes);
    if (!place->code || !fill_code(place))
        return TRIPS_OUT_OF_REACH;
    return mprotect(place->code, copy->code_bytes, PROT_READ | PROT_EXEC) == 0 &&
                   protect_function(place, place->protection | PROT_WRITE)
               ? TRIPS_COUNTED
               : TRIPS_NOT_WRITABLE;
}

/* A thread that sleeps in a system call is not among the bytes of any patch. */
static bool others_sleep(void)
{
    DIR *threads = opendir("/proc/self/task");
    bool all_sleep = threads;
    for (const struct dirent *entry; all_sleep && (entry = readdir(threads));) {
        char path[PATH_MAX], status[512];
        snprintf(path, sizeof path, "/proc/self/task/%s/stat", entry->d_name);
        if (*entry->d_name == '.' || strtol(entry->d_name, NULL, 10) == gettid() ||
            !read_short_file(path, status, sizeof status))
            continue;
        const char *name_end = strrchr(status, ')');
        all_sleep = name_end && strchr("SZX", name_end[2]);
    }
    if (threads)
        closedir(threads);
    return all_sleep;
}

static void write_jumps(const struct placement *place)
{
    const struct copy_patch *patches = planned_copy_parts(place->copy).patches;
    for (uint32_t index = 0; index < place->copy->patch_count; index++) {
        uint8_t *site = (uint8_t *)(place->bias + patches[index].address);
        uint8_t jump[PATCH_BYTES] = {JUMP_OPCODE};
        intptr_t distance =
            (intptr_t)(place->code + patches[index].offset) - (intptr_t)(site + PATCH_BYTES);
        memcpy(jump + 1, &distance, sizeof(int32_t));
        memcpy(site, jump, sizeof jump);
    }
}

/* The first write to a page of code copies it, which is slow. */
static void own_pages(const struct placement *place)
{
    const struct copy_patch *patches = planned_copy_parts(place->copy).patches;
    for (uint32_t index = 0; index < place->copy->patch_count; index++) {
        volatile uint8_t *site = (uint8_t *)(place->bias + patches[index].address);
        site[0] = site[0];
        site[PATCH_BYTES - 1] = site[PATCH_BYTES - 1];
    }
}

void trip_patches_apply(const struct trip_plan *plan, uint8_t outcomes[MAX_PLANNED_LOOPS])
{
    struct placement places[MAX_PLANNED_LOOPS] = {0}, *end = places + plan->copy_count;
    const struct planned_copy *copy = (const struct planned_copy *)(plan + 1);
    for (struct placement *place = places; place < end; place++) {
        place->copy = copy;
        if ((place->outcome = prepare(place)) == TRIPS_COUNTED)
            own_pages(place);
        copy = planned_copy_parts(copy).next;
    }
    HOLD_SIGNALS;
    bool is_quiet = !plan->copy_count;
    for (int tries = 0; !is_quiet && tries < QUIET_TRIES && !(is_quiet = others_sleep()); tries++)
        usleep(QUIET_WAIT_US);
    for (const struct placement *place = places; is_quiet && place < end; place++) {
        if (place->outcome == TRIPS_COUNTED)
            write_jumps(place);
    }
    for (struct placement *place = places; place < end; place++) {
        if (place->outcome == TRIPS_COUNTED) {
            protect_function(place, place->protection);
            place->outcome = is_quiet ? TRIPS_COUNTED : TRIPS_BUSY_THREADS;
        }
        if (place->code && place->outcome != TRIPS_COUNTED)
            munmap(place->code, place->copy->code_bytes);
        for (uint32_t loop = 0; loop < plan->loop_count; loop++) {
            if (place->copy->loop_bits >> loop & 1)
                outcomes[loop] = (uint8_t)place->outcome;
        }
    }
}
