/* Every kernel set that this CPU has, against plain loops and against the portable set's bits. */
#include "copy/kernels/kernels.h"
#include "engine/dice.h"

#include <string.h>

enum { ROOM = 256 * KIB, CASES = 400 };

static _Alignas(CACHE_LINE) byte source[ROOM], target[ROOM], expected[ROOM];

static void scramble(uint64_t *dice)
{
    for (int i = 0; i < ROOM; i++)
        source[i] = (byte)roll(dice, 0, 255);
}

static void wipe(void)
{
    memset(target, 0xA5, ROOM);
    memset(expected, 0xA5, ROOM);
}

static int64_t gap(uint64_t *dice, int64_t unit, bool dense)
{
    return dense ? 0 : unit * roll(dice, 0, 1) * roll(dice, 1, roll(dice, 1, 20));
}

/* Returns the number of hvectors, and sets the steps between lines. */
static int invent_hvectors(uint64_t *dice, hvector *hvectors, lines *job)
{
    const int64_t unit = (const int64_t[]){1, 4, 8, 16}[roll(dice, 0, 3)];
    const int64_t longest = (const int64_t[]){unit, 4 * unit, 300, 3000}[roll(dice, 0, 3)];
    const bool dense = roll(dice, 0, 1);
    const int count = (int)roll(dice, 1, 5);
    int64_t from = 0;
    int64_t to = 0;
    for (int i = 0; i < count; i++) {
        const int64_t bytes = round_up(roll(dice, 1, longest), unit);
        hvectors[i] = (hvector){from,
                                to,
                                bytes,
                                roll(dice, 1, longest > 100 ? 3 : 40),
                                bytes + gap(dice, unit, false),
                                bytes + gap(dice, unit, dense)};
        from += hvectors[i].count * hvectors[i].from_step;
        to += hvectors[i].count * hvectors[i].to_step;
    }
    *job = (lines){source + roll(dice, 0, 63), target + roll(dice, 0, 63), roll(dice, 1, 4),
                   from + gap(dice, unit, false), to + gap(dice, unit, false)};
    return count;
}

static void copies_exactly_the_hvectors(void **state)
{
    const kernel_set *const kernels = *state;
    uint64_t dice = 1;
    scramble(&dice);
    for (int round = 0; round < 2 * CASES; round++) {
        hvector hvectors[5];
        lines job;
        const int count = invent_hvectors(&dice, hvectors, &job);
        wipe();
        for (int64_t line = 0; line < job.count; line++)
            for (const hvector *part = hvectors; part < hvectors + count; part++)
                for (int64_t i = 0; i < part->count; i++)
                    memcpy(expected + (job.to - target) + line * job.to_step + part->to +
                               i * part->to_step,
                           job.from + line * job.from_step + part->from + i * part->from_step,
                           (size_t)part->bytes);
        (round % 2 ? kernels->stream : kernels->copy)(&job, hvectors, count);
        assert_int_equal(memcmp(target, expected, ROOM), 0);
    }
}

static void splices_fragments_in_order(void **state)
{
    const kernel_set *const kernels = *state;
    uint64_t dice = 4;
    scramble(&dice);
    for (int round = 0; round < CASES; round++) {
        fragment fragments[6];
        const int count = (int)roll(&dice, 1, 6);
        int64_t length = 0;
        for (int i = 0; i < count; i++) {
            fragments[i] = (fragment){source + roll(&dice, 0, 9999), roll(&dice, 0, 999),
                                      roll(&dice, 1, roll(&dice, 1, 300))};
            length += fragments[i].bytes;
        }
        const lines job = {NULL, target + roll(&dice, 0, 63), roll(&dice, 1, 4), 0,
                           length + gap(&dice, 1, false)};
        wipe();
        for (int64_t line = 0; line < job.count; line++) {
            byte *to = expected + (job.to - target) + line * job.to_step;
            for (int i = 0; i < count; to += fragments[i++].bytes)
                memcpy(to, fragments[i].from + line * fragments[i].line_step,
                       (size_t)fragments[i].bytes);
        }
        kernels->interleave(&job, fragments, count, &(final_write){.size = 1});
        assert_int_equal(memcmp(target, expected, ROOM), 0);
    }
}

