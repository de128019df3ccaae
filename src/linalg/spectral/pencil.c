/* The standard form takes L from both sides. Only a triangle of the result is needed, so the second
 * side works on a few wide strips, each with the corner of L that reaches it. */
#include "linalg/spectral/pencil.h"

enum { STRIPS = 4, NARROWEST_STRIP = 192 };

void plait_job_pencil(plait_job *job, plait_pencil pencil)
{
    plait_job_require(job, pencil >= PLAIT_AZ_BZ && pencil <= PLAIT_BAZ_Z,
                      "pencil is %d, which is not a plait_pencil", (int)pencil);
    plait_job_value(job, "pencil", pencil);
}

plait_array plait_job_hermitian(plait_job *job, const char *name, plait_array a)
{
    const plait_array lower = plait_job_lower_half(job, name, a);
    return plait_array_traits(a).trapezoid && !plait_is_lower(a) ? plait_conjugated(lower) : lower;
}

void plait_copy_hermitian(plait_job *job, plait_array a, plait_array c)
{
    plait_job_copy(job, a, c);
    if (plait_job_ok(job))
        plait_make_diagonal_real(c);
}

static int64_t strip_width(const plait_job *job, int64_t n)
{
    const int64_t strips = plait_greatest(1, plait_least(STRIPS, n / NARROWEST_STRIP));
    return plait_job_width(job, (n + strips - 1) / strips, n);
}

/* C = inv(L) C inv(L)^H */
static void divide_both_sides(plait_job *job, plait_array l, plait_array c)
{
    const int64_t n = c.dist.rows, width = strip_width(job, n);
    plait_substitute(job, PLAIT_NON_UNIT, l, c);
    for (int64_t k = 0; k < n; k += width) {
        const int64_t end = plait_least(k + width, n);
        /* [C10 C11] = [C10 C11] inv([L00 0; L10 L11])^H */
        plait_substitute(job, PLAIT_NON_UNIT, plait_conjugated(plait_view(l, 0, 0, end, end)),
                         plait_transposed(plait_view(c, k, 0, end - k, end)));
    }
}

/* C = L^H C L */
static void multiply_both_sides(plait_job *job, plait_array l, plait_array c)
{
    const int64_t n = c.dist.rows, width = strip_width(job, n);
    plait_apply_triangle(job, PLAIT_NON_UNIT, 1, plait_transposed(l), plait_transposed(c));
    for (int64_t k = 0; k < n; k += width) {
        /* [C11; C21] = [L11 0; L21 L22]^H [C11; C21] */
        plait_apply_triangle(job, PLAIT_NON_UNIT, 1,
                             plait_adjoint(plait_view(l, k, k, n - k, n - k)),
                             plait_view(c, k, k, n - k, plait_least(width, n - k)));
    }
}

void plait_standardise(plait_job *job, plait_pencil pencil, plait_array a, plait_array l,
                       plait_array c)
{
    plait_job_copy(job, plait_adjoint(a), plait_upper(c, 1));
    if (plait_job_ok(job))
        (pencil == PLAIT_AZ_BZ ? divide_both_sides : multiply_both_sides)(job, l, c);
    if (plait_job_ok(job))
        plait_make_diagonal_real(c);
}

void plait_pencil_vectors(plait_job *job, plait_pencil pencil, plait_array l, plait_array z)
{
    if (!plait_job_ok(job))
        return;
    if (pencil == PLAIT_BAZ_Z)
        plait_apply_triangle(job, PLAIT_NON_UNIT, 1, l, z);
    else
        plait_substitute(job, PLAIT_NON_UNIT, plait_adjoint(l), z);
}

static void replace_with_standard_form(plait_job *job, plait_pencil pencil, plait_array a,
                                       plait_array l)
{
    plait_workspace space = plait_workspace_for(job);
    plait_array c;
    plait_reserve(&space, plait_even_layout(a.dist), &c);
    if (!plait_workspace_open(&space))
        return;
    plait_copy_hermitian(job, a, c);
    plait_standardise(job, pencil, a, l, c);
    if (plait_array_traits(a).conjugated)
        plait_job_copy(job, plait_conjugated(c), plait_conjugated(a));
    else
        plait_job_copy(job, c, a);
    plait_workspace_close(&space);
}

plait_status plait_to_standard_form(plait_pencil pencil, plait_array a, plait_array factor,
                                    int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_job_writes(&job, "a", a);
    plait_job_reads(&job, "factor", factor);
    plait_job_pencil(&job, pencil);
    const plait_array lower = plait_job_hermitian(&job, "a", a);
    plait_job_require_shape(&job, "factor", factor, a.dist.rows, a.dist.rows);
    const plait_array l = plait_job_hermitian(&job, "factor", factor);
    if (plait_job_begin(&job) && a.dist.rows > 0 &&
        (pencil != PLAIT_AZ_BZ || plait_check_diagonal(&job, l)))
        replace_with_standard_form(&job, pencil, lower, l);
    return plait_job_end_at(&job, failed_at);
}
