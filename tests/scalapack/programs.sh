#!/bin/bash
# Unchanged programs reach the stand-in and still run right, however they load their ScaLAPACK. The
# mocks imitate MKL and Python.
# shellcheck source=tests/scalapack/preload.sh
. "${srcdir:?}/tests/scalapack/preload.sh"

mocks=$srcdir/tests/scalapack/mocks
read -ra scalapack <<<"$(pkg-config --libs scalapack-openmpi)"
read -ra linked <<<"-Wl,-rpath,$build/.libs $(PKG_CONFIG_PATH=$build:$build/src/scalapack \
    pkg-config --define-variable=libdir="$build/.libs" --libs plait-scalapack)"

# ---- A Fortran program ----

# compile_caller FLAGS...
compile_caller() {
    mpifort -o caller "$srcdir/tests/scalapack/caller.f90" "$@" "${scalapack[@]}"
}

runs_on_the_originals() {
    compile_caller && profiled 4 ./caller && ! grep '^plait:' profile
}

runs_preloaded() {
    preloaded 4 ./caller && ran_on_plait pdgemr2d set-up && ! grep 'never reached' profile
}

is_too_small_for_plait() {
    profiled 4 LD_PRELOAD="$stand_in" PLAIT_TRACE=1 ./caller &&
        handed_back pdgemr2d 'too little work' && says profile 'pdgemr2d handed back' &&
        says profile 'never reached plait.*handed back'
}

runs_linked() {
    compile_caller "${linked[@]}" && profiled 4 PLAIT_HAND_BACK=0 ./caller && ran_on_plait pdgemr2d
}

exports_the_promised_names() {
    printf '%s\n' p{s,d,c,z,i}{ge,tr}mr2d p{s,d}tran p{c,z}tran{u,c} \
        p{s,d,c,z}{geadd,tradd,gemm,symm,syrk,syr2k,trmm,trsm} p{c,z}{hemm,herk,her2k} \
        p{s,d,c,z}{{po,ge}{trf,trs,sv,tri},trtri,gels,gesvd} \
        p{{s,d}sy,{c,z}he}{ev,evd,evr,evx,gvx,gst,ngst} |
        awk '{ print $0; print $0 "_"; print toupper($0); print toupper($0) "_" }' >promised
    printf '%s\n' Cp{s,d,c,z,i}{ge,tr}mr2d plait_{from_scalapack,to_scalapack,blacs_grid} >>promised
    nm -D --defined-only "$stand_in" | awk '$2 == "T" && $3 !~ /^_/ { sub(/@.*/, "", $3); print $3 }' |
        sort | diff <(sort promised) -
}

check "the Fortran caller passes on the originals, without a profile" runs_on_the_originals
check "the Fortran caller passes with the stand-in preloaded" runs_preloaded
check "by default its few small calls are handed back, and the profile says so" is_too_small_for_plait
check "the Fortran caller passes with the stand-in linked" runs_linked
check "the stand-in exports the promised names and no others" exports_the_promised_names

# ---- Modules ----

# library NAME SOURCE FLAGS...
library() {
    $CC -shared -fPIC -I"$srcdir/src" -o "lib$1.so" "$mocks/$2" -L. -Wl,-rpath,"$PWD" "${@:3}"
}

build_mocks() {
    $CC -o interpreter "$mocks/interpreter.c" -ldl &&
        library mock_blas blas.c && library blas_module blas_module.c -lmock_blas &&
        library real_module real_module.c "${scalapack[@]}" &&
        library lp64 scalapack.c && library lp64_module mock_module.c -llp64 &&
        library ilp64 scalapack.c -DINTEGER=int64_t &&
        library ilp64_module mock_module.c -DINTEGER=int64_t -lilp64
}

binds_at_once_and_is_silent_without_mpi() {
    LD_BIND_NOW=1 LD_PRELOAD=$stand_in PLAIT_PROFILE=1 env true 2>profile && ! grep . profile
}

changes_no_blas() {
    preloaded 1 ./interpreter ./libblas_module.so && says log 'its own BLAS' &&
        says profile 'never reached plait.*no call'
}

finds_a_private_scalapack() {
    preloaded 1 ./interpreter ./libreal_module.so ./libblas_module.so &&
        says log 'factor 2 3 4, info 0' && ran_on_plait pdtran pdpotrf && says log 'its own BLAS'
}

can_be_limited_to_redistribution() {
    preloaded 1 PLAIT_ONLY_REDISTRIBUTION=1 ./interpreter ./libreal_module.so &&
        says log 'factor 2 3 4, info 0' && ran_on_plait pdtran && handed_back pdpotrf PLAIT_ONLY
}

replaces_every_spelling() {
    preloaded 1 ./interpreter ./liblp64_module.so && says log '7 right, 0 by the mock'
}

hands_every_spelling_back() {
    profiled 1 LD_PRELOAD="$stand_in" ./interpreter ./liblp64_module.so &&
        says log '7 right, 7 by the mock'
}

keeps_two_scalapacks_apart() {
    preloaded 1 ./interpreter ./libreal_module.so ./libilp64_module.so ./libreal_module.so &&
        says log '7 right, 7 by the mock' && handed_back pdgemm '64-bit integers' &&
        says profile '^plait: pdpotrf +2 ' && ! grep factor log | grep -v 'factor 2 3 4, info 0'
}

# fails_with PATTERN SETTING
fails_with() {
    ! preloaded 1 "$2" ./interpreter ./liblp64_module.so >/dev/null && says profile "$1"
}

# Each routine of a real archive is a member of its own. Here the linker may only take the one.
works_with_a_static_scalapack() {
    $CC -c -o static.o "$mocks/scalapack.c" && objcopy --wildcard -L '*[gG][eE][mM][rR]2[dD]*' static.o &&
        ar rc libstatic.a static.o &&
        $CC -o static "$mocks/interpreter.c" "$mocks/mock_module.c" "${linked[@]}" libstatic.a -ldl &&
        profiled 1 ./static && says log '7 right, 2 by the mock' && ran_on_plait pdgemr2d
}

check "the mocks build" build_mocks
check "the stand-in loads into a program without BLACS" binds_at_once_and_is_silent_without_mpi
check "a module keeps its BLAS, and the profile says that no call came" changes_no_blas
check "a ScaLAPACK that a module loads is found" finds_a_private_scalapack
check "PLAIT_ONLY_REDISTRIBUTION leaves the rest to ScaLAPACK" can_be_limited_to_redistribution
check "MKL's other spellings are replaced" replaces_every_spelling
check "MKL's other spellings are handed back" hands_every_spelling_back
check "a module with 64-bit integers runs beside one with 32" keeps_two_scalapacks_apart
check "a bad argument is explained where PB_Cwarn is silent" fails_with 'PDGEMR2D: DESCA.LLD_. is 0' BAD_LD=1
check "a bad setting is refused" fails_with 'PLAIT_HAND_BACK is "no"' PLAIT_HAND_BACK=no
check "a static ScaLAPACK keeps the routines that compute" works_with_a_static_scalapack
