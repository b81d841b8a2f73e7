! Passes a value round two ranks, through whichever binding is chosen with -D.
program ring
#if defined(F08)
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
  type(MPI_Comm) :: copy
#else
#if defined(MODULE)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: requests(2), copy
#endif
  integer :: rank, error, given(3), got(3)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  given = rank + 1
  call MPI_Irecv(got, 3, MPI_INTEGER, MPI_ANY_SOURCE, 5, copy, requests(1), error)
  call MPI_Isend(given, 3, MPI_INTEGER, 1 - rank, 5, copy, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, got, 3, MPI_INTEGER, MPI_SUM, copy, error)
  if (rank == 0) print '(i0)', got(1)
  call MPI_Finalize(error)
end program ring
