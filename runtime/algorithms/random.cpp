#include "random_kernels.h"
#include "support/text.h"
#include "types.h"

#include <bit>
#include <cmath>

namespace brook::algorithms {
namespace {

void drawIntegers(Out to, uint64_t seed, uint64_t low, uint64_t span) {
    writeAs(computedTypeOf(scalarOf(to, "to")), to, [&](const stream& wide) {
        brookUniformIntegers(seed, stridesOf(to.shape()), low, span, wide);
    });
}

void drawReals(Out to, uint64_t seed, double low, double high) {
    if (!(low < high) || !std::isfinite(low) || !std::isfinite(high))
        refuse("'low' must be below 'high', and both finite");
    writeAs(computedTypeOf(scalarOf(to, "to")), to, [&](const stream& wide) {
        brookUniformReals(seed, stridesOf(to.shape()), low, high, wide);
    });
}

__int128 wholeNumberOf(Value value, const char* name) {
    const bool isNegative = std::bit_cast<double>(bitsOf(value, name, Scalar::F64)) < 0;
    return isNegative ? __int128{static_cast<int64_t>(bitsOf(value, name, Scalar::I64))}
                      : __int128{bitsOf(value, name, Scalar::U64)};
}

} // namespace

void uniform(Out to, uint64_t seed) {
    performLazily("uniform", {&to}, [&] {
        const Scalar type = scalarOf(to, "to");
        isFloat(type) ? drawReals(to, seed, 0, 1)
                      : drawIntegers(to, seed, 0, type == Scalar::Bool ? 2 : 0);
    });
}

void uniform(Out to, uint64_t seed, Value low, Value high) {
    performLazily("uniform", {&to}, [&] {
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
    performLazily("normal", {&to}, [&] {
        const Scalar type = scalarOf(to, "to");
        if (!isFloat(type))
            refuse(concat("'to' needs a stream of floats, not of ", brookName(type)));
        writeAs(valueTypeOf(type), to, [&](const stream& wide) {
            brookNormal(seed, stridesOf(to.shape()), mean, deviation, wide);
        });
    });
}

} // namespace brook::algorithms
