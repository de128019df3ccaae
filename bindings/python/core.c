/*
 * The module plait._core: each C call under its name without "plait_", with C's arguments.
 *
 * A struct is a bytes object, and an MPI handle is its Fortran number. A pointer is None, an
 * address or a buffer; or it is Ellipsis, which asks for an output. A call that returns a status
 * gives its outputs instead, and lets go of the GIL, since only such a call waits for other ranks.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "common/api.h"
#include "python/calls.h"

enum { MOST_SLOTS = 17 };

static PyObject *error_class;
static int running_calls; /* that have let go of the GIL, which guards this count */

typedef union cell {
    bool flag;
    int narrow;
    int64_t wide;
    double real;
    plait_scalar scalar;
    MPI_Comm comm;
    MPI_File file;
    void *address;
} cell;

typedef struct frame {
    void *at[MOST_SLOTS];
    cell cells[MOST_SLOTS];
    PyObject *structs[MOST_SLOTS]; /* that the call fills */
    Py_buffer buffers[MOST_SLOTS];
    int buffer_count;
} frame;

/* ---- From Python ---- */

/* A number that C cannot hold becomes the nearest that it can, which the library then refuses on
 * all ranks. */
static int64_t clamped(PyObject *number, int64_t least, int64_t most)
{
    int overflow = 0;
    const int64_t value = PyLong_AsLongLongAndOverflow(number, &overflow);
    if (overflow)
        return overflow < 0 ? least : most;
    return value < least ? least : value > most ? most : value;
}

static void read_value(kind type, PyObject *given, cell *value)
{
    if (type == KIND_BOOL) {
        value->flag = PyObject_IsTrue(given) > 0;
    } else if (type == KIND_INT64) {
        value->wide = clamped(given, INT64_MIN, INT64_MAX);
    } else if (type == KIND_REAL) {
        value->real = PyFloat_AsDouble(given);
    } else if (type == KIND_COMPLEX) {
        const Py_complex z = PyComplex_AsCComplex(given);
        value->scalar = plait_complex(z.real, z.imag);
    } else {
        const int number = (int)clamped(given, INT_MIN, INT_MAX);
        if (type == KIND_COMM)
            value->comm = binding_comm(number);
        else if (type == KIND_FILE)
            value->file = binding_file(number);
        else
            value->narrow = number;
    }
}

static void make_room(frame *self, int i, slot wanted)
{
    self->cells[i] = (cell){.scalar = 0};
    self->at[i] = &self->cells[i];
    if (wanted.kind != KIND_STRUCT)
        return;
    self->structs[i] = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)wanted.size);
    if (self->structs[i])
        self->at[i] = memset(PyBytes_AS_STRING(self->structs[i]), 0, wanted.size);
}

static void read_argument(frame *self, int i, slot wanted, PyObject *given)
{
    if (!wanted.by_pointer && wanted.kind != KIND_STRUCT) {
        read_value(wanted.kind, given, &self->cells[i]);
        self->at[i] = &self->cells[i];
    } else if (PyBytes_Check(given) &&
               (wanted.by_pointer || (size_t)PyBytes_GET_SIZE(given) == wanted.size)) {
        self->at[i] = PyBytes_AS_STRING(given);
    } else if (!wanted.by_pointer) {
        PyErr_Format(PyExc_TypeError, "argument %d is not the kind of object that plait needs", i);
    } else if (given == Py_Ellipsis) {
        make_room(self, i, wanted);
    } else if (given == Py_None || PyLong_Check(given)) {
        self->at[i] = given == Py_None ? NULL : PyLong_AsVoidPtr(given);
    } else if (PyObject_GetBuffer(given, &self->buffers[self->buffer_count], PyBUF_SIMPLE) == 0) {
        self->at[i] = self->buffers[self->buffer_count++].buf;
    }
}

/* ---- To Python ---- */

