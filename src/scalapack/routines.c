/* Each operation checks its arguments, returns early where the original does, and makes one move.
 * A repeated call finds its meshes, its arrays and plait's plan ready. */
#include "routines.h"

#include "arrays.h"
#include "grids.h"

#include <plait/move.h>

static recent_arrays sources, targets;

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
                               const argument *a, const argument *b, int context)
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
    matrix operands[2];
    plait_read_matrix(a, &operands[0]);
    plait_read_matrix(b, &operands[1]);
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

    if (!plait_accept_arguments(r, context, &v) || !is_member(host) ||
        !plait_accept_status(r, context, plait_meshes_within(&host, 2, operands)))
        return;
    const submatrix copied = {m, n, r.type, ALL_PARTS};
    const plait_array *source = plait_recall_array(&sources, &operands[0], copied);
    const plait_array *target = plait_recall_array(&targets, &operands[1], copied);
    plait_accept_status(r, context,
                        uplo ? plait_copy(*source, redistributed_part(*target, part, diagonal))
                             : plait_copy(*source, *target));
}

static void check_target(verdict *v, int position, matrix *c, int context, int m, int n)
{
    if (c->grid.context != context) {
        plait_object(v, position, CONTEXT_ENTRY, "DESCC(CTXT_) is %d, but that of A is %d",
                     c->grid.context, context);
        /* The PBLAS then stop short of asking whether the submatrix fits. */
        c->rows.length = 0;
    }
    plait_check_matrix(v, position, 'C', c, m, n, 1);
}

static plait_array added_part(plait_array c, char uplo)
{
    return uplo == 'U' ? plait_upper(c, 0) : plait_lower(c, 0);
}

static plait_array turned(plait_array a, char trans)
{
    return trans == 'C' ? plait_adjoint(a) : plait_transposed(a);
}

typedef struct addition {
    char uplo, trans; /* uplo is 0 for all of C */
    int m, n;
    plait_scalar alpha, beta;
    matrix a, c;
} addition;

static plait_status add(addition *sum, plait_type type)
{
    if (!sum->uplo && sum->alpha == 0) { /* A is not read, so C can stand for it */
        sum->a = sum->c;
        sum->trans = 'N';
    }
    /* Where nothing has to travel, the originals wait for nobody, and so neither does this. */
    const bool plain = sum->trans == 'N';
    const bool alone =
        !sum->uplo && plain && plait_matrices_coincide(&sum->a, &sum->c, sum->m, sum->n);
    const plait_status status =
        alone ? plait_mesh_alone(&sum->a) : plait_meshes_within(&sum->c.grid, 1, &sum->a);
    if (status != PLAIT_OK)
        return status;
    sum->c.mesh = sum->a.mesh;

    const submatrix of_c = {sum->m, sum->n, type, alone ? OWN_PART : ALL_PARTS};
    const submatrix of_a = plain ? of_c : (submatrix){sum->n, sum->m, type, ALL_PARTS};
    const plait_array *source = plait_recall_array(&sources, &sum->a, of_a);
    const plait_array *target = plait_recall_array(&targets, &sum->c, of_c);
    if (plain && !sum->uplo) /* which spares copying both arrays once more */
        return plait_add(sum->alpha, *source, sum->beta, *target);
    return plait_add(sum->alpha, plain ? *source : turned(*source, sum->trans), sum->beta,
                     sum->uplo ? added_part(*target, sum->uplo) : *target);
}

void plait_add_matrix(routine r, add_options options, int m, int n, plait_scalar alpha,
                      const argument *a, plait_scalar beta, const argument *c)
{
    addition sum = {.trans = options.fixed_trans, .m = m, .n = n, .alpha = alpha, .beta = beta};
    plait_read_matrix(a, &sum.a);
    plait_read_matrix(c, &sum.c);
    const int context = sum.a.grid.context;
    const int option_count = (options.uplo != NULL) + (options.trans != NULL);
    verdict v = {0};
    if (!is_member(sum.a.grid)) {
        plait_object(&v, option_count + 7, CONTEXT_ENTRY,
                     "DESCA(CTXT_) is %d, which is not a grid of this rank's", context);
        plait_accept_arguments(r, context, &v);
        return;
    }

    if (options.uplo)
        sum.uplo = plait_check_option(&v, 1, "UPLO", options.uplo, "UL");
    if (options.trans)
        sum.trans = plait_check_option(&v, option_count, "TRANS", options.trans, "NTC");
    const bool plain = sum.trans == 'N';
    plait_check_sizes(&v, option_count + 1, m, n);
    plait_check_matrix(&v, option_count + 7, 'A', &sum.a, plain ? m : n, plain ? n : m, 1);
    check_target(&v, option_count + 12, &sum.c, context, m, n);

    const bool idle = m == 0 || n == 0 || (alpha == 0 && beta == 1);
    if (plait_accept_arguments(r, context, &v) && !idle)
        plait_accept_status(r, context, add(&sum, r.type));
}
