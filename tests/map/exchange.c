/* The sparse exchange and the all-to-all. */
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 7, NO_MESSAGE = -1 };

/* Every rank can work out what any rank sends to any other. */
static int64_t length_between(int seed, int sender, int receiver)
{
    uint64_t state = (uint64_t)(seed * 64L + sender * 8 + receiver);
    const int64_t longest[] = {NO_MESSAGE, NO_MESSAGE, 0, 100, 5000, seed % 4 == 0 ? 900000 : 9};
    const int64_t limit = longest[random_between(&state, 0, COUNT(longest) - 1)];
    return limit <= 0 ? limit : random_between(&state, 1, limit);
}

static unsigned char byte_between(int sender, int receiver, int64_t at)
{
    return (unsigned char)(at % 251 + sender * 16 + receiver);
}

static void expect_mail(MPI_Comm comm, int seed, plait_mail mail, bool returned)
{
    int next = 0;
    for (int peer = 0; peer < size_of(comm); peer++) {
        const int sender = returned ? rank_in(comm) : peer;
        const int receiver = returned ? peer : rank_in(comm);
        const int64_t bytes = length_between(seed, sender, receiver);
        if (bytes == NO_MESSAGE)
            continue;
        if (!expect(next < mail.count))
            return;
        const plait_message got = mail.messages[next++];
        if (!expect_equal(got.rank, peer) || !expect_equal(got.bytes, bytes))
            return;
        expect_equal((uintptr_t)got.data % _Alignof(max_align_t), 0);
        int64_t wrong = 0;
        for (int64_t at = 0; at < bytes; at++)
            wrong += ((const unsigned char *)got.data)[at] != byte_between(sender, receiver, at);
        expect_equal(wrong, 0);
    }
    expect_equal(mail.count, next);
}

static void messages_arrive_and_return(MPI_Comm comm)
{
    const int me = rank_in(comm);
    for (int seed = 0; seed < 8; seed++) {
        describe_case("seed %d", seed);
        plait_message out[MOST_RANKS];
        int count = 0;
        for (int peer = size_of(comm) - 1; peer >= 0; peer--) {
            const int64_t bytes = length_between(seed, me, peer);
            if (bytes == NO_MESSAGE)
                continue;
            unsigned char *const data = bytes > 0 ? allocate(bytes, 1) : NULL;
            for (int64_t at = 0; at < bytes; at++)
                data[at] = byte_between(me, peer, at);
            out[count++] = (plait_message){peer, bytes, data};
        }
        plait_mail there;
        plait_mail back;
        expect_ok(plait_exchange(comm, count, out, &there));
        expect_mail(comm, seed, there, false);
        expect_ok(plait_exchange(comm, there.count, there.messages, &back));
        expect_mail(comm, seed, back, true);
        plait_mail_free(&there);
        plait_mail_free(&back);
        expect_equal(back.count, 0);
        for (int i = 0; i < count; i++)
            free((void *)out[i].data);
    }
}

static void wrong_messages_fail_everywhere(MPI_Comm comm)
{
    const struct {
        int64_t count;
        plait_message messages[2];
        plait_status status;
        const char *words;
    } cases[] = {
        {1, {{3, 1, "x"}}, PLAIT_ERR_ARGUMENT, "message 0 is for rank 3"},
        {2, {{0, 1, "x"}, {-1, 1, "x"}}, PLAIT_ERR_ARGUMENT, "message 1 is for rank -1"},
        {2, {{2, 1, "x"}, {2, 1, "y"}}, PLAIT_ERR_ARGUMENT, "two messages for rank 2"},
        {1, {{0, -4, "x"}}, PLAIT_ERR_ARGUMENT, "has -4 bytes"},
        {1, {{0, 4, NULL}}, PLAIT_ERR_ARGUMENT, "its data is NULL"},
        {-1, {{0}}, PLAIT_ERR_ARGUMENT, "count is -1"},
        {1, {{2, INT64_C(1) << 59, "x"}}, PLAIT_ERR_MEMORY, "arrive (on rank 2)"},
    };
    const bool wrong = rank_in(comm) == 1;
    plait_mail mail;
    for (int i = 0; i < COUNT(cases); i++) {
        expect_common_error(
            comm, plait_exchange(comm, wrong ? (int)cases[i].count : 0, cases[i].messages, &mail),
            cases[i].status, cases[i].words);
        expect_equal(mail.count, 0);
    }
    expect_common_error(comm, plait_exchange(comm, 0, NULL, wrong ? NULL : &mail),
                        PLAIT_ERR_ARGUMENT, "mail is NULL (on rank 1)");
    expect_ok(plait_exchange(comm, 1, &(plait_message){0, 1, "x"}, &mail));
    expect_equal(mail.count, rank_in(comm) == 0 ? 3 : 0);
    plait_mail_free(&mail);
}

