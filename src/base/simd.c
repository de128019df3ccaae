#include "base/simd.h"

const char *const plait_simd_names[SIMD_LEVELS] = {"none", "avx2", "avx512"};

simd_level plait_simd_usable(simd_level allowed)
{
#ifdef __x86_64__
    if (allowed >= SIMD_AVX512 && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        return SIMD_AVX512;
    if (allowed >= SIMD_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return SIMD_AVX2;
#endif
    (void)allowed;
    return SIMD_NONE;
}
