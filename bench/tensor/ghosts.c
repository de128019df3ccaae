/* Filling the ghost cells of a stencil code. */
#include "contest.h"

#include <stdlib.h>

/* Sets the box and spoils the ghosts, or counts the points that are wrong after an exchange. */
static int64_t visit(const stencil *p, int field, bool sets)
{
    const plait_tensor *const t = &p->fields[field];
    const int64_t n = p->n;
    const int64_t w = p->width;
    double *point = p->memory[field];
    int64_t wrong = 0;
    for (int64_t i = -w; i < t->count[0] + w; i++)
        for (int64_t j = -w; j < t->count[1] + w; j++) {
            const int64_t line =
                ((field * n + (t->first[0] + i + n) % n) * n + (t->first[1] + j + n) % n) * n;
            const int around = (i < 0 || i >= t->count[0]) + (j < 0 || j >= t->count[1]);
            for (int64_t k = -w; k < t->count[2] + w; k++, point++) {
                const int64_t z = t->first[2] + k;
                const double number = (double)(line + z + (z < 0 ? n : z >= n ? -n : 0));
                const int outside = around + (k < 0 || k >= t->count[2]);
                if (sets)
                    *point = outside == 0 ? number : -1;
                wrong += (outside <= 1 || p->corners) && *point != number;
            }
        }
    return wrong;
}

static void reset(void *state)
{
    const stencil *const p = ((entrant *)state)->problem;
    for (int field = 0; field < p->field_count; field++)
        visit(p, field, true);
}

static bool check(void *state)
{
    const stencil *const p = ((entrant *)state)->problem;
    int64_t wrong = 0;
    for (int field = 0; field < p->field_count; field++)
        wrong += visit(p, field, false);
    return wrong == 0;
}

static bool plan_ghosts(void *state)
{
    entrant *const self = state;
    const stencil *const p = self->problem;
    plait_plan *plan = NULL;
    bench_must(plait_plan_ghosts_batch(p->field_count, p->fields,
                                       (int64_t[]){p->width, p->width, p->width},
                                       (bool[]){true, true, true}, p->corners, &plan));
    self->own = plan;
    return true;
}

/* ---- MPI_Sendrecv with subarray types, axis by axis, which also carries the corners ---- */

typedef struct faces {
    MPI_Datatype sent[3][2], received[3][2]; /* by axis, and downward or upward */
} faces;

static MPI_Datatype face_at(const stencil *p, int axis, int64_t start)
{
    const int width = (int)p->width;
    int sizes[3];
    int counts[3];
    int starts[3];
    for (int k = 0; k < 3; k++) {
        const bool with_ghosts = p->corners && k < axis;
        sizes[k] = (int)p->fields->count[k] + 2 * width;
        counts[k] = k == axis ? width : sizes[k] - (with_ghosts ? 0 : 2 * width);
        starts[k] = k == axis ? (int)start : with_ghosts ? 0 : width;
    }
    MPI_Datatype made = MPI_DATATYPE_NULL;
    MPI_Type_create_subarray(3, sizes, counts, starts, MPI_ORDER_C, MPI_DOUBLE, &made);
    MPI_Type_commit(&made);
    return made;
}

static bool make_faces(void *state)
{
    entrant *const self = state;
    const stencil *const p = self->problem;
    if (p->n / bench_ranks() < p->width)
        return false;
    faces *const made = self->own = bench_allocate(sizeof *made);
    for (int axis = 0; axis < 3; axis++)
        for (int up = 0; up < 2; up++) {
            const int64_t count = p->fields->count[axis];
            made->sent[axis][up] = face_at(p, axis, up ? count : p->width);
            made->received[axis][up] = face_at(p, axis, up ? 0 : count + p->width);
        }
    return true;
}

static void send_and_receive(void *state)
{
    const entrant *const self = state;
    const stencil *const p = self->problem;
    const faces *const types = self->own;
    const int ranks = bench_ranks();
    for (int field = 0; field < p->field_count; field++)
        for (int axis = 0; axis < 3; axis++)
            for (int up = 0; up < 2; up++) {
                const int step = axis != p->axis ? 0 : up ? 1 : -1;
                MPI_Sendrecv(p->memory[field], 1, types->sent[axis][up],
                             (bench_rank() + ranks + step) % ranks, up, p->memory[field], 1,
                             types->received[axis][up], (bench_rank() + ranks - step) % ranks, up,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            }
}

static void free_faces(void *state)
{
    faces *const types = ((entrant *)state)->own;
    for (int i = 0; i < 6; i++) {
        MPI_Type_free(&types->sent[i / 2][i % 2]);
        MPI_Type_free(&types->received[i / 2][i % 2]);
    }
    free(types);
}

void race_ghosts(plait_mesh *mesh, stencil problem)
{
    static const method methods[] = {
        {"own-arrays", BENCH_PLAIT, plan_ghosts, run_plan, free_plan},
        {"plan", BENCH_PLAIT, plan_ghosts, run_plan, free_plan},
        {"MPI_Sendrecv", BENCH_PEER, make_faces, send_and_receive, free_faces}};
    const int64_t n = problem.n;
    const int64_t w = problem.width;
    char name[80];
    (void)snprintf(name, sizeof name, "%s%d-axis%d-fields%d-%d", problem.corners ? "box" : "star",
                   (int)w, problem.axis, problem.field_count, (int)n);
    const bench_case which = {
        "ghosts", name, (double)(n * n * w * 8 * problem.field_count) * (4 + 2 * bench_ranks())};
    if (!bench_wanted(which))
        return;
    plait_boxes *slabs = NULL;
    bench_must(plait_boxes_slabs(mesh, 3, (int64_t[]){n, n, n}, problem.axis, &slabs));
    stencil on_plaits = problem;
    for (int i = 0; i < problem.field_count; i++) {
        plait_tensor *const made = &on_plaits.fields[i];
        bench_must(plait_tensor_create(slabs, PLAIT_DOUBLE, NULL, (int64_t[]){w, w, w}, made));
        const int64_t skipped = w * (made->strides[0] + made->strides[1] + 1);
        on_plaits.memory[i] = (double *)made->data - skipped;
        problem.memory[i] = allocate_lines((made->count[0] + 2 * w) * made->strides[0] * 8);
        problem.fields[i] =
            plait_tensor_wrap(slabs, PLAIT_DOUBLE, problem.memory[i] + skipped, made->strides);
    }
    entrant entrants[BENCH_MOST_CONTESTANTS];
    bench_contestant contestants[BENCH_MOST_CONTESTANTS];
    int count = 0;
    for (; count < (int)(sizeof methods / sizeof *methods); count++) {
        entrants[count] = (entrant){count == 0 ? &on_plaits : &problem, NULL};
        contestants[count] = contestant_for(&methods[count], &entrants[count], reset, check);
    }
#ifdef HAVE_PETSC
    entrant dmda = {&problem, NULL};
    contestants[count++] = contestant_for(&by_dmda, &dmda, reset, check);
#endif
    bench_race(which, contestants, count);
    for (int i = 0; i < problem.field_count; i++) {
        free(problem.memory[i]);
        plait_tensor_free(&on_plaits.fields[i]);
    }
    plait_boxes_free(slabs);
}
