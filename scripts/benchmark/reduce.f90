! Prints the mean nanoseconds of a reduction made through mpi_f08, the deepest of the bindings.
program reduce
  use mpi_f08
  implicit none
  integer, parameter :: calls = 10000000
  integer :: step
  double precision :: given = 1, total, start_s

  call MPI_Init()
  start_s = MPI_Wtime()
  do step = 1, calls
    call MPI_Allreduce(given, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  end do
  print *, (MPI_Wtime() - start_s) * 1d9 / calls
  call MPI_Finalize()
end program reduce
