#include "vote.h"

#include "scalapack/settings.h"

/* The time that calls must have spent in the originals before plait is set up: on one rank, for
 * each doubling of the ranks, and for another grid on ranks that are set up. */
static const double price_alone = 1e-3, price_per_doubling = 5e-3, price_of_grid = 1e-4;

const char plait_not_yet_paid[] = "too little work so far to pay for the set-up";

/* Since this rank's last set-up. */
static double seconds_handed_back;

static bool covers(double seconds, double price)
{
    return !plait_stand_in_settings()->hand_back || seconds_handed_back + seconds >= price;
}

/* Without log2, whose first call takes longer than a small copy. */
static double price_on(int ranks)
{
    double price = price_alone;
    for (int64_t reached = 1; reached < ranks; reached *= 2)
        price += price_per_doubling;
    return price;
}

bool plait_has_paid_alone(double seconds)
{
    const bool paid = covers(seconds, price_alone);
    seconds_handed_back = paid ? 0 : seconds_handed_back + seconds;
    return paid;
}

void plait_note_time(grid_vote *b, grid host, readiness ready, double seconds)
{
    if (ready == GRID_IS_SET_UP)
        return;
    const double price =
        ready == RANKS_ARE_SET_UP ? price_of_grid : price_on(host.rows * host.cols);
    b->unpaid = !covers(seconds, price);
    b->sets_up = 1;
    seconds_handed_back += seconds;
}

static uint64_t mixed(uint64_t hash, int value)
{
    hash = (hash ^ (uint32_t)value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static bool is_first(grid g)
{
    return g.my_row == 0 && g.my_col == 0;
}

/* Each rank of the grid adds its hash, and the first takes its own away once for each. The sum is 0
 * if all are there, and have the same. */
static void note_hash(grid_vote *b, grid g, uint64_t hash)
{
    hash = mixed(mixed(hash, g.rows), g.cols);
    b->difference += is_first(g) ? hash - hash * (uint64_t)(g.rows * g.cols) : hash;
}

void plait_note_call(grid_vote *b, const call *c, grid host)
{
    uint64_t hash = 0;
    for (parameter p = SIDE; p <= JOBVT; p++)
        hash = mixed(hash, plait_letter(c, p));
    for (parameter p = IBTYPE; p <= K; p++)
        hash = mixed(hash, plait_integer(c, p));
    note_hash(b, host, hash);
}

static uint64_t mixed_dimension(uint64_t hash, dimension d)
{
    return mixed(mixed(mixed(mixed(mixed(hash, d.length), d.first_block), d.block), d.source),
                 d.start);
}

void plait_note_matrix(grid_vote *b, const matrix *a)
{
    const uint64_t which = b->matrices++;
    if (!is_member(a->grid))
        return;
    b->first_ranks[which] = is_first(a->grid);
    note_hash(b, a->grid, mixed_dimension(mixed_dimension(which + 1, a->rows), a->cols));
}

outcome plait_count_votes(grid_vote *b, grid host)
{
    const uint64_t matrices = b->matrices;
    MPI_Allreduce(MPI_IN_PLACE, b, sizeof *b / sizeof(uint64_t), MPI_UINT64_T, MPI_SUM,
                  plait_comm_of_grid(host.context));
    outcome result = {b->objections > 0, b->difference == 0, b->unpaid == 0};
    for (uint64_t i = 0; i < matrices; i++)
        result.agreed &= b->first_ranks[i] == 1;
    if (result.paid && b->sets_up && !result.objected)
        seconds_handed_back = 0;
    return result;
}
