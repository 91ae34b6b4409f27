// The scalar types. The IR has no others: the front end takes vectors and structs apart.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace brook::ir {

/// Half, Fixed and ShortFixed exist only in memory; their values are F32.
enum class Scalar : uint8_t {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    Half,
    Fixed,
    ShortFixed,
};
constexpr int scalarCount = static_cast<int>(Scalar::ShortFixed) + 1;

std::string_view irName(Scalar type);
std::string_view brookName(Scalar type);
std::optional<Scalar> scalarWithIrName(std::string_view name);
std::optional<Scalar> scalarWithBrookName(std::string_view name);

uint32_t sizeOf(Scalar type);
inline int bitsOf(Scalar type) { return static_cast<int>(sizeOf(type)) * 8; }
inline bool isFloat(Scalar type) { return type >= Scalar::F32; }
inline bool isInteger(Scalar type) { return type != Scalar::Bool && !isFloat(type); }
bool isSigned(Scalar type);
Scalar unsignedOfSize(uint32_t bytes);
Scalar signedOfSize(uint32_t bytes);

/// The type that a stored field computes in.
inline Scalar valueTypeOf(Scalar type) { return type >= Scalar::Half ? Scalar::F32 : type; }
/// The type whose bits a stored field has in memory.
Scalar memoryTypeOf(Scalar type);

/// A known value. Integers are extended to 64 bits by their sign; floats keep their own bits.
struct Constant {
    Scalar type = Scalar::I32;
    uint64_t bits = 0;

    static Constant fromBits(Scalar type, uint64_t bits);
    static Constant fromInteger(Scalar type, int64_t value);
    static Constant fromDouble(Scalar type, double value);
    /// For floats, the infinities.
    static Constant lowest(Scalar type);
    static Constant highest(Scalar type);

    int64_t asInteger() const { return static_cast<int64_t>(bits); }
    double asDouble() const;

    auto operator<=>(const Constant&) const = default;
};

} // namespace brook::ir
