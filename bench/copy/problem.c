/* Lays a problem out in the user's memory and works out its result, without plait's help. */
#include "problem.h"

#include <stdlib.h>
#include <string.h>

static plait_type type_of(side s)
{
    return s.type ? s.type : PLAIT_DOUBLE;
}

double shape_bytes(const shape *s)
{
    const int64_t both = plait_type_size(type_of(s->source)) + plait_type_size(type_of(s->target));
    return (double)s->m * (double)s->n * (double)both / (s->part == FULL ? 2 : 4);
}

static int64_t *new_indices(int64_t count)
{
    return bench_allocate((size_t)count * sizeof(int64_t));
}

static int64_t list_cyclic(int64_t length, int64_t block, int parts, int part, int64_t **list)
{
    int64_t count = 0;
    *list = new_indices(length);
    for (int64_t first = part * block; first < length; first += parts * block)
        for (int64_t g = first; g < first + block && g < length; g++)
            (*list)[count++] = g;
    return count;
}

static int64_t list_piece(const int64_t *cuts, int64_t piece, int64_t **list)
{
    const int64_t count = cuts[piece + 1] - cuts[piece];
    *list = new_indices(count);
    for (int64_t i = 0; i < count; i++)
        (*list)[i] = cuts[piece] + i;
    return count;
}

static void add_patch(operand *o, patch p)
{
    const int64_t line = o->side.row_major ? p.cols : p.rows;
    const int64_t lines = o->side.row_major ? p.rows : p.cols;
    p.ld = line > 0 ? line : 1;
    if (o->side.ld == ODD)
        p.ld = (p.ld + 1) | 1;
    while (o->side.ld == POWER_OF_TWO && (p.ld & (p.ld - 1)) != 0)
        p.ld += p.ld & -p.ld;
    p.offset = o->bytes;
    o->bytes += (size_t)(p.ld * lines) * o->element;
    o->patches[o->patch_count++] = p;
}

static void lay_out_cyclic(operand *o)
{
    const int rank = bench_rank();
    patch p = {0};
    if (rank < o->mesh_rows * o->mesh_cols) {
        p.rows = list_cyclic(o->rows, o->side.row_block, o->mesh_rows, rank % o->mesh_rows,
                             &p.global_rows);
        p.cols = list_cyclic(o->cols, o->side.col_block, o->mesh_cols, rank / o->mesh_rows,
                             &p.global_cols);
    }
    o->patches = bench_allocate(sizeof *o->patches);
    add_patch(o, p);
}

/* Even cuts, each moved by up to a third of a piece. */
static int64_t *uneven_cuts(int64_t length, int64_t pieces, uint64_t *seed)
{
    int64_t *cuts = new_indices(pieces + 1);
    const int64_t play = length / pieces / 3;
    for (int64_t i = 1; i < pieces; i++)
        cuts[i] =
            i * length / pieces - play + (int64_t)(bench_random(seed) % (uint64_t)(2 * play + 1));
    cuts[pieces] = length;
    return cuts;
}

static void lay_out_pieces(operand *o, uint64_t seed)
{
    const bool slabs = o->side.kind == SLABS;
    const uint64_t holders = (uint64_t)o->mesh_rows * (uint64_t)o->mesh_cols;
    o->tile_rows = slabs ? o->mesh_rows : 1 + (o->rows - 1) / o->side.row_block;
    o->tile_cols = slabs ? o->mesh_cols : 1 + (o->cols - 1) / o->side.col_block;
    o->row_cuts = uneven_cuts(o->rows, o->tile_rows, &seed);
    o->col_cuts = uneven_cuts(o->cols, o->tile_cols, &seed);

    const int64_t tiles = o->tile_rows * o->tile_cols;
    o->owners = bench_allocate((size_t)tiles * sizeof *o->owners);
    o->patches = bench_allocate((size_t)tiles * sizeof *o->patches);
    for (int64_t t = 0; t < tiles; t++) {
        o->owners[t] = slabs ? (int)t : (int)(bench_random(&seed) % holders);
        if (o->owners[t] != bench_rank())
            continue;
        patch p = {.tile_row = t % o->tile_rows, .tile_col = t / o->tile_rows};
        p.rows = list_piece(o->row_cuts, p.tile_row, &p.global_rows);
        p.cols = list_piece(o->col_cuts, p.tile_col, &p.global_cols);
        add_patch(o, p);
    }
}

static char *new_background(size_t bytes)
{
    return memset(bench_allocate(bytes), BACKGROUND, bytes);
}