/* A message may quote a path, or a file's contents, in any encoding. */
static PyObject *text_of(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

static PyObject *value_of(const frame *self, int i, kind type)
{
    const cell *const value = &self->cells[i];
    switch (type) {
    case KIND_STRUCT:
        Py_INCREF(self->structs[i]);
        return self->structs[i];
    case KIND_CHAR:
        return text_of(value->address);
    case KIND_BOOL:
        return PyBool_FromLong(value->flag);
    case KIND_INT:
        return PyLong_FromLong(value->narrow);
    case KIND_INT64:
        return PyLong_FromLongLong(value->wide);
    case KIND_REAL:
        return PyFloat_FromDouble(value->real);
    case KIND_COMPLEX:
        return PyComplex_FromDoubles(__real__ value->scalar, __imag__ value->scalar);
    case KIND_HANDLE:
        return PyLong_FromVoidPtr(value->address);
    default:
        Py_RETURN_NONE;
    }
}

/* None, the one output, or a tuple of them. */
static PyObject *outputs_of(const frame *self, const call *made, PyObject *const *given)
{
    int numbers[MOST_SLOTS];
    int count = 0;
    for (int i = 1; i <= made->parameters; i++)
        if (given[i - 1] == Py_Ellipsis)
            numbers[count++] = i;
    if (count == 0)
        Py_RETURN_NONE;
    if (count == 1)
        return value_of(self, numbers[0], made->slots[numbers[0]].kind);
    PyObject *outputs = PyTuple_New(count);
    for (int k = 0; outputs && k < count; k++) {
        PyObject *const output = value_of(self, numbers[k], made->slots[numbers[k]].kind);
        if (output)
            PyTuple_SET_ITEM(outputs, k, output);
        else
            Py_CLEAR(outputs);
    }
    return outputs;
}

/* ---- Calling ---- */

static PyObject *make_call(frame *self, const call *made, PyObject *const *given)
{
    if (made->slots[0].kind != KIND_STATUS) {
        made->make(self->at);
        return value_of(self, 0, made->slots[0].kind);
    }
    running_calls++;
    PyThreadState *const thread = PyEval_SaveThread();
    made->make(self->at);
    PyEval_RestoreThread(thread);
    running_calls--;

    const plait_status status = binding_conclude((plait_status)self->cells[0].narrow);
    PyObject *const outputs = outputs_of(self, made, given);
    if (status == PLAIT_OK || !outputs)
        return outputs;
    PyObject *const error =
        PyObject_CallFunction(error_class, "NiN", text_of(plait_last_error()), status, outputs);
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return NULL;
}

static PyObject *dispatch(PyObject *entry, PyObject *const *given, Py_ssize_t count)
{
    const call *const made = &binding_calls[PyLong_AsLong(entry)];
    if (count != made->parameters || count >= MOST_SLOTS)
        return PyErr_Format(PyExc_TypeError, "%s takes %d arguments", made->name, made->parameters);
    frame self;
    self.buffer_count = 0;
    memset(self.structs, 0, sizeof self.structs);
    make_room(&self, 0, made->slots[0]);
    for (int i = 1; i <= count && !PyErr_Occurred(); i++)
        read_argument(&self, i, made->slots[i], given[i - 1]);

    PyObject *result = NULL;
    if (PyErr_Occurred())
        (void)binding_conclude(PLAIT_OK);
    else
        result = make_call(&self, made, given);
    for (int i = 0; i <= count; i++)
        Py_XDECREF(self.structs[i]);
    while (self.buffer_count > 0)
        PyBuffer_Release(&self.buffers[--self.buffer_count]);
    return result;
}

/* ---- The module's own functions, which _core.pyi.in describes ---- */

static PyObject *memory(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *array = NULL;
    int type = 0;
    Py_buffer view;
    if (!PyArg_ParseTuple(arguments, "Oi", &array, &type) ||
        PyObject_GetBuffer(array, &view, PyBUF_STRIDES) != 0)
        return NULL;
    binding_memory made = {
        .data = view.buf, .type = (plait_type)type, .axes = view.ndim, .read_only = view.readonly};
    for (int k = 0; k < view.ndim && k < BINDING_MOST_AXES; k++) {
        made.extents[k] = view.shape[k];
        made.strides[k] = view.strides[k];
    }
    PyBuffer_Release(&view);
    return PyBytes_FromStringAndSize((const char *)&made, sizeof made);
}

static PyObject *call_if_idle(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *function = NULL;
    PyObject *argument = NULL;
    if (!PyArg_ParseTuple(arguments, "OO", &function, &argument))
        return NULL;
    if (running_calls > 0)
        Py_RETURN_FALSE;
    PyObject *const result = PyObject_CallOneArg(function, argument);
    Py_XDECREF(result);
    return result ? PyBool_FromLong(true) : NULL;
}

static PyObject *set_error_class(PyObject *module, PyObject *given)
{
    (void)module;
    Py_INCREF(given);
    Py_XSETREF(error_class, given);
    Py_RETURN_NONE;
}

/* ---- Starting the module ---- */

/* Takes over the value, which is NULL after a failure. */
static bool put(PyObject *dictionary, const char *name, PyObject *value)
{
    const bool done = value && PyDict_SetItemString(dictionary, name, value) == 0;
    Py_XDECREF(value);
    return done;
}

static PyObject *describe_fields(const record *of)
{
    static const char *const formats[] = {
        [KIND_CHAR] = "S1",  [KIND_BOOL] = "?", [KIND_INT] = "i",    [KIND_STATUS] = "i",
        [KIND_INT64] = "i8", [KIND_REAL] = "d", [KIND_COMPLEX] = "D"};
    PyObject *fields = PyDict_New();
    for (const field *f = of->fields; fields && f->name; f++) {
        const char *const format = f->is_pointer             ? "P"
                                   : f->kind <= KIND_COMPLEX ? formats[f->kind]
                                                             : f->type;
        if (!put(fields, f->name, Py_BuildValue("snn", format, f->offset, f->length)))
            Py_CLEAR(fields);
    }
    return fields;
}

static PyObject *describe_records(void)
{
    PyObject *records = PyDict_New();
    for (const record *r = binding_records; records && r->name; r++)
        if (!put(records, r->name, Py_BuildValue("nN", r->size, describe_fields(r))))
            Py_CLEAR(records);
    return records;
}

static bool add_calls(PyObject *names)
{
    size_t count = 0;
    while (binding_calls[count].name)
        count++;
    /* The functions refer to these for as long as the interpreter lives. */
    static PyMethodDef *methods;
    methods = PyMem_RawCalloc(count + 1, sizeof *methods);
    if (!methods)
        return PyErr_NoMemory();
    for (size_t i = 0; i < count; i++) {
        methods[i] = (PyMethodDef){binding_calls[i].name, (PyCFunction)(void (*)(void))dispatch,
                                   METH_FASTCALL, NULL};
        PyObject *const entry = PyLong_FromSize_t(i);
        const bool added =
            entry && put(names, methods[i].ml_name, PyCFunction_New(&methods[i], entry));
        Py_XDECREF(entry);
        if (!added)
            return false;
    }
    return true;
}

static bool add_constants(PyObject *names)
{
    for (const constant *c = binding_constants; c->name; c++)
        if (!put(names, c->name, PyLong_FromLongLong(c->value)))
            return false;
    return put(names, "records", describe_records()) &&
           put(names, "bindir", PyUnicode_DecodeFSDefault(BINDIR));
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyMethodDef own[] = {{"memory", memory, METH_VARARGS, NULL},
                                {"call_if_idle", call_if_idle, METH_VARARGS, NULL},
                                {"set_error_class", set_error_class, METH_O, NULL},
                                {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "plait._core", .m_size = -1,
                                     .m_methods = own};
    PyObject *module = PyModule_Create(&definition);
    if (module && !(add_calls(PyModule_GetDict(module)) && add_constants(PyModule_GetDict(module))))
        Py_CLEAR(module);
    return module;
}
