#include "collector/frame_rules.h"

#include "collector/peek.h"
#include "collector/shelter.h"
#include "formats/frame_table.h"

#include <libunwind.h>

#if defined(__x86_64__)
#define FRAME_REGISTER UNW_X86_64_RBP
#define LINK_REGISTER (-1)
#else
#define FRAME_REGISTER UNW_AARCH64_X29
#define LINK_REGISTER UNW_AARCH64_X30
#endif

#define BEING_WRITTEN UINT64_MAX

/* A made-up value is a term in the top byte, where no address has bits, plus an offset. */
#define TERM_SHIFT 56
#define VALUE_OF(term) ((uint64_t)(term) << TERM_SHIFT | 1ULL << (TERM_SHIFT - 1))

/* Exported for readers of other processes, such as perf, but in no header. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t space, unw_word_t address,
                                       unw_dyn_info_t *table, unw_proc_info_t *function,
                                       int needs_rules, void *data);

struct cached_rule rule_cache[1 << RULE_CACHE_BITS];

const struct frame_rule plain_frame_rule = {
    .offsets = {8, 0, 16},
    .bases = {TERM_FRAME, TERM_FRAME, TERM_FRAME},
    .load_count = 2,
    .return_term = TERM_FIRST_LOAD,
    .frame_term = TERM_FIRST_LOAD + 1,
};

static unw_addr_space_t made_up_space;
static THREAD_LOCAL volatile bool is_in_libunwind;

struct lesson {
    uintptr_t address;
    bool has_table; /* from then on, libunwind reads only what a module holds */
    bool has_table_entry;
    struct frame_rule rule;
    struct peek peek;
};

static bool read_bytes(struct lesson *lesson, uintptr_t address, void *bytes, size_t size_bytes)
{
    return lesson->has_table
               ? peek_constant_bytes(&lesson->peek, modules_epoch, address, bytes, size_bytes)
               : peek_bytes(&lesson->peek, address, bytes, size_bytes);
}

static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *function,
                         int needs_rules, void *data)
{
    struct frame_table head;
    struct lesson *lesson = data;
    const struct module *module = modules_find(address);
    uintptr_t table_at = module ? module->frame_table : 0;
    lesson->has_table = table_at;
    if (!read_bytes(lesson, table_at, &head, sizeof head) || head.form != USUAL_FRAME_TABLE_FORM)
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {
        .start_ip = address,
        .end_ip = address + 1,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = table_at,
                  .table_len = head.entry_count,
                  .table_data = table_at + sizeof head},
    };
    int result =
        UNW_OBJ(dwarf_search_unwind_table)(space, address, &table, function, needs_rules, data);
    lesson->has_table_entry |= result >= 0 && address == lesson->address;
    return result;
}

static void release_function(unw_addr_space_t space, unw_proc_info_t *function, void *data)
{
    (void)space, (void)function, (void)data;
}

static int find_no_generated_code(unw_addr_space_t space, unw_word_t *list, void *data)
{
    (void)space, (void)list, (void)data;
    return -UNW_ENOINFO;
}

/* Makes `value` the rule's next sum. */
static bool add_sum(struct frame_rule *rule, uint64_t value)
{
    uint64_t term = value >> TERM_SHIFT;
    int64_t offset = (int64_t)(value - VALUE_OF(term));
    rule->bases[rule->load_count] = (uint8_t)term;
    rule->offsets[rule->load_count] = (int32_t)offset;
    return term && term < TERM_FIRST_LOAD + (uint64_t)rule->load_count && offset == (int32_t)offset;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int is_write,
                       void *data)
{
    (void)space, (void)is_write;
    struct lesson *lesson = data;
    struct frame_rule *rule = &lesson->rule;
    if (!(address >> TERM_SHIFT))
        return read_bytes(lesson, address, value, sizeof *value) ? 0 : -UNW_EINVAL;
    for (unsigned load = 0; load < rule->load_count; load++) {
        *value = VALUE_OF(TERM_FIRST_LOAD + load);
        if (address == VALUE_OF(rule->bases[load]) + (uint64_t)(int64_t)rule->offsets[load])
            return 0;
    }
    if (rule->load_count == MAX_RULE_LOADS || !add_sum(rule, address))
        return -UNW_EINVAL;
    *value = VALUE_OF(TERM_FIRST_LOAD + rule->load_count++);
    return 0;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                         int is_write, void *data)
{
    (void)space, (void)is_write;
    enum term term = number == UNW_REG_SP       ? TERM_STACK
                     : number == FRAME_REGISTER ? TERM_FRAME
                     : number == LINK_REGISTER  ? TERM_LINK
                                                : TERM_UNKNOWN;
    *value = term ? VALUE_OF(term) : ((struct lesson *)data)->address;
    return term || number == UNW_REG_IP ? 0 : -UNW_EBADREG;
}

