/*
 * Moving data. Each call is collective over the ranks in its operands' meshes, which must come
 * from one communicator. Other ranks may call too, and return at once.
 *
 * Source and target have equal shapes and any layouts. They may overlap: the result is as if the
 * source had been read first. Their types may differ, except that complex numbers do not become
 * real, floating-point numbers do not become integers, and bytes and opaque elements keep theirs.
 * The source is converted to the target's type before any arithmetic, which is done in that type.
 * A 64-bit integer that does not fit a 32-bit target fails the call, or the plan's execution, on
 * all ranks, and the target stays as it was. Floating-point numbers are rounded, as C rounds them.
 */
#ifndef PLAIT_MOVE_H
#define PLAIT_MOVE_H

#include <plait/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* dst = src. The duplicates of src are taken to be equal, and any of them may be read. */
PLAIT_API plait_status plait_copy(plait_array src, plait_array dst);

/* dst = alpha * src + beta * dst. With beta 0, dst is not read; with alpha 0, src is not. The
 * factors must be real for a real target, and whole numbers for an integer one. */
PLAIT_API plait_status plait_add(plait_scalar alpha, plait_array src, plait_scalar beta,
                                 plait_array dst);

/* dst = the sum, product, minimum or maximum of the duplicates of src. They are combined in
 * pairs, as a tree that their number alone fixes, so the bits are the same on every run, route
 * and transport. */
PLAIT_API plait_status plait_reduce(plait_array src, plait_op op, plait_array dst);

/* dst = alpha * (the sum of the duplicates of src) + beta * dst. Unless beta is 0, the
 * duplicates of dst must be equal beforehand. */
PLAIT_API plait_status plait_reduce_add(plait_scalar alpha, plait_array src, plait_scalar beta,
                                        plait_array dst);

/* ---- Several moves at once ------------------------------------------------------------- */

/* dst = alpha * op(duplicates of src) + beta * dst, where PLAIT_REPLACE takes any one duplicate.
 * The four constructors match the four calls above. */
typedef struct plait_move {
    plait_array src, dst;
    plait_scalar alpha, beta;
    plait_op op;
} plait_move;

PLAIT_API plait_move plait_move_copy(plait_array src, plait_array dst);
PLAIT_API plait_move plait_move_add(plait_scalar alpha, plait_array src, plait_scalar beta,
                                    plait_array dst);
PLAIT_API plait_move plait_move_reduce(plait_array src, plait_op op, plait_array dst);
PLAIT_API plait_move plait_move_reduce_add(plait_scalar alpha, plait_array src, plait_scalar beta,
                                           plait_array dst);

/* Makes count >= 1 moves as one exchange, collective over the ranks of all their meshes. Small
 * moves share one message for each peer. All sources are read as they were before the call.
 * Targets that share an entry are refused, whatever their views. */
PLAIT_API plait_status plait_batch(int count, const plait_move *moves);

/* ---- Checking a routine of your own ---------------------------------------------------- */

/* Local. Whether an entry of a and an entry of b share memory on the calling rank. Two triangles
 * that share no entry do not. A faulty array overlaps nothing; if memory runs out, any two do. */
PLAIT_API bool plait_overlap(plait_array a, plait_array b);

typedef struct plait_operand {
    const char *name;
    plait_array array;
    bool written; /* so it may be neither const nor conjugated */
} plait_operand;

typedef struct plait_value {
    const char *name;
    double value;
} plait_value;

/* Collective over the operands' meshes. Checks a call as plait checks its own: it fails alike on
 * all ranks if an operand is faulty on any of them, if they differ in `call`, layouts, types or
 * values, or if any passes a `verdict` other than PLAIT_OK. Make that verdict with plait_fail,
 * whose text becomes the reason in the common message. Takes 1 to 8 operands and up to 16 values.
 * Unless it is NULL, *taking_part tells whether the caller is in one of the meshes. */
PLAIT_API plait_status plait_agree(const char *call, int operand_count,
                                   const plait_operand *operands, int value_count,
                                   const plait_value *values, plait_status verdict,
                                   bool *taking_part);

/* Sets *left to its combination with *right, which stands for later ranks. */
typedef void plait_combiner(void *left, const void *right, void *user);

typedef struct plait_partial {
    void *data; /* this rank's part, and afterwards the result */
    int bytes;  /* up to 64 */
    plait_combiner *combine;
    void *user;
} plait_partial;

/* plait_agree, with a small reduction in the same messages: a dot product or a norm then takes one
 * round in all. Every rank of the meshes has a part. They are combined in the order of the ranks,
 * along a tree that their number fixes, so all get the same bits. A failure leaves data alone. */
PLAIT_API plait_status plait_agree_and_combine(const char *call, int operand_count,
                                               const plait_operand *operands, int value_count,
                                               const plait_value *values, plait_status verdict,
                                               plait_partial partial, bool *taking_part);

/* plait_agree, and then plait_batch if it succeeds, in the same messages: checking a short routine
 * then costs no latency. The moves must use all the operands' meshes, and no other. They are not
 * read unless the verdict is PLAIT_OK, and such a rank may as well call plait_agree. */
PLAIT_API plait_status plait_agree_and_batch(const char *call, int operand_count,
                                             const plait_operand *operands, int value_count,
                                             const plait_value *values, plait_status verdict,
                                             int count, const plait_move *moves);

#ifdef __cplusplus
}
#endif

#endif
