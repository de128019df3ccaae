"""The garbage collector, threads, and objects that outlive each other."""

import copy
import gc
import threading
import weakref

import numpy as np
from mpi4py import MPI
from support import MESH, RANK, WORLD, fails, matrix, same, share, spread

import plait


def test_a_view_keeps_its_memory_alive_and_no_longer():
    whole = matrix(200, 200)
    a = spread(whole)
    wanted, storage, local = share(whole[5:], a.dist[5:]), weakref.ref(a._storage), a[5:].local
    del a
    gc.collect()
    spread(-whole)
    same(local, wanted)
    del local
    assert storage() is None and not plait._base._dropped


def test_a_plan_keeps_its_arrays_alive():
    dist = MESH.block_cyclic((40, 40), 4)
    source, target = np.full(dist.local_shape, 7.0), plait.zeros(MESH.multivector((40, 40), 1))
    alive = weakref.ref(source)
    plan = plait.plan_copy(plait.wrap(dist, source), target)
    del source
    assert alive() is not None
    plan.run()
    assert (target.local == 7).all()
    del plan
    assert alive() is None


def test_one_rank_collects_while_the_others_wait_for_it():
    mesh = plait.Mesh(WORLD, (4, 1))
    a, b = plait.ones(mesh.multivector((99, 99), 2)), plait.zeros(mesh.multiscalar((99, 99)))
    started, idle = plait.plan_copy(a, b), plait.plan_copy(a, a)
    garbage = [mesh, a, started, idle, plait.Assembly(a), plait.Map.to_ranks(WORLD, [0])]
    garbage.append(garbage)
    if RANK == 0:
        started.start()  # which cannot complete before the barrier
        survivor = weakref.ref(started)
        del mesh, a, started, idle, garbage
        gc.collect()
        started = survivor()
    WORLD.Barrier()
    if RANK != 0:
        started.start()
    started.wait()
    same(b, np.ones((99, 99)))


def test_a_list_of_cuts_lasts_as_long_as_what_uses_it():
    dist = MESH.layout(MESH.cut("rows", [0, 1, 5]), plait.whole(3))
    a, value = plait.wrap(dist, np.ones(dist.local_shape)).T, dist._value
    del dist
    axis = a.dist.axis(1)
    same(a, np.ones((3, 5)))
    del a
    plait.Dist(MESH, value).check()
    del axis
    with fails("freed"):
        plait.Dist(MESH, value).check()


def test_a_freed_mesh_gives_errors():
    with plait.Mesh(WORLD, (1, 4)) as mesh:
        dist = mesh.layout(plait.whole(2), mesh.slabs("cols", 8))
        local = plait.ones(dist).local
    mesh.free()
    with fails("freed"):
        mesh.shape
    same(local, np.ones((2, 2)))
    del local
    assert len(plait._base._dropped) == 1  # the mesh's last user, which the collector must leave
    with fails("freed"):
        plait.zeros(dist)
    with fails("duplicated", TypeError):
        copy.copy(MESH)


def test_other_threads_run_while_a_call_waits():
    """Rank 1 only joins the move after a message from another thread of rank 0."""
    if MPI.Query_thread() < MPI.THREAD_MULTIPLE:
        return
    a, b, garbage = spread(matrix(8, 8)), spread(matrix(8, 8), 1), [spread(matrix(2, 2))]
    plan = plait.plan_copy(a, b)
    deferred = []

    def meanwhile():
        while plait._core.call_if_idle(plait._core.binding_free, None):
            pass
        garbage.clear()
        deferred.append(len(plait._base._dropped))
        WORLD.send(None, 1)

    if RANK == 0:
        thread = threading.Thread(target=meanwhile)
        thread.start()
        plan.run()
        thread.join()
        assert deferred == [1]  # an array is not freed while another thread is in the library
    else:
        if RANK == 1:
            WORLD.recv(source=0)
        plan.run()
