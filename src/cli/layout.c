#include "cli/layout.h"

#include "cli/job.h"

#include <inttypes.h>
#include <plait/notation.h>

enum { MOST_CELLS = 1 << 22, USUAL_RANKS = 4 };
#define MOST_ENTRIES (INT64_C(1) << 62U)

/* ---- Distributions ---- */

static plait_status check_lengths(layout_spec *spec)
{
    for (int k = ROW; k <= COL; k++) {
        const axis_spec *const axis = &spec->axes[k];
        if (axis->form != IN_PIECES)
            continue;
        const int64_t sum = ((const int64_t *)axis->cuts.items)[axis->parts.count];
        if (sum != spec->shape[k])
            return at_place(spec, axis->place,
                            plait_fail(PLAIT_ERR_ARGUMENT,
                                       "the lengths add up to %" PRId64
                                       ", but the number of %s is %" PRId64,
                                       sum, k == ROW ? "rows" : "columns", spec->shape[k]));
    }
    return PLAIT_OK;
}

static plait_axis make_axis(const layout *self, int along)
{
    const axis_spec *const axis = &self->spec.axes[along];
    const int64_t length = self->spec.shape[along];
    if (axis->form == IN_SLABS)
        return plait_slabs(self->mesh, axis->over, length);
    if (axis->form == IN_PIECES) {
        int *const parts = axis->parts.items;
        const int count = (int)plait_over_parts(self->mesh, axis->over);
        for (int64_t i = 0; i < axis->parts.count; i++)
            if (parts[i] == NEXT_PART)
                parts[i] = i == 0 ? 0 : (parts[i - 1] + 1) % count;
        return plait_cut(self->mesh, axis->over, axis->parts.count, axis->cuts.items, parts);
    }
    if (axis->first_block == 0 && axis->first_part == 0)
        return plait_cyclic(axis->over, length, axis->block, axis->align);
    return plait_cyclic_from(axis->over, length, axis->block,
                             axis->first_block ? axis->first_block : axis->block,
                             (int)axis->first_part);
}

static plait_dist make_dist(const layout *self)
{
    const layout_spec *const spec = &self->spec;
    const axis_spec *const axes = spec->axes;
    const plait_template t = {self->mesh, axes[ROW].block};
    const int64_t m = spec->shape[ROW];
    const int64_t n = spec->shape[COL];
    if (self->boxes) {
        const plait_tensor whole = plait_tensor_blank(self->boxes, PLAIT_BYTE);
        return plait_tensor_dist(&whole);
    }
    switch (spec->kind) {
    case MULTIVECTOR:
        return plait_multivector(t, m, n, axes[ROW].align);
    case PROJECTED:
        return plait_projected(t, spec->onto, spec->owner[0], m, n, axes[ROW].align);
    case MATRIX:
        return plait_matrix(t, m, n, axes[ROW].align, axes[COL].align);
    case MULTISCALAR:
        return plait_multiscalar(self->mesh, spec->owner[MESH_ROW], spec->owner[MESH_COL], m, n);
    case TILES:
        return plait_tiled(self->mesh, axes[ROW].parts.count, axes[ROW].cuts.items,
                           axes[COL].parts.count, axes[COL].cuts.items, spec->tile_owners.items);
    default:
        return plait_layout(self->mesh, make_axis(self, ROW), make_axis(self, COL),
                            spec->owner[MESH_ROW], spec->owner[MESH_COL]);
    }
}

static plait_array apply_view(const view_spec *view, plait_array a)
{
    if (view->kind == WINDOW)
        return plait_view(a, view->corner[ROW], view->corner[COL], view->shape[ROW],
                          view->shape[COL]);
    if (view->kind == PERMUTATION && view->order[ROW] == ROW)
        return a;
    return view->kind == DIAGONAL ? plait_diagonal(a, 0) : plait_transposed(a);
}

plait_array layout_view(const layout *self, plait_array stored)
{
    const view_spec *const views = self->spec.views.items;
    for (int64_t i = 0; i < self->spec.views.count; i++)
        stored = apply_view(&views[i], stored);
    return stored;
}

static plait_status make_views(layout *self)
{
    const view_spec *const views = self->spec.views.items;
    plait_array a = plait_array_blank(self->stored, PLAIT_BYTE);
    for (int64_t i = 0; i < self->spec.views.count; i++) {
        const int64_t *const order = views[i].order;
        const bool permutes = order[ROW] + order[COL] == views[i].axis_count - 1;
        if (views[i].axis_count > 2 || (views[i].kind == PERMUTATION && !permutes))
            return at_place(&self->spec, views[i].place,
                            plait_fail(PLAIT_ERR_ARGUMENT, "a matrix has just the axes 0 and 1"));
        a = apply_view(&views[i], a);
        TRY(at_place(&self->spec, views[i].place, plait_array_check(a)));
    }
    self->dist = a.dist;
    return PLAIT_OK;
}

/* ---- Shares ---- */

