/* What tensors refuse, and what they promise beyond the right values. */
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

static const int64_t cube[] = {12, 10, 8};
static const int64_t ones[] = {1, 1, 1};
static const bool all_periodic[] = {true, true, true};

typedef struct scene {
    plait_mesh *mesh;
    plait_boxes *boxes[2]; /* slabs of the first axis, and of the last */
    plait_tensor a, b;     /* on those, with one layer of ghosts */
} scene;

static double value_at(const int64_t *index)
{
    return 1 / (double)(1 + index[0] + 17 * index[1] + 311 * index[2]);
}

/* Sets the own box, or counts where it differs. */
static int64_t visit(plait_tensor t, bool sets)
{
    int64_t wrong = 0;
    for (int64_t i = 0; i < t.count[0] * t.count[1] * t.count[2]; i++) {
        const int64_t index[] = {t.first[0] + i % t.count[0],
                                 t.first[1] + i / t.count[0] % t.count[1],
                                 t.first[2] + i / t.count[0] / t.count[1]};
        double *const entry = plait_tensor_at(t, index);
        if (sets)
            *entry = value_at(index);
        wrong += *entry != value_at(index);
    }
    return wrong;
}

static scene open_scene(MPI_Comm comm)
{
    scene s = {0};
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &s.mesh));
    expect_ok(plait_boxes_slabs(s.mesh, 3, cube, 0, &s.boxes[0]));
    expect_ok(plait_boxes_slabs(s.mesh, 3, cube, 2, &s.boxes[1]));
    expect_ok(plait_tensor_create(s.boxes[0], PLAIT_DOUBLE, NULL, ones, &s.a));
    expect_ok(plait_tensor_create(s.boxes[1], PLAIT_DOUBLE, NULL, ones, &s.b));
    visit(s.a, true);
    return s;
}

static void close_scene(scene *s)
{
    plait_tensor_free(&s->a);
    plait_tensor_free(&s->b);
    plait_boxes_free(s->boxes[0]);
    plait_boxes_free(s->boxes[1]);
    plait_mesh_free(s->mesh);
}

static void gaps_and_overlaps_are_named(MPI_Comm comm)
{
    scene s = open_scene(comm);
    const int rank = rank_in(comm);
    plait_boxes *made = NULL;
    int64_t first[] = {3L * rank, 0, 0};
    int64_t count[] = {3, 10, 8};
    count[0] = rank == 1 ? 4 : 3;
    expect_common_error(comm, plait_boxes_create(s.mesh, 3, cube, first, count, &made),
                        PLAIT_ERR_ARGUMENT, "ranks 1 and 2 overlap: both have (6, 0, 0)");
    /* The overlap has as many entries as the gap. */
    count[0] = rank == 1 ? 4 : rank == 3 ? 2 : 3;
    expect_common_error(comm, plait_boxes_create(s.mesh, 3, cube, first, count, &made),
                        PLAIT_ERR_ARGUMENT, "overlap");
    count[0] = 3;
    count[2] = rank == 3 ? 7 : 8;
    expect_common_error(comm, plait_boxes_create(s.mesh, 3, cube, first, count, &made),
                        PLAIT_ERR_ARGUMENT, "no rank has (9, 0, 7), which is next to the box of");
    count[2] = rank == 2 ? 9 : 8;
    expect_common_error(comm, plait_boxes_create(s.mesh, 3, cube, first, count, &made),
                        PLAIT_ERR_ARGUMENT, "count[2] is 9, but that axis has the length 8");
    expect(!made);
    expect_error(plait_boxes_bricks(s.mesh, 3, cube, (int[]){3, 0, 1}, &made), PLAIT_ERR_ARGUMENT,
                 "3 x 0 x 1, which does not make the 4 ranks");
    expect_error(plait_boxes_pencils(s.mesh, 3, cube, 1, 1, &made), PLAIT_ERR_ARGUMENT, "both 1");
    expect_error(plait_boxes_slabs(s.mesh, 7, cube, 0, &made), PLAIT_ERR_ARGUMENT, "axes is 7");
    expect_error(plait_boxes_slabs(s.mesh, 2, (int64_t[]){1L << 31, 1L << 30}, 0, &made),
                 PLAIT_ERR_ARGUMENT, "more than 2^60 entries");
    expect(!made);
    close_scene(&s);
}

