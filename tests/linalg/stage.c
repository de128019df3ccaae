#include "linalg/stage.h"

stage stage_open(MPI_Comm comm)
{
    stage s;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &s.mesh));
    plait_array *const arrays[] = {&s.a, &s.b, &s.c, &s.x, &s.y};
    for (int i = 0; i < COUNT(arrays); i++) {
        expect_ok(plait_array_create(plait_block_cyclic(s.mesh, N, i < 3 ? N : 1, 2, 2, 0, 0),
                                     PLAIT_DOUBLE, arrays[i]));
        expect_ok(plait_set_identity(*arrays[i]));
    }
    return s;
}

void stage_close(stage *s)
{
    plait_array *const arrays[] = {&s->a, &s->b, &s->c, &s->x, &s->y};
    for (int i = 0; i < COUNT(arrays); i++) {
        plait_scalar trace = 0, squares = 0;
        expect_ok(plait_trace(*arrays[i], &trace));
        expect_ok(plait_dot(*arrays[i], *arrays[i], &squares));
        expect(trace == arrays[i]->dist.cols && squares == trace);
        plait_array_free(arrays[i]);
    }
    plait_mesh_free(s->mesh);
}
