/*
 * The routines that redistribute. Each checks its arguments, returns early where the original does,
 * and makes one move. A repeated call finds its meshes, its arrays and plait's plan ready.
 *
 * They promise more than the originals, so only a call that those get right is handed back.
 */
#include "local_sums.h"
#include "routines.h"
#include "scalapack/arrays.h"
#include "scalapack/checks.h"
#include "scalapack/grids.h"
#include "scalapack/settings.h"
#include "vote.h"

#include <limits.h>
#include <plait/move.h>
#include <stdlib.h>
#include <string.h>

static recent_arrays sources, targets;

/* ---- Handing back ---- */

/* The originals' seconds for each byte on a rank, for a call, and for the grid that p?gemr2d makes
 * unless its context is a single row. */
static const double per_byte = 1e-9, per_call = 2e-6, per_grid = 5e-5;

typedef struct operand {
    const matrix *of;
    int m, n;
} operand;

typedef struct span {
    uintptr_t first, end;
} span;

static span span_of(operand x, int64_t size)
{
    const own_window own =
        is_member(x.of->grid) ? plait_own_window(x.of, x.m, x.n) : (own_window){0};
    if (own.rows == 0 || own.cols == 0)
        return (span){0, 0};
    const uintptr_t first = (uintptr_t)x.of->data + (uintptr_t)(own.offset * size);
    return (span){first, first + (uintptr_t)(((own.cols - 1) * x.of->ld + own.rows) * size)};
}

/* They count bytes in int, and take 100,000,000 for a mark. */
static bool is_too_large_for_originals(const matrix *a, span s)
{
    enum { LONGEST = 100000000 - 1 };
    return a->rows.length > LONGEST || a->cols.length > LONGEST ||
           (s.end > 0 && s.end - (uintptr_t)a->data > INT_MAX);
}

static bool overlap(span a, span b)
{
    return a.first < b.end && b.first < a.end;
}

/* Local. */
static bool needs_plait(const call *c, operand from, operand to)
{
    const int64_t size = plait_type_size(c->symbol->type);
    const span source = span_of(from, size);
    const span target = span_of(to, size);
    return (from.of != to.of && overlap(source, target)) ||
           is_too_large_for_originals(from.of, source) || is_too_large_for_originals(to.of, target);
}

static int one_entry(const call *c)
{
    (void)c;
    return 1;
}

static bool may_hand_back(const call *c)
{
    return plait_stand_in_settings()->hand_back && plait_has_original(c);
}

static double seconds_for(const call *c, grid host, operand moved)
{
    const double bytes = (double)moved.m * moved.n * (double)plait_type_size(c->symbol->type);
    const bool makes_grid = has_parameter(c, ICTXT) && host.rows > 1;
    return per_call + (makes_grid ? per_grid : 0) + per_byte * bytes / (host.rows * host.cols);
}

/* Collective over the host. Ranks that disagree go on to plait, which names the difference. */
static bool votes_to_hand_back(const call *c, grid host, operand from, operand to,
                               bool is_beyond_original)
{
    const readiness ready = may_hand_back(c) ? plait_readiness_of(host.context) : GRID_IS_SET_UP;
    if (ready == GRID_IS_SET_UP)
        return false;
    grid_vote b = {.objections = is_beyond_original || needs_plait(c, from, to)};
    plait_note_call(&b, c, host);
    plait_note_matrix(&b, from.of);
    plait_note_matrix(&b, to.of);
    plait_note_time(&b, host, ready, seconds_for(c, host, to));
    const outcome vote = plait_count_votes(&b, host);
    return vote.agreed && !vote.objected && !vote.paid;
}

/* ---- p?gemr2d and p?trmr2d: B = A ---- */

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

/* 0 if the routine lacks the option. */
static char checked_option(verdict *v, const call *c, parameter p, const char *name,
                           const char *allowed)
{
    if (!has_parameter(c, p))
        return 0;
    return plait_check_option(v, c->positions[p], name, address_of(c, p), allowed);
}

static int descriptor_position(const call *c, parameter p)
{
    return c->positions[p] + 3;
}

