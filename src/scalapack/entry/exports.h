/*
 * Defines exported functions that pass their arguments on as a list. Each takes one word: a
 * pointer, or in the C interface an integer of either width. Fortran callers also pass the lengths
 * of their letters, after all other arguments, where they can be ignored.
 */
#ifndef PLAIT_SCALAPACK_EXPORTS_H
#define PLAIT_SCALAPACK_EXPORTS_H

#include "scalapack/routines/routines.h"

#define DEFINE_ENTRY(function, title, linked_as, of_routine, of_type, has_values, count)           \
    PLAIT_API void function(LIST_##count(PARAMETER));                                              \
    void function(LIST_##count(PARAMETER))                                                         \
    {                                                                                              \
        static symbol self = {title, linked_as, &(of_routine), of_type, .by_value = (has_values)}; \
        typedef void with_lengths(LIST_##count(PARAMETER), size_t, size_t, size_t, size_t);        \
        void *arguments[] = {LIST_##count(ARGUMENT)};                                              \
        with_lengths *shortcut = (with_lengths *)plait_shortcut(&self, arguments);                 \
        if (shortcut)                                                                              \
            shortcut(LIST_##count(ARGUMENT), 1, 1, 1, 1);                                          \
        else                                                                                       \
            plait_enter(&self, count, arguments, __builtin_return_address(0));                     \
    }

/* The including file defines EXPORT(name, NAME, routine, type, count). */
#define FOR_REAL(stem, STEM, routine, count)                                                       \
    EXPORT(ps##stem, PS##STEM, routine, PLAIT_FLOAT, count)                                        \
    EXPORT(pd##stem, PD##STEM, routine, PLAIT_DOUBLE, count)
#define FOR_COMPLEX(stem, STEM, routine, count)                                                    \
    EXPORT(pc##stem, PC##STEM, routine, PLAIT_COMPLEX_FLOAT, count)                                \
    EXPORT(pz##stem, PZ##STEM, routine, PLAIT_COMPLEX_DOUBLE, count)
#define FOR_BOTH(stem, STEM, routine, count)                                                       \
    FOR_REAL(stem, STEM, routine, count) FOR_COMPLEX(stem, STEM, routine, count)

#define PARAMETER(i) void *argument_##i /* NOLINT(bugprone-macro-parentheses): a declaration */
#define ARGUMENT(i) argument_##i

#define LIST_1(f) f(0)
#define LIST_2(f) LIST_1(f), f(1)
#define LIST_3(f) LIST_2(f), f(2)
#define LIST_4(f) LIST_3(f), f(3)
#define LIST_5(f) LIST_4(f), f(4)
#define LIST_6(f) LIST_5(f), f(5)
#define LIST_7(f) LIST_6(f), f(6)
#define LIST_8(f) LIST_7(f), f(7)
#define LIST_9(f) LIST_8(f), f(8)
#define LIST_10(f) LIST_9(f), f(9)
#define LIST_11(f) LIST_10(f), f(10)
#define LIST_12(f) LIST_11(f), f(11)
#define LIST_13(f) LIST_12(f), f(12)
#define LIST_14(f) LIST_13(f), f(13)
#define LIST_15(f) LIST_14(f), f(14)
#define LIST_16(f) LIST_15(f), f(15)
#define LIST_17(f) LIST_16(f), f(16)
#define LIST_18(f) LIST_17(f), f(17)
#define LIST_19(f) LIST_18(f), f(18)
#define LIST_20(f) LIST_19(f), f(19)
#define LIST_21(f) LIST_20(f), f(20)
#define LIST_22(f) LIST_21(f), f(21)
#define LIST_23(f) LIST_22(f), f(22)
#define LIST_24(f) LIST_23(f), f(23)
#define LIST_25(f) LIST_24(f), f(24)
#define LIST_26(f) LIST_25(f), f(25)
#define LIST_27(f) LIST_26(f), f(26)
#define LIST_28(f) LIST_27(f), f(27)
#define LIST_29(f) LIST_28(f), f(28)
#define LIST_30(f) LIST_29(f), f(29)
#define LIST_31(f) LIST_30(f), f(30)
#define LIST_32(f) LIST_31(f), f(31)
#define LIST_33(f) LIST_32(f), f(32)
#define LIST_34(f) LIST_33(f), f(33)
#define LIST_35(f) LIST_34(f), f(34)
#define LIST_36(f) LIST_35(f), f(35)

#endif
