/*
 * What must hold of any layout, however large, and of the plans that all ranks make for any move.
 * `make fuzz` runs this under libFuzzer, and `make check` on seeded bytes.
 */
#include "copy/move_kind.h"
#include "fuzz/input.h"
#include "mesh/options.h"

/* Checking a plan takes time in proportion to its rounds. */
enum { MOST_ENTRIES = 200000, MOST_MOVES = 3 };

int64_t moves_planned;

/* ---- Layouts ---- */

static void check_index(const plait_axis *axis, int64_t index)
{
    const int64_t part = plait_axis_part(axis, index);
    const int64_t local = plait_axis_before(axis, part, index);
    const int64_t end = plait_axis_block_end(axis, index);
    require(part >= 0 && part < axis->parts_);
    require(local >= 0 && local < plait_axis_count(axis, part));
    require(plait_axis_global(axis, part, local) == index);
    require(end > index && end <= axis->length && plait_axis_part(axis, end - 1) == part);
    require(plait_axis_before(axis, part, end) == local + (end - index));
}

static void check_axis(const plait_axis *axis, int64_t probe)
{
    int64_t total = 0;
    int64_t largest = 0;
    for (int64_t part = 0; part < axis->parts_; part++) {
        const int64_t count = plait_axis_count(axis, part);
        require(count >= 0 && plait_axis_global(axis, part, count) == axis->length);
        total += count;
        largest = max64(largest, count);
    }
    require(total == axis->length && largest == plait_axis_largest(axis));
    if (axis->length == 0)
        return;
    check_index(axis, 0);
    check_index(axis, axis->length - 1);
    check_index(axis, clamp64(probe, 0, axis->length - 1));
}

static void check_layout(plait_dist dist, int64_t probe)
{
    const plait_location found = plait_locate(dist, probe, 0);
    const int64_t global = plait_global_row(dist, probe);
    require(global < 0 || plait_local_row(dist, global) == probe);
    if (plait_dist_check(dist) != PLAIT_OK) {
        require(found.owner.row == PLAIT_NONE && plait_local_rows(dist) == 0);
        return;
    }
    require((found.owner.row != PLAIT_NONE) == (probe >= 0 && probe < dist.rows && dist.cols > 0));
    require(plait_dist_same(dist, dist) == dist_is_grid(&dist));
    check_axis(&dist.axis_[ROW], probe);
    check_axis(&dist.axis_[COL], probe);

    /* Nothing is read or written, so any address will do. */
    const plait_array a = plait_wrap(dist, PLAIT_COMPLEX_DOUBLE, &moves_planned, probe);
    const plait_blocks blocks = plait_partition(a, probe / 2, probe);
    const plait_quadrants quadrants = plait_split(a, dist.rows, dist.cols);
    require(plait_array_check(quadrants.bottom_right) == plait_array_check(a));
    require(blocks.a11.dist.rows == blocks.a11.dist.cols);
    require(plait_diagonal(a, probe).dist.rows <= dist.rows);
}

/* ---- Plans ---- */

/* Sums over all ranks. */
typedef struct audit {
    uint64_t traffic[2]; /* of hashes of each message's sender, receiver, round and size */
    int64_t written, held;
} audit;

static void audit_stage(audit *sums, const stage *each, int rank, const plan_conditions *given)
{
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < each->transfer_count[way]; i++) {
            const transfer *with = &each->transfers[way][i];
            const uint64_t pair = way == SENT ? hash_step(hash_step(0, rank), with->peer)
                                              : hash_step(hash_step(0, with->peer), rank);
            int64_t total = 0;
            for (int64_t round = 0; round < each->rounds; round++) {
                const int64_t bytes = each->ops->measure(each, NULL, way, i, round).bytes;
                require(bytes <= with->largest);
                total += bytes;
                sums->traffic[way] += bytes > 0 ? hash_step(hash_step(pair, round), bytes) : 0;
            }
            require(total <= with->total + each->rounds * LARGEST_NUMBER);
        }
    /* What would have to fit a shared buffer, but for the padding after each message. */
    require(each->buffer_bytes[SENT] <= 3 * plait_round_bytes(given) + MOST_RANKS * CACHE_LINE);
    if (each->ops != &plait_piece_ops)
        return;
    const piece_list *arriving = &((const piece_stage *)each)->deliveries;
    for (int64_t i = 0; i < arriving->count; i++) {
        const piece *of = arriving->pieces[i];
        require(of->first_round + piece_rounds(of) <= each->rounds);
        if (((const move_phase *)of->phase)->stores[TARGET] == IN_TARGET && of->contributions > 0)
            sums->written += patch_area(&of->box);
    }
}

