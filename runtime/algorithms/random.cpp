#include "random_kernels.h"
#include "support/text.h"
#include "types.h"

#include <brook/core/bfloat16.h>
#include <brook/core/half.h>

#include <bit>
#include <cmath>

namespace brook::algorithms {
namespace {

void drawIntegers(Out to, uint64_t seed, uint64_t low, uint64_t span) {
    writeAs(computedTypeOf(scalarOf(to, "to")), to, [&](const stream& wide) {
        Kernel{brookUniformIntegers_kernel}(seed, stridesOf(to.shape()), low, span, wide);
    });
}

/// The finite values of half, bfloat16, fixed or shortfixed, numbered in rising order.
class NarrowValues {
public:
    explicit NarrowValues(Scalar type)
        : type_(type), highest_(static_cast<int>(bitsOf(AnyValue(INFINITY), "", type)) -
                                (isHalfFloat(type) ? 1 : 0)) {}

    float operator[](int number) const {
        if (isFixedPoint(type_)) return static_cast<float>(number) / static_cast<float>(highest_);
        const auto decode = type_ == Scalar::Half ? decodeHalf : decodeBfloat16;
        return std::copysign(decode(std::abs(number)), static_cast<float>(number));
    }
    int end() const { return highest_ + 1; }
    /// The number of the first value that is not below `limit`, or else the end.
    int lowerBound(double limit) const {
        int first = isFixedPoint(type_) ? 0 : -highest_;
        for (int last = end(); first < last;) {
            const int middle = first + (last - first) / 2;
            (*this)[middle] < limit ? first = middle + 1 : last = middle;
        }
        return first;
    }

private:
    Scalar type_;
    int highest_; ///< Its bits lie just under infinity's. The fixed types store infinity as it.
};

/// As brookUniformReals takes them.
struct UniformLimits {
    double first;
    double last;
    double wrap;
};

UniformLimits limitsIn(Scalar type, double low, double high) {
    if (type == valueTypeOf(type)) return {low, high, high};
    constexpr double endOfHalves = 65536;
    const NarrowValues values(type);
    const int first = values.lowerBound(low);
    const int end = values.lowerBound(high);
    if (type == Scalar::Half && std::max(-low, high) > endOfHalves)
        refuse("what lies between 'low' and 'high' must fit half");
    if (first == end) refuse(concat("no ", brookName(type), " lies from 'low' up to 'high'"));
    // Rounding gives the first value only half a step of the range. For the evenly spaced fixed
    // types, the top half step wraps round to make up for that. The others' values lie closer near
    // 0, so wrapping would make the first far too likely.
    const bool wraps = isFixedPoint(type) && end != values.end();
    return {values[first], values[end - 1], wraps ? (values[end - 1] + values[end]) / 2 : INFINITY};
}

void drawReals(Out to, uint64_t seed, double low, double high) {
    if (!(low < high) || !std::isfinite(low) || !std::isfinite(high))
        refuse("'low' must be below 'high', and both finite");
    const Scalar type = scalarOf(to, "to");
    const UniformLimits limits = limitsIn(type, low, high);
    writeAs(computedTypeOf(type), to, [&](const stream& wide) {
        Kernel{brookUniformReals_kernel}(seed, stridesOf(to.shape()), low, high, limits.first,
                                         limits.last, limits.wrap, wide);
    });
}

/// The lowest integer that is not below the value.
__int128 wholeNumberOf(Value value, const char* name) {
    const auto real = std::bit_cast<double>(bitsOf(value, name, Scalar::F64));
    if (isFloat(*findScalar(value.type()))) {
        if (!(std::abs(real) <= 0x1p64)) refuse(concat('\'', name, "' is past every integer type"));
        return static_cast<__int128>(std::ceil(real));
    }
    return real < 0 ? __int128{static_cast<int64_t>(bitsOf(value, name, Scalar::I64))}
                    : __int128{bitsOf(value, name, Scalar::U64)};
}

} // namespace

void uniform(Out to, uint64_t seed) {
    perform("uniform", {&to}, [&] {
        const Scalar type = scalarOf(to, "to");
        isFloat(type) ? drawReals(to, seed, 0, 1)
                      : drawIntegers(to, seed, 0, type == Scalar::Bool ? 2 : 0);
    });
}

void uniform(Out to, uint64_t seed, Value low, Value high) {
    perform("uniform", {&to}, [&] {
        const Scalar type = scalarOf(to, "to");
        if (isFloat(type)) {
            const auto real = [&](Value value, const char* name) {
                return ir::Constant::fromBits(valueTypeOf(type),
                                              bitsOf(value, name, valueTypeOf(type)))
                    .asDouble();
            };
            return drawReals(to, seed, real(low, "low"), real(high, "high"));
        }
        const __int128 first = wholeNumberOf(low, "low");
        const __int128 end = wholeNumberOf(high, "high");
        const __int128 values = __int128{1} << (type == Scalar::Bool ? 1 : ir::bitsOf(type));
        const __int128 lowest = isSigned(type) ? -values / 2 : 0;
        if (first >= end || first < lowest || end > lowest + values)
            refuse(concat("'low' must be below 'high', and what lies between must fit ",
                          brookName(type)));
        drawIntegers(to, seed, static_cast<uint64_t>(first), static_cast<uint64_t>(end - first));
    });
}

void normal(Out to, uint64_t seed, Value mean, Value deviation) {
    perform("normal", {&to}, [&] {
        const Scalar type = scalarOf(to, "to");
        if (!isFloat(type))
            refuse(concat("'to' needs a stream of floats, not of ", brookName(type)));
        writeAs(valueTypeOf(type), to, [&](const stream& wide) {
            Kernel{brookNormal_kernel}(seed, stridesOf(to.shape()), mean, deviation, wide);
        });
    });
}

} // namespace brook::algorithms
