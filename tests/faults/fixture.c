#include "faults/fixture.h"

#include <stdlib.h>
#include <string.h>

static void set_regular(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = row == col ? N : 1 / (double)(1 + row + col);
}

static void fill_lists(fixture *f)
{
    for (int i = 0; i < COUNT(f->v); i++)
        f->v[i] = 100 * f->rank + i;
    for (int i = 0; i < MOST_RANKS; i++)
        f->counts[i] = N;
    for (int i = 0; i < N; i++) {
        f->indices[i] = i < N / 2 ? N - 1 - i : i;
        f->ranks[i] = i % f->size;
        f->addresses[i] = (plait_address){(f->rank + 1) % f->size, 5 * i % N};
        f->tau[i] = 1.5;
    }
}

static plait_tensor tensor_inside(const plait_boxes *boxes, plait_array a, bool by_rows)
{
    const int64_t strides[] = {1, N, 1};
    return plait_tensor_wrap(boxes, PLAIT_DOUBLE, plait_at(a, 1, 1), strides + by_rows);
}

/* The ranks outside the corner have yet to learn its boxes. */
static void renew_tensors(fixture *f)
{
    const int64_t lengths[] = {N - 2, N - 2};
    plait_boxes_free(f->slabs);
    plait_boxes_free(f->cornered);
    expect_ok(plait_boxes_slabs(f->mesh, 2, lengths, 0, &f->slabs));
    expect_ok(plait_boxes_create(f->corner, 2, lengths, (int64_t[]){0, 0}, lengths, &f->cornered));
    f->from = tensor_inside(f->slabs, f->everywhere, false);
    f->to = tensor_inside(f->slabs, f->copies, true);
    f->far = tensor_inside(f->cornered, f->small, false);
}

void fixture_open(fixture *f, MPI_Comm comm)
{
    *f = (fixture){.comm = comm,
                   .rank = rank_in(comm),
                   .size = size_of(comm),
                   .mesh = new_mesh(comm, 0, 0),
                   .corner = mesh_from(comm, size_of(comm) - 1, 1, 1),
                   .nowhere = fopen("/dev/null", "w"),
                   .made.comm = MPI_COMM_NULL,
                   .mistakes_to_skip = -1};
    fill_lists(f);
    const plait_template t = {f->mesh, 1};
    f->a = numbered(in_blocks(f->mesh, N, N, 2));
    f->x = numbered(plait_multivector(t, N, 1, 0));
    f->everywhere = numbered(plait_multiscalar(f->mesh, PLAIT_ALL, PLAIT_ALL, N, N));
    f->b = blank(in_blocks(f->mesh, N, N, 3));
    f->y = blank(plait_multivector(t, N, 1, 1));
    f->copies = blank(f->everywhere.dist);
    f->small = blank(in_blocks(f->corner, N, N, N));
    f->regular = blank(f->a.dist);

    plait_address to_first[N];
    for (int i = 0; i < N; i++)
        to_first[i] = (plait_address){0, i % 2};
    expect_ok(plait_map_create(comm, N, N, f->addresses, &f->ring));
    expect_ok(plait_map_create(comm, N, N, to_first, &f->funnel));
    fixture_reset(f);
}

static void free_products(products *made)
{
    plait_mesh_free(made->meshes[0]);
    plait_mesh_free(made->meshes[1]);
    if (plait_array_check(made->view) == PLAIT_OK)
        plait_mesh_free(made->view.dist.mesh);
    if (plait_dist_check(made->dist) == PLAIT_OK)
        plait_mesh_free(made->dist.mesh);
    plait_array_free(&made->array);
    plait_boxes_free(made->boxes);
    plait_tensor_free(&made->tensor);
    plait_plan_free(made->plan);
    plait_map_free(made->map);
    plait_assembly_discard(made->assembly);
    plait_mail_free(&made->mail);
    free(made->block);
    if (made->comm != MPI_COMM_NULL)
        MPI_Comm_free(&made->comm);
    *made = (products){.comm = MPI_COMM_NULL};
}

bool has_products(const fixture *f)
{
    const products *made = &f->made;
    return made->meshes[0] || made->meshes[1] || made->array.dist.rows || made->view.dist.rows ||
           made->dist.rows || made->plan || made->map || made->assembly || made->mail.count ||
           made->boxes || made->tensor.axes || made->block || made->comm != MPI_COMM_NULL;
}

