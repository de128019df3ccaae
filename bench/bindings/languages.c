/*
 * The same move from C, Fortran and Python, on the same memory and in one process: planned,
 * blocking, and blocking with both arrays wrapped anew. Python is embedded, so that it takes its
 * turns with the others.
 */
#include <Python.h>

#include "../harness/harness.h"

typedef enum { PLANNED, BLOCKING, WRAPPING, STYLES } style;

typedef struct problem {
    int length, blocks[2];
    style style;
    plait_dist from, to;
    double *x, *y;
    plait_array source, target;
    plait_plan *plan;
    PyObject *call;
} problem;

/* In from_fortran.f90, which keeps its own state. */
void fortran_set_up(int length, const int *blocks, int style, double *x, double *y);
void fortran_run(void);
void fortran_tear_down(void);

static int64_t share_of(plait_dist dist)
{
    return plait_local_rows(dist) * plait_local_cols(dist);
}

static double entry(plait_dist dist, int64_t k)
{
    const int64_t rows = plait_local_rows(dist);
    return (double)(plait_global_row(dist, k % rows) * dist.cols +
                    plait_global_col(dist, k / rows));
}

static void spoil(void *state)
{
    const problem *const p = state;
    for (int64_t k = 0; k < share_of(p->to); k++)
        p->y[k] = -1;
}

static bool check(void *state)
{
    const problem *const p = state;
    bool right = true;
    for (int64_t k = 0; k < share_of(p->to); k++)
        right = right && p->y[k] == entry(p->to, k);
    return right;
}

/* ---- C ---- */

static plait_array wrapped(plait_dist dist, double *data)
{
    return plait_wrap(dist, PLAIT_DOUBLE, data, plait_local_rows(dist));
}

static bool set_up_c(void *state)
{
    problem *const p = state;
    p->source = wrapped(p->from, p->x);
    p->target = wrapped(p->to, p->y);
    bench_must(plait_plan_copy(p->source, p->target, &p->plan));
    return true;
}

static void run_c(void *state)
{
    const problem *const p = state;
    bench_must(p->style == PLANNED    ? plait_run(p->plan)
               : p->style == BLOCKING ? plait_copy(p->source, p->target)
                                      : plait_copy(wrapped(p->from, p->x), wrapped(p->to, p->y)));
}

static void tear_down_c(void *state)
{
    plait_plan_free(((problem *)state)->plan);
}

/* ---- Fortran and Python ---- */

static bool set_up_fortran(void *state)
{
    const problem *const p = state;
    fortran_set_up(p->length, p->blocks, (int)p->style, p->x, p->y);
    return true;
}

static void run_fortran(void *state)
{
    (void)state;
    fortran_run();
}

static void tear_down_fortran(void *state)
{
    (void)state;
    fortran_tear_down();
}

static PyObject *python_must(PyObject *result)
{
    if (!result) {
        PyErr_Print();
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return result;
}

static PyObject *buffer_of(plait_dist dist, double *data)
{
    return PyMemoryView_FromMemory((char *)data, share_of(dist) * (Py_ssize_t)sizeof *data,
                                   PyBUF_WRITE);
}

static bool set_up_python(void *state)
{
    problem *const p = state;
    PyObject *const module = python_must(PyImport_ImportModule("from_python"));
    p->call = python_must(PyObject_CallMethod(module, "set_up", "i(ii)iNN", p->length, p->blocks[0],
                                              p->blocks[1], p->style, buffer_of(p->from, p->x),
                                              buffer_of(p->to, p->y)));
    Py_DECREF(module);
    return true;
}

static void run_python(void *state)
{
    Py_DECREF(python_must(PyObject_CallNoArgs(((problem *)state)->call)));
}

static void tear_down_python(void *state)
{
    Py_DECREF(((problem *)state)->call);
}

static void start_python(void)
{
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.write_bytecode = false;
    PyConfig_SetBytesString(&config, &config.program_name, PYTHON);
    PyConfig_SetBytesString(&config, &config.pythonpath_env, PYTHON_PATH);
    const PyStatus status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (PyStatus_Exception(status))
        Py_ExitStatusException(status);
}

/* ---- The cases ---- */

static void race(plait_mesh *mesh, int length, style which)
{
    static const char *const styles[] = {"planned", "blocking", "wrapping"};
    const double bytes = 8.0 * length * length;
    char name[32];
    (void)snprintf(name, sizeof name, "%s-%d", styles[which], length);
    const bench_case title = {which == PLANNED && bytes >= 1e6 ? "binding" : "binding-call", name,
                              bytes};
    if (!bench_wanted(title))
        return;

    problem p = {length, {length / 8, length / 3}, which, .call = NULL};
    p.from = plait_block_cyclic(mesh, length, length, p.blocks[0], p.blocks[0], 0, 0);
    p.to = plait_block_cyclic(mesh, length, length, p.blocks[1], p.blocks[1], 0, 0);
    p.x = bench_allocate((size_t)share_of(p.from) * sizeof *p.x);
    p.y = bench_allocate((size_t)share_of(p.to) * sizeof *p.y);
    for (int64_t k = 0; k < share_of(p.from); k++)
        p.x[k] = entry(p.from, k);
    bench_contestant contestants[] = {
        {"C", BENCH_PEER, false, &p, set_up_c, spoil, run_c, check, tear_down_c, 0},
        {"Fortran", BENCH_PLAIT, false, &p, set_up_fortran, spoil, run_fortran, check,
         tear_down_fortran, 0},
        {"Python", BENCH_PLAIT, false, &p, set_up_python, spoil, run_python, check,
         tear_down_python, 0}};
    bench_race(title, contestants, 3);
    free(p.x);
    free(p.y);
}

int main(int argc, char **argv)
{
    static const int lengths[] = {8, 64, 362};
    bench_begin(argc, argv, NULL, 0);
    start_python();
    plait_mesh *mesh = NULL;
    bench_must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    for (int i = 0; i < 3; i++)
        for (style which = PLANNED; which < STYLES; which++)
            race(mesh, lengths[i], which);
    plait_mesh_free(mesh);
    Py_Finalize();
    return bench_end();
}
