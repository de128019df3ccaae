/*
 * plait moves distributed vectors and matrices between layouts on a mesh of MPI ranks.
 *
 * Indices start at 0. Sources come before targets, and outputs come last. A call marked
 * "collective" must be made by all the ranks that it names; all other calls are local.
 * There is no call to start or stop the library.
 */
#ifndef PLAIT_H
#define PLAIT_H

#include <plait/array.h>
#include <plait/assembly.h>
#include <plait/base.h>
#include <plait/boxes.h>
#include <plait/dist.h>
#include <plait/exchange.h>
#include <plait/groups.h>
#include <plait/io.h>
#include <plait/linalg.h>
#include <plait/map.h>
#include <plait/memory.h>
#include <plait/mesh.h>
#include <plait/move.h>
#include <plait/notation.h>
#include <plait/plan.h>
#include <plait/spectral.h>
#include <plait/tensor.h>
#include <plait/version.h>

/* Last, since it overloads the calls above. */
#include <plait/cxx.h>

#endif
