! Names regions and values in a Ranktape recording, and pauses it: see ranktape.h. Compile this file
! with the program. In a run without libtrace.so, each subroutine does nothing.
module ranktape
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: ranktape_begin, ranktape_end, ranktape_value, ranktape_pause, ranktape_resume

  enum, bind(c)
    enumerator :: request_begin, request_end, request_value, request_pause, request_resume
  end enum

  interface ranktape_value
    module procedure value_double, value_float, value_int32, value_int64
  end interface

  interface
    function dlsym(handle, name) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
      type(c_funptr) :: dlsym
    end function
  end interface

  abstract interface
    subroutine hook_type(request, name, length, number) bind(c)
      import
      integer(c_int), value :: request
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      real(c_double), value :: number
    end subroutine
  end interface

  ! One word holds it all, so that threads need no lock.
  integer(c_intptr_t), parameter :: unknown = -1
  integer(c_intptr_t), volatile :: found = unknown

contains

  recursive subroutine ask(request, name, number)
    integer(c_int), intent(in) :: request
    character(*), intent(in) :: name
    real(c_double), intent(in) :: number
    procedure(hook_type), pointer :: hook
    if (found == unknown) found = transfer(dlsym(c_null_ptr, 'ranktape_hook'//c_null_char), found)
    if (found == 0) return
    call c_f_procpointer(transfer(found, c_null_funptr), hook)
    call hook(request, name, len_trim(name, c_size_t), number)
  end subroutine

  recursive subroutine ranktape_begin(region)
    character(*), intent(in) :: region
    call ask(request_begin, region, 0.0_c_double)
  end subroutine

  recursive subroutine ranktape_end(region)
    character(*), intent(in) :: region
    call ask(request_end, region, 0.0_c_double)
  end subroutine

  recursive subroutine ranktape_pause()
    call ask(request_pause, '', 0.0_c_double)
  end subroutine

  recursive subroutine ranktape_resume()
    call ask(request_resume, '', 0.0_c_double)
  end subroutine

  recursive subroutine value_double(name, number)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: number
    call ask(request_value, name, number)
  end subroutine

  recursive subroutine value_float(name, number)
    character(*), intent(in) :: name
    real(c_float), intent(in) :: number
    call ask(request_value, name, real(number, c_double))
  end subroutine

  recursive subroutine value_int32(name, number)
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: number
    call ask(request_value, name, real(number, c_double))
  end subroutine

  recursive subroutine value_int64(name, number)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: number
    call ask(request_value, name, real(number, c_double))
  end subroutine
end module
