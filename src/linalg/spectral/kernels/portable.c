#define KERNEL_SET plait_spectral_portable
#define VECTOR_BYTES 16
#include "linalg/spectral/kernels/set.inc"