static const char *const letters[] = {"ABCDEFG", "HIJKLMN", "OPQRSTU"};
static const char *const dealt[] = {"ABHIJO", "CDEKLMPQ", "FGNRSTU"};
static const int64_t sent[3][3] = {{2, 3, 2}, {3, 3, 1}, {1, 2, 4}};

static void alltoall_deals_letters(MPI_Comm comm)
{
    const int me = rank_in(comm);
    void *found = NULL;
    int64_t counts[3] = {0};
    int64_t total = 0;
    if (!expect_ok(plait_alltoall_allocate(comm, PLAIT_BYTE, letters[me], sent[me], NULL, &found,
                                           counts, &total)))
        return;
    expect(total == (int64_t)strlen(dealt[me]) && memcmp(found, dealt[me], (size_t)total) == 0);
    for (int peer = 0; peer < 3; peer++)
        expect_equal(counts[peer], sent[peer][me]);

    char text[16] = "";
    expect_ok(plait_alltoall(comm, PLAIT_BYTE, found, counts, NULL, text, sent[me], NULL));
    expect_text(text, letters[me]);
    free(found);

    /* In place. */
    expect_ok(plait_alltoall(comm, PLAIT_BYTE, text, sent[me], NULL, text, counts, NULL));
    text[total] = '\0';
    expect_text(text, dealt[me]);
}

static void alltoall_follows_offsets(MPI_Comm comm)
{
    const int me = rank_in(comm);
    const int ranks = size_of(comm);
    int64_t out[2 * MOST_RANKS] = {0};
    int64_t in[3 * MOST_RANKS] = {0};
    int64_t counts[MOST_RANKS] = {0};
    int64_t out_offsets[MOST_RANKS] = {0};
    int64_t in_offsets[MOST_RANKS] = {0};
    for (int peer = 0; peer < ranks; peer++) {
        counts[peer] = (me + peer) % 3;
        out_offsets[peer] = 2 * peer;
        in_offsets[peer] = 3 * (ranks - 1 - peer);
        out[2 * peer] = 100 * me + peer + 1;
        out[2 * peer + 1] = -out[2 * peer];
    }
    expect_ok(plait_alltoall(comm, PLAIT_INT64, out, counts, out_offsets, in, counts, in_offsets));
    for (int peer = 0; peer < ranks; peer++) {
        const int64_t *const part = in + in_offsets[peer];
        expect_equal(part[0], counts[peer] > 0 ? 100 * peer + me + 1 : 0);
        expect_equal(part[1], counts[peer] > 1 ? -part[0] : 0);
        expect_equal(part[2], 0);
    }
}

/* Every rank can work out each limit: a part's length, or a little more. */
static int64_t limit_between(int seed, int sender, int receiver)
{
    const int64_t length = length_between(seed, sender, receiver);
    return (length < 0 ? 0 : length) + (seed + sender + receiver) % 3;
}