void fixture_reset(fixture *f)
{
    free_products(&f->made);
    memset(&f->got, 0, sizeof f->got);
    const plait_array *targets[] = {&f->b, &f->y, &f->copies, &f->small};
    for (int i = 0; i < COUNT(targets); i++)
        expect_ok(plait_fill(*targets[i], SENTINEL));
    expect_ok(plait_fill_with(f->regular, set_regular, NULL));

    plait_options options = plait_get_options(f->mesh);
    options.scratch_limit++;
    expect_ok(plait_set_options(f->mesh, options));
    renew_tensors(f);
    plait_plan_free(f->plan);
    expect_ok(plait_plan_copy(f->a, f->b, &f->plan));

    const plait_indices all = plait_range(0, N);
    const plait_indices first = plait_range(0, 1);
    plait_assembly_discard(f->assembly);
    expect_ok(plait_assembly_open(f->b, &f->assembly));
    expect_ok(plait_assembly_add(f->assembly, first, all, 1, f->v, 1));
    expect_ok(plait_assembly_get(f->assembly, first, all, 1, 0, f->got.w, 1));
}

void fixture_close(fixture *f)
{
    free_products(&f->made);
    plait_assembly_discard(f->assembly);
    plait_plan_free(f->plan);
    plait_boxes_free(f->slabs);
    plait_boxes_free(f->cornered);
    plait_map_free(f->ring);
    plait_map_free(f->funnel);
    FREE_ARRAYS(&f->a, &f->x, &f->everywhere, &f->b, &f->y, &f->copies, &f->small, &f->regular);
    plait_mesh_free(f->mesh);
    plait_mesh_free(f->corner);
    fclose(f->nowhere);
}

void use_products(fixture *f)
{
    products *made = &f->made;
    for (int i = 0; i < 2 && made->meshes[i]; i++)
        f->got.members[i] = plait_mesh_rank(made->meshes[i]) + 10;
    if (made->array.dist.rows) {
        expect_ok(plait_copy(f->a, made->array));
        expect_ok(plait_copy(made->array, f->b));
    }
    if (made->view.dist.rows)
        expect_ok(plait_copy(made->view, f->b));
    if (made->dist.rows)
        f->got.numbers[0] = 1 + plait_local_cols(made->dist);
    if (made->boxes)
        f->got.members[0] = 10 + plait_boxes_owner(made->boxes, (int64_t[]){1, 1});
    if (made->tensor.axes) {
        expect_ok(plait_tensor_copy(f->from, made->tensor));
        expect_ok(plait_tensor_copy(made->tensor, f->to));
    }
    if (made->plan)
        expect_ok(plait_run(made->plan));
    if (made->map)
        expect_ok(plait_map_gather(made->map, PLAIT_INT32, 1, f->v, f->got.w));
    if (made->assembly) {
        const plait_indices corner = plait_range(0, 2);
        expect_ok(plait_assembly_add(made->assembly, corner, corner, 1, f->v, 2));
        expect_ok(plait_assembly_flush(made->assembly));
    }
    if (made->mail.count)
        memcpy(f->got.w, made->mail.messages->data, (size_t)made->mail.messages->bytes);
    if (made->block)
        memcpy(f->got.w, made->block, (size_t)f->size * N * sizeof(double));
    if (made->comm != MPI_COMM_NULL)
        f->got.members[0] = size_of(made->comm);
}

static void mix_in(int64_t row, int64_t col, void *entry, void *hash)
{
    (void)row, (void)col;
    uint64_t bits = 0;
    memcpy(&bits, entry, sizeof bits);
    bits ^= *(uint64_t *)hash;
    *(uint64_t *)hash = random_bits(&bits);
}

uint64_t fingerprint(const fixture *f)
{
    uint64_t hash = 0;
    const plait_array *arrays[] = {&f->a, &f->x,      &f->everywhere, &f->b,
                                   &f->y, &f->copies, &f->small,      &f->regular};
    for (int i = 0; i < COUNT(arrays); i++)
        expect_ok(plait_fill_with(*arrays[i], mix_in, &hash));
    answers got = f->got;
    if (f->status != PLAIT_OK) /* a failed call may clear the numbers that it returns */
        got = (answers){0};
    memcpy(got.w, f->got.w, sizeof got.w);
    for (size_t at = 0; at < sizeof got; at += sizeof hash)
        mix_in(0, 0, (char *)&got + at, &hash);
    return hash;
}
