/* A problem through ScaLAPACK's routines, and through the stand-in's routines of the same names.
 * All are found by dlsym, which lets one program call each. So is MKL's ScaLAPACK, with a BLACS of
 * its own, if `make bench-mkl` has fetched it. */
#include "contestants.h"
#include "scalapack/blacs.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

enum { DESCRIPTOR_LENGTH = 9, CONTEXT = 1 };

typedef enum { REDISTRIBUTE, ADD, TRANSPOSE } routine_family;

typedef struct placed {
    int descriptor[DESCRIPTOR_LENGTH];
    int first_row, first_col;
} placed;

/* A BLACS, and its grids, which last as long as the program, as they do in most programs. */
typedef struct blacs {
    void *library;
    union {
        __typeof__(Cblacs_get) *call;
        void *address;
    } get;
    union {
        __typeof__(Cblacs_gridinit) *call;
        void *address;
    } gridinit;
    int contexts[SINGLE + 1];
    bool made[SINGLE + 1];
} blacs;

typedef struct call {
    const problem *problem;
    blacs *grids;
    routine_family family;
    union {
        void *address;
        gemr2d_routine *gemr2d;
        trmr2d_routine *trmr2d;
        geadd_routine *geadd;
        tradd_routine *tradd;
        tran_routine *tran;
    } routine;
    int m, n, everyone;
    placed a, b;
    union {
        float single[2];
        double twice[2];
    } alpha, beta;
} call;

static int new_grid(const blacs *self, mesh_form form)
{
    int context = 0;
    self->get.call(-1, BLACS_DEFAULT_SYSTEM, &context);
    self->gridinit.call(&context, "Column", form == TALL ? bench_ranks() : 1,
                        form == WIDE ? bench_ranks() : 1);
    return context;
}

static int grid_for(blacs *self, mesh_form form)
{
    if (!self->made[form]) {
        self->contexts[form] = new_grid(self, form);
        self->made[form] = true;
    }
    return self->contexts[form];
}

static placed place(blacs *grids, const operand *o)
{
    return (placed){{1, grid_for(grids, o->side.mesh), (int)o->rows, (int)o->cols,
                     (int)o->side.row_block, (int)o->side.col_block, 0, 0, (int)o->patches->ld},
                    (int)o->side.first_row + 1,
                    (int)o->side.first_col + 1};
}

static void run(void *state)
{
    const call *c = state;
    const shape *s = &c->problem->shape;
    const void *a = c->problem->source.data;
    void *b = c->problem->target.data;
    const char *uplo = s->part == UPPER ? "U" : "L";
    const char *trans = s->transposed ? "T" : "N";
    const placed *from = &c->a;
    const placed *to = &c->b;

    if (c->family == REDISTRIBUTE && s->part == FULL)
        c->routine.gemr2d(&c->m, &c->n, a, &from->first_row, &from->first_col, from->descriptor, b,
                          &to->first_row, &to->first_col, to->descriptor, &c->everyone);
    else if (c->family == REDISTRIBUTE)
        c->routine.trmr2d(uplo, "N", &c->m, &c->n, a, &from->first_row, &from->first_col,
                          from->descriptor, b, &to->first_row, &to->first_col, to->descriptor,
                          &c->everyone);
    else if (from->descriptor[CONTEXT] < 0)
        return;
    else if (c->family == TRANSPOSE)
        c->routine.tran(&c->m, &c->n, &c->alpha, a, &from->first_row, &from->first_col,
                        from->descriptor, &c->beta, b, &to->first_row, &to->first_col,
                        to->descriptor);
    else if (s->part == FULL)
        c->routine.geadd(trans, &c->m, &c->n, &c->alpha, a, &from->first_row, &from->first_col,
                         from->descriptor, &c->beta, b, &to->first_row, &to->first_col,
                         to->descriptor);
    else
        c->routine.tradd(uplo, trans, &c->m, &c->n, &c->alpha, a, &from->first_row,
                         &from->first_col, from->descriptor, &c->beta, b, &to->first_row,
                         &to->first_col, to->descriptor);
}

