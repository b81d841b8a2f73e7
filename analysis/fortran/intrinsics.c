/* The types of the intrinsic functions, and what they count as. */
#include "analysis/fortran/walk.h"

enum {
    LIKE_ARGUMENT = TYPE_DERIVED + 1,
    LIKE_ITS_PART, /* real, if the argument is complex */
};

enum shape {
    ELEMENTAL,
    INQUIRING, /* it reads no element */
    REDUCING,
    RESHAPING,
};

static const struct intrinsic {
    const char *names;
    uint8_t base;
    uint8_t kind;
    enum shape shape;
    uint8_t kind_position; /* of its argument KIND, from 1 */
    uint8_t adds;
    uint8_t multiplies;
    uint8_t functions;
} intrinsics[] = {
    {"sqrt dsqrt csqrt zsqrt cdsqrt exp dexp cexp zexp cdexp log alog dlog clog zlog cdlog log10 "
     "alog10 dlog10 sin dsin csin zsin cos dcos ccos zcos tan dtan asin dasin acos dacos atan "
     "datan atan2 datan2 sinh dsinh cosh dcosh tanh dtanh asinh acosh atanh erf derf erfc derfc "
     "erfc_scaled gamma dgamma log_gamma hypot bessel_j0 bessel_j1 bessel_y0 bessel_y1 sind cosd "
     "tand",
     LIKE_ARGUMENT, .functions = 1},
    {"max min max0 min0 amax1 amin1 dmax1 dmin1 mod amod dmod modulo sign isign dsign dim idim "
     "ddim conjg dconjg merge aint dint anint dnint iand ior ieor not ishft ishftc ibset ibclr "
     "ibits and or xor lshift rshift shiftl shiftr shifta dshiftl dshiftr merge_bits fraction "
     "nearest rrspacing scale set_exponent spacing adjustl adjustr trim repeat",
     LIKE_ARGUMENT},
    {"abs iabs dabs cabs zabs cdabs aimag dimag imag dreal", LIKE_ITS_PART},
    {"real", LIKE_ITS_PART, .kind_position = 2},
    {"float sngl amax0 amin0", TYPE_REAL, USUAL_KIND},
    {"dble dfloat dprod", TYPE_REAL, DOUBLE_KIND},
    {"cmplx", TYPE_COMPLEX, USUAL_KIND, .kind_position = 3},
    {"dcmplx", TYPE_COMPLEX, DOUBLE_KIND},
    {"int nint floor ceiling ichar iachar", TYPE_INTEGER, USUAL_KIND, .kind_position = 2},
    {"ifix idint idnint max1 min1 exponent index len_trim scan verify leadz trailz popcnt poppar "
     "maskl maskr selected_int_kind selected_real_kind selected_char_kind command_argument_count "
     "iargc this_image num_images team_number image_status",
     TYPE_INTEGER, USUAL_KIND},
    {"lge lgt lle llt btest bge bgt ble blt logical isnan ieee_is_nan ieee_is_finite "
     "is_iostat_end is_iostat_eor out_of_range",
     TYPE_LOGICAL, USUAL_KIND},
    {"char achar new_line", TYPE_CHARACTER, 1},
    {"size len kind rank bit_size digits precision radix range maxexponent minexponent "
     "storage_size image_index",
     TYPE_INTEGER, USUAL_KIND, INQUIRING},
    {"lbound ubound shape lcobound ucobound coshape sizeof c_sizeof loc", TYPE_INTEGER, 0,
     INQUIRING},
    {"epsilon huge tiny", LIKE_ARGUMENT, 0, INQUIRING},
    {"present allocated associated c_associated is_contiguous same_type_as extends_type_of",
     TYPE_LOGICAL, USUAL_KIND, INQUIRING},
    {"null c_loc c_funloc", TYPE_UNKNOWN, 0, INQUIRING},
    {"sum", LIKE_ARGUMENT, 0, REDUCING, .adds = 1},
    {"product", LIKE_ARGUMENT, 0, REDUCING, .multiplies = 1},
    {"dot_product norm2", LIKE_ARGUMENT, 0, REDUCING, .adds = 1, .multiplies = 1},
    {"maxval minval iall iany iparity reduce", LIKE_ARGUMENT, 0, REDUCING},
    {"count maxloc minloc findloc", TYPE_INTEGER, USUAL_KIND, REDUCING},
    {"all any parity", TYPE_LOGICAL, USUAL_KIND, REDUCING},
    {"matmul", LIKE_ARGUMENT, 0, RESHAPING, .adds = 1, .multiplies = 1},
    {"transpose reshape spread pack unpack cshift eoshift", LIKE_ARGUMENT, 0, RESHAPING},
    {"transfer", TYPE_UNKNOWN, 0, INQUIRING},
};

