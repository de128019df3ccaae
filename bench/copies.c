/* Fixed copies, transposes and adds, of the kinds that programs make. Mesh shapes in the names
 * are those for two ranks. */
#include "copy/contestants.h"

static side blocks(mesh_form form, int64_t size)
{
    return (side){.mesh = form, .row_block = size, .col_block = size};
}

static side slabs(mesh_form form)
{
    return (side){.mesh = form, .kind = SLABS};
}

static side tiles(int64_t size)
{
    return (side){.mesh = WIDE, .row_block = size, .col_block = size, .kind = TILES};
}

static void race_all(const char *table, const shape *shapes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        race_shape(table, &shapes[i], WITH_PEERS);
}

static void race_copies(void)
{
    const shape shapes[] = {
        {"6000 1x2 b32 to b128", 6000, 6000, .source = blocks(WIDE, 32),
         .target = blocks(WIDE, 128)},
        {"6000 2x1 b36 to b128", 6000, 6000, .source = blocks(TALL, 36),
         .target = blocks(TALL, 128)},
        {"6000 1x2 to 2x1 b64", 6000, 6000, .source = blocks(WIDE, 64), .target = blocks(TALL, 64)},
        {"1000 1x2 to 2x1 b64", 1000, 1000, .source = blocks(WIDE, 64), .target = blocks(TALL, 64)},
        {"128 1x2 to 2x1 b16", 128, 128, .source = blocks(WIDE, 16), .target = blocks(TALL, 16)},
        {"1500 2x1 b1 to 1x2 b64", 1500, 1500, .source = blocks(TALL, 1),
         .target = blocks(WIDE, 64)},
        {"4000 2x1 b64 to one rank", 4000, 4000, .source = blocks(TALL, 64),
         .target = blocks(SINGLE, 4000)},
        {.name = "500000x64 row to column slabs",
         .m = 500000,
         .n = 64,
         .source = {.mesh = TALL, .row_block = 250000, .col_block = 64},
         .target = {.mesh = WIDE, .row_block = 500000, .col_block = 32}},
        {"vector 8000000 b64 to b1000", 8000000, 1, .source = blocks(TALL, 64),
         .target = blocks(TALL, 1000)},
        {"vector 4096 b16 to b64", 4096, 1, .source = blocks(TALL, 16), .target = blocks(TALL, 64)},
        {"transpose 6000 1x2 b64", 6000, 6000, .source = blocks(WIDE, 64),
         .target = blocks(WIDE, 64), .transposed = true},
        {"transpose 1000 1x2 b64", 1000, 1000, .source = blocks(WIDE, 64),
         .target = blocks(WIDE, 64), .transposed = true},
    };
    race_all("copy", shapes, sizeof shapes / sizeof *shapes);
}

/* From 1 to 50 kB, where a call costs latency rather than bandwidth. */
static void race_small(void)
{
    const shape shapes[] = {
        {"12 1x2 to 2x1 b3", 12, 12, .source = blocks(WIDE, 3), .target = blocks(TALL, 3)},
        {"30 2x1 b4 to b7", 30, 30, .source = blocks(TALL, 4), .target = blocks(TALL, 7)},
        {"70 1x2 b8 to b20", 70, 70, .source = blocks(WIDE, 8), .target = blocks(WIDE, 20)},
        {"vector 400 b32 to b50", 400, 1, .source = blocks(TALL, 32), .target = blocks(TALL, 50)},
        {"transpose 24 1x2 b4", 24, 24, .source = blocks(WIDE, 4), .target = blocks(WIDE, 4),
         .transposed = true},
        {"transpose 76 2x1 b16", 76, 76, .source = blocks(TALL, 16), .target = blocks(TALL, 16),
         .transposed = true},
    };
    race_all("small", shapes, sizeof shapes / sizeof *shapes);
}

