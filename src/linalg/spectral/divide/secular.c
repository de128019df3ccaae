/* The secular equation. It rises from -infinity to +infinity between two poles, and to 1 after the
 * last. Each iteration matches the poles on either side with one, in value and slope, and solves
 * that model: Li's "middle way". Bisection steps in where rounding spoils it. */
#include "linalg/spectral/divide/merge.h"

#include <float.h>
#include <math.h>

/* At worst the model halves or doubles the offset, whose exponent deflation has bounded. */
enum { MOST_ITERATIONS = 400 };

static plait_poles some_of(plait_poles poles, int64_t first, int64_t end)
{
    return (plait_poles){end - first, poles.at + first, poles.weights + first, poles.squared};
}

/* The root in (0, gap) of constant - near / x + far / (gap - x), without cancellation. */
static double model_root(double constant, double near, double far, double gap)
{
    const double sum = constant * gap + near + far, difference = constant * gap - near + far;
    const double root = sqrt(difference * difference + 4 * near * far);
    return sum > 0 ? 2 * near * gap / (sum + root) : (sum - root) / (2 * constant);
}

/* A root's interval, as seen from the nearer pole: mirrored if that is the upper one. */
typedef struct interval {
    plait_poles near, far; /* the poles on this side of the root, and on the other */
    double origin, sign;
    double gap; /* to the first far pole, if there is any */
} interval;

/* The model is no more than the square of a relative step from the truth, so after a step this
 * small it is right to the last bit. */
static bool has_settled(double from, double to)
{
    return fabs(to - from) <= 0x1p-27 * to;
}

/* Improves x, the distance of the root from the origin, which is at most `upper`. */
static bool iterate(const plait_spectral_kernels *kernels, const interval *in, double upper,
                    double *x)
{
    double lower = 0;
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        if (*x <= lower || *x > upper)
            *x = (lower + upper) / 2;
        const plait_point point = {in->origin, in->sign * *x};
        const plait_secular_sums near = kernels->secular_sums(in->near, point);
        const plait_secular_sums far = kernels->secular_sums(in->far, point);
        const double value = in->sign * (1 + near.value + far.value);
        if (fabs(value) <= 2 * DBL_EPSILON * (1 + fabs(near.value) + fabs(far.value)))
            return true;
        *(value < 0 ? &lower : &upper) = *x;

        const double beyond = in->gap - *x, last = *x;
        const double constant = value + last * near.slope - beyond * far.slope;
        const double near_weight = last * last * near.slope;
        if (in->far.count > 0)
            *x = model_root(constant, near_weight, beyond * beyond * far.slope, in->gap);
        else
            *x = constant > 0 ? near_weight / constant : 0;
        if (has_settled(last, *x))
            return true;
        if (upper - lower <= 2 * DBL_EPSILON * upper) {
            *x = last;
            return true;
        }
    }
    *x = upper;
    return false;
}

bool plait_secular_root(const plait_spectral_kernels *kernels, plait_poles poles, int j,
                        plait_point *root)
{
    interval in = {some_of(poles, 0, j + 1), some_of(poles, j + 1, poles.count), poles.at[j], 1, 0};
    double upper = 0, x = 0;
    if (in.far.count == 0) {
        for (int i = 0; i <= j; i++)
            upper += poles.weights[i];
        x = upper;
    } else {
        /* The middle tells which pole is nearer. A first guess takes the others as constant. */
        in.gap = plait_gap(poles.squared, poles.at[j], poles.at[j + 1]);
        upper = in.gap / 2;
        const double middle =
            1 + kernels->secular_sums(poles, (plait_point){in.origin, upper}).value;
        if (middle < 0)
            in = (interval){in.far, in.near, poles.at[j + 1], -1, in.gap};
        const double near = poles.weights[middle < 0 ? j + 1 : j];
        const double far = poles.weights[middle < 0 ? j : j + 1];
        x = model_root(fabs(middle) + (near - far) / upper, near, far, in.gap);
        /* Rounding may have put a root in the very middle on the wrong side. */
        upper *= 1.5;
    }
    const bool converged = iterate(kernels, &in, upper, &x);
    *root = (plait_point){in.origin, in.sign * x};
    return converged;
}

/* Loewner's formula, with each root over the pole beyond it, so that no factor exceeds 1. */
double plait_exact_weight(const plait_spectral_kernels *kernels, const plait_merge *merge, int i)
{
    const int last = merge->pole_count - 1;
    const plait_poles all = {merge->pole_count, merge->poles, merge->weights, merge->singular};
    const double pole = merge->poles[i];
    const double below =
        kernels->root_ratios(some_of(all, 0, i), merge->origins, merge->offsets, pole);
    const double above = kernels->root_ratios(some_of(all, i + 1, last + 1), merge->origins + i,
                                              merge->offsets + i, pole);
    const double outermost =
        plait_gap(all.squared, pole, merge->origins[last]) + merge->offsets[last];
    return sqrt(below * above * outermost);
}
