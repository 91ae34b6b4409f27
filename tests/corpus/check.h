// What the corpus programs share: comparisons that report, test data, and tables of known answers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

/// Integers must be equal and floats must have the same bits, though any NaN matches any other.
/// Vectors are compared by lane.
#define CHECK_EQUAL(got, expected, index)                                                          \
    check::equal({__FILE__, __LINE__, #got, static_cast<long>(index)}, got, expected)

/// `exact` has a wider type than `got`, whose last place is the unit.
#define CHECK_ULPS(got, exact, limit, index)                                                       \
    check::withinUlps({__FILE__, __LINE__, #got, static_cast<long>(index)}, got, exact, limit)

// A table of known answers is a macro that applies its argument to pairs of a Brook expression and
// the host value it should have. In a kernel, EVALUATE_CASES sets element i of the output `result`
// to expression i. On the host, CHECK_CASES compares that stream with the answers.
#define EVALUATE_CASE(expression, answer)                                                          \
    if (instance().x == caseNumber++) result = (expression);
#define EVALUATE_CASES(CASES)                                                                      \
    {                                                                                              \
        int caseNumber = 0;                                                                        \
        CASES(EVALUATE_CASE)                                                                       \
    }

#define COUNT_CASE(expression, answer) +1
#define COUNT_CASES(CASES) (0 CASES(COUNT_CASE))

#define CHECK_CASE(expression, answer)                                                             \
    check::equal({__FILE__, __LINE__, #expression, caseNumber}, results[caseNumber], answer);      \
    caseNumber++;
#define CHECK_CASES(CASES, Type, stream)                                                           \
    do {                                                                                           \
        const auto results = check::contents<Type>(stream, COUNT_CASES(CASES));                    \
        long caseNumber = 0;                                                                       \
        CASES(CHECK_CASE)                                                                          \
    } while (false)

namespace check {

// Vectors. A scalar counts as a vector of one lane.

template <class T> constexpr int laneCount() {
    if constexpr (std::is_arithmetic_v<T>)
        return 1;
    else
        return sizeof(T) / sizeof(T::x);
}

template <class T> auto& lane(T& value, [[maybe_unused]] int index) {
    if constexpr (std::is_arithmetic_v<T>) {
        return value;
    } else {
        if constexpr (laneCount<T>() > 3) {
            if (index == 3) return value.w;
        }
        if constexpr (laneCount<T>() > 2) {
            if (index == 2) return value.z;
        }
        return index == 1 ? value.y : value.x;
    }
}

// Comparisons.

struct Place {
    const char* file;
    int line;
    const char* subject;
    long index;
    int laneIndex = -1;
};

constexpr long PrintLimit = 40;
inline long failureCount = 0;

/// Counts a failure and starts its line. False once so many are printed that more would not help.
inline bool beginFailure(const Place& place) {
    if (++failureCount > PrintLimit) return false;
    std::printf("%s:%d: %s, index %ld", place.file, place.line, place.subject, place.index);
    if (place.laneIndex >= 0) std::printf(", lane %d", place.laneIndex);
    return true;
}

inline void equalIntegers(const Place& place, long long got, long long expected) {
    if (got != expected && beginFailure(place))
        std::printf(": got %lld, expected %lld\n", got, expected);
}

/// Widening a float loses nothing, so this serves both widths.
inline void equalFloats(const Place& place, double got, double expected) {
    if (std::isnan(got) && std::isnan(expected)) return;
    if (got == expected && std::signbit(got) == std::signbit(expected)) return;
    if (beginFailure(place))
        std::printf(": got %.17g (%a), expected %.17g (%a)\n", got, got, expected, expected);
}

template <class Got, class Expected>
void equal(Place place, const Got& got, const Expected& expected) {
    static_assert(laneCount<Got>() == laneCount<Expected>());
    if constexpr (!std::is_arithmetic_v<Got>) {
        for (int i = 0; i < laneCount<Got>(); i++) {
            place.laneIndex = i;
            equal(place, lane(got, i), lane(expected, i));
        }
    } else if constexpr (std::is_floating_point_v<Got> || std::is_floating_point_v<Expected>) {
        equalFloats(place, static_cast<double>(got), static_cast<double>(expected));
    } else {
        equalIntegers(place, static_cast<long long>(got), static_cast<long long>(expected));
    }
}

template <class Float> long double ulpDistance(Float got, long double exact) {
    using Limits = std::numeric_limits<Float>;
    const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
    return std::fabs(got - exact) / std::ldexp(1.0L, exponent - (Limits::digits - 1));
}

template <class Float>
void withinUlps(const Place& place, Float got, long double exact, int limit) {
    const long double distance = ulpDistance(got, exact);
    if (!(distance <= limit) && beginFailure(place)) {
        std::printf(": got %.17g, expected %.17Lg, which is %.1Lf ULP away; the limit is %d\n",
                    static_cast<double>(got), exact, distance, limit);
    }
}

/// Prints the last line and gives the exit status.
inline int finish() {
    if (failureCount == 0)
        std::printf("ok\n");
    else
        std::printf("%ld checks failed\n", failureCount);
    return failureCount == 0 ? 0 : 1;
}

// Test data.

/// Gives the same sequence with every C++ library.
class Random {
public:
    explicit Random(std::uint64_t seed) : state(seed) {}

    std::uint64_t bits() {
        const std::uint64_t high = next();
        return high << 32 | next();
    }

    /// Both ends are included.
    int between(int low, int high) { return low + static_cast<int>(next() % (high - low + 1U)); }

    double real(double low, double high) { return low + (high - low) * (bits() >> 11) * 0x1p-53; }

    std::vector<int> integers(int count, int low, int high) {
        std::vector<int> values(count);
        for (int& value : values) value = between(low, high);
        return values;
    }

    /// For floats, doubles and their vectors.
    template <class T = float> std::vector<T> reals(int count, double low, double high) {
        std::vector<T> values(count);
        for (T& value : values)
            for (int i = 0; i < laneCount<T>(); i++) lane(value, i) = real(low, high);
        return values;
    }

private:
    std::uint32_t next() {
        state = state * 6364136223846793005U + 1;
        return static_cast<std::uint32_t>(state >> 32);
    }

    std::uint64_t state;
};

template <class To, class From> To bitCast(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    std::memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

/// first, first + 1, and so on.
template <class T = int> std::vector<T> ramp(int count, int first = 0) {
    std::vector<T> values(count);
    for (int i = 0; i < count; i++) values[i] = static_cast<T>(first + i);
    return values;
}

// Streams.

template <class T, class S> void load(S& stream, std::vector<T> values) {
    streamRead(stream, values.data());
}

/// The memory starts as junk, so that a write that never happens cannot pass for zeros.
template <class T, class S> std::vector<T> contents(S& stream, int count) {
    std::vector<T> values(count);
    std::fill_n(reinterpret_cast<unsigned char*>(values.data()), values.size() * sizeof(T), 0x5A);
    streamWrite(stream, values.data());
    return values;
}

/// Extents or coordinates, with the slowest dimension first as in a stream's declaration.
using Shape = std::vector<int>;

inline int elementCount(const Shape& shape) {
    int count = 1;
    for (int extent : shape) count *= extent;
    return count;
}

inline Shape coordinatesOf(int offset, const Shape& shape) {
    Shape coordinates(shape.size());
    for (std::size_t i = shape.size(); i-- > 0; offset /= shape[i])
        coordinates[i] = offset % shape[i];
    return coordinates;
}

inline int offsetOf(const Shape& coordinates, const Shape& shape) {
    int offset = 0;
    for (std::size_t i = 0; i < shape.size(); i++) offset = offset * shape[i] + coordinates[i];
    return offset;
}

/// Coordinates as a kernel sees them: x first, and zero in the unused lanes.
template <class Vector> Vector asPosition(Shape coordinates) {
    std::reverse(coordinates.begin(), coordinates.end());
    Vector position(0, 0, 0, 0);
    for (std::size_t i = 0; i < coordinates.size(); i++)
        lane(position, static_cast<int>(i)) = coordinates[i];
    return position;
}

} // namespace check