int64_t layout_cells(const layout *self)
{
    if (is_tensor(self) || dist_is_grid(&self->dist))
        return 1;
    return plait_cell_axis(&self->dist, ROW).parts_ * plait_cell_axis(&self->dist, COL).parts_;
}

static bool count_box(int rank, const box *held, void *shares)
{
    ((int64_t *)shares)[rank] = box_entries(held);
    return true;
}

static void count_cells(layout *self)
{
    const plait_dist *const dist = &self->dist;
    const plait_axis rows = plait_cell_axis(dist, ROW);
    const plait_axis cols = plait_cell_axis(dist, COL);
    for (int64_t i = 0; i < rows.parts_ * cols.parts_; i++) {
        const cell each = {{i % rows.parts_, i / rows.parts_}};
        const int64_t entries =
            plait_axis_count(&rows, each.part[ROW]) * plait_axis_count(&cols, each.part[COL]);
        if (entries == 0)
            continue;
        const coords holders = plait_cell_holders(dist, each);
        for (int k = 0; k < scope_size(self->mesh, holders); k++)
            self->shares[mesh_rank_at(self->mesh, scope_member(self->mesh, holders, k))] += entries;
    }
}

static plait_status check_limits(const layout *self)
{
    const plait_dist *const dist = &self->dist;
    const int duplicates = plait_dist_duplicates(dist);
    if (capped_product(capped_product(dist->rows, dist->cols), duplicates) > MOST_ENTRIES)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the ranks would hold more than 2^62 entries");
    if (!dist_is_grid(dist) && capped_product(layout_cells(self), duplicates) > MOST_CELLS)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "the ranks would hold more than 2^22 separate pieces");
    return PLAIT_OK;
}

balance layout_balance(const layout *self)
{
    const group *const members = &self->mesh->members;
    balance found = {.smallest = INT64_MAX, .largest = -1};
    int64_t total = 0;
    for (int i = 0; i < members->size; i++) {
        const int64_t share = self->shares[group_rank(members, i)];
        if (share > found.largest) {
            found.largest = share;
            found.fullest_rank = group_rank(members, i);
        }
        found.smallest = min64(found.smallest, share);
        found.empty_ranks += share == 0;
        total += share;
    }
    found.mean = (double)total / members->size;
    return found;
}

coords layout_holders(const layout *self, int64_t row, int64_t col)
{
    const plait_position owner = plait_locate(self->dist, row, col).owner;
    return (coords){{self->mesh->extent[MESH_ROW] == 1 ? 0 : owner.row,
                     self->mesh->extent[MESH_COL] == 1 ? 0 : owner.col}};
}

/* ---- Reading ---- */

static plait_status make_matrix(layout *self)
{
    layout_spec *const spec = &self->spec;
    TRY(check_lengths(spec));
    self->stored = make_dist(self);
    TRY(at_place(spec, spec->place, plait_dist_check(self->stored)));
    TRY(make_views(self));
    TRY(at_place(spec, spec->text, check_limits(self)));
    self->entries = self->dist.rows * self->dist.cols;
    return PLAIT_OK;
}

static size_t write_name(const layout *self, char *text, size_t size)
{
    return (size_t)(is_tensor(self) ? plait_tensor_describe(self->tensor, text, size)
                                    : plait_dist_describe(self->dist, text, size));
}

static plait_status build(layout *self)
{
    layout_spec *const spec = &self->spec;
    if (spec->kind >= BLOCK)
        TRY(make_boxes(self));
    else if (is_tensor(self))
        return at_place(spec, spec->place,
                        plait_fail(PLAIT_ERR_ARGUMENT,
                                   "an array of %d axes lies in slabs, pencils, bricks or boxes",
                                   spec->axis_count));
    TRY(is_tensor(self) ? make_tensor(self) : make_matrix(self));

    const size_t size = write_name(self, NULL, 0) + 1;
    self->name = plait_pool_take(&spec->memory, 1, size);
    self->shares = plait_pool_take(&spec->memory, self->mesh->comm_size, sizeof *self->shares);
    if (!self->name || !self->shares)
        return plait_no_memory("the layout");
    write_name(self, self->name, size);
    const box whole = tensor_whole(&self->tensor);
    if (is_tensor(self))
        plait_tensor_visit(&self->tensor, &whole, count_box, self->shares);
    else
        count_cells(self);
    return PLAIT_OK;
}

