// Brook's scalar types, and the items of arrays that hold them.
#pragma once

#include <brook/brook_c.h>
#include <brook/dlpack.h>

namespace brook::python {

/// What one subscript of every axis selects in an array of numbers.
struct Item {
    const brook_type* scalar = nullptr; ///< Null if Brook has no such type.
    bool isComplex = false;

    static Item of(DLDataType type);
    /// The item of an array that stores this scalar. A fixed-point number is stored as an integer.
    static Item storing(const brook_type& scalar);

    bool operator==(const Item&) const = default;
    const brook_type& type() const;
};

/// Also takes "complex64" and "complex128". To the runtime those are float2 and double2, but they
/// remember that their arrays are complex.
const brook_type& builtInType(const char* name);
/// Whether a constant of this scalar type takes any real number.
bool isReal(const brook_type& scalar);
/// Of an integer type.
bool holds(const brook_type& scalar, int64_t value);
/// One of those two, or a brook::Complex of floats or doubles.
bool isComplex(const brook_type& type);
/// A brook::Matrix counts as the array that it holds. Any other type stays as it is.
const brook_type& unwrapped(const brook_type& type);
/// The scalar of which a vector of two, or a brook::Complex, is made. Otherwise null.
const brook_type* partOfPair(const brook_type& type);

} // namespace brook::python
