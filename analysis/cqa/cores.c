#include "analysis/cqa/cores.h"

#include "analysis/nearest.h"
#include "formats/file_io.h"

/* Published figures, where LLVM's tables have none or wrong ones. */
static const struct figure intel_figures[] = {{"forward.i", 5, -1}, {"forward.v", 5, -1}, {0}};
static const struct figure renaming_figures[] = {{"forward.i", 1, -1}, {"forward.v", 7, -1}, {0}};
static const struct figure golden_cove_figures[] = {
    {"forward.i", 1, -1},
    {"forward.v", 7, -1},
    {"add.f64", 2, 0.5F},
    {"add.f32", 2, 0.5F},
    {"add.f64x8", 3, 0.5F},
    {"add.f32x16", 3, 0.5F},
    {"multiply.f64", 4, 0.5F},
    {"multiply.f32", 4, 0.5F},
    {"fused.f64", 4, 0.5F},
    {"fused.f32", 4, 0.5F},
    {"extreme.f64", 4, 0.5F},
    {"extreme.f32", 4, 0.5F},
    {"divide.f64", 14, 4},
    {"divide.f64x4", 14, 8},
    {"divide.f64x8", 22, 16},
    {"divide.f32", 11, 3},
    {"divide.f32x8", 11, 5},
    {"divide.f32x16", 18, 11},
    {"root.f64", 18, 6},
    {"root.f64x4", 18, 12},
    {"root.f64x8", 31, 19},
    {"root.f32", 12, 3},
    {"root.f32x8", 12, 6},
    {"root.f32x16", 20, 12},
    {"idiv.32x1", 12, 6},
    {"div.32x1", 12, 6},
    {"idiv.64x1", 18, 10},
    {"div.64x1", 15, 10},
    {0},
};
static const struct figure arm_figures[] = {{"accumulate", 2, -1}, {0}};
static const struct figure a57_figures[] = {{"accumulate", 4, -1}, {0}};
static const struct figure a64fx_figures[] = {{"forward.i", 5, -1}, {"forward.v", 11, -1}, {0}};

/* clang-format off */
static const struct core cores[] = {
    {"haswell", "Intel Haswell", MAKER_INTEL, 4, 60, 256, CORE_ELIMINATES_COPIES, 1.7F, intel_figures},
    {"broadwell", "Intel Broadwell", MAKER_INTEL, 4, 64, 256, CORE_ELIMINATES_COPIES, 1.2F, intel_figures},
    {"skylake", "Intel Skylake", MAKER_INTEL, 4, 97, 256, CORE_ELIMINATES_COPIES, 0.7F, intel_figures},
    {"skylake-avx512", "Intel Skylake-SP", MAKER_INTEL, 4, 97, 512, CORE_ELIMINATES_COPIES, 0.7F, intel_figures},
    {"cascadelake", "Intel Cascade Lake", MAKER_INTEL, 4, 97, 512, CORE_ELIMINATES_COPIES, 0.7F, intel_figures, "Skylake-SP"},
    {"icelake-client", "Intel Ice Lake", MAKER_INTEL, 5, 160, 256, CORE_ELIMINATES_COPIES, 0.7F, intel_figures, "Ice Lake-SP"},
    {"icelake-server", "Intel Ice Lake-SP", MAKER_INTEL, 5, 160, 512, CORE_ELIMINATES_COPIES, 0.7F, intel_figures},
    {"alderlake", "Intel Alder Lake", MAKER_INTEL, 6, 200, 256, CORE_ELIMINATES_COPIES, 0.6F, golden_cove_figures},
    {"sapphirerapids", "Intel Sapphire Rapids", MAKER_INTEL, 6, 200, 512, CORE_ELIMINATES_COPIES, 0.6F, golden_cove_figures},
    {"emeraldrapids", "Intel Emerald Rapids", MAKER_INTEL, 6, 200, 512, CORE_ELIMINATES_COPIES, 0.6F, golden_cove_figures, "Sapphire Rapids"},
    {"graniterapids", "Intel Granite Rapids", MAKER_INTEL, 6, 200, 512, CORE_ELIMINATES_COPIES, 0.6F, golden_cove_figures, "Sapphire Rapids"},
    {"znver2", "AMD Zen 2", MAKER_AMD, 5, 100, 256, CORE_ELIMINATES_COPIES, 2.2F, renaming_figures},
    {"znver3", "AMD Zen 3", MAKER_AMD, 6, 128, 256, CORE_ELIMINATES_COPIES | CORE_IS_CHECKED, 1, zen3_figures},
    {"znver4", "AMD Zen 4", MAKER_AMD, 6, 128, 512, CORE_ELIMINATES_COPIES, 1, renaming_figures},
    {"znver5", "AMD Zen 5", MAKER_AMD, 8, 210, 512, CORE_ELIMINATES_COPIES | CORE_FETCHES_TWO_LINES | CORE_IS_CHECKED, 1, zen5_figures, "Zen 4"},
    {"cortex-a57", "Arm Cortex-A57", MAKER_ARM, 3, 66, 128, 0, 1, a57_figures},
    {"cortex-a72", "Arm Cortex-A72", MAKER_ARM, 3, 66, 128, 0, 1, a57_figures, "Cortex-A57"},
    {"neoverse-n1", "Arm Neoverse N1", MAKER_ARM, 4, 100, 128, 0, 1, arm_figures},
    {"neoverse-n2", "Arm Neoverse N2", MAKER_ARM, 5, 120, 128, CORE_ELIMINATES_COPIES, 0.5F, arm_figures},
    {"neoverse-n3", "Arm Neoverse N3", MAKER_ARM, 5, 120, 128, CORE_ELIMINATES_COPIES, 0.5F, arm_figures, "Neoverse N2"},
    {"neoverse-v1", "Arm Neoverse V1", MAKER_ARM, 8, 160, 256, CORE_ELIMINATES_COPIES, 0.5F, arm_figures},
    {"neoverse-v2", "Arm Neoverse V2", MAKER_ARM, 8, 180, 128, CORE_ELIMINATES_COPIES, 0.5F, arm_figures},
    {"neoverse-v3", "Arm Neoverse V3", MAKER_ARM, 10, 200, 128, CORE_ELIMINATES_COPIES, 0.5F, arm_figures, "Neoverse V2"},
    {"a64fx", "Fujitsu A64FX", MAKER_ARM, 4, 60, 512, 0, 0.5F, a64fx_figures},
};

