/* The values of a tree. Each rank first solves its own slab. The merges above the slabs are few and
 * large, and all ranks divide the roots of each. */
#include "linalg/job/memory.h"
#include "linalg/spectral/divide/tree.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { REAL_LISTS = 6, INDEX_LISTS = 2, SCRATCH_LISTS = 6 };

typedef struct solver {
    plait_job *job;
    plait_tree *tree;
    const plait_spectral_kernels *kernels;
    const double *diagonal, *off_diagonal;
    double epsilon;
    bool converged;

    plait_outline outline;                /* of all columns; the lists are `order` apart */
    plait_outline of_roots, before_merge; /* scratch */
    int *deflated;

    /* What is left of the room for the merges' lists. */
    double *reals;
    plait_rotation *rotations;
    int *indices;
} solver;

/* ---- Lists that the ranks compute in slabs --------------------------------------------- */

static int64_t slab_length(const plait_mesh *mesh, int64_t count)
{
    return (count + plait_mesh_size(mesh) - 1) / plait_mesh_size(mesh);
}

plait_dist plait_in_slabs(plait_mesh *mesh, int64_t rows, int64_t cols)
{
    const plait_axis slabs = plait_cyclic(PLAIT_OVER_ALL, rows, slab_length(mesh, rows), 0);
    return plait_layout(mesh, slabs, plait_whole(cols), PLAIT_ALL, PLAIT_ALL);
}

static plait_span own_slab(const plait_mesh *mesh, int64_t count)
{
    const plait_position here = plait_mesh_position(mesh);
    if (here.row == PLAIT_NONE)
        return (plait_span){0, 0};
    const int64_t slab = slab_length(mesh, count);
    const int64_t first = slab * (here.row + plait_mesh_rows(mesh) * here.col);
    return (plait_span){plait_least(first, count), plait_least(first + slab, count)};
}

/* Adds the move that gives all ranks each other's slabs of some lists, which are `apart`. */
static void gather_slabs(plait_small_batch *batch, plait_mesh *mesh, double *lists, int64_t length,
                         int count, int64_t apart)
{
    plait_small_batch_add(
        batch,
        plait_wrap(plait_in_slabs(mesh, length, count), PLAIT_DOUBLE,
                   lists + own_slab(mesh, length).first, apart),
        plait_wrap(plait_everywhere(mesh, length, count), PLAIT_DOUBLE, lists, apart));
}

/* ---- One merge ------------------------------------------------------------------------- */

static plait_outline outline_from(plait_outline outline, int64_t first)
{
    return (plait_outline){outline.values + first, outline.top + first, outline.bottom + first};
}

static void copy_column(plait_outline from, int i, plait_outline to, int j)
{
    to.values[j] = from.values[i];
    to.top[j] = from.top[i];
    to.bottom[j] = from.bottom[i];
}

static double value_of_root(const plait_merge *merge, int j)
{
    const plait_point x = plait_root_of(merge, j);
    const double step =
        merge->singular ? x.offset / (x.origin + sqrt(x.origin * x.origin + x.offset)) : x.offset;
    return (x.origin + step) * merge->scale;
}

static void find_roots(solver *s, plait_merge *merge, plait_span mine)
{
    double *squares = s->before_merge.values;
    for (int i = 0; i < merge->pole_count; i++)
        squares[i] = merge->weights[i] * merge->weights[i];
    const plait_poles poles = {merge->pole_count, merge->poles, squares, merge->singular};
    s->converged &= plait_secular_roots(s->kernels, poles, mine, merge->origins, merge->offsets);
}

static void outline_roots(solver *s, plait_merge *merge, plait_span mine)
{
    const plait_outline of_poles = s->before_merge;
    for (int i = 0; i < merge->pole_count; i++)
        copy_column(outline_from(s->outline, merge->first), merge->pole_columns[i], of_poles, i);
    const plait_poles poles = {merge->pole_count, merge->poles, merge->weights, merge->singular};
    for (int j = (int)mine.first; j < mine.end; j++) {
        const plait_vector_sums sums =
            s->kernels->vector_sums(poles, plait_root_of(merge, j), of_poles.top, of_poles.bottom);
        merge->right_factors[j] = 1 / sqrt(sums.squares);
        merge->left_factors[j] = merge->singular ? 1 / sqrt(1 + sums.weighted_squares) : 0;
        s->of_roots.values[j] = value_of_root(merge, j);
        s->of_roots.top[j] = sums.top * merge->right_factors[j];
        s->of_roots.bottom[j] = sums.bottom * merge->right_factors[j];
    }
}

