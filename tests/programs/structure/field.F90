module kinds
  implicit none
  integer, parameter :: wp = selected_real_kind(14, 200)
end module

module field
  use kinds, only: dp => wp
  implicit none
  private
  public :: grid, scale, steps

  type :: grid
    real(dp), allocatable :: u(:, :), v(:, :)
  contains
    procedure :: smooth
  end type

  interface scale
    module procedure scale_one, scale_all
  end interface

  integer :: steps = 0
contains
  subroutine smooth(self, n)
    class(grid), intent(inout) :: self
    integer, intent(in) :: n
    integer :: i, j
    do j = 2, n - 1
      do i = 2, n - 1
        self%v(i, j) = 0.25_dp * (self%u(i - 1, j) + self%u(i + 1, j) + &
                                  self%u(i, j - 1) + self%u(i, j + 1))
      end do
    end do
    steps = steps + 1
  end subroutine

  subroutine scale_one(x)
    real(dp), intent(inout) :: x
    x = x / 2
  end subroutine

  subroutine scale_all(x)
    real(dp), intent(inout) :: x(:, :)
#ifdef DAMPED
    x = sqrt(x) * 0.5_dp + 1
#else
    x = x / 2
#endif
  end subroutine
end module
