// The formulas on native numbers: for host code, the reference back end and constant folding.
#include "formulas/special_functions.h"
#include "formulas/trigonometry.h"

#include <brook/math.h>

namespace brook::math {
namespace {

#if defined(__x86_64__) && !defined(__FMA__)
template <typename... Floats>
[[gnu::target("fma"), gnu::flatten]] auto withFmaInstructions(const auto& formula, Floats... x) {
    return formula(x...);
}

/// Code for any x86-64 calls the C library for each fma, which takes several times as long.
template <typename... Floats> auto evaluate(const auto& formula, Floats... x) {
    return __builtin_cpu_supports("fma") ? withFmaInstructions(formula, x...) : formula(x...);
}
#else
template <typename... Floats> auto evaluate(const auto& formula, Floats... x) {
    return formula(x...);
}
#endif

} // namespace

#define BROOK_FORMULA(name) [](auto... operands) { return formulas::name(operands...); }
#define BROOK_OF_ONE(name)                                                                         \
    float name(float x) { return evaluate(BROOK_FORMULA(name), x); }                               \
    double name(double x) { return evaluate(BROOK_FORMULA(name), x); }
#define BROOK_OF_TWO(name)                                                                         \
    float name(float x, float y) { return evaluate(BROOK_FORMULA(name), x, y); }                   \
    double name(double x, double y) { return evaluate(BROOK_FORMULA(name), x, y); }
BROOK_DETAIL_FORMULAS_OF_ONE(BROOK_OF_ONE)
BROOK_DETAIL_FORMULAS_OF_TWO(BROOK_OF_TWO)
#undef BROOK_OF_TWO
#undef BROOK_OF_ONE
#undef BROOK_FORMULA

} // namespace brook::math
