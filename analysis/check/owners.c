#include "analysis/check/owners.h"

#include <fnmatch.h>
#include <string.h>

bool glob_matches(const char *patterns, const char *text)
{
    return fnmatch(patterns, text, FNM_EXTMATCH) == 0;
}

enum owner owner_of(const char *module, const char *file)
{
    const char *slash = strrchr(module, '/'), *name = slash ? slash + 1 : module;
    if (glob_matches("@(libmpi?(ch*|_*|fort|cxx)|libopen-@(pal|rte)|libpmi?(x|2)|libuc[mpst]?(_*)|"
                     "libfabric|?(lib)mca_*|libtrace?(-*)).so*",
                     name))
        return OWNER_MPI;
    if (glob_matches("lib@(gomp|omp|iomp5|archer)?(-*).so*", name))
        return OWNER_OPENMP;
    /* Clang links its sanitizer into the program. */
    if (glob_matches("@(vgpreload_*|libtsan.so*|libclang_rt.*)", name) ||
        glob_matches("*/@(compiler-rt|libsanitizer)/*", file))
        return OWNER_ENGINE;
    bool is_shared = glob_matches("*.so?(.*)", name);
    return !*module || (is_shared && (!*file || glob_matches("?(/usr)/lib?(64)/*", module))) ||
                   glob_matches("?(*/)@(/usr/include|include/c++)/*", file)
               ? OWNER_LIBRARY
               : OWNER_USER;
}
