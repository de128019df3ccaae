// Describes a problem to COSTA. Its layouts are built beforehand, so only the move is timed.
#include <complex>
#include <costa/grid2grid/transform.hpp>
#include <costa/layout.hpp>
#include <plait.h>
#include <vector>

extern "C" {
#include "costa_adapter.h"
}

namespace
{

int my_rank()
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

template <typename T> costa::grid_layout<T> layout_of(const operand &o)
{
    const char ordering = o.side.row_major ? 'R' : 'C';
    if (o.side.kind == CYCLIC)
        return costa::block_cyclic_layout<T>(
            o.rows, o.cols, o.side.row_block, o.side.col_block, o.side.first_row + 1,
            o.side.first_col + 1, o.m, o.n, o.mesh_rows, o.mesh_cols, 'C', 0, 0,
            reinterpret_cast<T *>(o.data), o.patches->ld, ordering, my_rank());

    const std::vector<int> row_cuts(o.row_cuts, o.row_cuts + o.tile_rows + 1);
    const std::vector<int> col_cuts(o.col_cuts, o.col_cuts + o.tile_cols + 1);
    std::vector<int> owners_by_row;
    for (int64_t i = 0; i < o.tile_rows; i++)
        for (int64_t j = 0; j < o.tile_cols; j++)
            owners_by_row.push_back(o.owners[i + o.tile_rows * j]);
    std::vector<costa::block_t> mine;
    for (const patch *t = o.patches; t < o.patches + o.patch_count; t++)
        mine.push_back({o.data + t->offset, int(t->ld), int(t->tile_row), int(t->tile_col)});
    return costa::custom_layout<T>(o.tile_rows, o.tile_cols, row_cuts.data(), col_cuts.data(),
                                   owners_by_row.data(), mine.size(), mine.data(), ordering);
}

struct any_transform {
    virtual void run() = 0;
    virtual ~any_transform() = default;
};

template <typename T> class typed_transform final : public any_transform
{
  public:
    explicit typed_transform(const problem &p)
        : problem_(p), source_(layout_of<T>(p.source)), target_(layout_of<T>(p.target))
    {
    }

    void run() override
    {
        if (problem_.shape.transposed || problem_.shape.scaled)
            costa::transform<T>(source_, target_, problem_.shape.transposed ? 'T' : 'N',
                                T(problem_.alpha), T(problem_.beta), MPI_COMM_WORLD);
        else
            costa::transform<T>(source_, target_, MPI_COMM_WORLD);
    }

  private:
    const problem &problem_;
    costa::grid_layout<T> source_, target_;
};

any_transform *create(const problem &p, plait_type type)
{
    switch (type) {
    case PLAIT_FLOAT:
        return new typed_transform<float>(p);
    case PLAIT_COMPLEX_FLOAT:
        return new typed_transform<std::complex<float>>(p);
    case PLAIT_COMPLEX_DOUBLE:
        return new typed_transform<std::complex<double>>(p);
    default:
        return new typed_transform<double>(p);
    }
}

} // namespace

const costa_adapter bench_costa = {
    [](const problem *p, plait_type type) -> void * { return create(*p, type); },
    [](void *transform) { static_cast<any_transform *>(transform)->run(); },
    [](void *transform) { delete static_cast<any_transform *>(transform); },
};
