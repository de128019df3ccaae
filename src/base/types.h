/* What the library knows about each element type. */
#ifndef PLAIT_TYPES_H
#define PLAIT_TYPES_H

#include "base/basics.h"

enum { TYPE_COUNT = PLAIT_BYTE - PLAIT_FLOAT + 1, LARGEST_ELEMENT = 16 };

/* A number converts to any type of its own kind or a later one. */
typedef enum { KIND_BYTE, KIND_INTEGER, KIND_REAL, KIND_COMPLEX } type_kind;

typedef struct type_facts {
    const char *name;
    int64_t size;
    type_kind kind;
} type_facts;

extern const type_facts plait_type_facts[TYPE_COUNT];

static inline bool is_type(plait_type type)
{
    return type >= PLAIT_FLOAT && type <= PLAIT_BYTE;
}

static inline int64_t size_of(plait_type type)
{
    return plait_type_facts[type - PLAIT_FLOAT].size;
}

static inline type_kind kind_of(plait_type type)
{
    return plait_type_facts[type - PLAIT_FLOAT].kind;
}

/* Fails, naming the argument, unless the type can hold the value. */
plait_status plait_scalar_check(const char *name, plait_scalar value, plait_type type);
void plait_scalar_store(plait_scalar value, plait_type type, void *entry);
plait_scalar plait_scalar_load(plait_type type, const void *entry);

#endif
