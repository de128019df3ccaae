/* The mock ScaLAPACK's interface. Compile with -DINTEGER=int or -DINTEGER=int64_t. */
#include <stdint.h>

#ifndef INTEGER
#define INTEGER int
#endif
typedef INTEGER integer;

typedef void copy_routine(const integer *m, const integer *n, const double *a, const integer *ia,
                          const integer *ja, const integer *desca, double *b, const integer *ib,
                          const integer *jb, const integer *descb, const integer *context);
typedef void product_routine(const char *transa, const char *transb, const integer *m,
                             const integer *n, const integer *k, const double *alpha,
                             const double *a, const integer *ia, const integer *ja,
                             const integer *desca, const double *b, const integer *ib,
                             const integer *jb, const integer *descb, const double *beta, double *c,
                             const integer *ic, const integer *jc, const integer *descc);

copy_routine pdgemr2d_, pdgemr2d, PDGEMR2D, PDGEMR2D_;
product_routine pdgemm_, PDGEMM;
void Cpdgemr2d(integer m, integer n, const double *a, integer ia, integer ja, const integer *desca,
               double *b, integer ib, integer jb, const integer *descb, integer context);

extern int calls_to_mock;
