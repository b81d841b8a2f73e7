/* For a build without LLVM or Zydis. */
#include "analysis/check/mpi/spins.h"

bool site_only_spins(G_GNUC_UNUSED const struct timeline *timeline, G_GNUC_UNUSED uint32_t site)
{
    return false;
}
