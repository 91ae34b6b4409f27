#include "codegen/common/coordinates.h"

namespace brook::codegen {

using namespace ir;

Coordinates zip(Builder& b, Op op, const Coordinates& left, const Coordinates& right) {
    Coordinates result;
    for (int dimension = 0; dimension < maxRank; ++dimension)
        result[dimension] = b.binary(op, left[dimension], right[dimension]);
    return result;
}

Division divide(Builder& b, Value dividend, Value divisor) {
    const Value quotient = b.choose(
        b.lt(dividend, divisor), [&] { return Values{b.i64(0)}; },
        [&] {
            const Value unsignedDividend = b.convert(dividend, Scalar::U64);
            const Value result = b.div(unsignedDividend, b.convert(divisor, Scalar::U64));
            return Values{b.convert(result, Scalar::I64)};
        })[0];
    return {quotient, b.sub(dividend, b.mul(quotient, divisor))};
}

Coordinates unflatten(Builder& b, Value number, const Coordinates& extents) {
    Coordinates coordinates;
    for (int dimension = 0; dimension + 1 < maxRank; ++dimension) {
        const Division parts = divide(b, number, b.convert(extents[dimension], Scalar::I64));
        coordinates[dimension] = b.convert(parts.remainder, Scalar::I32);
        number = parts.quotient;
    }
    coordinates.back() = b.convert(number, Scalar::I32);
    return coordinates;
}

Value productOf(Builder& b, const Coordinates& extents) {
    Value product = b.i64(1);
    for (const Value extent : extents) product = b.mul(product, b.convert(extent, Scalar::I64));
    return product;
}

Cursor::Cursor(Builder& builder, const Coordinates& start, const Coordinates& extents)
    : builder_(builder), extents_(extents) {
    for (int dimension = 0; dimension < maxRank; ++dimension)
        variables_[dimension] = builder.variableWith("cursor", start[dimension]);
}

Coordinates Cursor::get() {
    Coordinates coordinates;
    for (int dimension = 0; dimension < maxRank; ++dimension)
        coordinates[dimension] = builder_.get(variables_[dimension]);
    return coordinates;
}

void Cursor::set(const Coordinates& coordinates) {
    for (int dimension = 0; dimension < maxRank; ++dimension)
        builder_.set(variables_[dimension], coordinates[dimension]);
}

void Cursor::advance(Value step) {
    Builder& b = builder_;
    for (int dimension = 0; dimension < maxRank; ++dimension) {
        const Value next = b.add(b.get(variables_[dimension]), step);
        const Value wraps = b.eq(next, extents_[dimension]);
        b.set(variables_[dimension], b.select(wraps, b.i32(0), next));
        step = b.convert(wraps, Scalar::I32);
    }
}

} // namespace brook::codegen
