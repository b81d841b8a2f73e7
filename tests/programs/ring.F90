! Passes a value round two ranks, through whichever binding is chosen with -D.
module ring_state
#if defined(F08)
  use mpi_f08
  implicit none
#define COMM type(MPI_Comm)
  type(MPI_Request) :: requests(2)
#else
#if defined(MODULE)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
#define COMM integer
  integer :: requests(2)
#endif
  COMM :: copy
contains
  ! MPI_Finalize calls this, as it deletes the attributes of MPI_COMM_SELF.
  subroutine clean_up(self, key, attribute, extra, error)
    COMM :: self
    integer :: key, error
    integer(MPI_ADDRESS_KIND) :: attribute, extra

    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
    call MPI_Comm_free(copy, error)
  end subroutine clean_up
end module ring_state

program ring
  use ring_state
  implicit none
  integer :: rank, error, key, given(3), got(3)
  integer(MPI_ADDRESS_KIND) :: nothing = 0

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  given = rank + 1
  call MPI_Irecv(got, 3, MPI_INTEGER, MPI_ANY_SOURCE, 5, copy, requests(1), error)
  call MPI_Isend(given, 3, MPI_INTEGER, 1 - rank, 5, copy, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, got, 3, MPI_INTEGER, MPI_SUM, copy, error)
  if (rank == 0) print '(i0)', got(1)
  call MPI_Ibarrier(copy, requests(1), error)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, key, nothing, error)
  call MPI_Comm_set_attr(MPI_COMM_SELF, key, nothing, error)
  call MPI_Finalize(error)
end program ring