/* Unless the merge is shared, the batchs stay empty. */
static void solve_secular_equation(solver *s, plait_merge *merge, bool shared)
{
    plait_mesh *mesh = s->tree->mesh;
    const int count = merge->pole_count;
    const plait_span mine = shared ? own_slab(mesh, count) : (plait_span){0, count};
    plait_small_batch batch;
    batch.count = 0;

    find_roots(s, merge, mine);
    if (shared)
        gather_slabs(&batch, mesh, merge->origins, count, 2, merge->size);
    plait_job_deliver(s->job, &batch);

    for (int i = (int)mine.first; i < mine.end && plait_job_ok(s->job); i++)
        merge->weights[i] = copysign(plait_exact_weight(s->kernels, merge, i), merge->weights[i]);
    if (shared)
        gather_slabs(&batch, mesh, merge->weights, count, 1, merge->size);
    plait_job_deliver(s->job, &batch);

    outline_roots(s, merge, mine);
    if (shared) {
        gather_slabs(&batch, mesh, merge->right_factors, count, 2, merge->size);
        gather_slabs(&batch, mesh, s->of_roots.values, count, 3, s->tree->order);
    }
    plait_job_deliver(s->job, &batch);
}

/* Interleaves the roots and the deflated columns by value. A null vector stays last. */
static void sort_result(solver *s, plait_merge *merge)
{
    const plait_outline outline = outline_from(s->outline, merge->first), old = s->before_merge;
    const int deflated_count = merge->size - merge->pole_count;
    for (int i = 0; i < deflated_count; i++)
        copy_column(outline, s->deflated[i], old, i);
    for (int column = 0, root = 0, i = 0; column < merge->size; column++) {
        if (root < merge->pole_count &&
            (i == deflated_count - merge->singular || s->of_roots.values[root] < old.values[i])) {
            merge->sources[column] = root;
            copy_column(s->of_roots, root++, outline, column);
        } else {
            merge->sources[column] = ~s->deflated[i];
            copy_column(old, i++, outline, column);
        }
    }
}

static void merge_halves(solver *s, int64_t first, int64_t middle, int64_t end, bool shared)
{
    plait_tree *tree = s->tree;
    const int64_t size = end - first;
    plait_merge merge = {
        .first = first,
        .size = (int)size,
        .left_size = (int)(middle - first),
        .singular = tree->singular,
        .rotations = s->rotations,
        .pole_columns = s->indices,
        .sources = s->indices + size,
        .poles = s->reals,
        .weights = s->reals + size,
        .origins = s->reals + 2 * size,
        .offsets = s->reals + 3 * size,
        .right_factors = s->reals + 4 * size,
        .left_factors = s->reals + 5 * size,
    };
    const plait_coupling coupling = {s->diagonal[middle - 1], s->off_diagonal[middle - 1],
                                     s->epsilon};
    plait_deflate(&merge, coupling, outline_from(s->outline, first), s->before_merge.values,
                  s->deflated);
    if (merge.pole_count > 0)
        solve_secular_equation(s, &merge, shared);
    sort_result(s, &merge);

    if (first < tree->own_rows.end && tree->own_rows.first < end) {
        tree->merges[tree->merge_count++] = merge;
        s->reals += REAL_LISTS * size;
        s->indices += INDEX_LISTS * size;
        s->rotations += merge.rotation_count;
    }
}

/* ---- The tree -------------------------------------------------------------------------- */

/* Solves the columns [first, end), given those of each `unit` of them. */
static void solve(solver *s, int64_t first, int64_t end, int64_t unit, bool shared)
{
    const int64_t units = (end - first + unit - 1) / unit, middle = first + units / 2 * unit;
    if (units <= 1)
        return;
    solve(s, first, middle, unit, shared);
    solve(s, middle, end, unit, shared);
    if (plait_job_ok(s->job))
        merge_halves(s, first, middle, end, shared);
}

