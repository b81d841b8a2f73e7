/* For a build without LLVM or Zydis, which still shows the counts and peaks that a run has. */
#include "analysis/trips/trips.h"

static bool refuse(const char *what, GError **error)
{
    return fail(error, "this Ranktape was built without LLVM 19 and Zydis, which %s needs", what);
}

bool trips_write_plan(G_GNUC_UNUSED const struct timeline *profile,
                      G_GNUC_UNUSED const char *plan_path, size_t *loop_count, GError **error)
{
    *loop_count = 0;
    return refuse("counting trips", error);
}

bool trips_attach(G_GNUC_UNUSED const struct timeline *profile, G_GNUC_UNUSED const char *plan_path,
                  G_GNUC_UNUSED const char *counted_recording_folder, GError **error)
{
    return refuse("counting trips", error);
}

bool peaks_measure_for(G_GNUC_UNUSED const struct timeline *profile, GError **error)
{
    return refuse("a roofline", error);
}
