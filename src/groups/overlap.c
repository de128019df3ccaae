#include "groups/overlap.h"

#include "dist/runs.h"
#include "mesh/mesh.h"

/* Bounds on the work, each a few tenths of a second, and on the pairs that are remembered. */
enum { MOST_RUNS = 1 << 21, MOST_VISITS = 1 << 28, MOST_REMEMBERED = 1 << 21 };

typedef struct partner {
    int64_t part, indices;
} partner;

/* The parts of the source's axis that one part of the target's meets. */
typedef struct partners {
    const partner *items;
    int64_t count;
} partners;

/* A cell of the target, in the chain of those of one place. */
typedef struct need {
    cell wanted;
    const struct need *next;
} need;

typedef struct place_record {
    const need *needs;
    edges remembered;
    bool is_remembered;
} place_record;

struct overlap {
    pool *memory;
    partners *tables[2];
    place_record *places;
    /* For each cell of the source, its `duplicates` ranks; PLAIT_NONE if not in the target. */
    int *holders;
    int64_t source_height;
    int duplicates;
    bool one_cell_each; /* so a place meets each rank at most once */
    edge *scratch;
    int *index_of; /* where each rank is in the scratch, if it is */
    int64_t visits, remembered;
    bool complete, starved;
};

static bool meet_part(overlap *self, const plait_axis axes[2], int64_t part, partners *found,
                      int64_t *runs)
{
    pool passing = {0};
    meeting met = {0};
    partner *const items = plait_axes_meet(axes, TARGET, part, &passing, &met)
                               ? plait_pool_take(self->memory, met.count, sizeof *items)
                               : NULL;
    for (int64_t i = 0; items && i < met.count; i++) {
        items[i] = (partner){met.lists[i].part, met.lists[i].size};
        *runs += met.lists[i].count;
    }
    *found = (partners){items, met.count};
    plait_pool_free(&passing);
    return items != NULL;
}

static int64_t pieces_of(const plait_axis *axis)
{
    return axis->cuts_ ? plait_piece_count(axis) : 0;
}

static bool tabulate(overlap *self, const plait_axis *from, const plait_axis *to, partners **table)
{
    const plait_axis axes[] = {*from, *to};
    const int64_t allowed = MOST_RUNS + pieces_of(from) + pieces_of(to);
    int64_t runs = plait_blocks_in_period(from, to) / to->parts_;
    *table = plait_pool_take(self->memory, to->parts_, sizeof **table);
    for (int64_t part = 0; *table && part < to->parts_; part++) {
        if (runs > allowed)
            self->complete = false;
        else if (!meet_part(self, axes, part, &(*table)[part], &runs))
            return false;
    }
    return *table != NULL;
}

static int64_t cells_of(const plait_dist *dist)
{
    return dist->axis_[ROW].parts_ * dist->axis_[COL].parts_;
}

/* Writes the numbers, in `target`, of the ranks that hold the index-th cell. */
static cell list_holders(const plait_dist *dist, int64_t index, const plait_mesh *target,
                         int *numbers)
{
    const cell which = {{index % dist->axis_[ROW].parts_, index / dist->axis_[ROW].parts_}};
    const coords holders = plait_cell_holders(dist, which);
    for (int i = 0; i < scope_size(dist->mesh, holders); i++) {
        const int rank = mesh_rank_at(dist->mesh, scope_member(dist->mesh, holders, i));
        numbers[i] = number_at(target, mesh_coords_of(target, rank));
    }
    return which;
}

