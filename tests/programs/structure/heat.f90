program heat
  use mpi
  use field, done => steps
  implicit none
  integer, parameter :: n = 200
  type(grid) :: g
  double precision :: own, total, energy, start
  integer :: status
  interface
    subroutine spin(values, count) bind(c)
      double precision :: values(*)
      integer, value :: count
    end subroutine
  end interface

  call MPI_Init(status)
  allocate(g%u(n, n), g%v(n, n), source=1d0)
  call cpu_time(start)
  own = start
  do while (own - start < 1.2d0 .or. done == 0)
    call g%smooth(n)
    call scale(g%v)
    own = energy(g%v, n * n)
    call spin(g%v, n)
    call MPI_Allreduce(own, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_SELF, status)
    call cpu_time(own)
  end do
  call MPI_Finalize(status)
end program