static operand operand_create(side s, int64_t m, int64_t n, size_t least_bytes, uint64_t seed)
{
    s.type = type_of(s);
    operand o = {.side = s,
                 .m = m,
                 .n = n,
                 .rows = s.first_row + m,
                 .cols = s.first_col + n,
                 .mesh_rows = s.mesh == TALL ? bench_ranks() : 1,
                 .mesh_cols = s.mesh == WIDE ? bench_ranks() : 1,
                 .element = (size_t)plait_type_size(s.type)};
    if (s.kind == CYCLIC)
        lay_out_cyclic(&o);
    else
        lay_out_pieces(&o, seed);
    o.data = new_background(o.bytes > least_bytes ? o.bytes : least_bytes);
    return o;
}

static void operand_free(operand *o)
{
    for (int64_t i = 0; i < o->patch_count; i++) {
        free(o->patches[i].global_rows);
        free(o->patches[i].global_cols);
    }
    free(o->patches);
    free(o->row_cuts);
    free(o->col_cuts);
    free(o->owners);
    free(o->data);
}

/* From 1 to 2^20, which every type but the byte holds exactly. */
static int32_t value_at(int64_t row, int64_t col)
{
    const uint64_t mixed =
        (uint64_t)row * 0x9e3779b97f4a7c15U + (uint64_t)col * 0xc2b2ae3d27d4eb4fU;
    return (int32_t)(mixed >> 44) + 1;
}

/* entry = alpha * value + beta * entry. The products are exact, so any library gets these bits. */
static void combine(plait_type type, void *entry, double alpha, int32_t value, int32_t imaginary,
                    double beta)
{
    float *floats = entry;
    double *doubles = entry;
    switch (type) {
    case PLAIT_COMPLEX_FLOAT:
        floats[1] = (float)(alpha * imaginary + beta * floats[1]);
        /* fall through */
    case PLAIT_FLOAT:
        floats[0] = (float)(alpha * value + beta * floats[0]);
        break;
    case PLAIT_COMPLEX_DOUBLE:
        doubles[1] = alpha * imaginary + beta * doubles[1];
        /* fall through */
    case PLAIT_DOUBLE:
        doubles[0] = alpha * value + beta * doubles[0];
        break;
    case PLAIT_INT32:
        *(int32_t *)entry = value;
        break;
    case PLAIT_INT64:
        *(int64_t *)entry = value;
        break;
    case PLAIT_BYTE:
        *(uint8_t *)entry = (uint8_t)value;
        break;
    }
}

/* Does the move into `data`, which is laid out like o, from the formula for the source. */
static void move_by_formula(const problem *p, const operand *o, char *data)
{
    const plait_type from = p->source.side.type;
    const bool has_imaginary = from == PLAIT_COMPLEX_FLOAT || from == PLAIT_COMPLEX_DOUBLE;
    const shape s = p->shape;
    const side layout = o->side;
    for (const patch *t = o->patches; t < o->patches + o->patch_count; t++) {
        const int64_t lines = layout.row_major ? t->rows : t->cols;
        const int64_t line_length = layout.row_major ? t->cols : t->rows;
        for (int64_t line = 0; line < lines; line++) {
            char *entry = data + t->offset + (size_t)(line * t->ld) * o->element;
            for (int64_t k = 0; k < line_length; k++, entry += o->element) {
                const int64_t i = t->global_rows[layout.row_major ? line : k] - layout.first_row;
                const int64_t j = t->global_cols[layout.row_major ? k : line] - layout.first_col;
                if (i < 0 || j < 0 || (s.part == UPPER && i > j) || (s.part == LOWER && i < j))
                    continue;
                const int32_t value = s.transposed ? value_at(j, i) : value_at(i, j);
                combine(layout.type, entry, p->alpha, value, has_imaginary ? -value : 0, p->beta);
            }
        }
    }
}

problem problem_create(const shape *s)
{
    problem p = {.shape = *s,
                 .alpha = s->scaled ? 2 : 1,
                 .beta = s->scaled ? 0.5 : 0,
                 .share = (size_t)shape_bytes(s) / (size_t)bench_ranks()};
    p.source = operand_create(s->source, s->transposed ? s->n : s->m, s->transposed ? s->m : s->n,
                              p.share, 1);
    p.target = operand_create(s->target, s->m, s->n, p.share, 2);
    p.expected = new_background(p.target.bytes);

    const problem plain_copy = {.alpha = 1, .source = p.source};
    move_by_formula(&plain_copy, &p.source, p.source.data);
    move_by_formula(&p, &p.target, p.expected);
    return p;
}

void problem_free(problem *p)
{
    operand_free(&p->source);
    operand_free(&p->target);
    free(p->expected);
}

void problem_reset(const problem *p)
{
    memset(p->target.data, BACKGROUND, p->target.bytes);
}

bool problem_is_solved(const problem *p)
{
    return memcmp(p->target.data, p->expected, p->target.bytes) == 0;
}