static plait_status make_mesh(layout *self, bool in_job, int comm_size)
{
    const mesh_spec *const wanted = &self->spec.mesh;
    const int rows = wanted->extent[MESH_ROW];
    const int cols = wanted->extent[MESH_COL];
    if (!in_job) {
        self->mesh = plait_mesh_offline(comm_size, 0, rows, cols, wanted->order, wanted->ranks);
        return self->mesh ? PLAIT_OK : plait_no_memory("the mesh");
    }
    if (rows == 0)
        return plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &self->mesh);
    if (wanted->highest_rank >= comm_size)
        return at_place(&self->spec, wanted->place,
                        plait_fail(PLAIT_ERR_ARGUMENT,
                                   "the mesh needs %d ranks, but this job has %d; start it with "
                                   "mpirun -n %d",
                                   wanted->highest_rank + 1, comm_size, wanted->highest_rank + 1));
    int *const ranks = plait_pool_take(&self->spec.memory, rows * cols, sizeof *ranks);
    TRY(shared_status(ranks ? PLAIT_OK : plait_no_memory("the ranks")));
    for (int i = 0; ranks && i < rows * cols; i++)
        ranks[i] = wanted->ranks ? wanted->ranks[i] : i;
    return plait_mesh_create_on(MPI_COMM_WORLD, rows, cols, wanted->order, ranks, &self->mesh);
}

/* After the views. Returns the number of axes, of which a vector has two. */
static int shape_of(const layout *self, int64_t *shape)
{
    shape[ROW] = self->dist.rows;
    shape[COL] = self->dist.cols;
    if (is_tensor(self))
        memcpy(shape, self->tensor.lengths, sizeof self->tensor.lengths);
    return is_tensor(self) ? self->tensor.axes : 2;
}

static caption shape_in_words(const layout *self)
{
    int64_t shape[MOST_AXES];
    return plait_numbers_caption(shape_of(self, shape), shape, "x");
}

/* If its one view reorders the axes, the target is stored with the shape that this turns right. */
static void take_shape(layout_spec *spec, const layout *source)
{
    const view_spec *const only = spec->views.count == 1 ? spec->views.items : NULL;
    int64_t shape[MOST_AXES];
    const int axes = shape_of(source, shape);
    spec->axis_count = axes == 2 && shape[COL] == 1 && !only ? source->spec.axis_count : axes;
    memcpy(spec->shape, shape, (size_t)axes * sizeof *shape);
    for (int k = 0; only && k < axes; k++)
        if (only->kind == TRANSPOSE || only->kind == PERMUTATION)
            spec->shape[only->kind == TRANSPOSE ? axes - 1 - k : only->order[k]] = shape[k];
}

static plait_status build_target(layout *self, const layout *source)
{
    if (!self->spec.has_shape)
        take_shape(&self->spec, source);
    TRY(build(self));
    int64_t shapes[2][MOST_AXES] = {{0}};
    if (shape_of(self, shapes[0]) == shape_of(source, shapes[1]) &&
        memcmp(shapes[0], shapes[1], sizeof *shapes) == 0)
        return PLAIT_OK;
    return at_place(&self->spec, self->spec.text,
                    plait_fail(PLAIT_ERR_ARGUMENT, "the target is %s, but the source is %s",
                               shape_in_words(self).text, shape_in_words(source).text));
}

/* Outside a job, a layout without a mesh is on as many ranks as it names, or else on a few. */
static void assume_mesh(layout_spec *spec)
{
    int64_t ranks = spec->part_count > 0 ? 1 : spec->boxes.count;
    for (int k = 0; k < spec->part_count; k++)
        ranks = capped_product(ranks, spec->parts[k]);
    const int size = ranks < 1 || ranks > MOST_RANKS ? USUAL_RANKS : (int)ranks;
    const int rows = near_square_rows(size);
    spec->mesh = (mesh_spec){{rows, size / rows}, PLAIT_COL_MAJOR, .highest_rank = size - 1};
}

static plait_status parse_all(int count, char *const *texts, bool in_job, layout *read)
{
    TRY(parse_layout(texts[0], false, &read[0].spec));
    if (!in_job && read[0].spec.mesh.extent[MESH_ROW] == 0)
        assume_mesh(&read[0].spec);
    return count > 1 ? parse_layout(texts[1], true, &read[1].spec) : PLAIT_OK;
}

/* Ends a step that a rank takes alone, so that none goes on to make a mesh without the others. */
static plait_status together(bool in_job, plait_status own)
{
    return in_job ? shared_status(own) : own;
}

plait_status read_layouts(int count, char *const *texts, bool in_job, layout *read)
{
    TRY(together(in_job, parse_all(count, texts, in_job, read)));
    int comm_size = 1;
    for (int i = 0; i < count; i++)
        comm_size = (int)max64(comm_size, read[i].spec.mesh.highest_rank + 1);
    if (in_job)
        MPI_Comm_size(MPI_COMM_WORLD, &comm_size);
    TRY(make_mesh(&read[0], in_job, comm_size));
    TRY(together(in_job, build(&read[0])));
    if (count == 1)
        return PLAIT_OK;
    if (read[1].spec.mesh.extent[MESH_ROW] > 0) {
        TRY(make_mesh(&read[1], in_job, comm_size));
    } else {
        read[1].mesh = read[0].mesh;
        plait_mesh_retain(read[1].mesh);
    }
    return together(in_job, build_target(&read[1], &read[0]));
}

void free_layout(layout *self)
{
    plait_boxes_free(self->boxes);
    plait_mesh_free(self->mesh);
    plait_pool_free(&self->spec.memory);
}
