// The length of a vector, from C++.
#include "kernels.h"

#include <brook/brook.h>

#include <cmath>
#include <cstdio>
#include <vector>

int main() {
    const std::vector<float> values{2, 4, 5, 6};
    const brook::Stream<float> vector{values.size()};
    vector.read(values);
    float total = 0;
    sumOfSquares(vector, total);
    std::printf("%g on %s\n%s\n", std::sqrt(total), brook::deviceName(),
                total == 81 ? "ok" : "wrong");
    return total == 81 ? 0 : 1;
}
