/* Sums and products over the poles of a secular equation. Each term takes one division. */

/* plait_gap without a branch: it is (to - from) * (slope * to + constant). */
typedef struct gaps {
    double from, slope, constant;
} gaps;

static inline gaps gaps_from(bool squared, double from)
{
    return (gaps){from, squared, squared ? from : 1};
}

static inline double gap_to(gaps g, double to)
{
    return (to - g.from) * (g.slope * to + g.constant);
}

static void sample(const plait_poles *poles, plait_samples *s)
{
    typedef int64_t bits __attribute__((vector_size(VECTOR_BYTES)));
    const double slope = poles->squared;
    for (int lane = 0; lane < PLAIT_SAMPLES; lane += VECTOR_BYTES / (int)sizeof(double)) {
        const vector_double origin = *(const vector_double *)(s->origins + lane);
        const vector_double offset = *(const vector_double *)(s->offsets + lane);
        const vector_double constant = slope * origin + (1 - slope);
        vector_double values[2] = {{0}}, slopes[2] = {{0}};
        for (int64_t i = 0; i < poles->count; i++) {
            const double at = poles->at[i];
            const vector_double distance = (at - origin) * (slope * at + constant) - offset;
            const vector_double inverse = 1 / distance, term = poles->weights[i] * inverse;
            const bits is_below = distance < 0;
            const vector_double below = (vector_double)((bits)term & is_below);
            const vector_double above = (vector_double)((bits)term & ~is_below);
            values[0] += below;
            values[1] += above;
            slopes[0] += below * inverse;
            slopes[1] += above * inverse;
        }
        for (int side = 0; side < 2; side++) {
            *(vector_double *)(s->values[side] + lane) = values[side];
            *(vector_double *)(s->slopes[side] + lane) = slopes[side];
        }
    }
}

static double root_ratios(plait_poles others, const double *origins, const double *offsets,
                          double pole)
{
    const gaps g = gaps_from(others.squared, pole);
    double product = 1;
#pragma omp simd reduction(* : product)
    for (int64_t j = 0; j < others.count; j++)
        product *= (gap_to(g, origins[j]) + offsets[j]) / gap_to(g, others.at[j]);
    return product;
}

static plait_vector_sums vector_sums(plait_poles poles, plait_point x, const double *top,
                                     const double *bottom)
{
    const gaps g = gaps_from(poles.squared, x.origin);
    double squares = 0, weighted_squares = 0, with_top = 0, with_bottom = 0;
#pragma omp simd reduction(+ : squares, weighted_squares, with_top, with_bottom)
    for (int64_t i = 0; i < poles.count; i++) {
        const double entry = poles.weights[i] / (gap_to(g, poles.at[i]) - x.offset);
        const double weighted = poles.at[i] * entry;
        squares += entry * entry;
        weighted_squares += weighted * weighted;
        with_top += top[i] * entry;
        with_bottom += bottom[i] * entry;
    }
    return (plait_vector_sums){squares, weighted_squares, with_top, with_bottom};
}

static void secular_vector_float(plait_poles poles, plait_point x, double factor, void *vector)
{
    const gaps g = gaps_from(poles.squared, x.origin);
    float *entries = vector;
#pragma omp simd
    for (int64_t i = 0; i < poles.count; i++)
        entries[i] = (float)(factor * poles.weights[i] / (gap_to(g, poles.at[i]) - x.offset));
}

static void secular_vector_double(plait_poles poles, plait_point x, double factor, void *vector)
{
    const gaps g = gaps_from(poles.squared, x.origin);
    double *entries = vector;
#pragma omp simd
    for (int64_t i = 0; i < poles.count; i++)
        entries[i] = factor * poles.weights[i] / (gap_to(g, poles.at[i]) - x.offset);
}
