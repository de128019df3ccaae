#include "base/settings.h"
#include "linalg/spectral/kernels/kernels.h"

const plait_spectral_kernels *plait_spectral_kernels_select(void)
{
#ifdef __x86_64__
    settings allowed;
    plait_settings_read(&allowed);
    if (allowed.simd >= SIMD_AVX512 && __builtin_cpu_supports("avx512f"))
        return &plait_spectral_avx512;
    if (allowed.simd >= SIMD_AVX2 && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma"))
        return &plait_spectral_avx2;
#endif
    return &plait_spectral_portable;
}
