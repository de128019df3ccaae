/* The moves that are studied on many ranks. A rank's share keeps its size as the mesh grows. */
#ifndef BENCH_SCALE_CASES_H
#define BENCH_SCALE_CASES_H

#include "copy/move_kind.h"

typedef struct scale_case {
    const char *name;
    plait_dist src, dst;
    plait_op op;
} scale_case;

enum { SCALE_CASES = 12 };

/* The mesh is square. Each rank holds about side x side entries of a matrix. */
static inline scale_case scale_case_at(int index, plait_mesh *mesh, int64_t side)
{
    const int64_t n = side * plait_mesh_rows(mesh);
    const plait_template t = {mesh, 4};
    const plait_dist matrix = plait_block_cyclic(mesh, n, n, 8, 8, 0, 0);
    const plait_dist vectors = plait_multivector(t, n, side, 0);
    const plait_dist in_each_col = plait_projected(t, PLAIT_ONTO_COL, PLAIT_ALL, n, side, 0);
    const plait_dist scalars = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 16, 1);
    const plait_dist finer = plait_block_cyclic(mesh, n, n, 2, 2, 0, 0);
    const plait_dist coprime = plait_block_cyclic(mesh, n, n, 5, 5, 0, 0);
    const plait_dist misaligned = plait_multivector(t, n, side, 6);
    const plait_dist in_one_col = plait_projected(t, PLAIT_ONTO_COL, 0, n, side, 0);
    const int64_t slab = ceil_div(n, plait_mesh_size(mesh));
    const plait_dist row_slabs = plait_multivector((plait_template){mesh, slab}, n, n, 0);
    const plait_dist col_slabs = plait_dist_transposed(row_slabs);
    const scale_case cases[SCALE_CASES] = {
        {"transpose", plait_dist_transposed(matrix), matrix, PLAIT_REPLACE},
        {"block 8 to 2", matrix, finer, PLAIT_REPLACE},
        {"block 8 to 5", matrix, coprime, PLAIT_REPLACE},
        {"panel broadcast", in_one_col, in_each_col, PLAIT_REPLACE},
        {"allgather", vectors, in_each_col, PLAIT_REPLACE},
        {"misaligned allgather", misaligned, in_each_col, PLAIT_REPLACE},
        {"reduce-scatter", in_each_col, vectors, PLAIT_SUM},
        {"panel reduce", in_each_col, in_one_col, PLAIT_SUM},
        {"panel allreduce", in_each_col, in_each_col, PLAIT_SUM},
        {"allreduce of 16", scalars, scalars, PLAIT_SUM},
        {"row to column slabs", row_slabs, col_slabs, PLAIT_REPLACE},
        {"matrix to one rank", matrix, plait_multiscalar(mesh, 0, 0, n, n), PLAIT_REPLACE}};
    return cases[index];
}

/* One rank's plan, as between nodes; NULL without memory. */
static inline move_plan *scale_plan(const scale_case *which, int rank, bool exchange_only)
{
    const plait_move move = {plait_array_blank(which->src, PLAIT_DOUBLE),
                             plait_array_blank(which->dst, PLAIT_DOUBLE), 1, 0, which->op};
    plan_conditions conditions = {plait_get_options(NULL), rank,
                                  .ranks = plait_mesh_size(which->dst.mesh)};
    conditions.options.exchange_only = exchange_only;
    move_plan *plan = NULL;
    (void)plait_moves_plan_offline(1, &move, &conditions, &plan);
    return plan;
}

#endif
