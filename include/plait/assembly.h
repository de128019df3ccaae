/*
 * Assembly: building an array from scattered blocks, and reading scattered blocks of it.
 *
 * Between a collective open and close, each rank adds, sets and gets any blocks that it likes, on
 * its own. Nothing is sent, and the array is not touched, until a collective flush or the close.
 * That applies all additions, then all sets, and then answers all gets. An entry's additions, like
 * its sets, are applied one by one, by increasing rank in the communicator and then in the order of
 * the calls, so the bits depend neither on timing nor on the layout. Every duplicate gets them all.
 * The entries that a trapezoid leaves out are skipped.
 */
#ifndef PLAIT_ASSEMBLY_H
#define PLAIT_ASSEMBLY_H

#include <plait/array.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plait_assembly plait_assembly;

/* In a list of rows or columns: that row or column of the block is not used, and a get leaves it as
 * it is. The value is -(2^63 - 1), which no wrong sum of indices gives by chance. */
#define PLAIT_SKIP (-INT64_MAX)

/* Global rows or columns: first + list[i] for i < count if they are listed, and else first + i. */
typedef struct plait_indices {
    int64_t first, count;
    const int64_t *list;
    bool listed;
} plait_indices;

static inline plait_indices plait_range(int64_t first, int64_t count)
{
    const plait_indices made = {first, count, NULL, false};
    return made;
}

/* In any order, and with repeats. */
static inline plait_indices plait_list(int64_t count, const int64_t *indices)
{
    const plait_indices made = {0, count, indices, true};
    return made;
}

/* Collective over the array's mesh. It may have any layout, be any view, and hold any type of
 * number. The user's own memory must outlive the assembly. Other ranks may call too, and get an
 * assembly that takes no blocks. On failure, *assembly is NULL. */
PLAIT_API plait_status plait_assembly_open(plait_array a, plait_assembly **assembly);
/* The same, but the ranks of `guests` take part too, though they need hold nothing. */
PLAIT_API plait_status plait_assembly_open_with(plait_array a, plait_mesh *guests,
                                                plait_assembly **assembly);

/* Local. With PLAIT_SUM this is plait_assembly_add, and with PLAIT_REPLACE plait_assembly_set.
 * Those two are inline, since passing their indices by value would take as long as adding a few
 * entries. */
PLAIT_API plait_status plait_assembly_update(plait_assembly *assembly, plait_op op,
                                             const plait_indices *rows, const plait_indices *cols,
                                             plait_scalar alpha, const void *block, int64_t ld);

/* Local. a(rows, cols) += alpha * block. The block is column-major with leading dimension ld, and
 * has the array's type. It and the lists may be reused at once. A block that is refused changes
 * nothing, and the assembly goes on. */
static inline plait_status plait_assembly_add(plait_assembly *assembly, plait_indices rows,
                                              plait_indices cols, plait_scalar alpha,
                                              const void *block, int64_t ld)
{
    return plait_assembly_update(assembly, PLAIT_SUM, &rows, &cols, alpha, block, ld);
}

/* Local. The same for a(rows, cols) = alpha * block. It overrides all additions of its flush, even
 * later ones, as a fixed boundary node needs. If alpha is 0, the block is not read, and may be
 * NULL.
 */
static inline plait_status plait_assembly_set(plait_assembly *assembly, plait_indices rows,
                                              plait_indices cols, plait_scalar alpha,
                                              const void *block, int64_t ld)
{
    return plait_assembly_update(assembly, PLAIT_REPLACE, &rows, &cols, alpha, block, ld);
}

/* Local. block = alpha * a(rows, cols) + beta * block, where an operand whose factor is 0 is not
 * read. The block is written by the next flush, in the order of the calls, and must last until
 * then. The lists may be reused at once. */
PLAIT_API plait_status plait_assembly_get(plait_assembly *assembly, plait_indices rows,
                                          plait_indices cols, plait_scalar alpha, plait_scalar beta,
                                          void *block, int64_t ld);

/* Collective. Carries out all that is pending. If it fails, what it has not carried out stays
 * pending: everything, or the sets and gets, or only the gets. */
PLAIT_API plait_status plait_assembly_flush(plait_assembly *assembly);

/* Collective. Flushes, and then frees the assembly even if that failed; to be able to try
 * again, flush first. NULL is ignored. */
PLAIT_API plait_status plait_assembly_close(plait_assembly *assembly);

/* Local. Frees the assembly and drops what is pending, in place of a close on all its ranks. NULL
 * is ignored. */
PLAIT_API void plait_assembly_discard(plait_assembly *assembly);

#ifdef __cplusplus
}
#endif

#endif
