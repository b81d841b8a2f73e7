/* For a build without LLVM or Zydis, which still reads Fortran. */
#include "analysis/structure/from_binary.h"

bool binary_add_whole(G_GNUC_UNUSED struct code *code, const char *path, GError **error)
{
    return fail(error,
                "%s: this Ranktape was built without LLVM 19 and Zydis, which the reading of "
                "binaries needs",
                path);
}

bool binary_add_used(struct code *code, G_GNUC_UNUSED const struct timeline *timeline,
                     const struct used_module *module, GError **error)
{
    return binary_add_whole(code, module->path, error);
}
