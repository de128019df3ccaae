/* What the library knows about each element type. */
#ifndef PLAIT_TYPES_H
#define PLAIT_TYPES_H

#include "base/basics.h"

enum { TYPE_COUNT = PLAIT_BYTE - PLAIT_FLOAT + 1, LARGEST_NUMBER = 16 };

/* An opaque type is OPAQUE_TYPES plus its size. */
enum { OPAQUE_TYPES = 1 << 24, LARGEST_OPAQUE = 1 << 20 };

/* A number converts to any type of its own kind or a later one. Bytes are opaque too. */
typedef enum { KIND_OPAQUE, KIND_INTEGER, KIND_REAL, KIND_COMPLEX } type_kind;

typedef struct type_facts {
    const char *name;
    int64_t size;
    type_kind kind;
} type_facts;

extern const type_facts plait_type_facts[TYPE_COUNT];

static inline bool is_type(plait_type type)
{
    return (type >= PLAIT_FLOAT && type <= PLAIT_BYTE) ||
           ((int)type > OPAQUE_TYPES && (int)type <= OPAQUE_TYPES + LARGEST_OPAQUE);
}

static inline int64_t size_of(plait_type type)
{
    return type > PLAIT_BYTE ? (int)type - OPAQUE_TYPES : plait_type_facts[type - PLAIT_FLOAT].size;
}

static inline type_kind kind_of(plait_type type)
{
    return type > PLAIT_BYTE ? KIND_OPAQUE : plait_type_facts[type - PLAIT_FLOAT].kind;
}

/* Why a value is not a type, as a format for that value as a long long. */
const char *plait_type_fault(plait_type type);
/* Each fails with the reason. */
plait_status plait_type_check(plait_type type);
plait_status plait_conversion_check(plait_type from, plait_type to);
/* Of dst = alpha * op(sources) + beta * dst, for a target of this type. */
plait_status plait_arithmetic_check(plait_op op, plait_scalar alpha, plait_scalar beta,
                                    plait_type type);

/* Fails, naming the argument, unless the type can hold the value. */
plait_status plait_scalar_check(const char *name, plait_scalar value, plait_type type);
void plait_scalar_store(plait_scalar value, plait_type type, void *entry);
plait_scalar plait_scalar_load(plait_type type, const void *entry);

#endif
