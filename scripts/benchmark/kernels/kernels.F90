! More loops for ../loops.py, with the arguments of kernel.h.
#define BEGIN(name) subroutine name(n, a, b, c, index, s) bind(c); use iso_c_binding; \
    integer(c_long), value :: n; real(8), value :: s; real(8) :: a(n + 8), b(2 * n + 8), c(n + 8), t; \
    integer :: index(n), i
#define FINISH end subroutine

BEGIN(d_update)
    do i = 1, int(n)
        a(i) = a(i) + s * b(i) * c(i)
    end do
FINISH

BEGIN(d_hydro)
    do i = 1, int(n)
        a(i) = s + c(i) * (0.3d0 * b(i + 5) + 0.4d0 * b(i + 6))
    end do
FINISH

BEGIN(d_state)
    do i = 1, int(n)
        a(i) = b(i) + s * (c(i) + s * c(i + 1)) + 0.3d0 * (b(i + 3) + s * (b(i + 2) + s * b(i + 1)))
    end do
FINISH

BEGIN(d_eliminate)
    do i = 2, int(n)
        a(i) = 0.5d0 * c(i) * (b(i) - a(i - 1))
    end do
FINISH

BEGIN(d_residual)
    t = 0
    do i = 1, int(n)
        t = max(t, abs(b(i) - c(i)))
    end do
    a(1) = t
FINISH

BEGIN(d_difference)
    do i = 1, int(n)
        a(i) = (b(i + 1) - b(i)) / s
    end do
FINISH

BEGIN(d_lookup)
    do i = 1, int(n)
        a(i) = a(i) + c(i) * b(index(i) + 1)
    end do
FINISH

BEGIN(d_cube)
    do i = 1, int(n)
        a(i) = b(i)**3 - c(i)**2
    end do
FINISH

BEGIN(d_energy)
    t = 0
    do i = 1, int(n)
        t = t + c(i) / sqrt(b(i) + s)
    end do
    a(1) = t
FINISH
