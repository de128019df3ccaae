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

/* The search for root j, as seen from the nearer pole: mirrored if that is the upper one. */
typedef struct search {
    int j, iterations;
    bool from_above, in_middle;
    double gap;             /* to the other pole, or 0 for the last root */
    double lower, x, upper; /* distances from the nearer pole */
} search;

static search start_search(plait_poles poles, int j)
{
    search s = {.j = j, .in_middle = j + 1 < poles.count};
    if (s.in_middle) {
        s.gap = plait_gap(poles.squared, poles.at[j], poles.at[j + 1]);
        s.x = s.gap / 2;
        /* Rounding may put a root in the very middle on the wrong side. */
        s.upper = 0.75 * s.gap;
    } else {
        for (int i = 0; i <= j; i++)
            s.upper += poles.weights[i];
        s.x = s.upper;
    }
    return s;
}

static plait_point point_of(plait_poles poles, const search *s)
{
    return (plait_point){poles.at[s->j + s->from_above], s->from_above ? -s->x : s->x};
}

/* The value in the middle tells which pole is nearer. A first guess takes the others as constant.
 */
static void leave_middle(plait_poles poles, search *s, double value)
{
    s->in_middle = false;
    s->from_above = value < 0;
    const double near = poles.weights[s->j + s->from_above];
    const double far = poles.weights[s->j + !s->from_above];
    s->x = model_root(fabs(value) + (near - far) / s->x, near, far, s->gap);
}

/* Takes the sample at x. Returns whether x is the root now. */
static bool advance(plait_poles poles, search *s, const plait_samples *samples, int lane)
{
    const double below = samples->values[0][lane], above = samples->values[1][lane];
    const double value = s->from_above ? -(1 + below + above) : 1 + below + above;
    const double last = s->x, beyond = s->gap - last;
    if (fabs(value) <= 2 * DBL_EPSILON * (1 - below + above))
        return true;
    if (s->in_middle) {
        leave_middle(poles, s, value);
    } else {
        *(value < 0 ? &s->lower : &s->upper) = last;
        if (s->upper - s->lower <= 2 * DBL_EPSILON * s->upper)
            return true;
        const double near = last * samples->slopes[s->from_above][lane];
        const double far = beyond * samples->slopes[!s->from_above][lane];
        const double constant = value + near - far;
        if (s->gap > 0)
            s->x = model_root(constant, last * near, beyond * far, s->gap);
        else
            s->x = constant > 0 ? last * near / constant : 0;
        /* The model errs by the square of a relative step, so after this one by less than a bit. */
        if (fabs(s->x - last) <= 0x1p-27 * last)
            return true;
    }
    if (s->x <= s->lower || s->x > s->upper)
        s->x = (s->lower + s->upper) / 2;
    return false;
}

/* Several searches run side by side. Each that ends makes room for the next. */
bool plait_secular_roots(const plait_spectral_kernels *kernels, plait_poles poles,
                         plait_span wanted, double *origins, double *offsets)
{
    search searches[PLAIT_SAMPLES];
    plait_samples samples;
    bool converged = true;
    int active = 0;
    for (int next = (int)wanted.first; active > 0 || next < wanted.end;) {
        while (active < PLAIT_SAMPLES && next < wanted.end)
            searches[active++] = start_search(poles, next++);
        for (int lane = 0; lane < PLAIT_SAMPLES; lane++) {
            const plait_point x = point_of(poles, &searches[lane < active ? lane : 0]);
            samples.origins[lane] = x.origin;
            samples.offsets[lane] = x.offset;
        }
        kernels->sample(&poles, &samples);
        for (int lane = active - 1; lane >= 0; lane--) {
            search *s = &searches[lane];
            const bool found = advance(poles, s, &samples, lane);
            if (!found && ++s->iterations < MOST_ITERATIONS)
                continue;
            converged &= found;
            const plait_point root = point_of(poles, s);
            origins[s->j] = root.origin;
            offsets[s->j] = root.offset;
            *s = searches[--active];
        }
    }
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