static const char *const other_names[][2] = {
    {"zen2", "znver2"}, {"zen3", "znver3"}, {"zen4", "znver4"}, {"zen5", "znver5"},
    {"rome", "znver2"}, {"milan", "znver3"}, {"genoa", "znver4"}, {"turin", "znver5"},
    {"icelake", "icelake-server"}, {"skx", "skylake-avx512"}, {"grace", "neoverse-v2"},
    {"graviton2", "neoverse-n1"}, {"graviton3", "neoverse-v1"}, {"graviton4", "neoverse-v2"},
};

/* The first that holds the model counts. */
static const struct identity {
    enum maker maker;
    unsigned family;
    unsigned first_model;
    unsigned last_model;
    const char *core;
} identities[] = {
    {MAKER_INTEL, 6, 0x3d, 0x3d, "broadwell"}, {MAKER_INTEL, 6, 0x3c, 0x3c, "haswell"},
    {MAKER_INTEL, 6, 0x3f, 0x3f, "haswell"}, {MAKER_INTEL, 6, 0x45, 0x46, "haswell"},
    {MAKER_INTEL, 6, 0x47, 0x47, "broadwell"}, {MAKER_INTEL, 6, 0x4f, 0x4f, "broadwell"},
    {MAKER_INTEL, 6, 0x56, 0x56, "broadwell"}, {MAKER_INTEL, 6, 0x4e, 0x4e, "skylake"},
    {MAKER_INTEL, 6, 0x5e, 0x5e, "skylake"}, {MAKER_INTEL, 6, 0x8e, 0x8e, "skylake"},
    {MAKER_INTEL, 6, 0x9e, 0x9e, "skylake"}, {MAKER_INTEL, 6, 0xa5, 0xa6, "skylake"},
    {MAKER_INTEL, 6, 0x55, 0x55, "skylake-avx512"}, {MAKER_INTEL, 6, 0x6a, 0x6c, "icelake-server"},
    {MAKER_INTEL, 6, 0x7d, 0x7e, "icelake-client"}, {MAKER_INTEL, 6, 0x8c, 0x8d, "icelake-client"},
    {MAKER_INTEL, 6, 0xa7, 0xa7, "icelake-client"}, {MAKER_INTEL, 6, 0x8f, 0x8f, "sapphirerapids"},
    {MAKER_INTEL, 6, 0xcf, 0xcf, "emeraldrapids"}, {MAKER_INTEL, 6, 0xad, 0xae, "graniterapids"},
    {MAKER_INTEL, 6, 0x97, 0x9a, "alderlake"}, {MAKER_INTEL, 6, 0xb7, 0xba, "alderlake"},
    {MAKER_INTEL, 6, 0xbf, 0xbf, "alderlake"},
    {MAKER_AMD, 0x17, 0x30, 0xff, "znver2"}, {MAKER_AMD, 0x19, 0x10, 0x1f, "znver4"},
    {MAKER_AMD, 0x19, 0x60, 0xaf, "znver4"}, {MAKER_AMD, 0x19, 0x00, 0x5f, "znver3"},
    {MAKER_AMD, 0x1a, 0x00, 0x7f, "znver5"},
    {MAKER_ARM, 0x41, 0xd07, 0xd07, "cortex-a57"}, {MAKER_ARM, 0x41, 0xd08, 0xd08, "cortex-a72"},
    {MAKER_ARM, 0x41, 0xd0c, 0xd0c, "neoverse-n1"}, {MAKER_ARM, 0x41, 0xd49, 0xd49, "neoverse-n2"},
    {MAKER_ARM, 0x41, 0xd8e, 0xd8e, "neoverse-n3"}, {MAKER_ARM, 0x41, 0xd40, 0xd40, "neoverse-v1"},
    {MAKER_ARM, 0x41, 0xd4f, 0xd4f, "neoverse-v2"}, {MAKER_ARM, 0x41, 0xd83, 0xd84, "neoverse-v3"},
    {MAKER_ARM, 0x46, 0x001, 0x001, "a64fx"},
};
/* clang-format on */

