/* All that the bindings call: the library, and the adapters that the two languages share. */
#ifndef BINDINGS_API_H
#define BINDINGS_API_H

#include "common/adapters.h"
#include "common/memory.h"
#include "common/tensors.h"

#include <plait.h>

#endif
