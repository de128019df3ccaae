"""The energy of 16 atoms of silicon from GPAW, with local orbitals and ScaLAPACK's eigensolver."""

from ase.build import bulk
from gpaw import GPAW
from gpaw.mpi import world

atoms = bulk("Si", cubic=True).repeat((2, 1, 1))
atoms.rattle(0.02, seed=1)
atoms.calc = GPAW(
    mode="lcao",
    basis="dzp",
    h=0.4,
    txt=None,
    convergence={"density": 1e-4},
    parallel={"sl_default": (1, world.size, 32)},
)
energy = atoms.get_potential_energy()
if world.rank == 0:
    print(f"ENERGY {energy:.12f}")
