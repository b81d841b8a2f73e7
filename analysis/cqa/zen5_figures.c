/* What `trace-cqa --calibrate` measures on an EPYC 9005. The simplest vector operations take one
 * cycle, or two while the scheduler is full, as it is in the calibration. */
#include "analysis/cqa/cores.h"

/* clang-format off */
const struct figure zen5_figures[] = {
    {"add.f32", 2, 0.5F}, {"add.f64", 2, 0.5F}, {"add.i32", 1, 0.25F}, {"add.i64", 1, 0.25F},
    {"blendpd.64", 1, 0.5F}, {"blendps.32", 1, 0.25F}, {"blendvpd.64", 1, 0.5F},
    {"blendvps.32", 1, 0.5F}, {"cmovnz.32x1", 1, 0.2F}, {"cmovnz.64x1", 1, 0.2F},
    {"comisd.64x1", -1, 0.5F}, {"comiss.32x1", -1, 0.5F}, {"compare.f32", 2, 0.5F},
    {"compare.f64", 2, 0.5F}, {"compare.i32x4", 2, 0.5F}, {"compare.i32x8", 1, 0.25F},
    {"compare.i64x4", 2, 0.5F}, {"copy.i", 0, -1}, {"copy.v", 0, -1}, {"cvtdq2pd.64", 5, 0.7F},
    {"cvtdq2pd.64x2", 3, 0.5F}, {"cvtdq2ps.32", 3, 0.5F}, {"cvtpd2ps.64", 6, 0.7F},
    {"cvtpd2ps.64x2", 3, 0.5F}, {"cvtps2pd.32", 5, 0.7F}, {"cvtps2pd.32x4", 3, 0.5F},
    {"cvtsd2ss.64x1", 3, 0.5F}, {"cvtsi2sd.64x1", -1, 1}, {"cvtsi2ss.32x1", -1, 1},
    {"cvtss2sd.32x1", 3, 0.5F}, {"cvttpd2dq.64", 6, 0.7F}, {"cvttpd2dq.64x2", 3, 0.5F},
    {"cvttps2dq.32", 3, 0.5F}, {"cvttsd2si.64x1", -1, 0.5F}, {"cvttss2si.32x1", -1, 0.5F},
    {"div.32x1", -1, 6}, {"div.64x1", -1, 7}, {"divide.f32", 10, 2.5F}, {"divide.f64", 13, 4},
    {"extractf128.64x4", 3, 0.5F}, {"extreme.f32", 2, 0.5F}, {"extreme.f64", 2, 0.5F},
    {"forward.failed", 15, -1}, {"forward.i", 0, -1}, {"forward.v", 9, -1}, {"fused.f32", 4, 0.5F},
    {"fused.f64", 4, 0.5F}, {"gather.32x4", -1, 4}, {"gather.32x8", -1, 6},
    {"gather.32x16", -1, 12.5F}, {"gather.64x2", -1, 3}, {"gather.64x4", -1, 5},
    {"gather.64x8", -1, 7}, {"haddpd.64", 5, 2}, {"haddps.32", 5, 2}, {"idiv.32x1", -1, 6},
    {"idiv.64x1", -1, 7}, {"imul.32x1", 3, 0.375F}, {"imul.64x1", 3, 0.375F},
    {"insertf128.64x4", 2, 0.5F}, {"integer", 1, 0.19F}, {"load+cvtdq2pd.64x4", -1, 0.5F},
    {"load+cvtps2pd.32x8", -1, 0.5F}, {"load+permpd.64", -1, 0.5F}, {"load.i", 4, 0.25F},
    {"load.scaled", 4, -1}, {"load.v64", -1, 0.5F}, {"load.v128", -1, 0.5F},
    {"load.v256", -1, 0.5F}, {"load.v512", -1, 0.5F}, {"logic.v128", 1, 0.25F},
    {"logic.v256", 1, 0.25F}, {"logic.v512", 1, 0.25F}, {"multiply.f32", 3, 0.5F},
    {"multiply.f64", 3, 0.5F}, {"perm2f128.64x4", 3, 0.5F}, {"permilpd.64", 1, 0.25F},
    {"permilps.32", 1, 0.25F}, {"permpd.64", 4, 0.5F}, {"permps.32x8", 4, 0.5F},
    {"permps.32x16", 5, 0.5F}, {"pmulld.32", 3, 0.5F}, {"pmuludq.64", 3, 0.5F},
    {"pshufd.32", 1, 0.25F}, {"pslld.32", 1, 0.5F}, {"psllq.64", 1, 0.5F}, {"psrld.32", 1, 0.5F},
    {"psrlq.64", 1, 0.5F}, {"root.f32", 14, 4.5F}, {"root.f64", 20, 7.5F}, {"roundpd.64", 3, 0.5F},
    {"roundps.32", 3, 0.5F}, {"roundsd.64x1", 3, 0.5F}, {"roundss.32x1", 3, 0.5F},
    {"sar.32x1", 1, 1 / 3.0F}, {"sar.64x1", 1, 1 / 3.0F}, {"shl.32x1", 1, 1 / 3.0F},
    {"shl.64x1", 1, 1 / 3.0F}, {"shr.32x1", 1, 1 / 3.0F}, {"shr.64x1", 1, 1 / 3.0F},
    {"shufpd.64", 1, 0.25F}, {"shufps.32", 1, 0.25F}, {"store.i", -1, 0.5F},
    {"store.v64", -1, 0.5F}, {"store.v128", -1, 0.5F}, {"store.v256", -1, 0.5F},
    {"store.v512", -1, 1}, {"ucomisd.64x1", -1, 0.5F}, {"ucomiss.32x1", -1, 0.5F},
    {"unpckhpd.64", 1, 0.25F}, {"unpckhps.32", 1, 0.25F}, {"unpcklpd.64", 1, 0.25F},
    {"unpcklps.32", 1, 0.25F},

    /* Cycles of the first cache for each access, in loops that walk through several arrays. */
    {"shared.load", -1, 1 / 3.0F}, {"shared.store.v", -1, 1 / 3.0F}, {"shared.wide", -1, 0.05F},
    {0},
};
/* clang-format on */