static void alltoall_stays_within_limits(MPI_Comm comm)
{
    const int me = rank_in(comm);
    const int last = size_of(comm) - 1;
    for (int seed = 1; seed < 5; seed++) {
        describe_case("seed %d", seed);
        int64_t counts[MOST_RANKS] = {0};
        int64_t limits[MOST_RANKS] = {0};
        int64_t sizes[2] = {0, 0};
        for (int peer = 0; peer <= last; peer++) {
            sizes[0] += counts[peer] = limit_between(seed, me, peer) - (seed + me + peer) % 3;
            sizes[1] += limits[peer] = limit_between(seed, peer, me);
        }
        unsigned char *const out = allocate(sizes[0] + 3, 1);
        unsigned char *const in = allocate(sizes[1], 1);
        for (int64_t peer = 0, next = 0; peer <= last; peer++)
            for (int64_t at = 0; at < counts[peer]; at++)
                out[next++] = byte_between(me, (int)peer, at);

        const int64_t right = counts[last];
        counts[last] = me == 0 ? limit_between(seed, 0, last) + 1 : right;
        expect_common_error(
            comm,
            plait_alltoall_up_to(comm, PLAIT_BYTE, out, counts, NULL, in, limits, NULL, limits),
            PLAIT_ERR_MISMATCH, "receive_limits[0] is");
        int64_t wrong = 0;
        for (int64_t at = 0; at < sizes[1]; at++)
            wrong += in[at] != 0;

        counts[last] = right;
        expect_ok(
            plait_alltoall_up_to(comm, PLAIT_BYTE, out, counts, NULL, in, limits, NULL, limits));
        for (int peer = 0, next = 0; peer <= last; peer++) {
            const int64_t limit = limit_between(seed, peer, me);
            expect_equal(limits[peer], limit - (seed + me + peer) % 3);
            for (int64_t at = 0; at < limit; at++)
                wrong += in[next++] != (at < limits[peer] ? byte_between(peer, me, at) : 0);
        }
        expect_equal(wrong, 0);
        free(out);
        free(in);
    }
}

static void alltoall_refuses_to_overwrite(MPI_Comm comm)
{
    const int me = rank_in(comm);
    const char *const out = letters[me];
    char in[16] = "untouched";
    int64_t counts[3] = {sent[0][me], sent[1][me], sent[2][me]};
    const int64_t crowded[3] = {0, 8, 1};
    expect_common_error(
        comm,
        plait_alltoall(comm, PLAIT_BYTE, out, sent[me], NULL, in, counts, me == 2 ? crowded : NULL),
        PLAIT_ERR_ARGUMENT, "regions for ranks 0 and 2 overlap (on rank 2)");
    expect_common_error(
        comm,
        plait_alltoall(comm, me ? PLAIT_BYTE : PLAIT_INT32, out, sent[me], NULL, in, counts, NULL),
        PLAIT_ERR_MISMATCH, "the type");
    counts[2] -= me == 1;
    expect_common_error(
        comm, plait_alltoall(comm, PLAIT_BYTE, out, sent[me], NULL, in, counts, NULL),
        PLAIT_ERR_MISMATCH, "receive_counts[2] is 1, but rank 2 sends 2 (on rank 1)");
    counts[0] = me == 2 ? -1 : counts[0];
    expect_common_error(comm,
                        plait_alltoall(comm, PLAIT_BYTE, out, sent[me], NULL, in, counts, NULL),
                        PLAIT_ERR_ARGUMENT, "has count -1");
    expect_common_error(comm, plait_alltoall(comm, PLAIT_BYTE, out, sent[me], NULL, in, NULL, NULL),
                        PLAIT_ERR_ARGUMENT, "receive_counts is NULL");
    void *found = in;
    expect_common_error(comm,
                        plait_alltoall_allocate(comm, PLAIT_BYTE, me ? out : NULL, sent[me], NULL,
                                                &found, NULL, NULL),
                        PLAIT_ERR_ARGUMENT, "send is NULL (on rank 0)");
    expect(!found);
    expect_text(in, "untouched");
}

int main(int argc, char **argv)
{
    static const char *const nodes_of_three[] = {"PLAIT_NODE_SIZE=3", NULL};
    const test tests[] = {
        TEST(messages_arrive_and_return, USUAL_RANKS | RANKS(MOST_RANKS), every_transport),
        TEST(wrong_messages_fail_everywhere, RANKS(3), every_transport),
        TEST(alltoall_deals_letters, RANKS(3), every_transport),
        TEST(alltoall_follows_offsets, USUAL_RANKS, default_settings),
        TEST(alltoall_stays_within_limits, USUAL_RANKS, every_transport),
        TEST(alltoall_stays_within_limits, RANKS(MOST_RANKS), nodes_of_three),
        TEST(alltoall_refuses_to_overwrite, RANKS(3), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
