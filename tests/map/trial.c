#include "trial.h"

#include "oracle/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { V, W, GUARD_BYTES = 64 };

/* Element `at` of the source on any rank. */
static number source_value(const trial *t, int rank, int64_t at)
{
    uint64_t state = t->salt + (uint64_t)(at * MOST_MESH_RANKS + rank);
    return number_from_bits(t->type, random_bits(&state));
}

/* Where element `at` of a rank's entries lies in its w. */
static int64_t in_w(const trial *t, int rank, int64_t at)
{
    return position_of(t->map, rank, at / t->width) * t->width + at % t->width;
}

static number apply(plait_op op, number old, number new)
{
    return op == PLAIT_REPLACE ? new : combined(op, old, new);
}

static void model_gather(const trial *t, char *w)
{
    const model_map *const map = t->map;
    for (int64_t at = 0; at < map->count[map->me] * t->width; at++) {
        const plait_address from = map->from[map->me][at / t->width];
        char *const entry = w + in_w(t, map->me, at) * bytes_in(t->type);
        store_number(apply(t->op, load_number(t->type, entry),
                           source_value(t, from.rank, from.index * t->width + at % t->width)),
                     entry);
    }
}

static void model_scatter(const trial *t, char *v)
{
    const model_map *const map = t->map;
    const int64_t elements = map->owned[map->me] * t->width;
    for (int rank = 0; rank < map->ranks; rank++) {
        number *const partial = allocate(elements, sizeof *partial);
        for (int64_t at = 0; at < map->count[rank] * t->width; at++) {
            const plait_address to = map->from[rank][at / t->width];
            if (to.rank != map->me)
                continue;
            number *const sum = &partial[to.index * t->width + at % t->width];
            *sum = apply(sum->type ? t->op : PLAIT_REPLACE, *sum,
                         source_value(t, rank, in_w(t, rank, at)));
        }
        for (int64_t at = 0; at < elements; at++) {
            char *const entry = v + at * bytes_in(t->type);
            if (partial[at].type)
                store_number(apply(t->op, load_number(t->type, entry), partial[at]), entry);
        }
        free(partial);
    }
}

static plait_status move(const trial *t, void *v, void *w, plait_plan **plan)
{
    plait_map *const map = t->map->handle;
    const plait_type type = t->opaque ? plait_opaque(t->opaque) : t->type;
    const int64_t width = t->opaque ? t->width / t->opaque : t->width;
    if (t->scatters)
        return plan ? plait_plan_scatter(map, type, width, t->op, w, v, plan)
                    : plait_map_scatter(map, type, width, t->op, w, v);
    if (t->op != PLAIT_REPLACE)
        return plan ? plait_plan_gather_combine(map, type, width, t->op, v, w, plan)
                    : plait_map_gather_combine(map, type, width, t->op, v, w);
    return plan ? plait_plan_gather(map, type, width, v, w, plan)
                : plait_map_gather(map, type, width, v, w);
}

/* The plan first runs on other arrays, which overlap if these do not. */
static plait_plan *rebound_plan(const trial *t, void *v, void *w, int64_t bytes)
{
    char *const other = allocate(2, (size_t)bytes);
    plait_plan *plan = NULL;
    expect_ok(move(t, other, t->overlaps ? other + bytes : other, &plan));
    expect_ok(plait_run(plan));
    expect_ok(plait_plan_bind_map(plan, t->scatters ? w : v, t->scatters ? v : w));
    free(other);
    return plan;
}

static void execute(const trial *t, void *v, void *w, int64_t bytes)
{
    if (t->how == ONE_SHOT) {
        expect_ok(move(t, v, w, NULL));
        return;
    }
    plait_plan *plan = t->how == REBOUND ? rebound_plan(t, v, w, bytes) : NULL;
    if (!plan)
        expect_ok(move(t, v, w, &plan));
    char text[400];
    plait_plan_describe(plan, text, sizeof text);
    expect_that(!t->strategy || strstr(text, t->strategy), "the plan is: %s", text);
    expect_ok(t->how == RUN || t->how == REBOUND ? plait_run(plan) : plait_start(plan));
    bool done = t->how != START_AND_TEST;
    while (!done && expect_ok(plait_test(plan, &done)))
        sleep_microseconds(20);
    expect_ok(plait_wait(plan));
    plait_plan_free(plan);
}

/* v and w share one block, with guards around them, all of which is compared. */
void play(const trial *t, map_kind kind, uint64_t seed)
{
    describe_case("seed %llu: map kind %d%s, %s op %d, %s x %lld, way %d%s",
                  (unsigned long long)seed, kind, t->map->positions[0] ? ", embedded" : "",
                  t->scatters ? "scatter" : "gather", t->op, plait_type_name(t->type),
                  (long long)t->width, t->how, t->overlaps ? ", overlapping" : "");
    const model_map *const map = t->map;
    const int64_t size = bytes_in(t->type);
    const int64_t elements[] = {map->owned[map->me] * t->width, length_of(map, map->me) * t->width};
    const int64_t starts[] = {
        GUARD_BYTES,
        GUARD_BYTES + (t->overlaps ? (map->me % 2) * size : elements[V] * size + GUARD_BYTES)};
    const int64_t bytes = (elements[V] + elements[W]) * size + 3L * GUARD_BYTES;
    void *block = NULL;
    if (t->allocator)
        expect_ok(plait_allocate(t->allocator, bytes, &block));
    char *const memory = block ? block : allocate(bytes, 1);
    const int source = t->scatters ? W : V;
    for (int64_t at = 0; at < bytes / size; at++)
        store_number(source_value(t, map->me, -1 - at), memory + at * size);
    for (int64_t at = 0; at < elements[source]; at++)
        store_number(source_value(t, map->me, at), memory + starts[source] + at * size);

    char *const image = memcpy(allocate(bytes, 1), memory, (size_t)bytes);
    if (t->scatters)
        model_scatter(t, image + starts[V]);
    else
        model_gather(t, image + starts[W]);
    execute(t, elements[V] ? memory + starts[V] : NULL, elements[W] ? memory + starts[W] : NULL,
            bytes);
    expect(memcmp(memory, image, (size_t)bytes) == 0);
    free(image);
    if (block)
        plait_deallocate(block);
    else
        free(memory);
}
