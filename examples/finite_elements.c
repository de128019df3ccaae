/*
 * Assembles the stiffness matrix K of Laplace's equation from bilinear elements on the unit
 * square, whose boundary nodes are fixed. Each rank computes some elements, and need not know who
 * holds their entries. Then each fetches two rows of K, to check for the harmonic u = x y that K u
 * is 0 at an inner node, and u at a fixed one.
 */
#include "must.h"

#include <math.h>

enum { CELLS = 24, SIDE = CELLS + 1, NODES = SIDE * SIDE };

/* Six times the matrix of a square element, with its corners taken anticlockwise. */
static const double element[4 * 4] = {4, -1, -2, -1, -1, 4, -1, -2, -2, -1, 4, -1, -1, -2, -1, 4};

static bool is_fixed(int64_t node)
{
    return node % SIDE == 0 || node % SIDE == CELLS || node / SIDE == 0 || node / SIDE == CELLS;
}

static void fix_nodes(plait_assembly *assembly, const int64_t *nodes)
{
    const double one = 1;
    for (int i = 0; i < 4; i++)
        if (is_fixed(nodes[i])) {
            plait_indices node = plait_range(nodes[i], 1);
            must(plait_assembly_set(assembly, node, node, 1, &one, 1));
        }
}

static void assemble(plait_array k, int rank, int ranks)
{
    plait_assembly *assembly = NULL;
    must(plait_assembly_open(k, &assembly));
    for (int cell = rank; cell < CELLS * CELLS; cell += ranks) {
        int64_t first = cell / CELLS * SIDE + cell % CELLS;
        int64_t nodes[] = {first, first + 1, first + SIDE + 1, first + SIDE};
        int64_t rows[4];
        for (int i = 0; i < 4; i++)
            rows[i] = is_fixed(nodes[i]) ? PLAIT_SKIP : nodes[i];
        must(plait_assembly_add(assembly, plait_list(4, rows), plait_list(4, nodes), 1.0 / 6,
                                element, 4));
        fix_nodes(assembly, nodes);
    }
    must(plait_assembly_close(assembly));
}

static double u_at(int64_t node)
{
    int64_t x = node % SIDE, y = node / SIDE;
    return (double)(x * y) / (CELLS * CELLS);
}

/* How far a node's row is from what it should be. */
static double error_at(plait_array k, int64_t node)
{
    double row[NODES];
    plait_assembly *assembly = NULL;
    must(plait_assembly_open(k, &assembly));
    must(plait_assembly_get(assembly, plait_range(node, 1), plait_range(0, NODES), 1, 0, row, 1));
    must(plait_assembly_close(assembly)); /* now the row is there */

    double residual = 0;
    for (int64_t j = 0; j < NODES; j++)
        residual += row[j] * u_at(j);
    if (is_fixed(node))
        return fabs(residual - u_at(node)) + fabs(row[node] - 1);
    return fabs(residual) + fabs(row[node] - 8.0 / 3);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    int rank = plait_mesh_rank(mesh);

    plait_array k;
    must(
        plait_array_create(plait_block_cyclic(mesh, NODES, NODES, 16, 16, 0, 0), PLAIT_DOUBLE, &k));
    assemble(k, rank, plait_mesh_size(mesh));

    int64_t node = (SIDE + 1) * (1 + rank % (CELLS - 1));
    double error = error_at(k, node);
    error += error_at(k, node - node % SIDE + CELLS);
    printf("rank %d finds an error of %.1e in row %ld\n", rank, error, (long)node);

    plait_array_free(&k);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return error < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
