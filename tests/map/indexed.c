/* Index lists and indexed moves on their own: every class, cut anywhere, with every kernel set. */
#include "copy/local/chunk.h"

#include <stdlib.h>
#include <string.h>

/* The harness and the library each have a function of this name. */
#define size_of comm_size
#include "support/harness.h"
#undef size_of

enum { MOST_ENTRIES = 400, CLASSES = GENERAL + 1, TILE_BYTES = 4096 };

static void expect_class(int64_t count, const int64_t *indices, list_class form)
{
    index_list *const made = plait_index_list_make(count, indices);
    int64_t expanded[MOST_ENTRIES];
    expect_equal(made->form, form);
    plait_index_list_expand(made, expanded);
    expect(memcmp(expanded, indices, (size_t)count * sizeof *indices) == 0);
    free(made);
}

static void lists_take_the_smallest_form(MPI_Comm comm)
{
    (void)comm;
    expect_class(0, (int64_t[]){0}, CONTIGUOUS);
    expect_class(3, (int64_t[]){7, 8, 9}, CONTIGUOUS);
    expect_class(6, (int64_t[]){2, 3, 12, 13, 22, 23}, STRIDED);
    expect_class(5, (int64_t[]){2, 3, 12, 13, 22}, GENERAL);
    expect_class(4, (int64_t[]){2, 3, 3, 4}, GENERAL);
    expect_class(3, (int64_t[]){9, 5, 1}, GENERAL);
    expect_class(3, (int64_t[]){INT64_C(1) << 32, 0, 5}, RUNS);
    int64_t turned[100];
    for (int i = 0; i < 100; i++)
        turned[i] = (i + 30) % 100;
    expect_class(100, turned, RUNS);
}

/* Listed columns of 32-bit words, beside the plain list of where its words lie. */
typedef struct sample {
    region region;
    index_list *list;
    int32_t *memory, *image;
    int64_t words, *places;
} sample;

/* Distinct indices, which mostly have the given class. */
static void draw_indices(uint64_t *random, list_class form, int64_t count, int64_t *indices)
{
    const int64_t length = form == RUNS      ? random_between(random, SHORTEST_RUNS, 40)
                           : form == STRIDED ? random_between(random, 1, 2)
                                             : 1;
    const int64_t gap = form == CONTIGUOUS ? 0 : random_between(random, 1, 3);
    for (int64_t k = 0; k < count; k++) {
        const int64_t piece =
            form >= RUNS ? k / length * 7 % (form == RUNS ? 53 : 401) : k / length;
        indices[k] = 3 + piece * (length + gap) + k % length;
    }
}

static sample new_sample(uint64_t *random, int64_t count, int64_t planes, int64_t slot_words)
{
    int64_t indices[MOST_ENTRIES] = {0};
    draw_indices(random, (list_class)random_between(random, 0, CLASSES - 1), count, indices);
    sample made = {.list = plait_index_list_make(count, indices)};
    made.list->order = (list_order)random_between(random, UNORDERED, MOSTLY_INTERLEAVED);
    made.list->block = 16;
    const int64_t slot_step = slot_words + (random_between(random, 0, 3) == 0);
    const int64_t plane_step =
        (made.list->lowest + made.list->span) * slot_step + random_between(random, 0, 1);
    made.words = planes * plane_step;
    made.memory = allocate(made.words, sizeof(int32_t));
    made.image = allocate(made.words, sizeof(int32_t));
    for (int64_t i = 0; i < made.words; i++)
        made.image[i] = made.memory[i] = (int32_t)(random_bits(random) % 100000);
    made.places = allocate(planes * count * slot_words, sizeof(int64_t));
    for (int64_t i = 0; i < planes * count * slot_words; i++)
        made.places[i] = i / slot_words / count * plane_step +
                         indices[i / slot_words % count] * slot_step + i % slot_words;
    made.region = (region){(byte *)made.memory,
                           {4, 4 * slot_step, 4 * plane_step},
                           .type = PLAIT_INT32,
                           .index = made.list};
    return made;
}