void frame_rules_start(void)
{
    static unw_accessors_t accessors = {
        .find_proc_info = find_function,
        .put_unwind_info = release_function,
        .get_dyn_info_list_addr = find_no_generated_code,
        .access_mem = read_memory,
        .access_reg = read_register,
    };
    made_up_space = unw_create_addr_space(&accessors, 0);
    /* libunwind sets itself up in its first step, which must not be a signal handler's. */
    frame_rule_learn((uintptr_t)frame_rules_start, &(struct frame_rule){0});
}

const struct module *frame_rules_unwinder(void)
{
    return modules_find((uintptr_t)UNW_OBJ(dwarf_search_unwind_table));
}

static uint8_t term_in(unw_cursor_t *cursor, unw_regnum_t number)
{
    unw_word_t value = 0;
    unw_get_reg(cursor, number, &value);
    uint64_t term = value >> TERM_SHIFT;
    return term < TERM_COUNT && value == VALUE_OF(term) ? (uint8_t)term : TERM_UNKNOWN;
}

static struct frame_rule ask_libunwind(uintptr_t address)
{
    struct lesson lesson = {address};
    unw_cursor_t cursor;
    bool has_caller = made_up_space && unw_init_remote(&cursor, made_up_space, &lesson) == 0 &&
                      unw_step(&cursor) > 0;
    if (!lesson.has_table_entry)
        return plain_frame_rule;
    unw_word_t stack;
    if (!has_caller || unw_get_reg(&cursor, UNW_REG_SP, &stack) != 0)
        return (struct frame_rule){0};
    lesson.rule.return_term = term_in(&cursor, UNW_REG_IP);
    lesson.rule.frame_term = term_in(&cursor, FRAME_REGISTER);
    return add_sum(&lesson.rule, stack) ? lesson.rule : (struct frame_rule){0};
}

struct question {
    uintptr_t address;
    struct frame_rule *rule;
};

static void answer(void *data)
{
    const struct question *question = data;
    is_in_libunwind = true;
    *question->rule = ask_libunwind(question->address);
    is_in_libunwind = false;
}

bool frame_rule_learn(uintptr_t address, struct frame_rule *rule)
{
    if (is_in_libunwind)
        return false;
    uint64_t key = frame_rule_key(address);
    shelter_run(answer, &(struct question){address, rule});

    /* An address outside every module may be in one that has only just been loaded. */
    struct cached_rule *slot = frame_rule_slot(address);
    if (modules_find(address) && atomic_exchange(&slot->key, BEING_WRITTEN) != BEING_WRITTEN) {
        slot->rule = *rule;
        atomic_store_explicit(&slot->key, key, memory_order_release);
    }
    return true;
}

uintptr_t frame_rule_function(uintptr_t address)
{
    struct lesson lesson = {address};
    unw_proc_info_t function;
    if (is_in_libunwind || !made_up_space)
        return 0;
    is_in_libunwind = true;
    int result = find_function(made_up_space, address, &function, false, &lesson);
    is_in_libunwind = false;
    return result < 0 ? 0 : function.start_ip;
}
