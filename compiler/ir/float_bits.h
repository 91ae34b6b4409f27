// Operations on the bits of floats, built from integer instructions so that every device agrees.
#pragma once

#include "ir/builder.h"

namespace brook::ir {

Value floatBits(Builder& b, Value value);
Value copySign(Builder& b, Value magnitude, Value sign);

/// C's ldexp, for an i32 exponent.
Value scaleByPowerOfTwo(Builder& b, Value value, Value exponent);
/// C's frexp: the mantissa and an i32 exponent.
Values splitExponent(Builder& b, Value value);

/// A `fromhalf` or a `tohalf`, for a target that has neither.
Value convertHalfByBits(Builder& b, Op op, Value value);

/// The value of a field from its bits in memory, and back.
Value decodeField(Builder& b, Scalar field, Value stored);
Value encodeField(Builder& b, Scalar field, Value value);
/// What storing a value in such a field and loading it again would give.
inline Value roundToField(Builder& b, Scalar field, Value value) {
    return decodeField(b, field, encodeField(b, field, value));
}

} // namespace brook::ir
