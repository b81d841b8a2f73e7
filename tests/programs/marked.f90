program marked
  use mpi_f08
  use ranktape
  implicit none
  character(20) :: name = 'solve'
  call MPI_Init()
  call ranktape_begin(name)
  call ranktape_value('step', 7)
  call ranktape_value('half', 0.5)
  call ranktape_pause()
  call MPI_Barrier(MPI_COMM_WORLD)
  call ranktape_resume()
  call MPI_Pcontrol(0)
  call MPI_Barrier(MPI_COMM_WORLD)
  call MPI_Pcontrol(1)
  call MPI_Barrier(MPI_COMM_WORLD)
  call ranktape_end('solve')
  call MPI_Finalize()
end program
