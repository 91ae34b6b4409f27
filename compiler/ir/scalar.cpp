#include "ir/scalar.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace brook::ir {
namespace {

static_assert(std::ranges::all_of(scalarTable,
                                  [](const ScalarInfo& row) { return &infoOf(row.type) == &row; }),
              "the rows must be in the order of the enum");

std::optional<Scalar> scalarNamed(std::string_view name, std::string_view ScalarInfo::* column) {
    const auto* found = std::ranges::find(scalarTable, name, column);
    return found == scalarTable.end() ? std::nullopt : std::optional(found->type);
}

} // namespace

std::optional<Scalar> scalarWithIrName(std::string_view name) {
    return scalarNamed(name, &ScalarInfo::irName);
}

std::optional<Scalar> scalarWithBrookName(std::string_view name) {
    return scalarNamed(name, &ScalarInfo::brookName);
}

Scalar unsignedOfSize(uint32_t bytes) {
    return std::array{Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64}[std::countr_zero(bytes)];
}

Scalar signedOfSize(uint32_t bytes) {
    return std::array{Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64}[std::countr_zero(bytes)];
}

Scalar memoryTypeOf(Scalar type) {
    return type == Scalar::Bool || isStorageOnly(type) ? unsignedOfSize(sizeOf(type)) : type;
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
