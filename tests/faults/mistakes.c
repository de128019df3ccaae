/* Every call of calls.c, with each argument wrong on one rank, and against a different call. */
#include "faults/fixture.h"

#include <string.h>

static uint64_t fingerprint_after(fixture *f, family among, int index)
{
    make_call(f, among, index);
    expect_ok(f->status);
    use_products(f);
    return fingerprint(f);
}

/* Collective. Returns false if the odd rank has run out of mistakes. */
static bool is_refused(fixture *f, family among, int index, int odd_rank, int mistake)
{
    fixture_reset(f);
    const uint64_t before = fingerprint(f);
    f->mistakes_to_skip = f->rank == odd_rank ? mistake : -1;
    make_call(f, among, index);
    int erred = f->mistakes_to_skip < 0;
    f->mistakes_to_skip = -1;
    MPI_Bcast(&erred, 1, MPI_INT, odd_rank, f->comm);
    if (!erred)
        return false;

    describe_case("mistake %d of rank %d in %s", mistake, odd_rank, f->call);
    int status = f->status == PLAIT_ERR_MISMATCH ? PLAIT_ERR_MISMATCH : PLAIT_ERR_ARGUMENT;
    MPI_Bcast(&status, 1, MPI_INT, odd_rank, f->comm);
    expect_common_error(f->comm, f->status, (plait_status)status, "rank");
    expect(strncmp(plait_last_error(), "plait_", strlen("plait_")) == 0);
    expect(!has_products(f));
    expect(fingerprint(f) == before);
    return true;
}

static void each_argument_is_wrong_on_one_rank(MPI_Comm comm)
{
    fixture f;
    fixture_open(&f, comm);
    int mistakes = 0;
    for (family among = CORE_CALLS; among < FAMILIES; among++)
        for (int index = 0; make_call(&f, among, index); index++) {
            fixture_reset(&f);
            const uint64_t right = fingerprint_after(&f, among, index);
            for (int i = 0; is_refused(&f, among, index, (index + i) % f.size, i); i++, mistakes++)
                expect(fingerprint_after(&f, among, index) == right);
            fixture_reset(&f);
        }
    expect(mistakes > 700);
    fixture_close(&f);
}

static void ranks_make_different_calls(MPI_Comm comm)
{
    fixture f;
    fixture_open(&f, comm);
    for (family among = CORE_CALLS; among < FAMILIES; among++)
        for (int index = 1; make_call(&f, among, index); index++) {
            describe_case("%s, against the call before it", f.call);
            fixture_reset(&f);
            const uint64_t before = fingerprint(&f);
            make_call(&f, among, index - (f.rank == index % f.size));
            expect_common_error(comm, f.status, PLAIT_ERR_MISMATCH, "rank");
            expect(!has_products(&f));
            expect(fingerprint(&f) == before);
        }
    fixture_close(&f);
}

int main(int argc, char **argv)
{
    static const char *const two_nodes[] = {"PLAIT_NODE_SIZE=2", NULL};
    const test tests[] = {
        TEST(each_argument_is_wrong_on_one_rank, RANKS(2), default_settings),
        TEST(each_argument_is_wrong_on_one_rank, RANKS(3), two_nodes),
        TEST(ranks_make_different_calls, RANKS(3), every_transport),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
