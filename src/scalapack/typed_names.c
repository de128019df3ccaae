/* The exported routines of one element type. names.c includes this once for each type, having
 * defined LETTER and TYPE, and for all but integers REAL and IS_COMPLEX. */

PLAIT_API gemr2d_routine FORTRAN_NAME(gemr2d);
void FORTRAN_NAME(gemr2d)(const int *m, const int *n, const void *a, const int *ia, const int *ja,
                          const int *desca, void *b, const int *ib, const int *jb, const int *descb,
                          const int *context)
{
    plait_redistribute_matrix(ROUTINE(gemr2d), NULL, NULL, *m, *n, &(argument){a, *ia, *ja, desca},
                              &(argument){b, *ib, *jb, descb}, *context);
}

PLAIT_API c_gemr2d_routine C_NAME(gemr2d);
void C_NAME(gemr2d)(int m, int n, const void *a, int ia, int ja, const int *desca, void *b, int ib,
                    int jb, const int *descb, int context)
{
    plait_redistribute_matrix(ROUTINE(gemr2d), NULL, NULL, m, n, &(argument){a, ia, ja, desca},
                              &(argument){b, ib, jb, descb}, context);
}

PLAIT_API trmr2d_routine FORTRAN_NAME(trmr2d);
void FORTRAN_NAME(trmr2d)(const char *uplo, const char *diag, const int *m, const int *n,
                          const void *a, const int *ia, const int *ja, const int *desca, void *b,
                          const int *ib, const int *jb, const int *descb, const int *context)
{
    plait_redistribute_matrix(ROUTINE(trmr2d), uplo, diag, *m, *n, &(argument){a, *ia, *ja, desca},
                              &(argument){b, *ib, *jb, descb}, *context);
}

PLAIT_API c_trmr2d_routine C_NAME(trmr2d);
void C_NAME(trmr2d)(const char *uplo, const char *diag, int m, int n, const void *a, int ia, int ja,
                    const int *desca, void *b, int ib, int jb, const int *descb, int context)
{
    plait_redistribute_matrix(ROUTINE(trmr2d), uplo, diag, m, n, &(argument){a, ia, ja, desca},
                              &(argument){b, ib, jb, descb}, context);
}

#ifdef REAL

static plait_scalar LOCAL_NAME(scalar)(const REAL *parts)
{
    return plait_complex(parts[0], IS_COMPLEX ? parts[1] : 0);
}

PLAIT_API geadd_routine FORTRAN_NAME(geadd);
void FORTRAN_NAME(geadd)(const char *trans, const int *m, const int *n, const void *alpha,
                         const void *a, const int *ia, const int *ja, const int *desca,
                         const void *beta, void *c, const int *ic, const int *jc, const int *descc)
{
    plait_add_matrix(ROUTINE(geadd), (add_options){.trans = trans}, *m, *n,
                     LOCAL_NAME(scalar)(alpha), &(argument){a, *ia, *ja, desca},
                     LOCAL_NAME(scalar)(beta), &(argument){c, *ic, *jc, descc});
}

PLAIT_API tradd_routine FORTRAN_NAME(tradd);
void FORTRAN_NAME(tradd)(const char *uplo, const char *trans, const int *m, const int *n,
                         const void *alpha, const void *a, const int *ia, const int *ja,
                         const int *desca, const void *beta, void *c, const int *ic, const int *jc,
                         const int *descc)
{
    plait_add_matrix(ROUTINE(tradd), (add_options){.uplo = uplo, .trans = trans}, *m, *n,
                     LOCAL_NAME(scalar)(alpha), &(argument){a, *ia, *ja, desca},
                     LOCAL_NAME(scalar)(beta), &(argument){c, *ic, *jc, descc});
}

#if IS_COMPLEX
#define TRANSPOSE tranu
#else
#define TRANSPOSE tran
#endif

PLAIT_API tran_routine FORTRAN_NAME(TRANSPOSE);
void FORTRAN_NAME(TRANSPOSE)(const int *m, const int *n, const void *alpha, const void *a,
                             const int *ia, const int *ja, const int *desca, const void *beta,
                             void *c, const int *ic, const int *jc, const int *descc)
{
    plait_add_matrix(ROUTINE(TRANSPOSE), (add_options){.fixed_trans = 'T'}, *m, *n,
                     LOCAL_NAME(scalar)(alpha), &(argument){a, *ia, *ja, desca},
                     LOCAL_NAME(scalar)(beta), &(argument){c, *ic, *jc, descc});
}

#if IS_COMPLEX
PLAIT_API tran_routine FORTRAN_NAME(tranc);
void FORTRAN_NAME(tranc)(const int *m, const int *n, const void *alpha, const void *a,
                         const int *ia, const int *ja, const int *desca, const void *beta, void *c,
                         const int *ic, const int *jc, const int *descc)
{
    plait_add_matrix(ROUTINE(tranc), (add_options){.fixed_trans = 'C'}, *m, *n,
                     LOCAL_NAME(scalar)(alpha), &(argument){a, *ia, *ja, desca},
                     LOCAL_NAME(scalar)(beta), &(argument){c, *ic, *jc, descc});
}
#endif

#endif

#undef LETTER
#undef TYPE
#undef REAL
#undef IS_COMPLEX
#undef TRANSPOSE
