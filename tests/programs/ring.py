"""Passes an object and a buffer between two ranks."""
from mpi4py import MPI


def exchange(world):
    if world.rank == 0:
        world.send({"answer": 42}, dest=1)
        world.Send(bytearray(24), dest=1, tag=3)
    else:
        print(world.recv()["answer"])
        world.Recv(bytearray(24), source=0)


exchange(MPI.COMM_WORLD)
MPI.COMM_WORLD.Barrier()
