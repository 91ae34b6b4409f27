#include "arithmetic.h"

#include "expressions.h"
#include "probe.h"
#include "support/text.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <random>

namespace brook::brinfo {
namespace {

/// Special values, subnormals among them, and then enough others to show a wrong rounding.
template <typename T> std::vector<T> operands() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values{1,
                          -3,
                          T(0.1),
                          T(2.5),
                          0,
                          -T(0),
                          Limits::infinity(),
                          Limits::quiet_NaN(),
                          Limits::max(),
                          Limits::min(),
                          Limits::min() / 3,
                          -Limits::min() / 1000,
                          Limits::denorm_min()};
    std::minstd_rand random;
    for (int exponent = -16; exponent < 16; ++exponent)
        values.push_back(std::ldexp(static_cast<T>(random()) / T(1e9), exponent));
    return values;
}

template <typename T> bool isSame(T one, T other) {
    if (std::isnan(one)) return std::isnan(other);
    return one == other && std::signbit(one) == std::signbit(other);
}

template <typename T> std::string digitsOf(T value) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
}

template <typename T, typename Kernel>
void compare(const char* type, const Kernel& kernel, std::vector<std::string>& differences) {
    using std::floor, std::fma, std::fmod, std::round, std::sqrt;
    std::vector<T> lefts;
    std::vector<T> rights;
    const std::vector<T> values = operands<T>();
    for (const T left : values) {
        lefts.insert(lefts.end(), values.size(), left);
        rights.insert(rights.end(), values.begin(), values.end());
    }
    const Stream<T> left{lefts.size()};
    const Stream<T> right{lefts.size()};
    const Stream<T> result{lefts.size()};
    left.read(lefts);
    right.read(rights);

    int number = 0;
    std::vector<T> got(lefts.size());
    const auto check = [&](const char* expression, T (*onHost)(T, T)) {
        kernel(number++, left, right, result);
        result.write(got.data());
        for (size_t index = 0; index < got.size(); ++index) {
            const T expected = onHost(lefts[index], rights[index]);
            if (isSame(got[index], expected)) continue;
            differences.push_back(concat(type, ' ', expression, " gives ", digitsOf(got[index]),
                                         " in place of ", digitsOf(expected),
                                         ", for a = ", digitsOf(lefts[index]),
                                         " and b = ", digitsOf(rights[index])));
            return;
        }
    };
#define BRINFO_CHECK(expression)                                                                   \
    check(#expression, [](T a, [[maybe_unused]] T b) -> T { return expression; });
    BRINFO_EXPRESSIONS(BRINFO_CHECK) // NOLINT(misc-redundant-expression)
#undef BRINFO_CHECK
}

} // namespace

std::vector<std::string> arithmeticDifferences() {
    std::vector<std::string> differences;
    compare<float>("float", brinfoFloats, differences);
    try {
        compare<double>("double", brinfoDoubles, differences);
    } catch (const RuntimeError& error) {
        if (error.code() != BR_ERROR_NOT_SUPPORTED) throw;
        differences.emplace_back("it has no doubles");
    }
    return differences;
}

} // namespace brook::brinfo
