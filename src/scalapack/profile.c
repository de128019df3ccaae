/*
 * Ranks that never call the stand-in cannot be asked to merge their figures, and a program that
 * never reaches it gives it no chance to hook MPI_Finalize. So each rank keeps its own accounts,
 * and a few print theirs when the process ends.
 */
#include "profile.h"

#include "settings.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_ACCOUNTS = 160 }; /* more than there are routines */

typedef struct total {
    long long calls;
    double seconds;
} total;

typedef struct account {
    const char *name, *last_reason;
    total on_plait, handed_back;
} account;

static account accounts[MOST_ACCOUNTS];
static size_t account_count;
static total set_up;
static bool has_led;
static int world_rank = -1;
static pid_t process;

double plait_profile_clock(void)
{
    struct timespec now = {0};
    if (plait_stand_in_settings()->profile)
        clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void add_call(total *sum, double start)
{
    sum->calls++;
    sum->seconds += plait_profile_clock() - start;
}

static bool has_initialized_mpi(void)
{
    int initialized = 0;
    MPI_Initialized(&initialized);
    return initialized;
}

/* The C and Fortran interfaces of a routine share an account. */
static account *account_of(const char *name)
{
    for (size_t i = 0; i < account_count; i++)
        if (strcmp(accounts[i].name, name) == 0)
            return &accounts[i];
    accounts[account_count].name = name;
    return &accounts[account_count++];
}

void plait_profile_call(account **own, const char *name, const char *reason, double start)
{
    const stand_in_settings *settings = plait_stand_in_settings();
    if (world_rank < 0 && has_initialized_mpi())
        MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    if (settings->trace && reason && world_rank == 0)
        (void)fprintf(stderr, "plait: %s handed back: %s\n", name, reason);
    if (!*own)
        *own = account_of(name);
    add_call(reason ? &(*own)->handed_back : &(*own)->on_plait, start);
    if (reason)
        (*own)->last_reason = reason;
}

void plait_profile_set_up(bool on_first_rank, double start)
{
    add_call(&set_up, start);
    has_led |= on_first_rank;
}

/* ---- The end ---- */

static int by_falling_time(const void *left, const void *right)
{
    const account *a = left;
    const account *b = right;
    const double lead =
        a->on_plait.seconds + a->handed_back.seconds - b->on_plait.seconds - b->handed_back.seconds;
    return (lead < 0) - (lead > 0);
}

static void print_table(void)
{
    account rows[MOST_ACCOUNTS];
    memcpy(rows, accounts, sizeof rows);
    qsort(rows, account_count, sizeof *rows, by_falling_time);
    (void)fprintf(stderr,
                  "plait: ScaLAPACK calls on rank %d; seconds include set-up and inner calls\n"
                  "plait: %-10s %9s %10s %12s %10s  %s\n",
                  world_rank, "routine", "on plait", "seconds", "handed back", "seconds",
                  "last reason");
    for (const account *row = rows; row < rows + account_count; row++)
        (void)fprintf(stderr, "plait: %-10s %9lld %10.6f %12lld %10.6f  %s\n", row->name,
                      row->on_plait.calls, row->on_plait.seconds, row->handed_back.calls,
                      row->handed_back.seconds, row->last_reason ? row->last_reason : "-");
    (void)fprintf(stderr, "plait: %-10s %9lld %10.6f\n", "set-up", set_up.calls, set_up.seconds);
}

/* After MPI_Finalize only the launcher can tell. Without one, there is a single rank. */
static int launched_rank(void)
{
    static const char *const names[] = {"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *text = getenv(names[i]);
        if (text)
            return (int)strtol(text, NULL, 10);
    }
    return 0;
}

__attribute__((constructor)) static void note_process(void)
{
    process = getpid();
}

/* Launchers, shells and forked children have the library too, and say nothing. */
__attribute__((destructor)) static void print_profile(void)
{
    const char *wanted = getenv("PLAIT_PROFILE");
    if (!wanted || strcmp(wanted, "1") != 0 || getpid() != process || !has_initialized_mpi())
        return;
    if (world_rank < 0)
        world_rank = launched_rank();
    if (world_rank != 0 && !has_led)
        return;
    if (account_count > 0)
        print_table();
    if (set_up.calls == 0)
        (void)fprintf(stderr, "plait: the stand-in never reached plait on rank %d: %s\n",
                      world_rank,
                      account_count > 0 ? "every call was handed back, or had nothing to do"
                                        : "it got no call. Is ScaLAPACK linked statically?");
}
