#include "base/settings.h"
#include "linalg/spectral/kernels/kernels.h"

const plait_spectral_kernels *plait_spectral_kernels_select(void)
{
    static const plait_spectral_kernels *const sets[SIMD_LEVELS] = {
        &plait_spectral_portable, ON_X86_64(&plait_spectral_avx2, &plait_spectral_avx512)};
    return sets[plait_simd_of_process()];
}
