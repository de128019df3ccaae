#include "problem.h"

#include "scalapack/arrays.h"
#include "scalapack/checks.h"
#include "scalapack/grids.h"
#include "scalapack/settings.h"
#include "vote.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* What the originals take, for paying off the set-up. */
static const double seconds_per_flop = 3e-11;

static const char no_gain[] = "plait would not be faster at these sizes";

/* ---- Describing ---- */

bool plait_use(problem *p, parameter which, int rows, int cols)
{
    matrix *x = &p->matrices[which];
    if (which != A)
        plait_matrix_argument(p->call, which, x);
    p->rows[which] = rows;
    p->cols[which] = cols;
    if (rows < 0 || cols < 0 || x->grid.context != p->matrices[A].grid.context)
        return false;
    verdict v = {0};
    plait_check_matrix(&v, p->call->positions[which] + 3, 'A', x, rows, cols, 1);
    return v.rank_of_fault == 0 && (is_of_pblas(p->call) || is_plain(x));
}

bool plait_is_one_of(const problem *p, parameter letter, const char *allowed)
{
    const char given = plait_letter(p->call, letter);
    return !has_parameter(p->call, letter) || (given && strchr(allowed, given));
}

static int offset_in_block(dimension d)
{
    return (d.start - 1) % d.block;
}

static int first_owner(dimension d, int parts)
{
    return (d.source + (d.start - 1) / d.block % parts) % parts;
}

bool plait_has_square_blocks(const matrix *a)
{
    return a->rows.block == a->cols.block && offset_in_block(a->rows) == 0 &&
           offset_in_block(a->cols) == 0;
}

bool plait_are_aligned(dimension a, dimension b, int parts)
{
    return a.block == b.block && offset_in_block(a) == offset_in_block(b) &&
           first_owner(a, parts) == first_owner(b, parts);
}

/* ---- Deciding ---- */

static double flops_per_rank(const problem *p)
{
    const grid g = p->matrices[A].grid;
    return (is_complex(p->call) ? 4 : 1) * p->flops / (g.rows * g.cols);
}

static bool chooses_by_speed(const call *c)
{
    return plait_stand_in_settings()->hand_back && plait_has_original(c);
}

static bool would_win(const problem *p, const method *how)
{
    return !chooses_by_speed(p->call) || plait_would_win(p->call, how->kind, p->matrices[A].grid);
}

/* Local. NULL if this rank has nothing against plait. */
static const char *objection(problem *p, const method *how)
{
    if (plait_is_query(p->call))
        return "a workspace query";
    if (!would_win(p, how))
        return no_gain;
    if (!plait_is_one_of(p, UPLO, "UL") || !plait_is_one_of(p, DIAG, "NU") ||
        !plait_is_one_of(p, SIDE, "LR") || !how->describe(p))
        return "arguments that only the original can judge";
    if (p->has_nothing_to_compute || plait_smallest_size(p->call, K) == 0)
        return "nothing to compute";
    if (!is_of_pblas(p->call))
        p->list = malloc((size_t)plait_smallest_size(p->call, N) * sizeof(plait_scalar));
    return p->list || is_of_pblas(p->call) ? NULL : "too little memory";
}

/* Collective. NULL if the call runs on plait. */
static const char *decide(problem *p, const method *how)
{
    const grid g = p->matrices[A].grid;
    const char *reason = objection(p, how);
    /* Where the original compares nothing between the ranks, sizes alone settle it without a word.
     * Elsewhere they must meet, or the original could not tell them that they differ. */
    if (is_of_pblas(p->call) ? reason == no_gain || p->has_nothing_to_compute
                             : how->returns_at_once_if_empty && p->n == 0)
        return reason;

    grid_vote b = {.objections = reason != NULL};
    if (!reason) {
        plait_note_call(&b, p->call, g);
        for (parameter which = A; which <= C; which++)
            if (p->rows[which] > 0)
                plait_note_matrix(&b, &p->matrices[which]);
        if (plait_has_original(p->call))
            plait_note_time(&b, g, plait_readiness_of(g.context),
                            seconds_per_flop * flops_per_rank(p));
    }
    const outcome vote = plait_count_votes(&b, g);
    if (vote.objected || !vote.agreed)
        return reason ? reason : "the arguments of another rank";
    if (!vote.paid)
        return plait_not_yet_paid;
    plait_find_spread(g.context);
    return would_win(p, how) ? NULL : no_gain;
}