static void bricks_are_nearly_cubes(MPI_Comm comm)
{
    scene s = open_scene(comm);
    plait_boxes *made = NULL;
    int64_t count[3];
    expect_ok(plait_boxes_bricks(s.mesh, 3, (int64_t[]){20, 10, 30}, NULL, &made));
    expect_ok(plait_boxes_own(made, NULL, count));
    expect(count[0] == 10 && count[1] == 10 && count[2] == 10);
    expect_equal(plait_boxes_owner(made, (int64_t[]){10, 9, 19}), 4);
    expect_equal(plait_boxes_owner(made, (int64_t[]){10, 10, 19}), PLAIT_NONE);
    plait_boxes_free(made);
    close_scene(&s);
}

static void wrong_tensors_fail_everywhere(MPI_Comm comm)
{
    scene s = open_scene(comm);
    const bool last = rank_in(comm) == size_of(comm) - 1;
    plait_plan *plan = NULL;
    const plait_tensor tangled =
        plait_tensor_wrap(s.boxes[0], PLAIT_DOUBLE, s.b.data, (int64_t[]){80, last ? 7 : 8, 1});
    expect_common_error(comm, plait_tensor_copy(tangled, s.b), PLAIT_ERR_ARGUMENT,
                        "src: strides[1] is 7");
    expect_common_error(comm, plait_tensor_copy(plait_tensor_permuted(s.b, (int[]){1, 0, 2}), s.a),
                        PLAIT_ERR_ARGUMENT, "src is 10 x 12 x 8, but dst is 12 x 10 x 8");
    expect_common_error(comm, plait_tensor_copy(last ? s.a : s.b, s.a), PLAIT_ERR_MISMATCH,
                        "rank 2 has the layout '12x10x8 slabs 0 on 1x3'");
    const plait_tensor_move twice[] = {plait_tensor_move_copy(s.b, s.a),
                                       plait_tensor_move_copy(s.b, s.a)};
    expect_common_error(comm, plait_tensor_batch(2, twice), PLAIT_ERR_ARGUMENT,
                        "the targets of moves 0 and 1 overlap");
    expect_common_error(comm,
                        plait_plan_ghosts(s.a, (int64_t[]){1, 2, 1}, all_periodic, true, &plan),
                        PLAIT_ERR_ARGUMENT, "widths[1] is 2, but the field was created with room");
    const plait_tensor tight =
        plait_tensor_wrap(s.boxes[0], PLAIT_DOUBLE, s.b.data, (int64_t[]){80, 8, 1});
    expect_common_error(comm, plait_plan_ghosts(tight, ones, all_periodic, false, &plan),
                        PLAIT_ERR_ARGUMENT, "no room for its ghosts: strides[1] is 8");
    /* Beyond the ends of axes that are not periodic, no room is needed. */
    expect_ok(plait_plan_ghosts(tight, ones, NULL, true, &plan));
    plait_plan_free(plan);
    expect_common_error(
        comm, plait_plan_ghosts(tight, (int64_t[]){1 << 23, 0, 0}, all_periodic, true, &plan),
        PLAIT_ERR_ARGUMENT, "more than 2^20 periodic images");
    expect_equal(visit(s.a, false), 0);

    plait_boxes *huge = NULL;
    plait_tensor never;
    expect_ok(plait_boxes_slabs(s.mesh, 3, (int64_t[]){1 << 16, 1 << 16, 1 << 16}, 0, &huge));
    expect_common_error(comm, plait_tensor_create(huge, PLAIT_DOUBLE, NULL, NULL, &never),
                        PLAIT_ERR_MEMORY, "a tensor of 65536 x 65536 x 65536 needs");
    plait_boxes_free(huge);
    close_scene(&s);
}