/* The changes of rank one add |off_diagonal| to the diagonal on both sides of each cut. */
static void solve_single_columns(solver *s)
{
    for (int64_t i = s->tree->own_rows.first; i < s->tree->own_rows.end; i++) {
        const double before = i > 0 ? fabs(s->off_diagonal[i - 1]) : 0;
        s->outline.values[i] =
            s->tree->singular ? 0 : s->diagonal[i] - before - fabs(s->off_diagonal[i]);
        s->outline.top[i] = 1;
        s->outline.bottom[i] = 1;
    }
}

/* One block, which starts with the merges. It has lists for the merges within a slab, for those
 * above it, and for one that is not kept. */
static bool allocate(solver *s)
{
    plait_tree *tree = s->tree;
    const int64_t n = tree->order, merges = tree->slab + 32;
    const int64_t columns = 3 * n + tree->slab * (ilogb((double)n) + 6);
    const int64_t reals = (3 + SCRATCH_LISTS) * n + REAL_LISTS * columns;
    const size_t bytes = (size_t)merges * sizeof(plait_merge) + (size_t)reals * sizeof(double) +
                         (size_t)columns * sizeof(plait_rotation) +
                         (size_t)(n + INDEX_LISTS * columns) * sizeof(int);
    tree->merges = plait_allocate_lists(s->job, 1, bytes);
    if (!tree->merges)
        return false;
    double *lists = tree->values = (double *)(tree->merges + merges);
    s->outline = (plait_outline){lists, lists + n, lists + 2 * n};
    s->of_roots = outline_from(s->outline, 3 * n);
    s->before_merge = outline_from(s->outline, 6 * n);
    s->reals = lists + (3 + SCRATCH_LISTS) * n;
    s->rotations = (plait_rotation *)(lists + reals);
    s->deflated = (int *)(s->rotations + columns);
    s->indices = s->deflated + n;
    return true;
}

plait_tree plait_tree_shape(plait_array a, bool singular, int64_t n)
{
    plait_mesh *mesh = a.dist.mesh;
    const int64_t order = n + singular;
    return (plait_tree){.mesh = mesh,
                        .singular = singular,
                        .single = a.type == PLAIT_FLOAT || a.type == PLAIT_COMPLEX_FLOAT,
                        .order = order,
                        .slab = slab_length(mesh, order),
                        .own_rows = own_slab(mesh, order)};
}

void plait_tree_solve(plait_job *job, const double *diagonal, const double *off_diagonal,
                      plait_tree *tree)
{
    solver s = {.job = job,
                .tree = tree,
                .kernels = plait_spectral_kernels_select(),
                .diagonal = diagonal,
                .off_diagonal = off_diagonal,
                .epsilon = tree->single ? FLT_EPSILON / 4 : DBL_EPSILON,
                .converged = true};
    if (!allocate(&s))
        return;
    solve_single_columns(&s);
    solve(&s, tree->own_rows.first, tree->own_rows.end, 1, false);

    plait_small_batch batch = {0};
    gather_slabs(&batch, tree->mesh, s.outline.values, tree->order, 3, tree->order);
    plait_job_deliver(job, &batch);
    solve(&s, 0, tree->order, tree->slab, true);
    plait_job_agree(
        job, s.converged ? PLAIT_OK
                         : plait_fail(PLAIT_ERR_NUMERIC, "a secular equation did not converge"));
}

void plait_tree_close(plait_tree *tree)
{
    free(tree->merges);
}

void plait_tree_values(plait_job *job, const plait_tree *tree, int exponent, double *values)
{
    const int64_t n = tree->order - tree->singular;
    for (int64_t i = 0; i < n && tree->values && plait_job_ok(job); i++)
        values[i] = ldexp(tree->values[tree->singular ? n - 1 - i : i], exponent);
    plait_job_share(job, plait_list_on(tree->mesh, PLAIT_DOUBLE, n, values));
}
