#define KERNEL_SET plait_spectral_avx2
#define VECTOR_BYTES 32
#include "linalg/spectral/kernels/set.inc"
