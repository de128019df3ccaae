/* A problem through COSTA, if `make bench-costa` has fetched it. */
#include "../peers/costa_adapter.h"
#include "contestants.h"

#include <dlfcn.h>
#include <unistd.h>

/* COSTA handles blocks one by one, and with more than this a single call takes seconds. */
static const double most_blocks = 5e5;

static const costa_adapter *costa;

typedef struct call {
    const problem *problem;
    void *transform;
} call;

void load_costa(void)
{
    static const char path[] = BUILD_DIR "/bench/costa/adapter.so";
    if (access(path, F_OK) != 0)
        return;
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (module)
        costa = dlsym(module, "bench_costa");
    else
        (void)fprintf(stderr, "bench: COSTA is left out: %s\n", dlerror());
}

static bool set_up(void *state)
{
    call *c = state;
    c->transform = costa->create(c->problem, type_for_peers(c->problem));
    return true;
}

static void run(void *state)
{
    costa->run(((call *)state)->transform);
}

static void tear_down(void *state)
{
    costa->destroy(((call *)state)->transform);
}

static bool has_few_blocks(const operand *o)
{
    if (o->side.kind != CYCLIC)
        return true;
    const int64_t blocks = (1 + o->m / o->side.row_block) * (1 + o->n / o->side.col_block);
    return (double)blocks <= most_blocks;
}

void add_costa(field *f, const problem *p)
{
    if (!costa || !type_for_peers(p) || p->shape.part != FULL || !has_few_blocks(&p->source) ||
        !has_few_blocks(&p->target))
        return;
    call *c = bench_allocate(sizeof *c);
    c->problem = p;
    field_add(f, (bench_contestant){.name = "COSTA",
                                    .role = BENCH_PEER,
                                    .state = c,
                                    .set_up = set_up,
                                    .run = run,
                                    .tear_down = tear_down});
}
