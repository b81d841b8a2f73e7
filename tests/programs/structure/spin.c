/* What heat.f90 calls, for a part of its tree to come from the binary. */
void spin(double *values, int count);

void spin(double *values, int count)
{
    for (int round = 0; round < count; round++) {
        for (int step = 1; step < count; step++)
            values[step] = (values[step - 1] + values[step]) / 2;
    }
}
