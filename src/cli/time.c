/* plait time: a move in each way that a program can make it, verified, beside memcpy. */
#include "cli/command.h"
#include "cli/job.h"
#include "cli/pattern.h"
#include "cli/progress.h"
#include "cli/words.h"
#include "dist/runs.h"

#include <plait/plan.h>
#include <stdlib.h>

enum { LEAST_SAMPLES = 3, MOST_SAMPLES = 1 << 16 };

/* Short moves are repeated within a sample, so that the clock and the barrier do not show. */
static const double shortest_sample = 1e-3;

typedef struct trial {
    const request *asked;
    bool speaks;
    progress progress;
    double *samples;
    double memcpy_seconds;

    /* These are by SOURCE and TARGET. */
    plait_array allocated[2];
    plait_tensor allocated_tensors[2];
    void *own[2];
    plait_move move;
    plait_tensor_move tensors; /* in its place, if the layouts are tensors */
    plait_plan *plan;
} trial;

/* ---- The ways ---- */

typedef plait_status way(const trial *self);

static int64_t own_share(const trial *self)
{
    const layout *const target = &self->asked->layouts[TARGET];
    return capped_product(target->shares[target->mesh->context->rank], size_of(self->asked->type));
}

static plait_status by_memcpy(const trial *self)
{
    memcpy(self->own[TARGET], self->own[SOURCE], (size_t)own_share(self));
    return PLAIT_OK;
}

static plait_status by_one_call(const trial *self)
{
    const plait_move *const move = &self->move;
    if (is_tensor(self->asked->layouts))
        return plait_tensor_copy(self->tensors.src, self->tensors.dst);
    return move->op == PLAIT_REPLACE ? plait_copy(move->src, move->dst)
                                     : plait_reduce(move->src, move->op, move->dst);
}

static plait_status by_running(const trial *self)
{
    return plait_run(self->plan);
}

static plait_status by_starting(const trial *self)
{
    TRY(plait_start(self->plan));
    return plait_wait(self->plan);
}

/* ---- Verifying ---- */

static plait_status spoil(const trial *self)
{
    if (!is_tensor(self->asked->layouts))
        return shared_status(spoil_target(self->move.dst));
    spoil_tensor(self->tensors.dst);
    return PLAIT_OK;
}

static plait_status verify(const trial *self)
{
    return shared_status(is_tensor(self->asked->layouts)
                             ? check_tensor(self->tensors.dst)
                             : check_target(self->move.src, self->move.op, self->move.dst));
}

/* ---- Timing ---- */

/* The slowest rank's time for one of `repeats` runs. */
static plait_status sample(const trial *self, way *move, int repeats, double *seconds)
{
    plait_status status = PLAIT_OK;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < repeats && status == PLAIT_OK; i++)
        status = move(self);
    *seconds = (MPI_Wtime() - start) / repeats;
    MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return shared_status(status);
}

