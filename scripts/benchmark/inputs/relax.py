"""Heat in a ring of cells, with pickled halos and a buffer's reduction."""

from array import array
from importlib import import_module

world = import_module("mpi4py.MPI").COMM_WORLD
left, right = (world.rank - 1) % world.size, (world.rank + 1) % world.size
cells = [float(world.rank * at % 7) for at in range(2000)]
total = array("d", [0])
for _ in range(20000):
    padded = [world.sendrecv(cells[-1], right, source=left), *cells,
              world.sendrecv(cells[0], left, source=right)]
    cells = [(before + after) / 2.0001 for before, after in zip(padded, padded[2:])]
    world.Allreduce(array("d", [sum(cells)]), total)
if world.rank == 0:
    print("sum", total[0])
