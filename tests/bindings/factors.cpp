// A std::complex is a factor, and the factors of C still are.
#include <complex>
#include <plait.h>

int main(int argc, char **argv)
{
    using number = std::complex<double>;
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = nullptr;
    plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh);
    const plait_dist everywhere = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 1, 1);
    number x, y;
    const plait_array a = plait_wrap(everywhere, PLAIT_COMPLEX_DOUBLE, &x, 1);
    const plait_array b = plait_wrap(everywhere, PLAIT_COMPLEX_DOUBLE, &y, 1);

    const number i(0, 1);
    plait_fill(a, i);
    plait_fill(b, plait_complex(3, 0));
    plait_add(std::complex<float>(1, 2), a, 2, b);
    bool right = y == number(4, 1);

    plait_trsm(PLAIT_LEFT, PLAIT_NON_UNIT, 2.0 * i, plait_lower(a, 0), b, NULL);
    int64_t failed_at = 0;
    plait_trsm(PLAIT_LEFT, PLAIT_NON_UNIT, i, plait_lower(a, 0), b, &failed_at);
    right = right && y == number(8, 2) && failed_at == -1;

    const plait_move move = plait_move_add(i, a, i, b);
    plait_batch(1, &move);
    plait_scalar dot = 0;
    plait_dot(a, b, &dot);
    right = right && y == number(-3, 8) && __real__ dot == -8 && number(dot) == i * y;

    plait_mesh_free(mesh);
    MPI_Finalize();
    return !right;
}