/* Rows in blocks of a few entries, in each size of element. Only memcpy is worth comparing with. */
static void race_fine_blocks(void)
{
    enum { COLUMNS = 2000, COLUMN_BYTES = 100000 };
    static const plait_type types[] = {PLAIT_BYTE, PLAIT_FLOAT, PLAIT_DOUBLE, PLAIT_COMPLEX_DOUBLE};
    static const int sizes[][2] = {{1, 11}, {3, 10}, {7, 4}};
    for (size_t t = 0; t < sizeof types / sizeof *types; t++)
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            char name[64];
            (void)snprintf(name, sizeof name, "%s 2x1 b%d to b%d", plait_type_name(types[t]),
                           sizes[i][0], sizes[i][1]);
            shape s = {name, COLUMN_BYTES / plait_type_size(types[t]), COLUMNS,
                       .source = blocks(TALL, sizes[i][0]), .target = blocks(TALL, sizes[i][1])};
            s.source.type = s.target.type = types[t];
            race_shape("fine", &s, WITHOUT_PEERS);
        }
}

static void race_equal_layouts(void)
{
    const shape shapes[] = {
        {"6000 1x2 b64", 6000, 6000, .source = blocks(WIDE, 64), .target = blocks(WIDE, 64)},
        {"scaled 100 1x2 b16", 100, 100, .source = blocks(WIDE, 16), .target = blocks(WIDE, 16),
         .scaled = true},
    };
    race_all("equal", shapes, sizeof shapes / sizeof *shapes);
}

static void race_adds(void)
{
    const shape shapes[] = {
        {"3000 2x1 b32 to b100", 3000, 3000, .source = blocks(TALL, 32),
         .target = blocks(TALL, 100), .scaled = true},
        {"200 1x2 b8 to b32", 200, 200, .source = blocks(WIDE, 8), .target = blocks(WIDE, 32),
         .scaled = true},
        {"transposed 3000 2x1 b64", 3000, 3000, .source = blocks(TALL, 64),
         .target = blocks(TALL, 64), .scaled = true, .transposed = true},
        {"transposed 200 1x2 b32", 200, 200, .source = blocks(WIDE, 32), .target = blocks(WIDE, 32),
         .scaled = true, .transposed = true},
        {"transposed lower 2000 1x2 b64", 2000, 2000, .source = blocks(WIDE, 64),
         .target = blocks(WIDE, 64), .scaled = true, .transposed = true, .part = LOWER},
    };
    race_all("add", shapes, sizeof shapes / sizeof *shapes);
}

static void race_irregular(void)
{
    const shape shapes[] = {
        {"3000 row to column slabs", 3000, 3000, .source = slabs(TALL), .target = slabs(WIDE)},
        {"3000 row slabs to 1x2 b64", 3000, 3000, .source = slabs(TALL),
         .target = blocks(WIDE, 64)},
        {"3000 tiles of 300 to 2x1 b128", 3000, 3000, .source = tiles(300),
         .target = blocks(TALL, 128)},
        {"1000 tiles of 40 to tiles of 100", 1000, 1000, .source = tiles(40), .target = tiles(100)},
    };
    race_all("irregular", shapes, sizeof shapes / sizeof *shapes);
}

/* What the stand-in's set-up costs a program that never uses a grid twice. */
static void race_new_grids(void)
{
    const shape shapes[] = {
        {"128 1x2 to 2x1 b16", 128, 128, .source = blocks(WIDE, 16), .target = blocks(TALL, 16),
         .new_grid = true},
        {"1000 1x2 to 2x1 b64", 1000, 1000, .source = blocks(WIDE, 64), .target = blocks(TALL, 64),
         .new_grid = true},
    };
    race_all("new-grid", shapes, sizeof shapes / sizeof *shapes);
}

int main(int argc, char **argv)
{
    load_costa();
    bench_begin(argc, argv, NULL, 0);
    race_copies();
    race_small();
    race_fine_blocks();
    race_equal_layouts();
    race_adds();
    race_irregular();
    race_new_grids();
    return bench_end();
}
