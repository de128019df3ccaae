/* Local checks of a call's arguments. The first complaint becomes this rank's verdict in the
 * agreement, and later checks leave it alone. */
#include "linalg/job/job.h"

#include "copy/local/overlap.h"
#include "dist/array.h"
#include "linalg/local/library.h"

#include <complex.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>

plait_job plait_job_for(const char *call)
{
    plait_job job; /* the lists are large, and are read only as far as they are filled */
    job.call = call;
    job.type = 0;
    job.tuning = plait_get_tuning();
    job.status = PLAIT_OK;
    job.failed_at = -1;
    job.inside = job.several_meshes = job.refused = job.running = job.unconfirmed = false;
    job.spans_machines = PLAIT_AUTOMATIC;
    job.operand_count = job.value_count = 0;
    return job;
}

void plait_job_refuse(plait_job *job, const char *format, ...)
{
    if (!plait_job_ok(job))
        return;
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    job->status = plait_fail(PLAIT_ERR_ARGUMENT, "%s", text);
}

static void add_operand(plait_job *job, const char *name, const plait_array *a, bool written)
{
    if (job->operand_count == 0)
        job->type = a->type;
    plait_operand *added = &job->operands[job->operand_count++];
    added->name = name;
    added->array = *a;
    added->written = written;
    job->inside |= a->dist.mesh && a->dist.mesh->here.at[MESH_ROW] != PLAIT_NONE;
    job->several_meshes |= a->dist.mesh != job->operands[0].array.dist.mesh;
    if (plait_job_ok(job) && !array_is_sound(a) && plait_array_check(*a) != PLAIT_OK)
        plait_job_refuse(job, "%s: %s", name, plait_last_error());
    plait_job_require(job, plait_routines_for(a->type) != NULL,
                      "%s has type %s, but must be floating-point", name, plait_type_name(a->type));
    plait_job_require(job, a->type == job->type, "%s has type %s, but %s has type %s", name,
                      plait_type_name(a->type), job->operands[0].name, plait_type_name(job->type));
}

void plait_job_reads(plait_job *job, const char *name, plait_array a)
{
    add_operand(job, name, &a, false);
}

void plait_job_writes(plait_job *job, const char *name, plait_array a)
{
    add_operand(job, name, &a, true);
    plait_job_require(job, !a.read_only_, "%s is const, but would be written", name);
    plait_job_require(job, !a.conjugated_, "%s is conjugated, but would be written", name);
}

static void require_square(plait_job *job, const char *name, const plait_dist *dist)
{
    plait_job_require(job, dist->rows == dist->cols,
                      "%s is %" PRId64 " x %" PRId64 ", but must be square", name, dist->rows,
                      dist->cols);
}

void plait_job_require_square(plait_job *job, const char *name, plait_array a)
{
    require_square(job, name, &a.dist);
}

static bool is_triangle(const plait_array *a, bool lower)
{
    if (a->dist.rows <= 1)
        return !is_trapezoid(a);
    return lower ? a->highest_ == 0 && a->lowest_ <= 1 - a->dist.rows
                 : a->lowest_ == 0 && a->highest_ >= a->dist.rows - 1;
}

void plait_job_require_triangle(plait_job *job, const char *name, plait_array a)
{
    require_square(job, name, &a.dist);
    plait_job_require(job, is_triangle(&a, true) || is_triangle(&a, false),
                      "%s must be a triangle: plait_lower(%s, 0) or plait_upper(%s, 0)", name, name,
                      name);
}

void plait_job_require_whole(plait_job *job, const char *name, plait_array a)
{
    plait_job_require(job, !plait_array_traits(a).trapezoid, "%s may not be a trapezoid", name);
}

plait_array plait_job_lower_half(plait_job *job, const char *name, plait_array a)
{
    if (!plait_array_traits(a).trapezoid)
        a = plait_lower(a, 0);
    plait_job_require_triangle(job, name, a);
    return is_triangle(&a, true) ? a : plait_transposed(a);
}

static bool fits_type(const plait_job *job, plait_scalar value)
{
    return !plait_job_ok(job) || cimag(value) == 0 || plait_routines_for(job->type)->is_complex;
}

static void add_factor(plait_job *job, const char *name, const char *imaginary_name,
                       plait_scalar factor)
{
    plait_job_require(job, fits_type(job, factor), "%s is complex, but the arrays are real", name);
    plait_job_value(job, name, creal(factor));
    plait_job_value(job, imaginary_name, cimag(factor));
}

void plait_job_alpha(plait_job *job, plait_scalar alpha)
{
    add_factor(job, "alpha", "the imaginary part of alpha", alpha);
}

void plait_job_beta(plait_job *job, plait_scalar beta)
{
    add_factor(job, "beta", "the imaginary part of beta", beta);
}

static void add_choice(plait_job *job, const char *name, int value, int first, int last)
{
    plait_job_require(job, value >= first && value <= last, "%s is %d, which is not a plait_%s",
                      name, value, name);
    plait_job_value(job, name, value);
}

void plait_job_side(plait_job *job, plait_side side)
{
    add_choice(job, "side", (int)side, PLAIT_LEFT, PLAIT_RIGHT);
}

