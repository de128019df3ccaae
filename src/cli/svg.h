/* A drawing that grows to fit what is put on it, and is then printed as SVG. */
#ifndef CLI_SVG_H
#define CLI_SVG_H

#include "cli/chart.h"

typedef struct point {
    double x, y;
} point;

typedef struct drawing {
    FILE *body;
    char *text;
    size_t length;
    point corner; /* the bottom right of all so far */
} drawing;

typedef enum { PLAIN, HEADING, INDEX } text_style;
typedef enum { STARTS_AT, CENTRED_ON, ENDS_AT } anchor;

enum { LINE_HEIGHT = 20 };

plait_status drawing_open(drawing *self);
/* Prints and frees it. */
plait_status drawing_print(drawing *self, const char *title);

/* `at` is half way up the text. */
void draw_text(drawing *self, point at, anchor side, text_style style, const char *text);
void draw_box(drawing *self, point at, point size, int colour);
/* To the right, unless `down`. */
void draw_arrow(drawing *self, point from, double length, bool down);

/* These return the bottom right corner of what they drew. */
point draw_chart(drawing *self, point at, const chart *shown);
/* With its name as a heading. */
point draw_layout(drawing *self, point at, const layout *shown);

#endif
