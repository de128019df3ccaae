#define KERNEL_SET plait_spectral_avx512
#define VECTOR_BYTES 64
#include "linalg/spectral/kernels/set.inc"
