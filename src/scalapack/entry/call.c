#include "call.h"

#include "profile.h"
#include "scalapack/checks.h"

#include <ctype.h>

/* ---- Arguments ---- */

static void find_positions(call *c)
{
    int position = 1;
    for (const parameter *p = c->symbol->routine->parameters; *p != NO_PARAMETER; p++) {
        if ((*p == RWORK || *p == LRWORK) && !is_complex(c))
            continue;
        c->positions[*p] = (unsigned char)position;
        position += *p <= C ? 4 : 1;
    }
}

static int integer_at(const call *c, int position)
{
    const void *given = c->arguments[position - 1];
    return c->symbol->by_value ? (int)(intptr_t)given : *(const int *)given;
}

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

int plait_integer(const call *c, parameter p)
{
    return has_parameter(c, p) ? integer_at(c, c->positions[p]) : 0;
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
    const int at = c->positions[p];
    plait_read_matrix(&(argument){c->arguments[at - 1], integer_at(c, at + 1),
                                  integer_at(c, at + 2), c->arguments[at + 2]},
                      a);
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
    plait_function **found = &called->originals[plait_original()->number];
    if (!*found)
        *found = plait_original_routine(called->link_name);
    return *found;
}

bool plait_has_original(const call *c)
{
    return plait_original_of(c->symbol) != NULL;
}

#define EIGHT_TYPES void *, void *, void *, void *, void *, void *, void *, void *
#define EIGHT_FROM(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7]

/* Every argument takes one word, and a function never sees those past its own. */
void plait_call_original(plait_function *function, int count, void *const *arguments)
{
    typedef void widest(EIGHT_TYPES, EIGHT_TYPES, EIGHT_TYPES, EIGHT_TYPES, EIGHT_TYPES);
    void *all[MOST_ARGUMENTS];
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        all[i] = i < count ? arguments[i] : (void *)1;
    ((widest *)function)(EIGHT_FROM(all), EIGHT_FROM(all + 8), EIGHT_FROM(all + 16),
                         EIGHT_FROM(all + 24), EIGHT_FROM(all + 32));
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

void plait_enter(symbol *called, int count, void **arguments, const void *caller)
{
    call c = {called, arguments, count, {0}};
    if (!plait_find_original(caller)) {
        plait_accept_status(called->name, -1,
                            plait_fail(PLAIT_ERR_ARGUMENT, "the program has loaded no BLACS"));
        return;
    }
    if (handed_back == called->routine && plait_has_original(&c)) {
        hand_back(&c, "it called itself");
        return;
    }
    const double start = plait_profile_clock();
    find_positions(&c);
    const char *reason =
        plait_original()->has_64_bit_integers ? "64-bit integers" : called->routine->stand_in(&c);
    if (reason)
        hand_back(&c, reason);
    plait_profile_call(&called->account, called->name, reason, start);
}