static void splices_transposed_fragments(void **state)
{
    const kernel_set *const kernels = *state;
    uint64_t dice = 5;
    scramble(&dice);
    for (int round = 0; round < CASES; round++) {
        const int64_t size = 4 << (unsigned)(round % 3);
        const int64_t width = roll(&dice, 1, roll(&dice, 1, 200));
        fragment fragments[4];
        const int count = (int)roll(&dice, 1, 4);
        int64_t length = 0;
        for (int i = 0; i < count; i++) {
            fragments[i] = (fragment){source + roll(&dice, 0, 99) * size, roll(&dice, 0, 50) * size,
                                      roll(&dice, 1, roll(&dice, 1, 160 / size)) * size};
            length += fragments[i].bytes;
        }
        const lines job = {NULL, target + roll(&dice, 0, 15) * 4, width, 0,
                           length + roll(&dice, 0, 3) * size};
        wipe();
        for (int64_t line = 0; line < width; line++) {
            byte *to = expected + (job.to - target) + line * job.to_step;
            for (const fragment *each = fragments; each < fragments + count; each++)
                for (int64_t i = 0; i < each->bytes / size; i++, to += size)
                    memcpy(to, each->from + i * each->line_step + line * size, (size_t)size);
        }
        kernels->interleave_transposed(&job, fragments, count, &(final_write){.size = size});
        assert_int_equal(memcmp(target, expected, ROOM), 0);
    }
}

static void transposes_any_rectangle(void **state)
{
    const kernel_set *const kernels = *state;
    uint64_t dice = 2;
    scramble(&dice);
    for (int round = 0; round < CASES; round++) {
        const int64_t size = (const int64_t[]){1, 4, 8, 16}[round % 4];
        const int64_t count = roll(&dice, 1, size == 1 ? 200 : 50);
        const int64_t length = roll(&dice, 1, size == 1 ? 200 : 50);
        const lines job = {source + size, target + size, count, (length + roll(&dice, 0, 3)) * size,
                           (count + roll(&dice, 0, 3)) * size};
        wipe();
        for (int64_t i = 0; i < count; i++)
            for (int64_t j = 0; j < length; j++)
                memcpy(expected + size + j * job.to_step + i * size,
                       job.from + i * job.from_step + j * size, (size_t)size);
        kernels->transpose(&job, length, size);
        assert_int_equal(memcmp(target, expected, ROOM), 0);
    }
}

static plait_scalar inexact(uint64_t *dice, plait_type type)
{
    const double re = (double)roll(dice, -9999, 9999);
    if (kind_of(type) == KIND_INTEGER)
        return re;
    return plait_complex(re / 7, kind_of(type) == KIND_COMPLEX ? (double)roll(dice, -2, 2) / 3 : 0);
}

/* The inputs are inexact, so a fused or reordered operation would show in the last bits. */
static void computes_the_portable_bits(void **state)
{
    const kernel_set *const sets[] = {*state, &plait_kernels_portable};
    uint64_t dice = 3;
    for (int round = 0; round < CASES; round++) {
        const plait_type type = (plait_type)roll(&dice, PLAIT_FLOAT, PLAIT_INT64);
        const bool is_complex = kind_of(type) == KIND_COMPLEX;
        const int64_t n = roll(&dice, 1, 300);
        const int64_t bytes = n * size_of(type);
        for (int64_t i = 0; i < 2 * n; i++)
            plait_scalar_store(inexact(&dice, type), type, source + i * size_of(type));
        const plait_op op = (plait_op)roll(&dice, PLAIT_SUM, is_complex ? PLAIT_PROD : PLAIT_MAX);
        const factors by = {inexact(&dice, type), round % 3 ? inexact(&dice, type) : 0,
                            is_complex && round % 2};
        wipe();
        for (int which = 0; which < 2; which++) {
            byte *const out = which ? expected : target;
            numbers_of(sets[which], type)->combine(op, n, source, source + bytes, out);
            numbers_of(sets[which], type)
                ->scale(&by, n, out, memcpy(out + bytes, source, (size_t)bytes));
            numbers_of(sets[which], PLAIT_COMPLEX_FLOAT)->convert(type, n, source, out + 16 * KIB);
        }
        assert_int_equal(memcmp(target, expected, ROOM), 0);
    }
}

int main(void)
{
    int failures = 0;
    const kernel_set *tested = NULL;
    for (simd_level level = SIMD_NONE; level <= SIMD_WIDEST; level++) {
        if (plait_kernels_select(level) == tested)
            continue;
        tested = plait_kernels_select(level);
        kernel_set kernels = *tested;
        const struct CMUnitTest moving[] = {
            cmocka_unit_test_prestate(copies_exactly_the_hvectors, &kernels),
            cmocka_unit_test_prestate(splices_fragments_in_order, &kernels),
            cmocka_unit_test_prestate(splices_transposed_fragments, &kernels),
            cmocka_unit_test_prestate(transposes_any_rectangle, &kernels)};
        const struct CMUnitTest computing[] = {
            cmocka_unit_test_prestate(computes_the_portable_bits, &kernels)};
        print_message("%s kernels\n", kernels.name);
        failures += cmocka_run_group_tests(moving, NULL, NULL);
        if (level != SIMD_NONE)
            failures += cmocka_run_group_tests(computing, NULL, NULL);
    }
    return failures != 0;
}
