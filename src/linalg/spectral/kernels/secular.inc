/* Sums and products over the poles of a secular equation. */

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

/* The samples of one SIMD vector: their sums over the poles below, and over those above. */
typedef struct sampler {
    vector_double origin, offset;
    vector_double values[2], slopes[2];
} sampler;

static inline vector_double distance_to(const sampler *s, double pole, bool squared)
{
    if (squared)
        return (pole - s->origin) * (pole + s->origin) - s->offset;
    return (pole - s->origin) - s->offset;
}

static inline void add_pole(sampler *s, double weight, vector_double inverse)
{
    typedef int64_t bits __attribute__((vector_size(VECTOR_BYTES)));
    const bits term = (bits)(weight * inverse), is_below = (bits)(inverse < 0);
    const vector_double below = (vector_double)(term & is_below);
    const vector_double above = (vector_double)(term & ~is_below);
    s->values[0] += below;
    s->values[1] += above;
    s->slopes[0] += below * inverse;
    s->slopes[1] += above * inverse;
}

/* Division is the slowest step, so two poles share one. */
static void sample(const plait_poles *poles, plait_samples *samples)
{
    for (int lane = 0; lane < PLAIT_SAMPLES; lane += VECTOR_BYTES / (int)sizeof(double)) {
        sampler s = {.origin = *(const vector_double *)(samples->origins + lane),
                     .offset = *(const vector_double *)(samples->offsets + lane)};
        if (poles->count % 2)
            add_pole(&s, poles->weights[0], 1 / distance_to(&s, poles->at[0], poles->squared));
        for (int64_t i = poles->count % 2; i < poles->count; i += 2) {
            const vector_double first = distance_to(&s, poles->at[i], poles->squared);
            const vector_double second = distance_to(&s, poles->at[i + 1], poles->squared);
            const vector_double both = 1 / (first * second);
            add_pole(&s, poles->weights[i], second * both);
            add_pole(&s, poles->weights[i + 1], first * both);
        }
        *(vector_double *)(samples->values[0] + lane) = s.values[0];
        *(vector_double *)(samples->values[1] + lane) = s.values[1];
        *(vector_double *)(samples->slopes[0] + lane) = s.slopes[0];
        *(vector_double *)(samples->slopes[1] + lane) = s.slopes[1];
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
