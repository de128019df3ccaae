/* Builds the kernel set KERNEL_SET from the vector operations of the including file. */
#include "copy/kernels/moves.inc"
#include "copy/kernels/shuffles.inc"
#include "copy/kernels/transposes.inc"

#include <complex.h>

/* Integers are computed unsigned, where overflow wraps around. */
#define NUMBER int32_t
#define COMPUTED uint32_t
#define TYPED(name) name##_int32
#include "copy/kernels/real.inc"

#define NUMBER int64_t
#define COMPUTED uint64_t
#define TYPED(name) name##_int64
#include "copy/kernels/real.inc"

#define NUMBER float
#define COMPUTED float
#define TYPED(name) name##_float
#define WITH_COMPLEX
#include "copy/kernels/real.inc"

#define NUMBER double
#define COMPUTED double
#define TYPED(name) name##_double
#define WITH_COMPLEX
#include "copy/kernels/real.inc"

#include "copy/kernels/indexed.inc"

const kernel_set KERNEL_SET = {
    .name = KERNEL_SET_NAME,
    .copy = copy,
    .stream = stream,
    .interleave = interleave,
    .interleave_transposed = interleave_transposed,
    .transpose = transpose,
    .shuffle_shape_for = shuffle_shape_for,
    .shuffle = SHUFFLE_KERNEL,
    .take = take,
    .put = put,
    .put_combined = put_combined,
    .numbers = {{combine_float, scale_float, convert_float},
                {combine_double, scale_double, convert_double},
                {combine_complex_float, scale_complex_float, convert_complex_float},
                {combine_complex_double, scale_complex_double, convert_complex_double},
                {combine_int32, scale_int32, convert_int32},
                {combine_int64, scale_int64, convert_int64}}};