/* ---- Solving ---- */

plait_status plait_in_place(problem *p, plait_status status)
{
    p->has_written |= status == PLAIT_OK || status == PLAIT_ERR_MEMORY || status == PLAIT_ERR_MPI;
    return status;
}

static plait_status solve(problem *p, const method *how)
{
    plait_status status = plait_meshes_within(&p->matrices[A].grid, 1, &p->matrices[A]);
    if (status != PLAIT_OK)
        return status;
    plait_array *const arrays[] = {[A] = &p->a, [B] = &p->b, [C] = &p->c};
    for (parameter which = A; which <= C; which++) {
        matrix *x = &p->matrices[which];
        x->mesh = p->matrices[A].mesh;
        *arrays[which] = p->rows[which] == 0
                             ? plait_view(p->a, 0, 0, 0, 0)
                             : plait_array_of(x, (submatrix){p->rows[which], p->cols[which],
                                                             p->call->symbol->type, ALL_PARTS});
    }
    const plait_tuning programs = plait_get_tuning();
    status = plait_set_tuning((plait_tuning){.threads = PLAIT_PROGRAMS_THREADS});
    if (status == PLAIT_OK)
        status = how->solve(p);
    plait_set_tuning(programs);
    return status;
}

static const char *run_on_plait(problem *p, const method *how)
{
    const call *c = p->call;
    const int context = p->matrices[A].grid.context;
    workspace_sizes sizes = {0};
    if (has_parameter(c, WORK)) {
        if (!plait_has_original(c))
            return "the size of its workspace";
        if (!plait_ask_for_workspace(c, &sizes))
            return NULL;
        if (!plait_on_all_ranks(plait_comm_of_grid(context),
                                plait_has_workspace(c, &sizes, &p->least)))
            return "too little workspace";
    }

    const plait_status status = solve(p, how);
    if (status != PLAIT_OK && !p->has_written && status != PLAIT_ERR_MPI)
        return status == PLAIT_ERR_NUMERIC  ? "a singular matrix, or extreme entries"
               : status == PLAIT_ERR_MEMORY ? "too little memory"
                                            : "operands that plait refuses";
    plait_return_workspace(c, &sizes);
    plait_return_integer(c, INFO, 0, status == PLAIT_OK ? p->info : (int)status);
    plait_accept_status(c->symbol->name, context, status);
    return NULL;
}

int plait_least_problem(const call *c)
{
    const method *how = c->symbol->routine->variant;
    if (plait_stand_in_settings()->only_redistribution)
        return INT_MAX;
    return is_of_pblas(c) ? plait_least_to_win(how->kind) : how->returns_at_once_if_empty;
}

const char *plait_solve_problem(call *c)
{
    if (plait_stand_in_settings()->only_redistribution)
        return "PLAIT_ONLY_REDISTRIBUTION";
    const method *how = c->symbol->routine->variant;
    /* The PBLAS get many tiny calls, for which reading the matrices would be a noticeable delay. */
    if (is_of_pblas(c) && plait_smallest_size(c, K) < plait_least_problem(c) && chooses_by_speed(c))
        return no_gain;
    problem p = {.call = c,
                 .m = plait_integer(c, has_parameter(c, M) ? M : N),
                 .n = plait_integer(c, N),
                 .k = plait_integer(c, K),
                 .uplo = plait_letter(c, UPLO),
                 .trans = plait_letter(c, TRANS)};
    plait_matrix_argument(c, A, &p.matrices[A]);
    if (!is_member(p.matrices[A].grid))
        return "a rank outside the grid";
    const char *reason = decide(&p, how);
    if (!reason)
        reason = run_on_plait(&p, how);
    free(p.list);
    return reason;
}
