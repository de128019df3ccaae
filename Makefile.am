ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/src
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wundef
# Fused multiply-adds would make the bits of a result depend on the kernel.
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -ffp-contract=off $(WARNINGS)

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = plait.pc
include_HEADERS = include/plait.h
pkginclude_HEADERS =

# The objects go into a convenience library first, so that tests can reach hidden functions.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD =

lib_LTLIBRARIES = libplait.la
libplait_la_SOURCES =
libplait_la_LIBADD = libcore.la
libplait_la_LDFLAGS = -version-info $(LIBRARY_VERSION) -no-undefined

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
TESTS =
LARGE_TESTS =
EXAMPLES =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md CONTRIBUTING.md

include src/core.am
include src/copy/copy.am
include src/exchange/exchange.am
include src/map/map.am
include src/tensor/tensor.am
include src/io/io.am
include src/groups/groups.am
include src/assembly/assembly.am
include src/linalg/linalg.am
include src/linalg/spectral/spectral.am
if HAVE_ELF
include src/scalapack/scalapack.am
endif
include src/cli/cli.am
include tests/tests.am
include tests/groups/groups.am
include tests/map/map.am
include tests/core/core.am
include tests/engine/engine.am
include tests/faults/faults.am
include tests/fuzz/fuzz.am
include tests/linalg/linalg.am
include tests/spectral/spectral.am
include tests/tensor/tensor.am
include tests/io/io.am
include examples/examples.am
include tests/scalapack/scalapack.am
include tests/cli/cli.am
include docs/docs.am
include packaging/packaging.am
include bench/bench.am
include bench/scale/scale.am
include bench/map/map.am
include bench/assembly/assembly.am
include bench/linalg/linalg.am
include bench/spectral/spectral.am
include bench/scalapack/scalapack.am
include bench/tensor/tensor.am
include bench/io/io.am
include bindings/bindings.am