const struct core *core_at(size_t index)
{
    return index < G_N_ELEMENTS(cores) ? &cores[index] : NULL;
}

const struct core *core_find(const char *name, GError **error)
{
    for (size_t index = 0; index < G_N_ELEMENTS(other_names); index++)
        name = g_ascii_strcasecmp(name, other_names[index][0]) ? name : other_names[index][1];
    CLEANUP(nearest_release) struct nearest nearest = {name};
    for (size_t index = 0; index < G_N_ELEMENTS(cores); index++) {
        if (g_ascii_strcasecmp(name, cores[index].name) == 0)
            return &cores[index];
        nearest_offer(&nearest, cores[index].name);
    }
    g_autofree char *names = nearest_list(&nearest);
    fail(error, "there is no model of a CPU '%s'; the nearest are %s (trace-cqa --list shows all)",
         name, names);
    return NULL;
}

struct core_choice core_identify(const char *vendor, unsigned family, unsigned model)
{
    enum maker maker = strstr(vendor, "Intel") ? MAKER_INTEL : *vendor ? MAKER_AMD : MAKER_ARM;
    for (const struct identity *known = identities; known < identities + G_N_ELEMENTS(identities);
         known++) {
        if (known->maker == maker && known->family == family && model >= known->first_model &&
            model <= known->last_model)
            return (struct core_choice){core_find(known->core, NULL)};
    }
    const char *nearest = maker == MAKER_ARM            ? "neoverse-v2"
                          : maker == MAKER_AMD          ? (family < 0x19 ? "znver2" : "znver5")
                          : family == 6 && model < 0x60 ? "haswell"
                                                        : "sapphirerapids";
    return (struct core_choice){core_find(nearest, NULL), true};
}

static const char *field_of(const char *text, const char *name)
{
    const char *line = strstr(text, name), *colon = line ? strchr(line, ':') : NULL;
    return colon ? colon + 1 : "";
}

struct core_choice core_of_host(void)
{
    char text[4096];
    read_short_file("/proc/cpuinfo", text, sizeof text);
    const char *vendor = field_of(text, "vendor_id");
    g_autofree char *name = g_strndup(vendor, strcspn(vendor, "\n"));
    return core_identify(
        name, (unsigned)strtoul(field_of(text, *name ? "cpu family" : "CPU implementer"), NULL, 0),
        (unsigned)strtoul(field_of(text, *name ? "\nmodel\t" : "CPU part"), NULL, 0));
}

struct core_choice core_for_machine(struct core_choice wanted, enum machine machine)
{
    bool is_arm = machine == MACHINE_ARM64;
    return (wanted.core->maker == MAKER_ARM) == is_arm
               ? wanted
               : (struct core_choice){core_find(is_arm ? "neoverse-v2" : "znver4", NULL)};
}
