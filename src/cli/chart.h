/* A grid of coloured, labelled patches: a layout or a heat map, for the terminal or for SVG. */
#ifndef CLI_CHART_H
#define CLI_CHART_H

#include "cli/layout.h"

enum { MOST_BANDS = 32, NO_GAP = -1 };

/* The stretches of indices along one side. Those before band `gap` may have been left out. */
typedef struct ruler {
    const char *name;
    int count, gap;
    int64_t start[MOST_BANDS], end[MOST_BANDS];
} ruler;

/* Colours are numbers in the 6 x 6 x 6 cube of 256-colour terminals. All go with black text. */
typedef struct swatch {
    char label[12];
    int colour;
} swatch;

typedef struct chart {
    ruler rulers[2];
    swatch swatches[MOST_BANDS][MOST_BANDS];
    bool numbered_rows; /* false for a vector, which is drawn lying */
    bool of_entries;    /* the indices are those of an array */
} chart;

/* A rank, or as "r0", "c1" or "all", the mesh row, mesh column or mesh that has duplicates. */
swatch holders_swatch(const plait_mesh *mesh, coords holders);
/* That of the entries which a rank of the mesh holds. */
swatch rank_swatch(const layout *of, int rank);

/* A patch for each block: the first ones and the last, if there are more than `most`. */
void chart_of_blocks(const layout *of, const int most[2], chart *made);
/* A patch for each entry. Returns false if they do not fit. */
bool chart_of_entries(const layout *of, const int most[2], chart *made);

/* Bytes between groups of consecutive ranks. */
enum { MOST_GROUPS = 25 };
typedef struct heat_map {
    int ranks, group_size, groups;
    double bytes[MOST_GROUPS][MOST_GROUPS]; /* by sender and receiver */
} heat_map;

/* The labels - + * # stand for quarters of the most bytes, which it returns. */
double chart_of_heat(const heat_map *of, chart *made);

/* In terminal.c. */
void print_chart(const chart *self, int columns, bool colour);
void print_swatch(swatch shown, int width, bool colour);

#endif
