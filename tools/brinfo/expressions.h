// What brinfo --check computes, both in a kernel and on the host. Each has one right answer.
// Those with a constant show what a device's compiler simplifies against IEEE's rules.
#pragma once

// clang-format off
#define BRINFO_EXPRESSIONS(X) \
    X(a + b) X(a * b) X(a / b) X(sqrt(a)) X(fma(a, b, a)) X(fmod(a, b)) X(floor(a)) X(round(a)) \
    X(a * b + a) X((a + b) - b) X(a - a) X(a < b ? a : b) X(a >= b ? 1 : 2) \
    X(a * 0) X(a + 0) X(0 - a) X(0 / a) X(a / 3) X(a * 3 * 5)
// clang-format on