static void narrowing_is_checked(MPI_Comm comm)
{
    scene s = open_scene(comm);
    plait_tensor wide;
    plait_tensor narrow;
    expect_ok(plait_tensor_create(s.boxes[0], PLAIT_INT64, NULL, NULL, &wide));
    expect_ok(plait_tensor_create(s.boxes[1], PLAIT_INT32, (int[]){2, 1, 0}, NULL, &narrow));
    int64_t *const entry = plait_tensor_at(wide, (int64_t[]){11, 4, 3});
    if (entry)
        *entry = INT64_C(1) << 31U;
    expect_common_error(comm, plait_tensor_copy(wide, narrow), PLAIT_ERR_ARGUMENT, "2147483648");
    plait_tensor_free(&wide);
    plait_tensor_free(&narrow);
    close_scene(&s);
}

static void what_was_freed_is_an_error(MPI_Comm comm)
{
    scene s = open_scene(comm);
    plait_boxes *brief = NULL;
    expect_ok(plait_boxes_slabs(s.mesh, 3, cube, 0, &brief));
    double own[12 * 10 * 8]; /* a plan does not keep what is wrapped */
    const plait_tensor wrap = plait_tensor_wrap(brief, PLAIT_DOUBLE, own, (int64_t[]){80, 8, 1});
    visit(wrap, true);
    plait_plan *plan = NULL;
    expect_ok(plait_plan_tensor_copy(wrap, s.b, &plan));
    plait_boxes_free(brief);
    plait_boxes_free(brief);
    expect_common_error(comm, plait_tensor_copy(wrap, s.b), PLAIT_ERR_ARGUMENT,
                        "src: its boxes have been freed");
    expect_ok(plait_run(plan));
    expect_equal(visit(s.b, false), 0);

    plait_tensor twin = s.b;
    plait_tensor_free(&s.b);
    expect_common_error(comm, plait_tensor_copy(s.a, twin), PLAIT_ERR_ARGUMENT,
                        "dst: its storage has been freed");
    expect(!plait_tensor_at(twin, twin.first));
    plait_tensor_free(&twin);
    expect_error(plait_tensor_copy((plait_tensor){0}, s.a), PLAIT_ERR_ARGUMENT, "not been made");
    close_scene(&s);
    expect_ok(plait_run(plan)); /* which keeps the mesh, and the target's storage */
    plait_plan_free(plan);
}

static void pencils_turn_in_place(MPI_Comm comm)
{
    scene s = open_scene(comm);
    void *memory = NULL;
    expect_ok(plait_allocate(s.mesh, 12L * 10 * 8 * sizeof(double), &memory));
    const plait_tensor before =
        plait_tensor_wrap(s.boxes[0], PLAIT_DOUBLE, memory, (int64_t[]){80, 8, 1});
    const plait_tensor after =
        plait_tensor_wrap(s.boxes[1], PLAIT_DOUBLE, memory, (int64_t[]){1, 12, 120});
    visit(before, true);
    expect_ok(plait_tensor_copy(before, after));
    expect_equal(visit(after, false), 0);

    /* Windows of one tensor need a copy of the source only if they share entries. */
    const int64_t half[] = {12, 5, 8};
    const plait_tensor lower = plait_tensor_view(s.a, (int64_t[]){0, 0, 0}, half);
    int64_t scratch[2];
    for (int shared = 0; shared < 2; shared++) {
        plait_plan *plan = NULL;
        plait_plan_info info;
        const plait_tensor upper = plait_tensor_view(s.a, (int64_t[]){0, 5 - shared, 0}, half);
        visit(s.a, true);
        expect_ok(plait_plan_tensor_copy(lower, upper, &plan));
        expect_ok(plait_run(plan));
        expect_ok(plait_plan_get_info(plan, &info));
        expect_equal(visit(upper, false), 0);
        scratch[shared] = info.scratch;
        plait_plan_free(plan);
    }
    expect(scratch[1] - scratch[0] >= lower.count[0] * 5 * 8 * 8);
    plait_deallocate(memory);
    close_scene(&s);
}

