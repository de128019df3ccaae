/* Seeded mutations of good layouts. `make fuzz` starts from the same ones, guided by coverage. */
#include "cli/fuzz_target.h"
#include "support/harness.h"

#include <ctype.h>
#include <string.h>

enum { CASES = 40000, LONGEST = 400 };

static const char *const seeds[] = {
    "12x14 cyclic 2x3 from 1,2 on 2x3|cyclic 3 align 1,5 on 3x2 by rows",
    "14 multivector 2 align 3 on 2x3|projected 2 onto cols align 3",
    "14x4 projected 2 onto rows on 2x3|projected 1 onto col 1",
    "12x12 matrix 2 align 1,7 on 2x3 view 4x5 from 2,3 transposed|multiscalar at 0,all",
    "6x5x7 pencils 0,2 on 6 by rows view 4x5x3 from 1,0,2|bricks 1x2x3 permuted 2,0,1",
    "4x3x2 boxes (0:4,0:1,0:2) () (0:4,1:3,0:2)|slabs 1 on 2 ranks 4,1 transposed",
    "9x7 block on 4|boxes (0:9,0:2) (0:3,2:7) (3:9,2:7) ()",
    "4x4 multiscalar on 3x3|multiscalar at all,1 on 1x3 ranks 4-5,9",
    "10x7 (all slabs, whole) on 2x2|(whole, all by rows 3 first 5 from 2)",
    "9x9 (cols 2 align 1, rows 4@1+3+2@1) on 2x2 diagonal|(rows 9@0, whole) at all,0",
    "5x5 tiles 2+3 x 3+2 owners 0,1,0,0 on 1x2 ranks 3,1 view 4x3 from 1,1|cyclic 1 transposed"};

static const char *const insertions[] = {"0",
                                         "1",
                                         "7",
                                         "2147483648",
                                         "1152921504606846976",
                                         "99999999999999999999",
                                         "x",
                                         ",",
                                         "+",
                                         "@",
                                         "-",
                                         "(",
                                         ")",
                                         " ",
                                         "\xff",
                                         "|",
                                         " transposed",
                                         " diagonal",
                                         " view 1x0",
                                         " view 3x2 from 1,0",
                                         " first 9",
                                         " align 5",
                                         " slabs",
                                         " by rows",
                                         " all",
                                         " at 0,0"};

static void interleave(char *text, size_t at, size_t removed, const char *added, size_t length)
{
    if (strlen(text) + length >= LONGEST)
        return;
    memmove(text + at + length, text + at + removed, strlen(text + at + removed) + 1);
    memcpy(text + at, added, length);
}

static void mutate(uint64_t *random, char *text)
{
    size_t at = (size_t)random_between(random, 0, (int64_t)strlen(text));
    const char *const word = insertions[random_between(random, 0, COUNT(insertions) - 1)];
    const char *const other = seeds[random_between(random, 0, COUNT(seeds) - 1)];
    switch (random_between(random, 0, 5)) {
    case 0:
        interleave(text, at, strnlen(text + at, (size_t)random_between(random, 1, 8)), "", 0);
        break;
    case 1:
        interleave(text, at, 0, word, strlen(word));
        break;
    case 2: /* between words */
        interleave(text, at + strcspn(text + at, " |"), 0, word, strlen(word));
        break;
    case 3: /* another target */
        at = strcspn(text, "|");
        interleave(text, at, strlen(text + at), strchr(other, '|'), strlen(strchr(other, '|')));
        break;
    default: /* another number, which often leaves the text sound */
        at += strcspn(text + at, "0123456789");
        if (text[at])
            text[at] = (char)('0' + random_between(random, 0, 9));
    }
}

static void seeds_are_sound_in_any_case_and_spacing(MPI_Comm comm)
{
    (void)comm;
    for (int i = 0; i < 2 * COUNT(seeds); i++) {
        char text[LONGEST] = "";
        size_t length = 0;
        for (const char *letter = seeds[i / 2]; *letter; letter++)
            if (i % 2 == 0 || *letter != ' ')
                text[length++] = (char)(i % 2 ? toupper(*letter) : *letter);
        const char *flaw = NULL;
        describe_case("%s", text);
        expect_equal(try_text(text, &flaw), EXPLAINED);
        expect_that(!flaw, "%s", flaw);
    }
}

static void mutations_are_read_or_refused(MPI_Comm comm)
{
    (void)comm;
    uint64_t random = 1;
    int counts[OUTCOMES] = {0};
    const char *flaw = NULL;
    for (int i = 0; i < CASES && !flaw; i++) {
        char text[LONGEST];
        (void)snprintf(text, sizeof text, "%s", seeds[i % COUNT(seeds)]);
        for (int64_t left = random_between(&random, 1, 4); left > 0; left--)
            mutate(&random, text);
        describe_case("%s", text);
        counts[try_text(text, &flaw)]++;
        expect_that(!flaw, "%s (%s)", flaw, plait_last_error());
    }
    describe_case("all");
    expect(counts[REFUSED] > CASES / 10 && counts[EXPLAINED] > CASES / 10);
}

static int write_seeds(const char *directory)
{
    for (int i = 0; i < COUNT(seeds); i++) {
        char path[LONGEST];
        (void)snprintf(path, sizeof path, "%s/seed-%d", directory, i);
        FILE *const file = fopen(path, "w");
        if (!file)
            return 1;
        const bool written = fputs(seeds[i], file) >= 0;
        if (fclose(file) != 0 || !written)
            return 1;
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--write-seeds") == 0)
        return write_seeds(argv[2]);
    const test tests[] = {TEST(seeds_are_sound_in_any_case_and_spacing, RANKS(1), default_settings),
                          TEST(mutations_are_read_or_refused, RANKS(1), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
