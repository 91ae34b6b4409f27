// The types of elements, and conversions between them.
#pragma once

#include "ir/scalar.h"
#include "shapes.h"

#include <optional>

namespace brook::algorithms {

using ir::Scalar;

ElementType typeOf(Scalar scalar);
using detail::typeOf;
/// It suits any parameter of this size.
inline ElementType bytes(size_t count) { return {count, nullptr, nullptr}; }

std::optional<Scalar> findScalar(const ElementType& type);
Scalar scalarOf(In given, const char* name);
Scalar integerOf(In given, const char* name);
/// That its elements are integers that can count so far.
void requireRoomFor(int64_t highest, In given, const char* name);
/// Int or float for the types that are narrower.
Scalar computedTypeOf(Scalar scalar);
/// For arithmetic that wraps, and so is the same for both signs.
Scalar withSign(Scalar scalar);
void requireTypeOf(In model, const char* modelName, In given, const char* name);

inline stream aliasOf(In given, const Shape& shape) { return aliasOf(given, shape, typeOf(given)); }
inline stream scratchLike(In model) { return scratchBeside(model, model.shape(), typeOf(model)); }
using detail::aliasOf;

/// Of one shape.
void convertInto(In from, Out to);
/// The stream itself if it has that type.
stream converted(In from, Scalar wanted);
/// Lets `write` make the elements of `to` in another type.
void writeAs(Scalar type, Out to, const std::function<void(const stream&)>& write);
/// Gives `to` a result of as many elements, in any shape and scalar type.
void deliverConverted(In result, Out to);

} // namespace brook::algorithms
