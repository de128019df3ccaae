/* What tuning.h is to the engine, for the linear algebra. These can change a result's rounding.
 * Sizes are in entries unless a name says otherwise. */
#ifndef PLAIT_TUNING_LINALG_H
#define PLAIT_TUNING_LINALG_H

#include "base/basics.h"

/* ---- Layouts and moves: bench/linalg on one host and on two ---- */

enum {
    /* Copying an entry into fresh memory and back takes as long as this many flops. */
    COPY_COST = 200,
    COPY_COST_OVER_NETWORK = 800,
    /* Above so many bytes, the C library returns freed memory to the system at once. */
    REUSED_BY_MALLOC = 30 * MIB,
    /* Fine blocks balance the work. Those of rows must also be long enough to copy quickly. */
    EVEN_ROW_BLOCK = 32,
    EVEN_COLUMN_BLOCK = 8,
    /* A rank fills a buffer by itself up to these sizes. Beyond them, the engine's kernels and
     * threads repay its round of messages. */
    MOST_TAKEN = 1 << 21,
    MOST_TAKEN_IN_SHORT_RUNS = 1 << 13,
    SHORT_TAKEN_RUN = 8,
    /* In bytes. A started plan costs one more round of messages, and a smaller panel is on its way
     * as soon as it has been handed to the network. */
    WORTH_HIDING = MIB,
    /* Over TCP, each test moves one packet. */
    TESTS_BETWEEN_STRIPS = 32,
    /* Rows and arrays are swapped through buffers that stay in the cache. */
    SWAP_ENTRIES = 1 << 18,
    PERMUTED_ENTRIES = 1 << 17
};

/* ---- Panels: bench/linalg with --width ---- */

enum {
    /* Wider panels suit gemm, but leave more work outside it. So they widen at these orders. */
    MODEST_ORDER = 1500,
    LARGE_ORDER = 3000,
    /* The widths of the products, of the solves, and where the width is not known yet. */
    PRODUCT_WIDTH = 256,
    SOLVE_WIDTH = 128,
    USUAL_WIDTH = 128,
    /* A panel is narrowed to a share's size, but not below either of these. */
    PANEL_ALWAYS_ALLOWED = 1 << 19,
    NARROWEST_PANEL = 8,
    /* A very long operand is taken in pieces, to keep its panels small. */
    PANEL_ENTRIES = 1 << 19,
    SHORTEST_PIECE = 4096,
    /* For so few right-hand sides the triangle stays in place. Very few wait for messages alone. */
    FEW_RIGHT_SIDES = 128,
    VERY_FEW_RIGHT_SIDES = 8,
    /* A recursion ends at a block that one rank does faster than it could be divided. */
    RECURSION_LEAF = 128
};

/* ---- LU and QR: bench/linalg with --share-panels ---- */

enum {
    /* Where sharing the factorisation of a panel starts to pay; see factor/panel.h. */
    LU_PANEL_BREAK_EVEN = 32000,
    QR_PANEL_BREAK_EVEN = 12000,
    /* So much longer does a meeting of the ranks take between machines. Over TCP it is more, and
     * with RDMA less, but the rounding must not depend on a timing of the network. */
    NETWORK_DELAY = 12,
    /* So many columns of a panel are reflected one by one, in one pass each. */
    QR_LEAF = 4,
    /* For so few columns, forming a block reflector costs more than it saves. Their panels have
     * this width, or that of the layout's blocks unless those are shorter than this. */
    FEW_REFLECTED = 8,
    FEW_REFLECTED_WIDTH = 64,
    SHORTEST_REFLECTED_BLOCK = 8,
    /* So many of those reflectors share a sum over the ranks; twice as many between machines. */
    REFLECTED_GROUP = 8
};

/* ---- Local work: bench/linalg on small cases ---- */

enum {
    /* A larger rectangle times a vector is left to BLAS, which may have threads. */
    CACHED_ENTRIES = 1 << 19,
    /* With so few columns, a product's time goes into reading the matrix. */
    FEW_MULTIPLIED = 4,
    /* A local solve takes so many right-hand sides at a time, which stay in the cache. */
    CACHED_COLUMNS = 384
};

/* ---- Eigenproblems and the SVD: bench/spectral ---- */

enum {
    /* Bytes for one rank. A CPU reports all its caches together, but a core may reach only one. */
    LEAST_CACHE = MIB,
    MOST_CACHE = 16 * MIB,
    /* At these orders one core takes no longer for a step than a sum takes over Ethernet. */
    REAL_CORNER = 512,
    COMPLEX_CORNER = 256,
    /* A strip is used for both of a step's products while it is in the second cache. */
    BIDIAGONAL_STRIP_BYTES = 192 * KIB,
    /* The panels in which eigenvectors are multiplied. */
    EIGENVECTOR_WIDTH = 384
};

#endif