static void audit_rank(audit *sums, const move_list *all, const plan_conditions *given)
{
    move_plan *plan = NULL;
    require(plait_moves_plan_offline(all->count, all->moves, given, &plan) == PLAIT_OK);
    stage *const *stages = plan->plan.stages.items;
    for (int64_t s = 0; s < plan->plan.stages.count; s++)
        audit_stage(sums, stages[s], given->rank, given);
    for (int m = 0; m < all->count; m++) {
        const holding *cells = &bound_move_at(plan, m)->held[TARGET];
        for (int64_t i = 0; i < cells->count; i++)
            sums->held += cells->cells[i].extent[ROW] * cells->cells[i].extent[COL];
    }
    plait_plan_info info;
    require(plait_plan_get_info(&plan->plan, &info) == PLAIT_OK);
    require(info.scratch <= given->options.scratch_limit);
    plait_plan_free(&plan->plan);
}

static void check_plans(input *bytes, int count, const plait_move *moves)
{
    plan_conditions given = {.options = plait_default_options, .ranks = MOST_RANKS};
    given.options.scratch_limit = 64L * KIB << take_choice(bytes, 4) * 3;
    given.options.exchange_only = take_choice(bytes, 8) == 7;
    given.one_node = take_choice(bytes, 2);
    given.persistent = take_choice(bytes, 2);
    given.choice.storage_order = (uint64_t)take_choice(bytes, 2);
    audit sums = {{0, 0}, 0, 0};
    for (; given.rank < MOST_RANKS; given.rank++)
        audit_rank(&sums, &(move_list){count, moves}, &given);
    require(sums.traffic[SENT] == sums.traffic[RECEIVED]);
    require(sums.written == sums.held);
    moves_planned += count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input bytes = {data, data + size};
    const int rank = take_choice(&bytes, MOST_RANKS);
    plait_mesh *meshes[2];
    for (int i = 0; i < 2; i++)
        meshes[i] = take_mesh(&bytes, rank);
    plait_move moves[MOST_MOVES];
    int count = 0;
    for (int left = take_choice(&bytes, 4) == 3 ? MOST_MOVES : 1; left > 0; left--) {
        const int64_t rows =
            take_choice(&bytes, 2) ? take_number(&bytes) : 3L * take_choice(&bytes, 256);
        const int64_t cols =
            take_choice(&bytes, 2) ? take_number(&bytes) : 1 + take_choice(&bytes, 2) * 100;
        const plait_array src = take_array(&bytes, meshes[0], rows, cols);
        const plait_array dst = take_array(&bytes, meshes[take_choice(&bytes, 2)], rows, cols);
        check_layout(src.dist, take_number(&bytes));
        check_layout(dst.dist, take_number(&bytes));
        moves[count] =
            plait_move_reduce(src, take_choice(&bytes, 2) ? PLAIT_SUM : PLAIT_REPLACE, dst);
        count += plait_moves_check(1, &moves[count]) == PLAIT_OK &&
                 capped_product(src.dist.rows, src.dist.cols) <= MOST_ENTRIES;
    }
    if (count > 0)
        check_plans(&bytes, count, moves);
    plait_mesh_free(meshes[0]);
    plait_mesh_free(meshes[1]);
    return 0;
}
