/* One set of kernels. The including file defines KERNEL_SET and VECTOR_BYTES. */
#include "linalg/spectral/kernels/kernels.h"

#define REAL float
#define NAME(name) name##_float
#include "linalg/spectral/kernels/hemv.inc"

#define REAL double
#define NAME(name) name##_double
#include "linalg/spectral/kernels/hemv.inc"

#include "linalg/spectral/kernels/secular.inc"

const plait_spectral_kernels KERNEL_SET = {
    .hemv = {real_hemv_float, real_hemv_double, complex_hemv_float, complex_hemv_double},
    .syr2_symv = {syr2_symv_float, syr2_symv_double},
    .sample = sample,
    .root_ratios = root_ratios,
    .vector_sums = vector_sums,
    .secular_vector = {secular_vector_float, secular_vector_double},
};
