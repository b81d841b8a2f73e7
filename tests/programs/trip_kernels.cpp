// Loops for trips.c. Each goes round as often as its argument says, unless a comment differs.
#define KERNEL(name) extern "C" __attribute__((noipa)) long name(long trips)

typedef double pair __attribute__((vector_size(16)));

static volatile double half = 0.5;
static volatile long first = 0;

__attribute__((noipa)) static long pass_on(long value, long forbidden)
{
    if (value == forbidden)
        throw value;
    return value;
}

// A trip has one scalar operation, and two on pairs.
KERNEL(arithmetic)
{
    pair values = {1, 2}, factor = {half, half};
    double sum = 0;
    for (long trip = 0; trip < trips; trip++) {
        values = values * factor + factor;
        sum += half;
    }
    return (long)(values[0] + values[1] + sum);
}

// The inner loop is entered twice.
KERNEL(nested)
{
    long sum = 0;
    for (volatile int row = 0; row < 2; row = row + 1) {
        for (long trip = 0; trip < trips; trip++)
            sum = 3 * sum % 1001 + trip;
    }
    return sum;
}

KERNEL(thrown_out)
{
    long sum = 0;
    try {
        for (long trip = 1; trip < 1000000; trip++)
            sum = 3 * sum % 1001 + pass_on(trip, trips);
    } catch (long value) {
        sum += value;
    }
    return sum;
}

KERNEL(caught_inside)
{
    long sum = 0;
    for (long trip = 0; trip < trips; trip++) {
        try {
            sum += pass_on(trip, 1);
        } catch (long) {
            sum += 5;
        }
        sum = 3 * sum % 1001;
    }
    return sum;
}

// The first trip calls it again, for 4 trips.
__attribute__((noipa)) static long descend(long trips, int depth)
{
    long sum = 0;
    for (long trip = 0; trip < trips; trip++)
        sum = 3 * sum % 1001 + (trip != first || depth ? trip : descend(4, 1));
    return sum;
}

KERNEL(recursive)
{
    return descend(trips, 0);
}

// Every trip divides, and every eighth, from the first, also multiplies and adds.
KERNEL(branching)
{
    double sum = 1;
    for (long trip = 0; trip < trips; trip++) {
        sum = half / sum;
        if (trip % 8 == 0)
            sum = sum * half + half;
    }
    return (long)(1000 * sum);
}
