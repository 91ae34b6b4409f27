// Numbers of twice the precision, as unevaluated sums (Dekker, 1971).
#pragma once

#include "formulas/numbers.h"

namespace brook::formulas {

/// `low` is about the last place of `high`, or smaller.
template <typename T> struct Pair {
    T high;
    T low = 0;

    T rounded() const { return high + low; }
};

template <typename T, size_t Count> Pair<T> pairOf(const std::array<Native<T>, Count>& parts) {
    return {parts[0], parts[1]};
}

template <typename T> Pair<T> select(Like<T, bool> condition, Pair<T> a, Pair<T> b) {
    return {select(condition, a.high, b.high), select(condition, a.low, b.low)};
}

template <typename T> Pair<T> exactSum(T a, std::type_identity_t<T> b) {
    const T sum = a + b;
    const T partOfB = sum - a;
    return {sum, (a - (sum - partOfB)) + (b - partOfB)};
}

/// A quicker `exactSum`, if `large` is zero or has the larger exponent.
template <typename T> Pair<T> orderedSum(std::type_identity_t<T> large, T small) {
    const T sum = large + small;
    return {sum, small - (sum - large)};
}

template <typename T> Pair<T> exactProduct(T a, std::type_identity_t<T> b) {
    const T product = a * b;
    return {product, fma(a, b, -product)};
}

template <typename T> Pair<T> normalized(Pair<T> a) { return orderedSum(a.high, a.low); }

template <typename T> Pair<T> operator-(Pair<T> a) { return {-a.high, -a.low}; }

template <typename T> Pair<T> operator+(Pair<T> a, std::type_identity_t<T> b) {
    const Pair<T> sum = exactSum(a.high, b);
    return {sum.high, sum.low + a.low};
}

template <typename T> Pair<T> operator+(Pair<T> a, Pair<T> b) {
    const Pair<T> sum = a + b.high;
    return {sum.high, sum.low + b.low};
}

template <typename T> Pair<T> operator*(Pair<T> a, std::type_identity_t<T> b) {
    const Pair<T> product = exactProduct(a.high, b);
    return {product.high, fma(a.low, b, product.low)};
}

template <typename T> Pair<T> operator*(Pair<T> a, Pair<T> b) {
    const Pair<T> product = a * b.high;
    return {product.high, fma(a.high, b.low, product.low)};
}

template <typename T> Pair<T> operator/(Pair<T> a, Pair<T> b) {
    const T inverse = 1 / b.high;
    const T quotient = a.high * inverse;
    const T rest = fma(-quotient, b.high, a.high) + fma(-quotient, b.low, a.low);
    return {quotient, rest * inverse};
}

/// Of a positive number.
template <typename T> Pair<T> squareRoot(Pair<T> a) {
    const T root = sqrt(a.high);
    return {root, (fma(-root, root, a.high) + a.low) / (root + root)};
}

} // namespace brook::formulas
