/* Raw memory that the other ranks of a machine can reach. */
#ifndef PLAIT_MEMORY_H
#define PLAIT_MEMORY_H

#include <plait/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Local, like calloc: each rank takes what it needs, and fails alone. The memory is zeroed and
 * aligned to 64 bytes. Whatever lies in it (a wrap, a tile, a tensor, a map's data) is moved as
 * fast as plait's own arrays, in all calls on the mesh's communicator. It may outlive the mesh. */
PLAIT_API plait_status plait_allocate(plait_mesh *mesh, int64_t bytes, void **memory);
/* Local. Does nothing to NULL, or to an address that plait_allocate did not give. */
PLAIT_API void plait_deallocate(void *memory);

#ifdef __cplusplus
}
#endif

#endif