static const char *redistribute(call *c)
{
    const char *name = c->symbol->name;
    const int m = plait_integer(c, M);
    const int n = plait_integer(c, N);
    if (m == 0 || n == 0)
        return NULL;

    const grid host = plait_grid_of(plait_integer(c, ICTXT));
    verdict v = {0};
    const char uplo = checked_option(&v, c, UPLO, "UPLO", "UL");
    const char diag = checked_option(&v, c, DIAG, "DIAG", "NU");
    plait_check_sizes(&v, c->positions[M], m, n);
    matrix operands[2];
    bool only_for_pblas = false;
    for (int i = 0; i < 2; i++) {
        matrix *x = &operands[i];
        plait_matrix_argument(c, i ? B : A, x);
        if (!is_member(x->grid))
            continue;
        /* The originals never look at the type, and take a leading dimension of 0 for no rows. */
        if (x->descriptor_type != WITH_FIRST_BLOCK)
            x->descriptor_type = PLAIN_BLOCKS;
        only_for_pblas |= !is_plain(x);
        plait_check_matrix(&v, descriptor_position(c, i ? B : A), "AB"[i], x, m, n, 0);
        if (!is_member(host))
            plait_object(&v, c->positions[ICTXT], 0,
                         "the context %d does not contain the grid of %c", host.context, "AB"[i]);
    }
    if (!plait_accept_arguments(name, host.context, &v) || !is_member(host))
        return NULL;
    if (votes_to_hand_back(c, host, (operand){&operands[0], m, n}, (operand){&operands[1], m, n},
                           only_for_pblas))
        return plait_not_yet_paid;
    if (!plait_accept_status(name, host.context, plait_meshes_within(&host, 2, operands)))
        return NULL;

    const submatrix copied = {m, n, c->symbol->type, ALL_PARTS};
    const plait_array *source = plait_recall_array(&sources, &operands[0], copied);
    const plait_array *target = plait_recall_array(&targets, &operands[1], copied);
    plait_accept_status(name, host.context,
                        uplo ? plait_copy(*source, redistributed_part(*target, uplo, diag))
                             : plait_copy(*source, *target));
    return NULL;
}

const routine plait_pgemr2d = {{M, N, A, B, ICTXT}, redistribute, one_entry, NULL};
const routine plait_ptrmr2d = {{UPLO, DIAG, M, N, A, B, ICTXT}, redistribute, one_entry, NULL};

/* ---- p?geadd and its kin: C = alpha * op(A) + beta * C ---- */

static const char stays_local[] = "nothing has to travel";

typedef struct addition {
    char uplo, trans; /* uplo is 0 for all of C */
    int m, n;
    plait_scalar alpha, beta;
    matrix a, c;
    bool alone; /* nothing has to travel */
} addition;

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

static bool read_addition(const call *c, addition *sum)
{
    *sum = (addition){.m = plait_integer(c, M),
                      .n = plait_integer(c, N),
                      .alpha = plait_element(c, ALPHA),
                      .beta = plait_element(c, BETA)};
    plait_matrix_argument(c, A, &sum->a);
    plait_matrix_argument(c, C, &sum->c);
    const int context = sum->a.grid.context;
    verdict v = {0};
    if (!is_member(sum->a.grid)) {
        plait_object(&v, descriptor_position(c, A), CONTEXT_ENTRY,
                     "DESCA(CTXT_) is %d, which is not a grid of this rank's", context);
        return plait_accept_arguments(c->symbol->name, context, &v);
    }

    const char *fixed_trans = c->symbol->routine->variant;
    sum->uplo = checked_option(&v, c, UPLO, "UPLO", "UL");
    sum->trans = (char)(fixed_trans ? *fixed_trans : checked_option(&v, c, TRANS, "TRANS", "NTC"));
    const bool plain = sum->trans == 'N';
    plait_check_sizes(&v, c->positions[M], sum->m, sum->n);
    plait_check_matrix(&v, descriptor_position(c, A), 'A', &sum->a, plain ? sum->m : sum->n,
                       plain ? sum->n : sum->m, 1);
    check_target(&v, descriptor_position(c, C), &sum->c, context, sum->m, sum->n);
    return plait_accept_arguments(c->symbol->name, context, &v);
}

/* With both operands in one block, the reference PBLAS send nothing. */
static bool lies_on_one_rank(const call *c, operand from, operand to)
{
    const int holder = plait_only_holder(to.of, to.m, to.n);
    return holder >= 0 && holder == plait_only_holder(from.of, from.m, from.n) &&
           !plait_original()->is_mkl && may_hand_back(c);
}

/* Where nothing has to travel, the originals wait for nobody, and so each rank decides alone.
 * Returns why the original gets the call, or NULL. */
static const char *objection_to(const call *c, addition *sum)
{
    const grid g = sum->c.grid;
    const operand to = {&sum->c, sum->m, sum->n};
    const operand a =
        sum->trans == 'N' ? (operand){&sum->a, sum->m, sum->n} : (operand){&sum->a, sum->n, sum->m};
    const operand from = sum->alpha == 0 ? to : a;
    sum->alone = (!sum->uplo && sum->trans == 'N' &&
                  plait_matrices_coincide(&sum->a, &sum->c, sum->m, sum->n)) ||
                 lies_on_one_rank(c, a, to);
    if (!sum->alone)
        return votes_to_hand_back(c, g, from, to, false) ? plait_not_yet_paid : NULL;
    if (!may_hand_back(c) || needs_plait(c, from, to))
        return NULL;
    if (!plait_gains_alone(sum->trans != 'N', sum->m, sum->n))
        return stays_local;
    return plait_has_mesh_alone() || plait_has_paid_alone(seconds_for(c, g, to))
               ? NULL
               : plait_not_yet_paid;
}