static int by_value(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void print_result(trial *self, const char *name, double median, int64_t runs)
{
    if (!self->speaks)
        return;
    const layout *const target = &self->asked->layouts[TARGET];
    const double bytes = (double)(target->entries * plait_dist_duplicates(&target->dist)) *
                         (double)size_of(self->asked->type);
    progress_clear(&self->progress);
    printf("  %-28s %9s %9s %9s/s %9.2f %8lld\n", name, seconds_in_words(median).text,
           seconds_in_words(self->samples[0]).text, bytes_in_words(bytes / median).text,
           median / self->memcpy_seconds, (long long)runs);
    (void)fflush(stdout);
}

static plait_status measure(trial *self, const char *name, way *move)
{
    progress_report(&self->progress, name, "warming up");
    double seconds = 0;
    int repeats = 1;
    TRY(sample(self, move, repeats, &seconds)); /* plans, and maps pages */
    if (move != by_memcpy)
        TRY(spoil(self));

    int count = 0;
    for (double spent = 0;
         count < MOST_SAMPLES && (count < LEAST_SAMPLES || spent < self->asked->seconds);) {
        progress_report(&self->progress, name, words("sample %d", count + 1).text);
        TRY(sample(self, move, repeats, &seconds));
        if (count == 0 && seconds * repeats < shortest_sample) {
            repeats *= 2;
            continue;
        }
        self->samples[count++] = seconds;
        spent += seconds * repeats;
    }
    qsort(self->samples, (size_t)count, sizeof *self->samples, by_value);
    const double median = self->samples[count / 2];
    progress_report(&self->progress, name, "verifying");
    if (move == by_memcpy)
        self->memcpy_seconds = median;
    else
        TRY(plait_blame(verify(self), name));
    print_result(self, name, median, (int64_t)count * repeats);
    return PLAIT_OK;
}

/* ---- Memory ---- */

static void release(trial *self)
{
    plait_plan_free(self->plan);
    self->plan = NULL;
    for (numbering side = SOURCE; side <= TARGET; side++) {
        plait_array_free(&self->allocated[side]);
        plait_tensor_free(&self->allocated_tensors[side]);
        free(self->own[side]);
        self->own[side] = NULL;
    }
}

static plait_status create(trial *self, numbering side, const layout *like)
{
    const plait_type type = self->asked->type;
    return shared_status(
        is_tensor(like)
            ? plait_tensor_create(like->boxes, type, NULL, NULL, &self->allocated_tensors[side])
            : plait_array_create(like->stored, type, &self->allocated[side]));
}

/* Only plait knows what the ranks of a machine can afford together, so it is asked first. The pages
 * are touched, so that they count against the next array. */
static plait_status allocate_own(trial *self, numbering side, const layout *like, int64_t bytes)
{
    const plait_status status = create(self, side, like);
    plait_array_free(&self->allocated[side]);
    plait_tensor_free(&self->allocated_tensors[side]);
    TRY(status);
    self->own[side] = malloc((size_t)bytes + 1);
    if (self->own[side])
        memset(self->own[side], 1, (size_t)bytes);
    return shared_status(self->own[side] ? PLAIT_OK : plait_no_memory("the arrays"));
}

static plait_status make_array(trial *self, numbering side, bool in_own_memory, plait_array *made)
{
    const layout *const of = &self->asked->layouts[side];
    const plait_type type = self->asked->type;
    if (in_own_memory) {
        const int64_t rows = plait_local_rows(of->stored);
        const int64_t entries = capped_product(rows, plait_local_cols(of->stored));
        TRY(allocate_own(self, side, of, capped_product(entries, size_of(type))));
        *made = layout_view(of, plait_wrap(of->stored, type, self->own[side], rows));
    } else {
        TRY(create(self, side, of));
        *made = layout_view(of, self->allocated[side]);
    }
    return shared_status(side == SOURCE ? fill_source(*made, self->asked->op)
                                        : spoil_target(*made));
}

/* Either way it is stored in C's order, before its views. */
static plait_status make_tensor_operand(trial *self, numbering side, bool in_own_memory,
                                        plait_tensor *made)
{
    const layout *const of = &self->asked->layouts[side];
    TRY(create(self, side, of));
    plait_tensor stored = self->allocated_tensors[side];
    if (in_own_memory) {
        const box own = tensor_own_box(&stored);
        plait_tensor_free(&self->allocated_tensors[side]);
        TRY(allocate_own(self, side, of, box_entries(&own) * size_of(stored.type)));
        stored = plait_tensor_wrap(of->boxes, stored.type, self->own[side], stored.strides);
    }
    *made = layout_tensor_view(of, stored);
    (side == SOURCE ? fill_tensor : spoil_tensor)(*made);
    return PLAIT_OK;
}

static plait_status make_operands(trial *self, bool in_own_memory)
{
    plait_array *const arrays[] = {&self->move.src, &self->move.dst};
    plait_tensor *const tensors[] = {&self->tensors.src, &self->tensors.dst};
    release(self);
    for (numbering side = SOURCE; side <= TARGET; side++) {
        progress_report(&self->progress, side == SOURCE ? "source" : "target", "filling");
        TRY(is_tensor(self->asked->layouts)
                ? make_tensor_operand(self, side, in_own_memory, tensors[side])
                : make_array(self, side, in_own_memory, arrays[side]));
    }
    return PLAIT_OK;
}

/* ---- The report ---- */

static void print_heading(const trial *self)
{
    const request *const asked = self->asked;
    const context *const owner = asked->layouts->mesh->context;
    printf("%s %s\n    to %s\n\n", asked->op == PLAIT_REPLACE ? "  Copy" : "Reduce",
           asked->layouts[SOURCE].name, asked->layouts[TARGET].name);
    printf("%s, %s entries, shared memory %s.\n", count_in_words(owner->size, "rank", "ranks").text,
           plait_type_name(asked->type), owner->why_unshared ? "off (see plait info)" : "on");
    if (owner->waiter.crowded)
        printf("There are more ranks than cores, so the times mean little.\n");
    printf("\n  %-28s %9s %9s %11s %9s %8s\n", "", "median", "best", "rate", "x memcpy", "runs");
}

/* The lowest rank of the meshes knows the route, and tells the one that prints. */
static void print_verdict(const trial *self)
{
    const layout *const layouts = self->asked->layouts;
    plait_plan_info info = {.route = ""};
    plait_plan_get_info(self->plan, &info);
    caption route = words("%s", info.route);
    MPI_Bcast(route.text, sizeof route.text, MPI_CHAR, group_rank(&layouts->mesh->members, 0),
              MPI_COMM_WORLD);
    if (self->speaks)
        printf("\nThe route is %s. Every entry of every result was right.\n", route.text);
}

static plait_status run_trials(trial *self)
{
    const layout *const layouts = self->asked->layouts;
    TRY(shared_status(self->samples ? PLAIT_OK : plait_no_memory("the samples")));
    for (numbering side = SOURCE; side <= TARGET; side++)
        TRY(allocate_own(self, side, &layouts[TARGET], own_share(self)));
    if (self->speaks)
        print_heading(self);
    TRY(measure(self, "memcpy of each target share", by_memcpy));
    if (is_tensor(layouts) ||
        (dist_is_grid(&layouts[SOURCE].stored) && dist_is_grid(&layouts[TARGET].stored))) {
        TRY(make_operands(self, true));
        TRY(measure(self, "one call, your own memory", by_one_call));
    }
    TRY(make_operands(self, false));
    TRY(measure(self, "one call, plait's arrays", by_one_call));
    TRY(shared_status(is_tensor(layouts) ? plait_plan_tensor_batch(1, &self->tensors, &self->plan)
                                         : plait_plan_batch(1, &self->move, &self->plan)));
    TRY(measure(self, "plan, run", by_running));
    TRY(measure(self, "plan, start and wait", by_starting));
    print_verdict(self);
    return PLAIT_OK;
}

plait_status time_move(const request *asked)
{
    const bool speaks = asked->layouts->mesh->context->rank == 0;
    trial self = {.asked = asked,
                  .speaks = speaks,
                  .progress = progress_start(speaks),
                  .samples = malloc(MOST_SAMPLES * sizeof(double)),
                  .move = {.alpha = 1, .op = asked->op},
                  .tensors = {.alpha = 1}};
    const plait_status status = run_trials(&self);
    progress_clear(&self.progress);
    release(&self);
    free(self.samples);
    return status;
}
