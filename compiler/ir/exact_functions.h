// The built-in functions that take floats and integers apart, each for one component.
#pragma once

#include "ir/builder.h"

namespace brook::ir::exact {

// As in C.
Value signbit(Builder& b, const Values& x);
Value fpclassify(Builder& b, const Values& x);
Value logb(Builder& b, const Values& x);
Value ilogb(Builder& b, const Values& x);
Value nextafter(Builder& b, const Values& x);
/// The remainder, and the low bits of the quotient.
Values remquo(Builder& b, const Values& x);

// These work in the width of an integer's own type.
Value popcount(Builder& b, const Values& x);
Value clz(Builder& b, const Values& x);
Value ctz(Builder& b, const Values& x);
Value rotate(Builder& b, const Values& x);
Value mulHi(Builder& b, const Values& x);

/// A `wrap` or a `mirror`, from operators that are safe on every target.
Value border(Builder& b, Op op, Value index, Value length);

} // namespace brook::ir::exact
