/* Each operation checks its arguments, returns early where the original does, and makes one move.
 * plait's own cache of plans makes a repeated call cheap. */
#include "routines.h"

#include "grids.h"

#include <plait/move.h>

/* Unlike those of the PBLAS, p?trmr2d's trapezoids keep the whole of their long side: a tall upper
 * one has its diagonal in the last rows, and a wide lower one in the last columns. */
static plait_array redistributed_part(plait_array b, char uplo, char diag)
{
    const int64_t excess = b.dist.cols - b.dist.rows;
    const int64_t without_diagonal = diag == 'U';
    if (uplo == 'U')
        return plait_upper(b, (excess < 0 ? excess : 0) + without_diagonal);
    return plait_lower(b, (excess > 0 ? excess : 0) - without_diagonal);
}

void plait_redistribute_matrix(routine r, const char *uplo, const char *diag, int m, int n,
                               matrix a, matrix b, int context)
{
    const grid host = plait_grid_of(context);
    if (m == 0 || n == 0)
        return;

    const int options = uplo ? 2 : 0;
    verdict v = {0};
    char part = 0;
    char diagonal = 0;
    if (uplo) {
        part = plait_check_option(&v, 1, "UPLO", uplo, "UL");
        diagonal = plait_check_option(&v, 2, "DIAG", diag, "NU");
    }
    plait_check_sizes(&v, options + 1, m, n);
    matrix operands[] = {a, b};
    for (int i = 0; i < 2; i++) {
        matrix *x = &operands[i];
        if (!is_member(x->grid))
            continue;
        /* The originals never look at the type, and take a leading dimension of 0 for no rows. */
        if (x->descriptor_type != WITH_FIRST_BLOCK)
            x->descriptor_type = PLAIN_BLOCKS;
        plait_check_matrix(&v, options + 6 + 4 * i, "AB"[i], x, m, n, 0);
        if (!is_member(host))
            plait_object(&v, options + 11, 0, "the context %d does not contain the grid of %c",
                         context, "AB"[i]);
    }

    plait_mesh *meshes[2];
    if (!plait_accept_arguments(r, context, &v) || !is_member(host) ||
        !plait_accept_status(r, context, plait_meshes_within(host, 2, operands, meshes)))
        return;
    const plait_array source = plait_matrix_window(&operands[0], meshes[0], r.type, m, n);
    const plait_array target = plait_matrix_window(&operands[1], meshes[1], r.type, m, n);
    plait_accept_status(
        r, context, plait_copy(source, uplo ? redistributed_part(target, part, diagonal) : target));
}

static void check_target(verdict *v, int position, matrix c, int context, int m, int n)
{
    if (c.grid.context != context) {
        plait_object(v, position, CONTEXT_ENTRY, "DESCC(CTXT_) is %d, but that of A is %d",
                     c.grid.context, context);
        /* The PBLAS then stop short of asking whether the submatrix fits. */
        c.rows.length = 0;
    }
    plait_check_matrix(v, position, 'C', &c, m, n, 1);
}

/* Where nothing has to travel, the originals wait for nobody, and so neither does this. */
static plait_status add_alone(plait_type type, int m, int n, plait_scalar alpha, const matrix *a,
                              plait_scalar beta, const matrix *c)
{
    plait_mesh *alone = NULL;
    const plait_status status = plait_mesh_alone(&alone);
    if (status != PLAIT_OK)
        return status;
    return plait_add(alpha, plait_matrix_part(a, alone, type, m, n), beta,
                     plait_matrix_part(c, alone, type, m, n));
}

void plait_add_matrix(routine r, add_options options, int m, int n, plait_scalar alpha, matrix a,
                      plait_scalar beta, matrix c)
{
    const int context = a.grid.context;
    const int option_count = (options.uplo != NULL) + (options.trans != NULL);
    verdict v = {0};
    if (!is_member(a.grid)) {
        plait_object(&v, option_count + 7, CONTEXT_ENTRY,
                     "DESCA(CTXT_) is %d, which is not a grid of this rank's", context);
        plait_accept_arguments(r, context, &v);
        return;
    }

    char part = 0;
    char trans = options.fixed_trans;
    if (options.uplo)
        part = plait_check_option(&v, 1, "UPLO", options.uplo, "UL");
    if (options.trans)
        trans = plait_check_option(&v, option_count, "TRANS", options.trans, "NTC");
    const int a_rows = trans == 'N' ? m : n;
    const int a_cols = trans == 'N' ? n : m;
    plait_check_sizes(&v, option_count + 1, m, n);
    plait_check_matrix(&v, option_count + 7, 'A', &a, a_rows, a_cols, 1);
    check_target(&v, option_count + 12, c, context, m, n);

    if (!plait_accept_arguments(r, context, &v) || m == 0 || n == 0 || (alpha == 0 && beta == 1))
        return;
    if (!part && (alpha == 0 || (trans == 'N' && plait_matrices_coincide(&a, &c, m, n)))) {
        plait_accept_status(r, context,
                            add_alone(r.type, m, n, alpha, alpha == 0 ? &c : &a, beta, &c));
        return;
    }

    plait_mesh *mesh = NULL;
    if (!plait_accept_status(r, context, plait_meshes_within(a.grid, 1, &a, &mesh)))
        return;
    plait_array target = plait_matrix_window(&c, mesh, r.type, m, n);
    if (part)
        target = part == 'U' ? plait_upper(target, 0) : plait_lower(target, 0);
    plait_array source = plait_matrix_window(&a, mesh, r.type, a_rows, a_cols);
    if (trans != 'N')
        source = trans == 'C' ? plait_adjoint(source) : plait_transposed(source);
    plait_accept_status(r, context, plait_add(alpha, source, beta, target));
}
