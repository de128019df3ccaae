#include "call.h"

#include "checks.h"
#include "profile.h"
#include "settings.h"

#include <ctype.h>
#include <limits.h>
#include <pthread.h>

/* ---- Arguments ---- */

static double real_at(const call *c, parameter p, int index)
{
    const void *given = c->arguments[c->positions[p] - 1];
    return is_single(c) ? ((const float *)given)[index] : ((const double *)given)[index];
}

char plait_letter(const call *c, parameter p)
{
    const unsigned char *given = address_of(c, p);
    return (char)(given ? toupper(*given) : 0);
}

int plait_smallest_size(const call *c, parameter last)
{
    int least = plait_integer(c, N);
    for (parameter size = M; size <= last; size++)
        if (has_parameter(c, size) && plait_integer(c, size) < least)
            least = plait_integer(c, size);
    return least;
}

double plait_real(const call *c, parameter p)
{
    return real_at(c, p, 0);
}

plait_scalar plait_element(const call *c, parameter p)
{
    return plait_complex(real_at(c, p, 0), is_complex(c) ? real_at(c, p, 1) : 0);
}

void plait_matrix_argument(const call *c, parameter p, matrix *a)
{
    const argument given = argument_of(c, p);
    plait_read_matrix(&given, a);
}

void plait_return_integer(const call *c, parameter p, int64_t index, int64_t value)
{
    int *list = address_of(c, p);
    if (list)
        list[index] = (int)value;
}

void plait_return_real(const call *c, parameter p, int64_t index, double value)
{
    void *list = address_of(c, p);
    if (list && is_single(c))
        ((float *)list)[index] = (float)value;
    else if (list)
        ((double *)list)[index] = value;
}

/* ---- Handing back ---- */

/* The routine whose original this thread is in. Originals call themselves by their other names. */
static _Thread_local const routine *handed_back;

plait_function *plait_original_of(symbol *called)
{
    plait_function *shortcut = atomic_load_explicit(&called->shortcut, memory_order_relaxed);
    if (shortcut)
        return shortcut;
    plait_function **found = &called->originals[plait_original()->number];
    if (!*found)
        *found = plait_original_routine(called->link_name);
    return *found;
}

bool plait_has_original(const call *c)
{
    return plait_original_of(c->symbol) != NULL;
}

#define WORD(i) ((i) < count ? arguments[i] : (void *)1)
#define SIX_TYPES void *, void *, void *, void *, void *, void *
#define SIX_FROM(i)                                                                                \
    WORD(i), WORD((i) + 1), WORD((i) + 2), WORD((i) + 3), WORD((i) + 4), WORD((i) + 5)
#define EIGHTEEN_TYPES SIX_TYPES, SIX_TYPES, SIX_TYPES
#define EIGHTEEN_FROM(i) SIX_FROM(i), SIX_FROM((i) + 6), SIX_FROM((i) + 12)

/* Every argument takes one word, and a function never sees those past its own. */
void plait_call_original(plait_function *function, int count, void *const *arguments)
{
    enum { MOST_LETTERS = 4 };
    typedef void narrow(EIGHTEEN_TYPES);
    typedef void wide(EIGHTEEN_TYPES, EIGHTEEN_TYPES, SIX_TYPES);
    if (count + MOST_LETTERS <= 18)
        ((narrow *)function)(EIGHTEEN_FROM(0));
    else
        ((wide *)function)(EIGHTEEN_FROM(0), EIGHTEEN_FROM(18), SIX_FROM(36));
}

static void hand_back(const call *c, const char *reason)
{
    plait_function *function = plait_original_of(c->symbol);
    if (!function) {
        plait_accept_status(c->symbol->name, -1,
                            plait_fail(PLAIT_ERR_ARGUMENT,
                                       "the call needs ScaLAPACK's own routine (%s), which the "
                                       "program lacks: link ScaLAPACK as a shared library",
                                       reason));
        return;
    }
    const routine *outer = handed_back;
    handed_back = c->symbol->routine;
    plait_call_original(function, c->count, c->arguments);
    handed_back = outer;
}

/* ---- Entering ---- */

/* Every routine has its sizes side by side. */
static void find_positions(const call *c)
{
    symbol *called = c->symbol;
    int position = 1;
    for (const parameter *p = called->routine->parameters; *p != NO_PARAMETER; p++) {
        if ((*p == RWORK || *p == LRWORK) && !is_complex(c))
            continue;
        if (*p >= M && *p <= K && called->size_count++ == 0)
            called->first_size = (unsigned char)(position - 1);
        called->positions[*p] = (unsigned char)position;
        position += *p <= C ? 4 : 1;
    }
}

static void open_shortcut(const call *c)
{
    const stand_in_settings *settings = plait_stand_in_settings();
    symbol *called = c->symbol;
    if (plait_original()->scope || !settings->hand_back || settings->profile || settings->trace)
        return;
    called->least_size =
        plait_original()->has_64_bit_integers ? INT_MAX : (unsigned)called->routine->least_size(c);
    atomic_store(&called->shortcut, plait_original_of(called));
}

static void prepare(const call *c)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (c->symbol->size_count == 0) {
        find_positions(c);
        open_shortcut(c);
    }
    atomic_store(&c->symbol->is_prepared, true);
    pthread_mutex_unlock(&lock);
}

void plait_enter(symbol *called, int count, void **arguments, const void *caller)
{
    call c = {called, arguments, count, called->positions};
    if (!plait_find_original(caller)) {
        plait_accept_status(called->name, -1,
                            plait_fail(PLAIT_ERR_ARGUMENT, "the program has loaded no BLACS"));
        return;
    }
    if (handed_back == called->routine && plait_has_original(&c)) {
        hand_back(&c, "it called itself");
        return;
    }
    const stand_in_settings *settings = plait_stand_in_settings();
    const bool is_watched = settings->profile || settings->trace;
    const double start = is_watched ? plait_profile_clock() : 0;
    if (!atomic_load_explicit(&called->is_prepared, memory_order_acquire))
        prepare(&c);
    const char *reason =
        plait_original()->has_64_bit_integers ? "64-bit integers" : called->routine->stand_in(&c);
    if (reason)
        hand_back(&c, reason);
    if (is_watched)
        plait_profile_call(&called->account, called->name, reason, start);
}
