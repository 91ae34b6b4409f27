// What the built-in functions that are no `call` expand to. builtins.cpp gives them their names.
#pragma once

#include "ir/builder.h"

#include <span>

namespace brook::ir::rules {

using Arguments = std::span<const Values>;
using Results = std::vector<Values>;

// For one component.
Value absolute(Builder& b, const Values& x);
Value sign(Builder& b, const Values& x);
Value minimum(Builder& b, const Values& x);
Value maximum(Builder& b, const Values& x);
Value clamp(Builder& b, const Values& x);
Value saturate(Builder& b, const Values& x);
Value fraction(Builder& b, const Values& x);
Value rsqrt(Builder& b, const Values& x);
Value step(Builder& b, const Values& x);
Value lerp(Builder& b, const Values& x);
Value isNan(Builder& b, const Values& x);
Value isInfinite(Builder& b, const Values& x);
Value isFinite(Builder& b, const Values& x);
Value degrees(Builder& b, const Values& x);
Value radians(Builder& b, const Values& x);
Value smoothstep(Builder& b, const Values& x);
Value scale(Builder& b, const Values& x);
Values mantissaAndExponent(Builder& b, const Values& x);
Values fractionAndWhole(Builder& b, const Values& x);
Value signCopied(Builder& b, const Values& x);
Value positiveDifference(Builder& b, const Values& x);
Value nearestWhole(Builder& b, const Values& x);
Value nearestLong(Builder& b, const Values& x);
Value roundedLong(Builder& b, const Values& x);
Value nearestRest(Builder& b, const Values& x);
Value isNormal(Builder& b, const Values& x);
Value isUnordered(Builder& b, const Values& x);
Value isLessOrGreater(Builder& b, const Values& x);
Values sineAndCosine(Builder& b, const Values& x);
template <Op Operator> Value inOrder(Builder& b, const Values& x) {
    return b.binary(Operator, x[0], x[1]);
}
template <Op Operator> Value reversed(Builder& b, const Values& x) {
    return b.binary(Operator, x[1], x[0]);
}
template <Op Border> Value bordered(Builder& b, const Values& x) {
    return b.binary(Border, x[0], b.max(x[1], b.i32(1)));
}
template <Scalar Type> Value reinterpreted(Builder& b, const Values& x) {
    return b.bitcast(x[0], Type);
}

// For whole vectors.
Results any(Builder& b, Arguments x);
Results all(Builder& b, Arguments x);
Results dot(Builder& b, Arguments x);
Results length(Builder& b, Arguments x);
Results distance(Builder& b, Arguments x);
Results normalize(Builder& b, Arguments x);
Results cross(Builder& b, Arguments x);
Results philox(Builder& b, Arguments x);

} // namespace brook::ir::rules
