/* One turn of a parallel FFT. */
#include "contest.h"

#include <stdlib.h>
#include <string.h>

enum { SOURCE, TARGET, ELEMENT = 2 * sizeof(double) };

static const struct {
    const char *name;
    int axis;
    int order[3];
} forms[PENCIL_FORMS] = {[SAME_ORDER] = {"same-order", 1, {0, 1, 2}},
                         [SWAPPED] = {"swapped", 1, {1, 0, 2}},
                         [TURNED] = {"turned", 1, {1, 2, 0}},
                         [CUT_ACROSS] = {"cut-across", 2, {0, 1, 2}}};

/* Sets the entries to their numbers, or counts those that differ from them. */
static int64_t visit(const plait_tensor *t, const int *order, bool sets)
{
    const int64_t weights[] = {t->lengths[1] * t->lengths[2], t->lengths[2], 1};
    const int64_t first = t->first[0] * weights[0] + t->first[1] * weights[1] + t->first[2];
    double *entry = t->data;
    int64_t wrong = 0;
    for (int64_t i = 0; i < t->count[order[0]]; i++)
        for (int64_t j = 0; j < t->count[order[1]]; j++)
            for (int64_t k = 0; k < t->count[order[2]]; k++, entry += 2) {
                const double number = (double)(1 + first + i * weights[order[0]] +
                                               j * weights[order[1]] + k * weights[order[2]]);
                if (sets) {
                    entry[0] = number;
                    entry[1] = -number;
                }
                wrong += entry[0] != number || entry[1] != -number;
            }
    return wrong;
}

static void reset(void *state)
{
    const pencils *const p = ((entrant *)state)->problem;
    const int64_t *const count = p->ends[TARGET].count;
    visit(&p->ends[SOURCE], forms[SAME_ORDER].order, true);
    memset(p->ends[TARGET].data, 0, (size_t)(count[0] * count[1] * count[2]) * ELEMENT);
}

static bool check(void *state)
{
    const pencils *const p = ((entrant *)state)->problem;
    return visit(&p->ends[TARGET], forms[p->form].order, false) == 0;
}

/* ---- plait ---- */

static bool plan_copy(void *state)
{
    entrant *const self = state;
    const pencils *const p = self->problem;
    plait_plan *plan = NULL;
    bench_must(plait_plan_tensor_copy(p->ends[SOURCE], p->ends[TARGET], &plan));
    self->own = plan;
    return true;
}

static void copy_once(void *state)
{
    const pencils *const p = ((entrant *)state)->problem;
    bench_must(plait_tensor_copy(p->ends[SOURCE], p->ends[TARGET]));
}

/* ---- MPI_Alltoallw, with a derived type for each peer ---- */

typedef struct derived_types {
    int *ones, *zeros;
    MPI_Datatype *types[2];
} derived_types;

/* What a tensor has in common with a rank's box at the other end, in C's order. */
static MPI_Datatype type_for(const plait_tensor *t, const plait_boxes *others, int rank)
{
    int64_t first[3];
    int64_t count[3];
    bench_must(plait_boxes_of(others, rank, first, count));
    MPI_Datatype made = MPI_DATATYPE_NULL;
    MPI_Type_dup(MPI_C_DOUBLE_COMPLEX, &made);
    MPI_Aint offset = 0;
    for (int k = 2; k >= 0; k--) {
        const bool is_whole = t->count[k] == t->lengths[k];
        MPI_Datatype inner = made;
        offset += is_whole ? first[k] * t->strides[k] * ELEMENT : 0;
        MPI_Type_create_hvector((int)(is_whole ? count[k] : t->count[k]), 1,
                                t->strides[k] * ELEMENT, inner, &made);
        MPI_Type_free(&inner);
    }
    MPI_Datatype placed = MPI_DATATYPE_NULL;
    MPI_Type_create_hindexed_block(1, 1, &offset, made, &placed);
    MPI_Type_free(&made);
    MPI_Type_commit(&placed);
    return placed;
}

