/* Setting and searching an array's entries where they lie. */
#include "dist/array.h"

#include <complex.h>
#include <math.h>

/* Local entries that follow each other down a column, globally as well. */
typedef struct stretch {
    int64_t row, col, length;
    byte *data;
    int64_t step;
} stretch;

typedef void visitor(const stretch *entries, void *state);

static void visit_cell(const plait_array *a, const plait_axis axes[2], cell held, visitor *visit,
                       void *state)
{
    const plait_tile tile = plait_cell_tile(a, held);
    const int64_t size = size_of(a->type);
    const int64_t part = held.part[ROW];
    const int64_t cols = plait_axis_count(&axes[COL], held.part[COL]);
    for (int64_t j = 0; j < cols; j++) {
        const int64_t col = plait_axis_global(&axes[COL], held.part[COL], j);
        const int64_t end = clamp64(col - a->lowest_ + 1, 0, a->dist.rows);
        int64_t i = plait_axis_before(&axes[ROW], part, clamp64(col - a->highest_, 0, end));
        for (int64_t row = 0; (row = plait_axis_global(&axes[ROW], part, i)) < end;) {
            const stretch entries = {
                row, col, min64(end, plait_axis_block_end(&axes[ROW], row)) - row,
                (byte *)tile.data + (i * tile.row_stride + j * tile.col_stride) * size,
                tile.row_stride * size};
            visit(&entries, state);
            i += entries.length;
        }
    }
}

static void visit_entries(const plait_array *a, visitor *visit, void *state)
{
    const plait_axis axes[] = {plait_cell_axis(&a->dist, ROW), plait_cell_axis(&a->dist, COL)};
    cell held;
    for (int64_t cursor = 0; plait_next_cell(&a->dist, a->dist.mesh->here, &cursor, &held);)
        visit_cell(a, axes, held, visit, state);
}

/* ---- Filling ---- */

typedef struct constant {
    _Alignas(LARGEST_NUMBER) byte bytes[LARGEST_NUMBER];
    int64_t size;
} constant;

static inline void repeat(const stretch *entries, const byte *value, size_t size)
{
    for (int64_t i = 0; i < entries->length; i++)
        memcpy(entries->data + i * entries->step, value, size);
}

static void set_constant(const stretch *entries, void *state)
{
    const constant value = *(const constant *)state;
    const stretch all = *entries;
    if (value.size == sizeof(float))
        repeat(&all, value.bytes, sizeof(float));
    else if (value.size == sizeof(double))
        repeat(&all, value.bytes, sizeof(double));
    else if (value.size == LARGEST_NUMBER)
        repeat(&all, value.bytes, LARGEST_NUMBER);
    else
        repeat(&all, value.bytes, 1);
}

plait_status plait_fill(plait_array a, plait_scalar value)
{
    TRY(plait_blame(plait_operand_check("a", &a, true), __func__));
    TRY(plait_blame(plait_scalar_check("value", value, a.type), __func__));
    constant stored = {.size = size_of(a.type)};
    plait_scalar_store(value, a.type, stored.bytes);
    if (a.row_major_)
        a = plait_transposed(a);
    /* The indices do not matter, so a share without a band is visited in whole columns. */
    if (dist_is_grid(&a.dist) && !is_trapezoid(&a)) {
        const int64_t rows = plait_local_rows(a.dist);
        const int64_t cols = rows > 0 ? plait_local_cols(a.dist) : 0;
        for (int64_t j = 0; j < cols; j++)
            set_constant(&(stretch){.length = rows,
                                    .data = (byte *)a.data + j * a.col_stride * stored.size,
                                    .step = a.row_stride * stored.size},
                         &stored);
    } else {
        visit_entries(&a, set_constant, &stored);
    }
    return PLAIT_OK;
}

typedef struct callback {
    plait_setter *set;
    void *user;
} callback;

static void call_setter(const stretch *entries, void *state)
{
    const callback *const given = state;
    for (int64_t i = 0; i < entries->length; i++)
        given->set(entries->row + i, entries->col, entries->data + i * entries->step, given->user);
}

plait_status plait_fill_with(plait_array a, plait_setter *set, void *user)
{
    TRY(plait_blame(plait_operand_check("a", &a, true), __func__));
    if (!set)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: set is NULL", __func__);
    visit_entries(&a, call_setter, &(callback){set, user});
    return PLAIT_OK;
}

/* ---- The largest entry ---- */

typedef struct candidate {
    plait_entry entry;
    uint64_t exact; /* the magnitude of a 64-bit integer, which a double would round */
} candidate;

typedef struct finder {
    candidate best;
    plait_type type;
} finder;

static bool beats(const candidate *a, const candidate *b)
{
    const double mine = a->entry.magnitude;
    const double theirs = b->entry.magnitude;
    if (a->entry.row < 0 || b->entry.row < 0)
        return b->entry.row < 0;
    if (isnan(mine) != isnan(theirs))
        return isnan(mine);
    if (mine < theirs || mine > theirs)
        return mine > theirs;
    if (a->exact != b->exact)
        return a->exact > b->exact;
    return a->entry.col != b->entry.col ? a->entry.col < b->entry.col : a->entry.row < b->entry.row;
}

static void keep_better(void *record, const void *other, void *unused)
{
    (void)unused;
    if (beats(other, record))
        *(candidate *)record = *(const candidate *)other;
}

static void search(const stretch *entries, void *state)
{
    finder *const self = state;
    for (int64_t i = 0; i < entries->length; i++) {
        const byte *const entry = entries->data + i * entries->step;
        const plait_scalar value = plait_scalar_load(self->type, entry);
        const double bound = fabs(creal(value)) + fabs(cimag(value));
        if (bound < self->best.entry.magnitude)
            continue;
        const double modulus = isnan(bound) || cimag(value) == 0 ? bound : cabs(value);
        int64_t whole = 0;
        if (self->type == PLAIT_INT64)
            memcpy(&whole, entry, sizeof whole);
        const candidate next = {{entries->row + i, entries->col, value, modulus},
                                whole < 0 ? -(uint64_t)whole : (uint64_t)whole};
        keep_better(&self->best, &next, NULL);
    }
}

static void list_array(signature *fields, const void *array)
{
    plait_array_list(fields, "a", array);
}

plait_status plait_find_largest(plait_array a, plait_entry *largest)
{
    finder self = {{.entry = {.row = -1, .col = -1}}, a.type};
    TRY(plait_blame(plait_mesh_check(dist_mesh(&a.dist)), __func__));
    const group *const members = &a.dist.mesh->members;
    if (members->me != PLAIT_NONE) {
        plait_status verdict = plait_operand_check("a", &a, false);
        if (verdict == PLAIT_OK && (!largest || kind_of(a.type) == KIND_OPAQUE))
            verdict = plait_fail(PLAIT_ERR_ARGUMENT, "%s",
                                 largest ? "opaque elements and bytes have no magnitude"
                                         : "largest is NULL");
        TRY(plait_agree_on(members, &(collective_call){__func__, verdict, list_array, &a, 0},
                           NULL));
        visit_entries(&a, search, &self);
        candidate spare;
        TRY(plait_blame(
            plait_group_merge(members, keep_better, sizeof spare, &self.best, &spare, NULL),
            __func__));
    }
    if (a.conjugated_)
        self.best.entry.value = conj(self.best.entry.value);
    if (largest)
        *largest = self.best.entry;
    return PLAIT_OK;
}