static void *list_intrinsics(G_GNUC_UNUSED void *data)
{
    static struct int_map by_name;
    for (const struct intrinsic *group = intrinsics; group < intrinsics + G_N_ELEMENTS(intrinsics);
         group++) {
        for (const char *at = group->names; *at; take(&at, " "))
            int_map_get(&by_name, take_name(&at).hash)->first = (int64_t)group;
    }
    return &by_name;
}

const struct intrinsic *intrinsic_named(struct name name)
{
    static GOnce once = G_ONCE_INIT;
    const struct int_map_entry *entry =
        int_map_find(g_once(&once, list_intrinsics, NULL), name.hash);
    return entry ? (const struct intrinsic *)entry->first : NULL;
}

static struct type type_of_result(struct walk *walk, const struct intrinsic *intrinsic,
                                  size_t first)
{
    const struct operand *arguments = walk->arguments.items;
    struct type type = intrinsic->base < LIKE_ARGUMENT
                           ? (struct type){intrinsic->base, intrinsic->kind}
                       : first < walk->arguments.count ? arguments[first].type
                                                       : (struct type){0};
    if (intrinsic->base == LIKE_ITS_PART && intrinsic->kind_position && type.base != TYPE_COMPLEX)
        type = (struct type){TYPE_REAL, USUAL_KIND};
    else if (intrinsic->base == LIKE_ITS_PART && type.base == TYPE_COMPLEX)
        type.base = TYPE_REAL;
    for (size_t at = first; intrinsic->kind_position && at < walk->arguments.count; at++) {
        if (arguments[at].keyword ? starts_with(arguments[at].keyword, "kind=")
                                  : at - first + 1 == intrinsic->kind_position)
            type.kind = arguments[at].variable
                            ? kind_at(&walk->names, walk->action->scope, arguments[at].text)
                            : (uint8_t)MIN(arguments[at].literal, UINT8_MAX);
    }
    return type;
}

struct operand intrinsic_apply(struct walk *walk, const struct intrinsic *intrinsic, size_t first)
{
    struct operand result = {type_of_result(walk, intrinsic, first), .is_constant = true};
    bool has_dimension = false;
    for (size_t at = first; at < walk->arguments.count; at++) {
        struct operand *argument = &walk->arguments.items[at];
        argument->is_in_array &= intrinsic->shape != INQUIRING;
        result.is_constant &= argument->is_constant || intrinsic->shape == INQUIRING;
        result.has_vague_rank |= argument->has_vague_rank;
        has_dimension |= at > first && !argument->rank && argument->type.base == TYPE_INTEGER;
    }
    uint8_t rank = read_arguments(walk, first);
    if (!result.is_constant) {
        struct operand each = {result.type, rank};
        if (intrinsic->adds)
            count_operation(walk, '+', each, each);
        if (intrinsic->multiplies)
            count_operation(walk, '*', each, each);
        walk_work(walk, rank)->functions += intrinsic->functions;
    }
    walk->is_of_arrays |= intrinsic->shape == REDUCING && rank;
    walk->for_each.is_partial |= intrinsic->shape == RESHAPING && intrinsic->adds;
    result.rank = intrinsic->shape == INQUIRING   ? 0
                  : intrinsic->shape == RESHAPING ? MAX(rank, 1)
                  : intrinsic->shape == ELEMENTAL ? rank
                  : has_dimension && rank         ? rank - 1
                                                  : 0;
    result.has_vague_rank = intrinsic->shape == ELEMENTAL
                                ? result.has_vague_rank
                                : intrinsic->shape == RESHAPING || !result.type.kind;
    return result;
}