void plait_job_unit(plait_job *job, plait_unit unit)
{
    add_choice(job, "unit", (int)unit, PLAIT_NON_UNIT, PLAIT_UNIT);
}

void plait_job_form(plait_job *job, plait_form form)
{
    add_choice(job, "form", (int)form, PLAIT_PLAIN, PLAIT_ADJOINT);
}

uint64_t plait_checksum(uint64_t sum, const void *data, int64_t bytes)
{
    enum { LANES = 4 }; /* so that no multiplication waits for the one before */
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t lanes[LANES] = {0}, words[LANES];
    for (int64_t at = 0; at < bytes; at += (int64_t)sizeof words) {
        if (bytes - at >= (int64_t)sizeof words)
            memcpy(words, (const char *)data + at, sizeof words);
        else
            memcpy(memset(words, 0, sizeof words), (const char *)data + at, (size_t)(bytes - at));
#pragma GCC unroll 4
        for (int i = 0; i < LANES; i++)
            lanes[i] = (lanes[i] ^ words[i] ^ (lanes[i] >> 29)) * odd + 1;
    }
    for (int i = 0; i < LANES; i++)
        sum = (sum ^ lanes[i] ^ (sum >> 29)) * odd + 1;
    return sum;
}

static void add_checksum(plait_job *job, const char *name, const void *list, int64_t bytes)
{
    const uint64_t sum = list && job->inside ? plait_checksum(0, list, bytes) : 0;
    plait_job_value(job, name, (double)(sum >> 11));
}

void plait_job_pivots(plait_job *job, const int64_t *pivots, int64_t count, int64_t rows)
{
    plait_job_require(job, pivots || count == 0, "pivots is NULL");
    for (int64_t i = 0; pivots && job->inside && plait_job_ok(job) && i < count; i++) {
        if (pivots[i] < 0 || pivots[i] >= rows)
            plait_job_refuse(job,
                             "pivots[%" PRId64 "] is %" PRId64 ", but there are %" PRId64 " rows",
                             i, pivots[i], rows);
    }
    if (plait_job_ok(job))
        add_checksum(job, "the checksum of the pivots", pivots, count * (int64_t)sizeof *pivots);
}

void plait_job_tau(plait_job *job, const plait_scalar *tau, int64_t count)
{
    plait_job_require(job, tau || count == 0, "tau is NULL");
    for (int64_t i = 0; tau && job->inside && plait_job_ok(job) && i < count; i++) {
        if (!fits_type(job, tau[i]))
            plait_job_refuse(job, "tau[%" PRId64 "] is complex, but the arrays are real", i);
    }
    if (plait_job_ok(job))
        add_checksum(job, "the checksum of tau", tau, count * (int64_t)sizeof *tau);
}

static int64_t largest_of(int64_t rows, int64_t cols, const plait_array *a)
{
    return max64(max64(rows, cols), max64(a->row_stride, a->col_stride));
}

static void check_limits(plait_job *job, const char *name, const plait_array *a)
{
    if (largest_of(a->dist.rows, a->dist.cols, a) <= INT_MAX)
        return;
    const plait_dense share = plait_share_of(a);
    const int64_t largest = largest_of(share.rows, share.cols, a);
    plait_job_require(job, largest <= INT_MAX || plait_dense_is_empty(share),
                      "%s has a local length or stride of %" PRId64 ", but BLAS allows only %d",
                      name, largest, INT_MAX);
}

/* For tiles and diagonals it is unknown. */
static interval hull_of(const plait_array *a)
{
    if (!dist_is_grid(&a->dist))
        return (interval){0, UINTPTR_MAX};
    const plait_dense share = plait_share_of(a);
    const int64_t size = share.routines->size;
    return hull_of_matrix(share.data, size, (int64_t[]){share.rows, share.cols},
                          (int64_t[]){share.row_stride * size, share.col_stride * size});
}

static void require_apart(plait_job *job, const plait_operand *one, const plait_operand *other)
{
    errno = 0;
    if (!plait_overlap(one->array, other->array))
        return;
    if (errno == ENOMEM)
        job->status = plait_fail(PLAIT_ERR_MEMORY, "there is no memory to compare %s with %s",
                                 one->name, other->name);
    plait_job_refuse(job, "%s and %s overlap", one->name, other->name);
}

static void check_overlaps(plait_job *job)
{
    interval hulls[sizeof job->operands / sizeof job->operands[0]];
    for (int i = 0; i < job->operand_count && plait_job_ok(job); i++) {
        const plait_operand *one = &job->operands[i];
        hulls[i] = hull_of(&one->array);
        for (int j = 0; j < i && plait_job_ok(job); j++) {
            if ((one->written || job->operands[j].written) && intervals_meet(hulls[i], hulls[j]))
                require_apart(job, &job->operands[j], one);
        }
    }
}

void plait_job_check_operands(plait_job *job)
{
    if (plait_job_ok(job))
        job->status = plait_blas_open();
    bool writes = false;
    for (int i = 0; i < job->operand_count && plait_job_ok(job); i++) {
        check_limits(job, job->operands[i].name, &job->operands[i].array);
        writes |= job->operands[i].written;
    }
    if (writes && job->operand_count > 1)
        check_overlaps(job);
}
