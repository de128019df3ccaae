/* The time that relabelling takes for meshes of thousands of ranks, and what it saves. */
#include "harness/harness.h"
#include "mesh/mesh.h"

#include <stdlib.h>

typedef struct pair {
    plait_dist src, dst;
    int *members;
    plait_relabelling outcome;
} pair;

enum { N = 1000000 };

static void same_layout(plait_mesh *from, plait_mesh *to, pair *p)
{
    p->src = plait_block_cyclic(from, N, N, 64, 64, 0, 0);
    p->dst = plait_dist_on(p->src, to);
}

static void nested_blocks(plait_mesh *from, plait_mesh *to, pair *p)
{
    p->src = plait_block_cyclic(from, N, N, 32, 32, 0, 0);
    p->dst = plait_block_cyclic(to, N, N, 128, 128, 0, 0);
}

static void unrelated_blocks(plait_mesh *from, plait_mesh *to, pair *p)
{
    p->src = plait_block_cyclic(from, N, N, 37, 37, 0, 0);
    p->dst = plait_block_cyclic(to, N, N, 250, 250, 0, 0);
}

static plait_dist in_slabs(plait_mesh *mesh, int64_t rows, int64_t cols)
{
    return plait_layout(mesh, plait_slabs(mesh, PLAIT_OVER_ALL, rows), plait_whole(cols), PLAIT_ALL,
                        PLAIT_ALL);
}

static void slabs_to_blocks(plait_mesh *from, plait_mesh *to, pair *p)
{
    p->src = in_slabs(from, N, N);
    p->dst = plait_block_cyclic(to, N, N, 64, 64, 0, 0);
}

static void elements_to_slabs(plait_mesh *from, plait_mesh *to, pair *p)
{
    p->src = plait_multivector((plait_template){from, 1}, 1000L * N, 1, 0);
    p->dst = in_slabs(to, 1000L * N, 1);
}

static void random_tiles(plait_mesh *from, plait_mesh *to, pair *p)
{
    const int side = 4 * plait_mesh_rows(from);
    int64_t *const cuts = bench_allocate((size_t)(side + 1) * sizeof *cuts);
    int *const owners = bench_allocate((size_t)(side * side) * sizeof *owners);
    uint64_t seed = 1;
    for (int i = 1; i <= side; i++)
        cuts[i] = cuts[i - 1] + 1 + (int64_t)(bench_random(&seed) % 2000);
    for (int i = 0; i < side * side; i++)
        owners[i] = (int)(bench_random(&seed) % (uint64_t)plait_mesh_size(from));
    p->src = plait_tiled(from, side, cuts, side, cuts, owners);
    p->dst = plait_block_cyclic(to, cuts[side], cuts[side], 2000, 2000, 0, 0);
    free(cuts);
    free(owners);
}

static const struct {
    const char *name;
    void (*make)(plait_mesh *from, plait_mesh *to, pair *p);
} kinds[] = {{"same layout", same_layout},
             {"block 32 to 128", nested_blocks},
             {"block 37 to 250", unrelated_blocks},
             {"slabs to block 64", slabs_to_blocks},
             {"block 1 to slabs", elements_to_slabs},
             {"tiles to block 2000", random_tiles}};

static void relabel(void *state)
{
    pair *const p = state;
    bench_must(plait_relabel(p->src, p->dst, PLAIT_DOUBLE, p->members, &p->outcome));
}

/* The proposed order must cost what was promised. */
static bool keeps_its_promise(void *state)
{
    const pair *const p = state;
    const plait_mesh *const old = p->dst.mesh;
    plait_mesh *const mesh = plait_mesh_offline(mesh_size(old), 0, plait_mesh_rows(old),
                                                plait_mesh_cols(old), old->order, p->members);
    plait_relabelling again;
    bench_must(plait_relabel(p->src, plait_dist_on(p->dst, mesh), PLAIT_DOUBLE, NULL, &again));
    plait_mesh_free(mesh);
    return again.bytes_before == p->outcome.bytes_after;
}

static void race(size_t kind, int side)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%s, %d ranks", kinds[kind].name, side * side);
    const bench_case which = {"relabel", name, 0};
    if (!bench_wanted(which))
        return;
    pair p = {.members = bench_allocate((size_t)(side * side) * sizeof(int))};
    kinds[kind].make(plait_mesh_offline(side * side, 0, side, side, PLAIT_ROW_MAJOR, NULL),
                     plait_mesh_offline(side * side, 0, side, side, PLAIT_COL_MAJOR, NULL), &p);
    bench_contestant alone = {.name = "relabel",
                              .role = BENCH_PLAIT,
                              .state = &p,
                              .run = relabel,
                              .check = keeps_its_promise};
    bench_race(which, &alone, 1);
    bench_note(which, alone.name, p.outcome.exact ? "share saved, at best" : "share saved",
               1 - (double)p.outcome.bytes_after / (double)p.outcome.bytes_before);
    free(p.members);
    plait_mesh_free(p.src.mesh);
    plait_mesh_free(p.dst.mesh);
}

int main(int argc, char **argv)
{
    bench_begin(argc, argv, NULL, 0);
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        race(kind, 32);
        race(kind, 100);
    }
    return bench_end();
}