static bool list_cells(overlap *self, const plait_dist *src, const plait_dist *dst)
{
    const int copies = plait_dist_duplicates(dst);
    self->holders = plait_pool_take(self->memory, cells_of(src) * self->duplicates, sizeof(int));
    int *const places = plait_pool_take(self->memory, copies, sizeof *places);
    need *unused = plait_pool_take(self->memory, cells_of(dst) * copies, sizeof *unused);
    if (!self->holders || !places || !unused)
        return false;
    for (int64_t i = 0; i < cells_of(src); i++)
        list_holders(src, i, dst->mesh, &self->holders[i * self->duplicates]);
    for (int64_t i = 0; i < cells_of(dst); i++) {
        const cell wanted = list_holders(dst, i, dst->mesh, places);
        for (int copy = 0; copy < copies; copy++) {
            place_record *const place = &self->places[places[copy]];
            *unused = (need){wanted, place->needs};
            place->needs = unused++;
        }
    }
    return true;
}

overlap *plait_overlap_create(const plait_dist *src, const plait_dist *dst, pool *memory)
{
    const int size = mesh_size(dst->mesh);
    overlap *const self = plait_pool_take(memory, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (overlap){.memory = memory,
                      .places = plait_pool_take(memory, size, sizeof *self->places),
                      .source_height = src->axis_[ROW].parts_,
                      .duplicates = plait_dist_duplicates(src),
                      .one_cell_each = dist_is_grid(src) && dist_is_grid(dst),
                      .scratch = plait_pool_take(memory, size, sizeof *self->scratch),
                      .index_of = plait_pool_take(memory, size, sizeof *self->index_of),
                      .complete = true};
    bool made = self->places && self->scratch && self->index_of && list_cells(self, src, dst);
    for (int k = ROW; k <= COL; k++)
        made = made && tabulate(self, &src->axis_[k], &dst->axis_[k], &self->tables[k]);
    return made ? self : NULL;
}

/* Adds to the `count` edges in the scratch, and returns how many there are then. */
static int add_edge(const overlap *self, int count, int rank, int64_t weight)
{
    if (rank == PLAIT_NONE)
        return count;
    if (!self->one_cell_each) {
        const int index = self->index_of[rank];
        if (index < count && self->scratch[index].rank == rank) {
            self->scratch[index].weight += weight;
            return count;
        }
        self->index_of[rank] = count;
    }
    self->scratch[count] = (edge){weight, rank};
    return count + 1;
}

static int add_cell(overlap *self, int count, cell wanted)
{
    const partners rows = self->tables[ROW][wanted.part[ROW]];
    const partners cols = self->tables[COL][wanted.part[COL]];
    const int duplicates = self->duplicates;
    self->visits += rows.count * cols.count * duplicates;
    if (self->visits > MOST_VISITS) {
        self->complete = false;
        return count;
    }
    const overlap fixed = *self; /* which writing to the scratch cannot change */
    for (const partner *col = cols.items; col < cols.items + cols.count; col++)
        for (int i = 0; i < duplicates; i++) {
            const int *const holders =
                &fixed.holders[col->part * fixed.source_height * duplicates + i];
            for (const partner *row = rows.items; row < rows.items + rows.count; row++)
                count = add_edge(&fixed, count, holders[row->part * duplicates],
                                 row->indices * col->indices);
        }
    return count;
}

edges plait_overlap_edges(void *graph, int place)
{
    overlap *const self = graph;
    place_record *const known = &self->places[place];
    if (known->is_remembered)
        return known->remembered;
    int count = 0;
    for (const need *each = known->needs; each; each = each->next)
        count = add_cell(self, count, each->wanted);
    /* Only sums over tiles cost more to make again than to read. */
    if (self->one_cell_each || self->remembered + count > MOST_REMEMBERED)
        return (edges){self->scratch, count};
    edge *const kept = plait_pool_take(self->memory, count, sizeof *kept);
    if (!kept) {
        self->starved = true;
        return (edges){self->scratch, count};
    }
    self->remembered += count;
    known->remembered = (edges){memcpy(kept, self->scratch, (size_t)count * sizeof *kept), count};
    known->is_remembered = true;
    return known->remembered;
}

bool plait_overlap_is_complete(const overlap *self)
{
    return self->complete;
}

bool plait_overlap_starved(const overlap *self)
{
    return self->starved;
}
