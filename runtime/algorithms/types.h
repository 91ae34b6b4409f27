// The types of elements, and conversions between them.
#pragma once

#include "ir/scalar.h"
#include "shapes.h"

#include <optional>

namespace brook::algorithms {

using ir::Scalar;

ElementType typeOf(Scalar scalar);
using detail::typeOf;
/// An element type known only by its size, which matches any parameter of that size.
inline ElementType bytes(size_t count) { return {count, nullptr, nullptr}; }

std::optional<Scalar> findScalar(const ElementType& type);
Scalar scalarOf(In given, const char* name);
Scalar integerOf(In given, const char* name);
/// Fails unless the stream's elements are integers that can hold `highest`.
void requireRoomFor(int64_t highest, In given, const char* name);
/// The type that a scalar computes in: int or float for the narrower types, and otherwise itself.
Scalar computedTypeOf(Scalar scalar);
/// The signed type of the same size, for arithmetic that wraps and so is the same for both signs.
Scalar withSign(Scalar scalar);
void requireTypeOf(In model, const char* modelName, In given, const char* name);

inline stream aliasOf(In given, const Shape& shape) { return aliasOf(given, shape, typeOf(given)); }
inline stream scratchLike(In model) { return scratchBeside(model, model.shape(), typeOf(model)); }
using detail::aliasOf;

/// Both streams must have the same shape.
void convertInto(In from, Out to);
/// A copy of the stream in the wanted type, or the stream itself if it has that type.
stream converted(In from, Scalar wanted);
/// Lets `write` make the elements of `to` in another type.
void writeAs(Scalar type, Out to, const std::function<void(const stream&)>& write);
/// Gives `to` a result of as many elements, in any shape and scalar type.
void deliverConverted(In result, Out to);

} // namespace brook::algorithms
