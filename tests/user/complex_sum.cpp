// plait from C++: std::complex is plait's complex type, and the library has the headers' version.
#include <complex>
#include <plait.h>
#include <string>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = nullptr;
    plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh);

    const plait_dist everywhere = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 1, 1);
    const std::complex<double> term(1, 2);
    std::complex<double> sum;
    const plait_status status = plait_reduce_add(
        plait_complex(0, 1), plait_wrap_const(everywhere, PLAIT_COMPLEX_DOUBLE, &term, 1), 0,
        plait_wrap(everywhere, PLAIT_COMPLEX_DOUBLE, &sum, 1));
    const double ranks = plait_mesh_size(mesh);

    const std::string version = std::to_string(PLAIT_VERSION_MAJOR) + "." +
                                std::to_string(PLAIT_VERSION_MINOR) + "." +
                                std::to_string(PLAIT_VERSION_PATCH);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return status != PLAIT_OK || sum != ranks * std::complex<double>(-2, 1) ||
           version != plait_version();
}
