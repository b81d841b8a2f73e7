#include "analysis/cqa/compilers.h"

#include "analysis/code/patterns.h"

static const struct compiler gcc = {
    .vectorise = "-O3",
    .reorder = "-fassociative-math -fno-signed-zeros -fno-trapping-math",
    .reciprocals = "-funsafe-math-optimizations",
    .vector_maths = "-O3 -ffast-math",
    .plain_complex = "-fcx-limited-range",
    .speculate = "-fno-trapping-math",
    .full_width = "-mprefer-vector-width=512",
    .accumulators = "-funroll-loops -fvariable-expansion-in-unroller "
                    "--param=max-variable-expansions-in-unroller=7",
    .simd_option = "-fopenmp-simd",
};

static const struct compiler clang = {
    .vectorise = "-O3",
    .reorder = "-fassociative-math -fno-signed-zeros",
    .reciprocals = "-freciprocal-math",
    .vector_maths = "-O3 -fno-math-errno -fveclib=libmvec",
    .plain_complex = "-ffast-math",
    .speculate = "-fno-trapping-math",
    .full_width = "-mprefer-vector-width=512",
    .accumulators = "-mllvm -force-vector-interleave=8",
    .simd_option = "-fopenmp-simd",
};

static const struct compiler intel = {
    .vectorise = "-O3",
    .reorder = "-fp-model=fast",
    .reciprocals = "-fp-model=fast",
    .vector_maths = "-O3 -fp-model=fast",
    .plain_complex = "-fp-model=fast=2",
    .speculate = "-fp-speculation=fast",
    .full_width = "-qopt-zmm-usage=high",
    .accumulators = "-unroll=8",
    .simd_option = "-qopenmp-simd",
};

struct compiler compiler_of(const char *producer, const char *source_file, bool is_arm)
{
    struct compiler found = strstr(producer, "Intel")                   ? intel
                            : pattern_matches("[cf]lang", producer, -1) ? clang
                                                                        : gcc;
    found.is_fortran =
        strstr(producer, "Fortran") || strstr(producer, "flang") ||
        (source_file && pattern_matches("(?i)\\.f(or|tn|\\d\\d)?$", source_file, -1));
    found.target = is_arm ? "-mcpu=" : "-march=";
    found.simd = found.is_fortran ? "!$omp simd" : "#pragma omp simd";
    found.parallel = found.is_fortran ? "!$omp parallel do" : "#pragma omp parallel for";
    found.tells_options = strstr(producer, " -");

    /* The last level counts. */
    const char *last = g_strrstr(producer, " -O"), *level = last ? last + strlen(" -O") : "0";
    found.is_unoptimised = found.tells_options && *level == '0';
    found.may_vectorise =
        !pattern_matches(" -fno-(tree-(loop-)?)?vectorize", producer, -1) &&
        (*level == '3' || *level == 'f' || (*level == '2' && !g_str_has_prefix(producer, "GNU")) ||
         pattern_matches(" -ftree-(loop-)?vectorize", producer, -1));
    found.targets_cpu =
        pattern_matches(" -m(avx|cpu=|arch=(?!x86-64( |$|-v2)|armv8-a( |$)|i.86))", producer, -1);
    return found;
}

char *advice_on_threads(const char *producer, const char *source_file, unsigned core_count)
{
    return g_strdup_printf(
        "It runs on one thread. On %u cores it could be at most %u times as fast: put `%s` "
        "before it, with a `reduction` clause for any sum, and build with -fopenmp. That is safe "
        "only if its passes are otherwise "
        "independent, which is not proven here.",
        core_count, core_count, compiler_of(producer, source_file, false).parallel);
}
