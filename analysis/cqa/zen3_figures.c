/* What `trace-cqa --calibrate` measures on an EPYC 7003. */
#include "analysis/cqa/cores.h"

/* clang-format off */
const struct figure zen3_figures[] = {
    {"add.f32", 3, 0.5F}, {"add.f64", 3, 0.5F}, {"add.i32", 1, 0.25F}, {"add.i64", 1, 0.25F},
    {"blendpd.64", 1, 0.25F}, {"blendps.32", 1, 0.25F}, {"blendvpd.64", 1, 0.5F},
    {"blendvps.32", 1, 0.5F}, {"cmovnz.32x1", 1, 0.5F}, {"cmovnz.64x1", 1, 0.5F},
    {"comisd.64x1", -1, 1}, {"comiss.32x1", -1, 1}, {"compare.f32", 1, 0.5F},
    {"compare.f64", 1, 0.5F}, {"compare.i32", 1, 0.25F}, {"compare.i64x4", 1, 0.25F},
    {"copy.i", 0, -1}, {"copy.v", 0, -1}, {"cvtdq2pd.64x2", 3, 0.5F}, {"cvtdq2pd.64x4", 4, 1},
    {"cvtdq2ps.32", 3, 0.5F}, {"cvtpd2ps.64x2", 3, 0.5F}, {"cvtpd2ps.64x4", 6, 1},
    {"cvtps2pd.32x4", 3, 0.5F}, {"cvtps2pd.32x8", 4, 1}, {"cvtsd2ss.64x1", 3, 0.5F},
    {"cvtsi2sd.64x1", -1, 1}, {"cvtsi2ss.32x1", -1, 1}, {"cvtss2sd.32x1", 3, 0.5F},
    {"cvttpd2dq.64x2", 3, 0.5F}, {"cvttpd2dq.64x4", 6, 1}, {"cvttps2dq.32", 3, 0.5F},
    {"cvttsd2si.64x1", -1, 1}, {"cvttss2si.32x1", -1, 1}, {"div.32x1", -1, 6}, {"div.64x1", -1, 7},
    {"divide.f32", 10.5F, 3}, {"divide.f64", 13, 4.5F}, {"extractf128.64x4", 3, 1},
    {"extreme.f32", 1, 0.5F}, {"extreme.f64", 1, 0.5F}, {"forward.failed", 20, -1},
    {"forward.i", 0, -1}, {"forward.v", 9, -1}, {"fused.f32", 4, 0.5F}, {"fused.f64", 4, 0.5F},
    {"gather.32x4", -1, 5}, {"gather.32x8", -1, 9.5F}, {"gather.64x2", -1, 4},
    {"gather.64x4", -1, 5}, {"haddpd.64", 6, 2}, {"haddps.32", 6, 2}, {"idiv.32x1", -1, 6},
    {"idiv.64x1", -1, 7}, {"imul.32x1", 3, 1}, {"imul.64x1", 3, 1}, {"insertf128.64x4", 1.57F, 1},
    {"integer", 1, 0.25F}, {"load+cvtdq2pd.64x4", -1, 0.5F}, {"load+cvtps2pd.32x8", -1, 0.5F},
    {"load+permpd.64x4", -1, 2}, {"load.i", 4, 1 / 3.0F}, {"load.scaled", 5, -1},
    {"load.v128", -1, 0.5F}, {"load.v256", -1, 0.5F}, {"load.v64", -1, 0.5F},
    {"logic.v128", 1, 0.25F}, {"logic.v256", 1, 0.25F}, {"multiply.f32", 3, 0.5F},
    {"multiply.f64", 3, 0.5F}, {"perm2f128.64x4", 3, 1}, {"permilpd.64", 1, 0.5F},
    {"permilps.32", 1, 0.5F}, {"permpd.64x4", 6, 1.21F}, {"permps.32x8", 8, 1},
    {"pmulld.32", 3, 0.5F}, {"pmuludq.64", 3, 0.5F}, {"pshufd.32", 1, 0.5F}, {"pslld.32", 1, 0.5F},
    {"psllq.64", 1, 0.5F}, {"psrld.32", 1, 0.5F}, {"psrlq.64", 1, 0.5F}, {"root.f32", 14.5F, 5},
    {"root.f64", 20.5F, 8.5F}, {"roundpd.64", 3, 0.5F}, {"roundps.32", 3, 0.5F},
    {"roundsd.64x1", 3, 0.5F}, {"roundss.32x1", 3, 0.5F}, {"sar.32x1", 1, 0.5F},
    {"sar.64x1", 1, 0.5F}, {"shl.32x1", 1, 0.5F}, {"shl.64x1", 1, 0.5F}, {"shr.32x1", 1, 0.5F},
    {"shr.64x1", 1, 0.5F}, {"shufpd.64", 1, 0.5F}, {"shufps.32", 1, 0.5F}, {"store.i", -1, 0.5F},
    {"store.v128", -1, 1}, {"store.v256", -1, 1}, {"store.v64", -1, 1}, {"ucomisd.64x1", -1, 1},
    {"ucomiss.32x1", -1, 1}, {"unpckhpd.64", 1, 0.5F}, {"unpckhps.32", 1, 0.5F},
    {"unpcklpd.64", 1, 0.5F}, {"unpcklps.32", 1, 0.5F},

    /* Cycles of the first cache for each access, in loops that walk through several arrays. */
    {"shared.load", -1, 0.4F}, {"shared.store.i", -1, 0.5F}, {"shared.store.v", -1, 0.7F},
    {"shared.wide", -1, 0.1F},

    /* Published. */
    {"add.x87", 6.5F, 1}, {"multiply.x87", 6.5F, 1}, {"divide.x87", 15, 6}, {"root.x87", 23, 10},
    {0},
};
/* clang-format on */
