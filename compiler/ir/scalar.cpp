#include "ir/scalar.h"

#include <array>
#include <bit>
#include <limits>

namespace brook::ir {
namespace {

struct ScalarInfo {
    std::string_view irName;
    std::string_view brookName;
    uint32_t size;
    bool isSigned;
};

constexpr std::array<ScalarInfo, scalarCount> scalars{{
    {"bool", "bool", 1, false},
    {"i8", "char", 1, true},
    {"u8", "uchar", 1, false},
    {"i16", "short", 2, true},
    {"u16", "ushort", 2, false},
    {"i32", "int", 4, true},
    {"u32", "uint", 4, false},
    {"i64", "long", 8, true},
    {"u64", "ulong", 8, false},
    {"f32", "float", 4, false},
    {"f64", "double", 8, false},
    {"half", "half", 2, false},
    {"fixed", "fixed", 1, false},
    {"shortfixed", "shortfixed", 2, false},
}};

const ScalarInfo& infoOf(Scalar type) { return scalars[static_cast<size_t>(type)]; }

} // namespace

std::string_view irName(Scalar type) { return infoOf(type).irName; }
std::string_view brookName(Scalar type) { return infoOf(type).brookName; }
std::optional<Scalar> scalarWithBrookName(std::string_view name) {
    for (int index = 0; index < scalarCount; ++index)
        if (brookName(static_cast<Scalar>(index)) == name) return static_cast<Scalar>(index);
    return std::nullopt;
}

uint32_t sizeOf(Scalar type) { return infoOf(type).size; }
bool isSigned(Scalar type) { return infoOf(type).isSigned; }

std::optional<Scalar> scalarWithIrName(std::string_view name) {
    for (size_t index = 0; index < scalars.size(); ++index)
        if (scalars[index].irName == name) return static_cast<Scalar>(index);
    return std::nullopt;
}

Scalar unsignedOfSize(uint32_t bytes) {
    return std::array{Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64}[std::countr_zero(bytes)];
}

Scalar signedOfSize(uint32_t bytes) {
    return std::array{Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64}[std::countr_zero(bytes)];
}

Scalar memoryTypeOf(Scalar type) {
    return type == Scalar::Bool || type >= Scalar::Half ? unsignedOfSize(sizeOf(type)) : type;
}

Constant Constant::fromBits(Scalar type, uint64_t bits) {
    if (type == Scalar::Bool) return {type, bits & 1};
    const int spare = 64 - bitsOf(type);
    const uint64_t shifted = bits << spare;
    return {type, isSigned(type) ? static_cast<uint64_t>(static_cast<int64_t>(shifted) >> spare)
                                 : shifted >> spare};
}

Constant Constant::fromInteger(Scalar type, int64_t value) {
    if (isFloat(type)) return fromDouble(type, static_cast<double>(value));
    return fromBits(type, static_cast<uint64_t>(value));
}

Constant Constant::fromDouble(Scalar type, double value) {
    if (type == Scalar::F64) return {type, std::bit_cast<uint64_t>(value)};
    return {type, std::bit_cast<uint32_t>(static_cast<float>(value))};
}

Constant Constant::lowest(Scalar type) {
    if (isFloat(type)) return fromDouble(type, -std::numeric_limits<double>::infinity());
    return fromBits(type, ~highest(type).bits);
}

Constant Constant::highest(Scalar type) {
    if (isFloat(type)) return fromDouble(type, std::numeric_limits<double>::infinity());
    return fromBits(type, ~uint64_t{0} >> (64 - bitsOf(type) + (isSigned(type) ? 1 : 0)));
}

double Constant::asDouble() const {
    if (type == Scalar::F64) return std::bit_cast<double>(bits);
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
}

} // namespace brook::ir
