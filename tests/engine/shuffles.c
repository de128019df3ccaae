/* Shuffles of random fine blocks with every kernel set, against moving one element at a time. Each
 * source ends where its memory does, so that a load past its last line is a fault. */
#include "copy/local/merge.h"
#include "engine/dice.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROOM = MIB, CASES = 300, MOST_SOURCES = 4 };

static byte *guarded[MOST_SOURCES]; /* the ends of their rooms */
static _Alignas(CACHE_LINE) byte target[ROOM], expected[ROOM];

static int map_sources(void **state)
{
    (void)state;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint64_t dice = 1;
    for (int i = 0; i < MOST_SOURCES; i++) {
        byte *const room =
            mmap(NULL, ROOM + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (room == MAP_FAILED || mprotect(room + ROOM, page, PROT_NONE) != 0)
            return -1;
        guarded[i] = room + ROOM;
        for (int k = 0; k < ROOM; k++)
            room[k] = (byte)roll(&dice, 0, 255);
    }
    return 0;
}

static plait_axis invent_axis(uint64_t *dice, int64_t length)
{
    const int64_t parts = roll(dice, 1, MOST_SOURCES);
    if (roll(dice, 0, 7) == 0)
        return even_slabs(parts, length);
    const int64_t block = roll(dice, 1, roll(dice, 1, 12));
    return (plait_axis){length, block, roll(dice, 0, block * parts - 1), .parts_ = parts};
}

/* The part of a source that a patch reads, numbered `by`. */
static region source_for(uint64_t *dice, const patch *part, int source, numbering by,
                         plait_type type)
{
    const int64_t size = size_of(type);
    const int64_t first = plait_runs_number(part->common[ROW], part->begin[ROW], by);
    const int64_t rows = plait_runs_number(part->common[ROW], part->end[ROW] - 1, by) + 1 - first;
    const int64_t step = (rows + roll(dice, 0, 2)) * size;
    return (region){guarded[source] - (part->end[COL] - 1) * step - rows * size,
                    {size, step},
                    {first},
                    {by, by},
                    type,
                    NULL};
}

static void move_by_elements(const merge *all, const transform *how)
{
    for (int i = 0; i < all->count; i++) {
        const patch *const part = &all->patches[i];
        for (int64_t col = 0; col < part->end[COL]; col++)
            for (int64_t row = part->begin[ROW]; row < part->end[ROW]; row++) {
                const byte *const from = all->from[i].data +
                                         offset_in(&all->from[i], part, ROW, row) +
                                         offset_in(&all->from[i], part, COL, col);
                byte *const to = expected + (all->to->data - target) +
                                 offset_in(all->to, part, ROW, row) +
                                 offset_in(all->to, part, COL, col);
                if (transform_scales(how))
                    numbers_of(&plait_kernels_portable, all->to->type)
                        ->scale(&how->by, 1, from, to);
                else
                    memcpy(to, from, (size_t)size_of(all->to->type));
            }
    }
}

/* Returns how many sources were shuffled: all that fill some rows of a target, or with `packs`, the
 * first into a message. */
static int try_one(const kernel_set *kernels, uint64_t *dice, bool packs)
{
    const plait_type types[] = {PLAIT_BYTE,  plait_opaque(2),  plait_opaque(3),     PLAIT_INT32,
                                PLAIT_INT64, plait_opaque(12), PLAIT_COMPLEX_DOUBLE};
    const plait_type type = types[roll(dice, 0, sizeof types / sizeof *types - 1)];
    const int64_t size = size_of(type);
    const int64_t length = roll(dice, 100, roll(dice, 200, 16000 / size));
    const plait_axis axes[] = {invent_axis(dice, length), invent_axis(dice, length)};
    pool memory = {0};
    meeting met;
    assert_true(plait_axes_meet(axes, TARGET, 0, &memory, &met));
    const int64_t held = plait_axis_count(&axes[TARGET], 0);
    const int64_t top = roll(dice, 0, held / 4), bottom = held - roll(dice, 0, held / 4);
    run only;
    const run_list cols = plait_runs_plain(ROOM / 4 * 3 / ((length + 2) * size), &only);

    patch parts[MOST_SOURCES];
    region from[MOST_SOURCES];
    int count = 0;
    for (const run_list *rows = met.lists; rows < met.lists + (packs ? 1 : met.count); rows++) {
        parts[count] = (patch){{rows, &cols},
                               {plait_runs_below(rows, TARGET, top), 0},
                               {plait_runs_below(rows, TARGET, bottom), cols.size}};
        if (patch_area(&parts[count]) == 0)
            continue;
        const numbering by = packs || roll(dice, 0, 1) ? SOURCE : PACKED;
        from[count] = source_for(dice, &parts[count], count, by, type);
        count++;
    }
    byte *const start = target + roll(dice, 0, 7) * size;
    const region to = packs && count > 0
                          ? packed_region(parts, start, type, ROW)
                          : (region){start, {size, held * size}, .by = {TARGET, TARGET}, type};
    transform how = plain_transform(PLAIT_REPLACE);
    how.stream = roll(dice, 0, 3) > 0;
    if (kind_of(type) == KIND_INTEGER && roll(dice, 0, 1))
        how.by = (factors){3, 0, false};
    memset(target, 0xA5, ROOM);
    memset(expected, 0xA5, ROOM);
    const merge all = {count, parts, from, &to, ROW};
    const bool shuffled = count > 0 && plait_shuffle(kernels, &all, &how);
    if (shuffled)
        move_by_elements(&all, &how);
    assert_int_equal(memcmp(target, expected, ROOM), 0);
    plait_pool_free(&memory);
    return shuffled ? count : 0;
}

static shuffle_shape without_vbmi(int64_t size)
{
    return size % 4 == 0 ? plait_kernels_select(SIMD_AVX512)->shuffle_shape_for(size)
                         : (shuffle_shape){16, 1};
}

static void shuffles_equal_moves_by_elements(void **state)
{
    (void)state;
    kernel_set sets[] = {*plait_kernels_select(SIMD_AVX2), *plait_kernels_select(SIMD_AVX512),
                         *plait_kernels_select(SIMD_AVX512)};
    sets[2].shuffle_shape_for = without_vbmi;
    for (const kernel_set *kernels = sets; kernels < sets + 3 && kernels->shuffle; kernels++) {
        uint64_t dice = 2;
        int by_sources[MOST_SOURCES + 1] = {0};
        for (int round = 0; round < CASES; round++)
            by_sources[try_one(kernels, &dice, round % 3 == 0)]++;
        for (int sources = 1; sources <= MOST_SOURCES; sources++)
            assert_in_range(by_sources[sources], CASES / 100, CASES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(shuffles_equal_moves_by_elements)};
    return cmocka_run_group_tests(tests, map_sources, NULL);
}
