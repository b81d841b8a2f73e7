C     It has most of what was once usual.
      PROGRAM OLD
      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (N = 10)
      COMMON /WORK/ A(N, N), B(N) // KOUNT
      CHARACTER*8 HEAD, FUNCTION
      EXTERNAL SIDE
      DATA HEAD /8HIT'S (!;/, SCALE /2D0/
      SQ(X) = X * X + 1
      DO 10 J = 1, N
      DO 10 I = 1, N
         A(I, J) = SQ(B(I)) *
C        Between two lines of one statement.
     &      SCALE
   10 CONTINUE
      DO 20 K = 1.5
      D O 3 0 K = 1, N
         I F (K .E Q. 2) G O T O 3 0
         C A L L S I D E (B(K), 4H)))), *40)
   30 B(K) = 0
   40 IF (B(1)) 50, 50, 60
   50 WRITE (6, 70) (B(I), I = 1, N)
   60 READ (5, *) (B(I), I = 1, N), KOUNT
   70 FORMAT (1X, 5HDON'T, 10F8.2)
C$OMP PARALLEL DO
C$OMP+PRIVATE(I)
      DO 80, I = 1, N
C$       CALL OTHER(B(I))
   80 END DO
      IF (1.EQ.KOUNT) THEN
         CALL APPLY(SIDE)
      ELSE IF (FUNCTION(1:1) .EQ. 'A') THEN
         STOP
      ENDIF
      END
      SUBROUTINE SIDE(X, TEXT, *)
      DOUBLE PRECISION X, P, Q
      COMMON /WORK/ P(50), Q(50), R
      R = X
      RETURN 1
      ENTRY OTHER(X)
      X = P(1)
      END
      SUBROUTINE APPLY(F)
      CALL F
      END
      BLOCK DATA
      COMMON KOUNT
      DATA KOUNT /0/
      END