static bool make_types(void *state)
{
    entrant *const self = state;
    const pencils *const p = self->problem;
    const size_t ranks = (size_t)bench_ranks();
    derived_types *const made = self->own = bench_allocate(sizeof *made);
    made->ones = bench_allocate(ranks * sizeof(int));
    made->zeros = bench_allocate(ranks * sizeof(int));
    for (int end = SOURCE; end <= TARGET; end++) {
        made->types[end] = bench_allocate(ranks * sizeof(MPI_Datatype));
        for (int rank = 0; rank < bench_ranks(); rank++) {
            made->ones[rank] = 1;
            made->types[end][rank] = type_for(&p->ends[end], p->boxes[!end], rank);
        }
    }
    return true;
}

static void alltoallw(void *state)
{
    const entrant *const self = state;
    const pencils *const p = self->problem;
    const derived_types *const t = self->own;
    MPI_Alltoallw(p->ends[SOURCE].data, t->ones, t->zeros, t->types[SOURCE], p->ends[TARGET].data,
                  t->ones, t->zeros, t->types[TARGET], MPI_COMM_WORLD);
}

static void free_types(void *state)
{
    derived_types *const t = ((entrant *)state)->own;
    for (int end = SOURCE; end <= TARGET; end++) {
        for (int rank = 0; rank < bench_ranks(); rank++)
            MPI_Type_free(&t->types[end][rank]);
        free((void *)t->types[end]);
    }
    free(t->ones);
    free(t->zeros);
    free(t);
}

void race_pencils(plait_mesh *mesh, int64_t n, pencil_form form)
{
    static const method methods[] = {
        {"own-arrays", BENCH_PLAIT, plan_copy, run_plan, free_plan},
        {"plan", BENCH_PLAIT, plan_copy, run_plan, free_plan},
        {"one-shot", BENCH_PLAIT, NULL, copy_once, NULL},
        {"MPI_Alltoallw", BENCH_PEER, make_types, alltoallw, free_types}};
    char name[40];
    (void)snprintf(name, sizeof name, "%s-%d", forms[form].name, (int)n);
    const bench_case which = {"pencils", name, (double)(n * n * n) * ELEMENT};
    if (!bench_wanted(which))
        return;
    pencils on_plaits = {n, .form = form};
    pencils on_users = on_plaits;
    for (int end = SOURCE; end <= TARGET; end++) {
        plait_tensor *const made = &on_plaits.ends[end];
        bench_must(plait_boxes_slabs(mesh, 3, (int64_t[]){n, n, n},
                                     end == TARGET ? forms[form].axis : 0, &on_users.boxes[end]));
        bench_must(plait_tensor_create(on_users.boxes[end], PLAIT_COMPLEX_DOUBLE,
                                       end == TARGET ? forms[form].order : NULL, NULL, made));
        /* FFTW wants room for the larger share at both ends. */
        on_users.ends[end] = plait_tensor_wrap(
            on_users.boxes[end], made->type,
            allocate_lines((n / bench_ranks() + 1) * n * n * ELEMENT), made->strides);
    }
    entrant entrants[BENCH_MOST_CONTESTANTS];
    bench_contestant contestants[BENCH_MOST_CONTESTANTS];
    int count = 0;
    for (; count < (int)(sizeof methods / sizeof *methods); count++) {
        entrants[count] = (entrant){count == 0 ? &on_plaits : &on_users, NULL};
        contestants[count] = contestant_for(&methods[count], &entrants[count], reset, check);
    }
#ifdef HAVE_FFTW_MPI
    entrant fftw = {&on_users, NULL};
    contestants[count++] = contestant_for(&by_fftw, &fftw, reset, check);
#endif
    bench_race(which, contestants, count);
    for (int end = SOURCE; end <= TARGET; end++) {
        free(on_users.ends[end].data);
        plait_tensor_free(&on_plaits.ends[end]);
        plait_boxes_free(on_users.boxes[end]);
    }
}
