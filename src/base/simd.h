/* The instruction sets that kernels are compiled for. */
#ifndef PLAIT_SIMD_H
#define PLAIT_SIMD_H

/* AVX2 comes with FMA, and AVX-512 with its parts F, BW, DQ and VL. */
typedef enum {
    SIMD_NONE,
    SIMD_AVX2,
    SIMD_AVX512,
    SIMD_LEVELS,
    SIMD_WIDEST = SIMD_LEVELS - 1
} simd_level;

/* For the entries after the first in a table that has one for each level. */
#ifdef __x86_64__
#define ON_X86_64(...) __VA_ARGS__
#else
#define ON_X86_64(...)
#endif

/* As PLAIT_SIMD spells them. */
extern const char *const plait_simd_names[SIMD_LEVELS];

/* The widest up to `allowed` that this CPU can run. */
simd_level plait_simd_usable(simd_level allowed);

#endif
