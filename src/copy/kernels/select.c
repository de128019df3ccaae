#include "copy/kernels/kernels.h"

const kernel_set *plait_kernels_select(simd_level widest)
{
#ifdef __x86_64__
    if (widest >= SIMD_AVX512 && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        return &plait_kernels_avx512;
    if (widest >= SIMD_AVX2 && __builtin_cpu_supports("avx2"))
        return &plait_kernels_avx2;
#endif
    (void)widest;
    return &plait_kernels_portable;
}