static void run_on_new_grid(void *state)
{
    call *c = state;
    c->everyone = new_grid(c->grids, WIDE);
    run(c);
    Cblacs_gridexit(c->everyone);
}

static const char *stem_of(const problem *p, routine_family family)
{
    if (family == TRANSPOSE)
        return p->source.side.type >= PLAIT_COMPLEX_FLOAT ? "p?tranu" : "p?tran";
    if (family == ADD)
        return p->shape.part == FULL ? "p?geadd" : "p?tradd";
    return p->shape.part == FULL ? "p?gemr2d" : "p?trmr2d";
}

static void add_routine(field *f, const problem *p, routine_family family, void *library,
                        blacs *grids, const char *name)
{
    const plait_type type = type_for_peers(p);
    const char *stem = stem_of(p, family);
    char symbol[16];
    (void)snprintf(symbol, sizeof symbol, "p%c%s_", "sdcz"[type - PLAIT_FLOAT], stem + 2);

    call *c = bench_allocate(sizeof *c);
    *c = (call){.problem = p,
                .grids = grids,
                .family = family,
                .routine.address = dlsym(library, symbol),
                .m = (int)p->shape.m,
                .n = (int)p->shape.n,
                .everyone = grid_for(grids, WIDE),
                .a = place(grids, &p->source),
                .b = place(grids, &p->target),
                .alpha.twice = {p->alpha},
                .beta.twice = {p->beta}};
    if (type == PLAIT_FLOAT || type == PLAIT_COMPLEX_FLOAT) {
        memcpy(c->alpha.single, (float[2]){(float)p->alpha}, sizeof c->alpha.single);
        memcpy(c->beta.single, (float[2]){(float)p->beta}, sizeof c->beta.single);
    }
    field_add(f, (bench_contestant){.name = name ? name : stem,
                                    .role = library == grids->library ? BENCH_PEER : BENCH_PLAIT,
                                    .state = c,
                                    .run = p->shape.new_grid ? run_on_new_grid : run});
}

static bool has_descriptor(side s)
{
    return s.kind == CYCLIC && !s.row_major;
}

void add_scalapack(field *f, const problem *p)
{
    const shape *s = &p->shape;
    const bool redistributes = !s->transposed && !s->scaled;
    const bool adds = s->source.mesh == s->target.mesh && type_for_peers(p) == p->source.side.type;
    if (!type_for_peers(p) || !has_descriptor(s->source) || !has_descriptor(s->target) ||
        !(redistributes || adds))
        return;

    const routine_family pblas = s->transposed && s->part == FULL ? TRANSPOSE : ADD;
    void *stand_in = dlopen(BUILD_DIR "/.libs/libplait_scalapack.so", RTLD_NOW | RTLD_LOCAL);
    static blacs reference = {
        .library = RTLD_DEFAULT, .get = {Cblacs_get}, .gridinit = {Cblacs_gridinit}};
    if (stand_in)
        add_routine(f, p, redistributes ? REDISTRIBUTE : pblas, stand_in, &reference, "stand-in");
    if (redistributes)
        add_routine(f, p, REDISTRIBUTE, reference.library, &reference, NULL);
    if (adds)
        add_routine(f, p, pblas, reference.library, &reference, NULL);

    static const char mkl_path[] = BUILD_DIR "/bench/mkl/scalapack.so";
    static blacs mkl;
    if (!mkl.library && access(mkl_path, F_OK) == 0)
        mkl.library = dlopen(mkl_path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (!mkl.library || s->new_grid)
        return;
    mkl.get.address = dlsym(mkl.library, "Cblacs_get");
    mkl.gridinit.address = dlsym(mkl.library, "Cblacs_gridinit");
    if (redistributes)
        add_routine(f, p, REDISTRIBUTE, mkl.library, &mkl, "MKL p?gemr2d");
    if (adds)
        add_routine(f, p, pblas, mkl.library, &mkl, "MKL PBLAS");
}