static void close_sample(sample *self)
{
    expect(memcmp(self->memory, self->image, (size_t)self->words * sizeof(int32_t)) == 0);
    free(self->list);
    free(self->memory);
    free(self->image);
    free(self->places);
}

static void move_a_chunk(uint64_t *random, const workspace *work)
{
    const int64_t widths[] = {1, 2, 3, 4, 5, 6, 8, 16, 40, 70};
    const int64_t slot_words = widths[random_between(random, 0, COUNT(widths) - 1)];
    const bool is_face = random_between(random, 0, 4) == 0;
    const int64_t count = random_between(random, 1, is_face ? 2 : MOST_ENTRIES);
    const int64_t planes = random_between(random, 1, is_face ? 300 : 3);
    const int64_t words = planes * count * slot_words;
    sample source = new_sample(random, count, planes, slot_words);
    sample target = new_sample(random, count, planes, slot_words);
    target.region.by[ROW] = target.region.by[COL] = TARGET;
    const int64_t lengths[] = {slot_words, count, planes};
    int64_t begin[3];
    int64_t end[3];
    for (int k = ROW; k <= PLANE; k++) {
        const bool whole = random_between(random, 0, k == ROW ? 3 : 1);
        begin[k] = whole ? 0 : random_between(random, 0, lengths[k] / 3);
        end[k] = whole ? lengths[k] : random_between(random, begin[k], lengths[k]);
    }
    const bool adds = random_between(random, 0, 1);
    const transform how = {
        adds ? PLAIT_SUM : PLAIT_REPLACE, {1, 0, false}, random_between(random, 0, 1), adds};
    for (int64_t i = 0; i < words; i++) {
        const int64_t at[] = {i % slot_words, i / slot_words % count, i / slot_words / count};
        bool inside = true;
        for (int k = ROW; k <= PLANE; k++)
            inside &= at[k] >= begin[k] && at[k] < end[k];
        if (inside)
            target.image[target.places[i]] =
                adds * target.image[target.places[i]] + source.image[source.places[i]];
    }

    run runs[2];
    const run_list rows = plait_runs_plain(slot_words, &runs[ROW]);
    const run_list cols = plait_runs_plain(count, &runs[COL]);
    const plane_set all = {planes, 1, {{PLANE, planes, {0, 0}}}};
    const chunk part = {{{&rows, &cols}, {begin[ROW], begin[COL]}, {end[ROW], end[COL]}},
                        &all,
                        begin[PLANE],
                        end[PLANE]};
    if (random_between(random, 0, 1)) {
        plait_chunk_move(work, &part, 1, &source.region, &how, &target.region);
    } else {
        const region packed =
            packed_chunk(&part, allocate(chunk_entries(&part), 4), PLAIT_INT32, ROW);
        const transform copy = {PLAIT_REPLACE, how.by, how.stream, false};
        plait_chunk_move(work, &part, 1, &source.region, &copy, &packed);
        plait_chunk_move(work, &part, 1, &packed, &how, &target.region);
        free(packed.data);
    }
    close_sample(&source);
    close_sample(&target);
}

static void any_chunk_moves(MPI_Comm comm)
{
    _Alignas(CACHE_LINE) byte tile[TILE_BYTES];
    const simd_level levels[] = {SIMD_NONE, SIMD_AVX2, SIMD_AVX512};
    for (uint64_t seed = 0; seed < 3000 && !any_failed(comm); seed++) {
        const workspace work = {.kernels = plait_kernels_select(levels[seed % 3]),
                                .tiles = tile,
                                .tile_bytes = TILE_BYTES};
        describe_case("seed %d, %s", (int)seed, work.kernels->name);
        uint64_t random = seed;
        move_a_chunk(&random, &work);
    }
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(lists_take_the_smallest_form, RANKS(1), default_settings),
        TEST(any_chunk_moves, RANKS(1), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
