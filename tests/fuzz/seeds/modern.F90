#define TWICE(x) (2 * (x))
#define REAL_T real(dp)
module shapes
  use, intrinsic :: iso_fortran_env, only: dp => real64
  implicit none
  type, abstract :: shape
  contains
    procedure(measure), deferred :: area
  end type
  type, extends(shape) :: square
    REAL_T :: side = 1
  contains
    procedure :: area => square_area
    procedure, pass(self) :: grow_by, grow_to
    generic :: grow => grow_by, grow_to
  end type
  abstract interface
    function measure(self)
      import
      class(shape), intent(in) :: self
      REAL_T :: measure
    end function
  end interface
  interface
    module subroutine report(all, any)
      class(shape), intent(in) :: all(:)
      real, intent(out) :: any(..)
    end subroutine
  end interface
  enum, bind(c)
    enumerator :: red = 1, green
  end enum
contains
  pure REAL_T function square_area(self) result(area)
    class(square), intent(in) :: self
    area = self%side**2
  end function
  subroutine grow_by(step, self)
    integer, intent(in) :: step
    class(square), intent(inout) :: self
    self%side = self%side + step
  end subroutine
  subroutine grow_to(side, self)
    REAL_T, intent(in) :: side
    class(square), intent(inout) :: self
    self%side = side
  end subroutine
end module

submodule (shapes) reports
contains
  module procedure report
    integer :: i
    real :: if(3), do, end
    each: do i = 1, size(all)
      select type (one => all(i))
      type is (square)
        print '(a, "!;", f8.2)', 'it''s &
          &a square', one%area()
      class default
        if (all(i)%area() > 1) cycle each
      end select
    end do each
    select rank (any)
    rank (1)
      any = 0
    rank default
    end select
    if(1) = 2; do = 1.5; end = do
    where (if > 0)
      if = 1 / if
    elsewhere
      if = [real :: (TWICE(i), i = 1, 3)]
    end where
    forall (i = 1:3, if(i) > 0) if(i) = if(i) * 2
    block
      type(square) :: own
      associate (side => own%side)
        call own%grow(2)
        call own%grow(side + 1)
      end associate
    end block
#if defined(TILED) && TILED > 1
    do i = 1, 3, TILED
#elif 0
    do while (.true.)
#else
    do concurrent (i = 1:3)
#endif
      if(i) = 0
    end do
    !$omp parallel private(i) &
    !$omp& shared(if)
    !$omp do
    do i = 1, 3
      !$ if (i == 2) call flush()
    enddo
    !$omp end do nowait
    !$omp barrier
    !$omp end parallel
  end procedure
end submodule
