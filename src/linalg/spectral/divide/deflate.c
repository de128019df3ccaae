/* Deflation changes a merge's matrix by a few rounding errors, so that no weight is tiny and no two
 * poles are close. Ranks that share a merge each do this, and get the same bits. */
#include "linalg/spectral/divide/merge.h"

#include <math.h>

typedef struct deflation {
    plait_merge *merge;
    plait_outline outline;
    double *z;        /* divided by the merge's scale, or for eigenvalues by its square root */
    double tolerance; /* in units of the scale */
    double least_z;
    int *deflated, deflated_count;
} deflation;

static double greater(double a, double b)
{
    return a > b ? a : b;
}

/* Scales the merge by a power of two, and sets the tolerances. */
static void couple(deflation *d, plait_coupling coupling)
{
    plait_merge *merge = d->merge;
    const double beta = coupling.off_diagonal;
    /* Below this, a part of a normalised matrix is as good as zero. */
    double norm = 0x1p-500;
    for (int i = 0; i < merge->size; i++)
        norm = greater(norm, fabs(d->outline.values[i]));
    norm = greater(norm,
                   merge->singular ? greater(fabs(coupling.diagonal), fabs(beta)) : 2 * fabs(beta));
    int exponent = 0;
    d->tolerance = 2 * coupling.epsilon * frexp(norm, &exponent);
    merge->scale = ldexp(1, exponent);

    double left = coupling.diagonal / merge->scale, right = beta / merge->scale;
    d->least_z = d->tolerance;
    if (!merge->singular) {
        left = sqrt(fabs(right));
        right = copysign(left, right);
        /* Dropping an entry changes z z^T by that entry times |z|. */
        d->least_z = left > 0 ? d->tolerance / (sqrt(2) * left) : 1;
    }
    for (int i = 0; i < merge->left_size; i++) {
        d->z[i] = left * d->outline.bottom[i];
        d->outline.bottom[i] = 0;
    }
    for (int i = merge->left_size; i < merge->size; i++) {
        d->z[i] = right * d->outline.top[i];
        d->outline.top[i] = 0;
    }
}

static void rotate_row(double *row, plait_rotation r)
{
    const double kept = r.c * row[r.kept] + r.s * row[r.deflated];
    row[r.deflated] = r.c * row[r.deflated] - r.s * row[r.kept];
    row[r.kept] = kept;
}

/* Moves all of one column's z to another, which is left with a z >= 0. */
static plait_rotation rotate(deflation *d, int kept, int deflated)
{
    const double largest = greater(fabs(d->z[kept]), fabs(d->z[deflated]));
    const double x = largest > 0 ? d->z[kept] / largest : 1;
    const double y = largest > 0 ? d->z[deflated] / largest : 0;
    const double length = sqrt(x * x + y * y);
    const plait_rotation r = {kept, deflated, x / length, y / length};
    d->z[kept] = largest * length;
    rotate_row(d->outline.top, r);
    rotate_row(d->outline.bottom, r);
    d->merge->rotations[d->merge->rotation_count++] = r;
    return r;
}

/* The columns come nearly in order. */
static void set_aside(deflation *d, int column)
{
    const double *values = d->outline.values;
    int at = d->deflated_count++;
    for (; at > 0 && values[d->deflated[at - 1]] > values[column]; at--)
        d->deflated[at] = d->deflated[at - 1];
    d->deflated[at] = column;
}

/* Deflates the last pole if the entry that a rotation with `column` puts beside D is negligible. */
static void absorb_last_pole(deflation *d, int column)
{
    plait_merge *merge = d->merge;
    double *values = d->outline.values;
    const int last = merge->pole_columns[merge->pole_count - 1];
    const double gap = values[column] - values[last], x = d->z[column], y = d->z[last];
    if (fabs(gap / merge->scale * x * y) > d->tolerance * (x * x + y * y))
        return;
    const plait_rotation r = rotate(d, column, last);
    values[last] += r.s * r.s * gap;
    values[column] -= r.s * r.s * gap;
    merge->pole_count--;
    set_aside(d, last);
}

/* The pole at 0 cannot be rotated away, so it gets a weight and its neighbour a distance. */
static void secure_zero_pole(deflation *d)
{
    plait_merge *merge = d->merge;
    if (merge->pole_count == 1) {
        const int column = merge->pole_columns[--merge->pole_count];
        d->outline.values[column] = d->z[column] * merge->scale;
        set_aside(d, column);
    } else {
        merge->weights[0] = greater(merge->weights[0], d->tolerance * d->tolerance);
        merge->poles[1] = greater(merge->poles[1], d->tolerance);
    }
}

void plait_deflate(plait_merge *merge, plait_coupling coupling, plait_outline outline, double *z,
                   int *deflated)
{
    deflation d = {.merge = merge, .outline = outline, .z = z, .deflated = deflated};
    couple(&d, coupling);
    const int nulls = merge->singular;
    const int left_end = merge->left_size - nulls, right_end = merge->size - nulls;
    if (merge->singular) {
        rotate(&d, left_end, right_end);
        merge->pole_columns[merge->pole_count++] = left_end;
    }

    for (int i = 0, j = merge->left_size; i < left_end || j < right_end;) {
        const bool from_left =
            j == right_end || (i < left_end && outline.values[i] <= outline.values[j]);
        const int column = from_left ? i++ : j++;
        if (fabs(z[column]) <= d.least_z) {
            set_aside(&d, column);
            continue;
        }
        if (merge->pole_count > nulls)
            absorb_last_pole(&d, column);
        merge->pole_columns[merge->pole_count++] = column;
    }

    for (int i = 0; i < merge->pole_count; i++) {
        merge->poles[i] = outline.values[merge->pole_columns[i]] / merge->scale;
        merge->weights[i] = z[merge->pole_columns[i]];
    }
    if (merge->singular) {
        secure_zero_pole(&d);
        deflated[d.deflated_count] = right_end;
    }
}
