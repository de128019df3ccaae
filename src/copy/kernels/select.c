#include "copy/kernels/kernels.h"

const kernel_set *plait_kernels_select(simd_level widest)
{
    static const kernel_set *const sets[SIMD_LEVELS] = {
        &plait_kernels_portable, ON_X86_64(&plait_kernels_avx2, &plait_kernels_avx512)};
    return sets[plait_simd_usable(widest)];
}