/* Between equal layouts the reference p?tradd mostly sends nothing, while plait's ranks must meet.
 * Only a large triangle makes up for that. */
static bool is_small_and_aligned_triangle(const call *c, const addition *sum)
{
    enum { MOST_ENTRIES = 1 << 21 };
    return sum->uplo && sum->trans == 'N' && may_hand_back(c) && !plait_original()->is_mkl &&
           (int64_t)sum->a.rows.length * sum->a.cols.length <= MOST_ENTRIES &&
           (int64_t)sum->c.rows.length * sum->c.cols.length <= MOST_ENTRIES &&
           plait_matrices_coincide(&sum->a, &sum->c, sum->m, sum->n);
}

/* The other ranks are in the original by now, and it may wait for this one. So if A overlaps C
 * here, the original gets a copy of A. */
static const char *hand_back_without_overlap(const call *c, const addition *sum)
{
    const int64_t size = plait_type_size(c->symbol->type);
    const span source = span_of((operand){&sum->a, sum->m, sum->n}, size);
    if (sum->alpha == 0 || !overlap(source, span_of((operand){&sum->c, sum->m, sum->n}, size)))
        return stays_local;
    const size_t bytes = source.end - (uintptr_t)sum->a.data;
    void *copy = malloc(bytes);
    if (!copy) {
        plait_accept_status(
            c->symbol->name, sum->c.grid.context,
            plait_fail(PLAIT_ERR_MEMORY, "no memory is left to copy A, which overlaps C"));
        return NULL;
    }
    c->arguments[c->positions[A] - 1] = memcpy(copy, sum->a.data, bytes);
    plait_call_original(plait_original_of(c->symbol), c->count, c->arguments);
    free(copy);
    return NULL;
}

static plait_status add_on_plait(addition *sum, plait_type type)
{
    const own_window own = plait_own_window(&sum->c, sum->m, sum->n);
    if (sum->alone && (own.rows == 0 || own.cols == 0))
        return PLAIT_OK;
    const plait_status status =
        sum->alone ? plait_mesh_alone(&sum->a) : plait_meshes_within(&sum->c.grid, 1, &sum->a);
    if (status != PLAIT_OK)
        return status;
    sum->c.mesh = sum->a.mesh;

    const bool plain = sum->trans == 'N';
    const submatrix of_c = {sum->m, sum->n, type, sum->alone ? OWN_PART : ALL_PARTS};
    const submatrix of_a = plain ? of_c : (submatrix){sum->n, sum->m, type, of_c.covers};
    const plait_array *source = plait_recall_array(&sources, &sum->a, of_a);
    const plait_array *target = plait_recall_array(&targets, &sum->c, of_c);
    if (plain && !sum->uplo) /* which spares copying both arrays once more */
        return plait_add(sum->alpha, *source, sum->beta, *target);
    return plait_add(sum->alpha, with_op(*source, sum->trans), sum->beta,
                     sum->uplo ? triangle_of(*target, sum->uplo) : *target);
}

static const char *add(call *c)
{
    if (may_hand_back(c) && plait_is_plainly_local(c))
        return stays_local;
    addition sum;
    if (!read_addition(c, &sum) || sum.m == 0 || sum.n == 0 || (sum.alpha == 0 && sum.beta == 1))
        return NULL;
    if (!sum.uplo && sum.alpha == 0) { /* A is not read, so C can stand for it */
        sum.a = sum.c;
        sum.trans = 'N';
    }
    if (is_small_and_aligned_triangle(c, &sum))
        return hand_back_without_overlap(c, &sum);
    const char *reason = objection_to(c, &sum);
    if (reason)
        return reason;
    plait_accept_status(c->symbol->name, sum.c.grid.context, add_on_plait(&sum, c->symbol->type));
    return NULL;
}

const routine plait_pgeadd = {{TRANS, M, N, ALPHA, A, BETA, C}, add, one_entry, NULL};
const routine plait_ptradd = {{UPLO, TRANS, M, N, ALPHA, A, BETA, C}, add, one_entry, NULL};
const routine plait_ptranu = {{M, N, ALPHA, A, BETA, C}, add, one_entry, "T"};
const routine plait_ptranc = {{M, N, ALPHA, A, BETA, C}, add, one_entry, "C"};