static void fields_share_their_messages(MPI_Comm comm)
{
    scene s = open_scene(comm);
    plait_tensor fields[] = {s.a, s.a, s.a};
    expect_ok(plait_tensor_create(s.boxes[0], PLAIT_INT32, (int[]){1, 2, 0}, ones, &fields[1]));
    expect_ok(plait_tensor_create(s.boxes[0], PLAIT_DOUBLE, NULL, ones, &fields[2]));
    plait_plan *plan = NULL;
    plait_plan_info info;
    expect_ok(plait_plan_ghosts_batch(3, fields, ones, all_periodic, true, &plan));
    expect_ok(plait_plan_get_info(plan, &info));
    expect_equal(info.send_peers, 2);
    expect_equal(info.messages, 2);
    expect_equal(info.bytes_sent, 2 * (10 + 2) * (8 + 2) * (8 + 4 + 8));
    plait_plan_free(plan);
    expect_common_error(
        comm, plait_plan_ghosts_batch(2, (plait_tensor[]){s.a, s.a}, ones, NULL, true, &plan),
        PLAIT_ERR_ARGUMENT, "fields 0 and 1 overlap");
    plait_tensor_free(&fields[1]);
    plait_tensor_free(&fields[2]);
    close_scene(&s);
}

/* The same sums, in one round and in many, run and started, and under each setting in turn. */
static void added_ghosts_have_repeatable_bits(MPI_Comm comm)
{
    enum { WIDTH = 5, ELEMENTS = (12 + 2 * WIDTH) * (10 + 2 * WIDTH) * (8 + 2 * WIDTH) };
    static double first_result[ELEMENTS];
    static bool has_result;
    scene s = open_scene(comm);
    double *const memory = allocate(ELEMENTS, sizeof *memory);
    const int64_t strides[] = {20L * 18, 18, 1};
    const plait_tensor field = plait_tensor_wrap(
        s.boxes[0], PLAIT_DOUBLE, memory + WIDTH * (strides[0] + strides[1] + 1), strides);
    for (int variant = 0; variant < 4; variant++) {
        plait_options options = plait_get_options(s.mesh);
        options.scratch_limit = variant / 2 ? 64 << 10 : 32 << 20;
        expect_ok(plait_set_options(s.mesh, options));
        for (int i = 0; i < ELEMENTS; i++)
            memory[i] = value_at((int64_t[]){i % 101, rank_in(comm), i % 3});
        plait_plan *plan = NULL;
        expect_ok(plait_plan_ghosts_reverse(1, &field, (int64_t[]){WIDTH, WIDTH, WIDTH},
                                            all_periodic, true, &plan));
        expect_ok(variant % 2 ? plait_start(plan) : plait_run(plan));
        expect_ok(plait_wait(plan));
        plait_plan_free(plan);
        if (!has_result)
            memcpy(first_result, memory, sizeof first_result);
        has_result = true;
        int differing = 0;
        for (int i = 0; i < ELEMENTS; i++)
            differing += memory[i] != first_result[i];
        expect_equal(differing, 0);
    }
    free(memory);
    close_scene(&s);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(gaps_and_overlaps_are_named, RANKS(4), default_settings),
        TEST(bricks_are_nearly_cubes, RANKS(6), default_settings),
        TEST(wrong_tensors_fail_everywhere, RANKS(3), every_transport),
        TEST(narrowing_is_checked, RANKS(3), default_settings),
        TEST(what_was_freed_is_an_error, RANKS(2), default_settings),
        TEST(pencils_turn_in_place, RANKS(1) | RANKS(4), every_transport),
        TEST(fields_share_their_messages, RANKS(4), every_transport),
        TEST(added_ghosts_have_repeatable_bits, RANKS(4), every_transport),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
