// The scalar types. The IR has no others: the front end takes vectors and structs apart.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace brook::ir {

/// Each has a row in `scalarTable`, which says what kind of type it is.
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
    BFloat16,
};

enum class ScalarKind : uint8_t { Bool, Signed, Unsigned, Float, FixedPoint };

struct ScalarInfo {
    Scalar type;
    std::string_view irName;
    std::string_view brookName;
    uint32_t size;
    ScalarKind kind;
    Scalar valueType; ///< What a stored field of this type computes in.
};

inline constexpr std::array scalarTable{
    ScalarInfo{Scalar::Bool, "bool", "bool", 1, ScalarKind::Bool, Scalar::Bool},
    ScalarInfo{Scalar::I8, "i8", "char", 1, ScalarKind::Signed, Scalar::I8},
    ScalarInfo{Scalar::U8, "u8", "uchar", 1, ScalarKind::Unsigned, Scalar::U8},
    ScalarInfo{Scalar::I16, "i16", "short", 2, ScalarKind::Signed, Scalar::I16},
    ScalarInfo{Scalar::U16, "u16", "ushort", 2, ScalarKind::Unsigned, Scalar::U16},
    ScalarInfo{Scalar::I32, "i32", "int", 4, ScalarKind::Signed, Scalar::I32},
    ScalarInfo{Scalar::U32, "u32", "uint", 4, ScalarKind::Unsigned, Scalar::U32},
    ScalarInfo{Scalar::I64, "i64", "long", 8, ScalarKind::Signed, Scalar::I64},
    ScalarInfo{Scalar::U64, "u64", "ulong", 8, ScalarKind::Unsigned, Scalar::U64},
    ScalarInfo{Scalar::F32, "f32", "float", 4, ScalarKind::Float, Scalar::F32},
    ScalarInfo{Scalar::F64, "f64", "double", 8, ScalarKind::Float, Scalar::F64},
    ScalarInfo{Scalar::Half, "half", "half", 2, ScalarKind::Float, Scalar::F32},
    ScalarInfo{Scalar::Fixed, "fixed", "fixed", 1, ScalarKind::FixedPoint, Scalar::F32},
    ScalarInfo{Scalar::ShortFixed, "shortfixed", "shortfixed", 2, ScalarKind::FixedPoint,
               Scalar::F32},
    ScalarInfo{Scalar::BFloat16, "bfloat16", "bfloat16", 2, ScalarKind::Float, Scalar::F32},
};
constexpr int scalarCount = static_cast<int>(scalarTable.size());

constexpr const ScalarInfo& infoOf(Scalar type) { return scalarTable[static_cast<size_t>(type)]; }
constexpr std::string_view irName(Scalar type) { return infoOf(type).irName; }
constexpr std::string_view brookName(Scalar type) { return infoOf(type).brookName; }
std::optional<Scalar> scalarWithIrName(std::string_view name);
std::optional<Scalar> scalarWithBrookName(std::string_view name);

constexpr uint32_t sizeOf(Scalar type) { return infoOf(type).size; }
constexpr int bitsOf(Scalar type) { return static_cast<int>(sizeOf(type)) * 8; }
constexpr Scalar valueTypeOf(Scalar type) { return infoOf(type).valueType; }
/// Whether it exists only in memory, and is converted by every load and store.
constexpr bool isStorageOnly(Scalar type) { return valueTypeOf(type) != type; }
/// Whether its values are floats, as those of the fixed-point types are.
constexpr bool isFloat(Scalar type) { return infoOf(valueTypeOf(type)).kind == ScalarKind::Float; }
constexpr bool isFixedPoint(Scalar type) { return infoOf(type).kind == ScalarKind::FixedPoint; }
/// Whether it is `half` or `bfloat16`, which round at every cast.
constexpr bool isHalfFloat(Scalar type) { return isStorageOnly(type) && !isFixedPoint(type); }
constexpr bool isSigned(Scalar type) { return infoOf(type).kind == ScalarKind::Signed; }
constexpr bool isInteger(Scalar type) {
    return isSigned(type) || infoOf(type).kind == ScalarKind::Unsigned;
}
/// C converts the operands of an operator to the type of the highest rank.
constexpr int conversionRank(Scalar type) {
    constexpr int aboveIntegers = 256;
    const Scalar value = valueTypeOf(type);
    if (value == Scalar::Bool) return 0;
    return (isFloat(value) ? aboveIntegers : 0) + bitsOf(value) + (isSigned(value) ? 0 : 1);
}
constexpr Scalar widerOf(Scalar a, Scalar b) {
    return conversionRank(a) < conversionRank(b) ? b : a;
}
Scalar unsignedOfSize(uint32_t bytes);
Scalar signedOfSize(uint32_t bytes);
/// The type whose bits a stored field has in memory.
Scalar memoryTypeOf(Scalar type);

/// A known value. Integers are extended to 64 bits by their sign; floats keep their own bits.
struct Constant {
    Scalar type = Scalar::I32;
    uint64_t bits = 0;

    static Constant fromBits(Scalar type, uint64_t bits);
    static Constant fromInteger(Scalar type, int64_t value);
    static Constant fromDouble(Scalar type, double value);
    /// The ends of the type's range. For floats, they are the infinities.
    static Constant lowest(Scalar type);
    static Constant highest(Scalar type);

    int64_t asInteger() const { return static_cast<int64_t>(bits); }
    double asDouble() const;

    auto operator<=>(const Constant&) const = default;
};

} // namespace brook::ir
