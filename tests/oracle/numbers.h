/* Arithmetic in any of the seven types, one rounded step at a time, as the headers promise it. */
#ifndef ORACLE_NUMBERS_H
#define ORACLE_NUMBERS_H

#include "support/harness.h"

typedef struct number {
    plait_type type;
    double re, im; /* of the floating-point types */
    int64_t whole; /* of the others */
} number;

bool is_complex(plait_type type);
bool is_floating(plait_type type);
int64_t bytes_in(plait_type type);

/* Floating-point numbers use all their digits, so that any other order of operations shows. */
number number_from_bits(plait_type type, uint64_t bits);
number number_from_scalar(plait_type type, plait_scalar value);
number load_number(plait_type type, const void *entry);
void store_number(number x, void *entry);

number converted(number x, plait_type type);
number conjugate(number x);
number combined(plait_op op, number x, number y);
/* Combines count >= 1 terms in the order of plait_reduce, and overwrites them. */
number reduced(plait_op op, number *terms, int count);
/* alpha * x + beta * y, where a factor of 0 drops its term. */
number scaled_sum(plait_scalar alpha, number x, plait_scalar beta, number y);

#endif
