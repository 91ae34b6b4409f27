// Numbers in the host's memory, converted as kernels convert them.
#pragma once

#include "ir/ir.h"

#include <brook/core/element.h>

#include <span>

namespace brook::runtime {

/// Writes the fields of one element, which are values of any scalar types.
void encode(const ir::Element& element, std::span<const ir::Constant> fields, std::byte* bytes);

/// The fields of these elements, one after another.
std::vector<ir::Constant> decode(const ir::Element& element, std::span<const std::byte> bytes);

struct NumericType {
    ir::Scalar scalar = ir::Scalar::F32;
    int components = 1;
};
/// Of "float" or "float4". Nothing for any other type.
std::optional<NumericType> numericTypeNamed(std::string_view name);

/// Nothing unless the type is a scalar.
std::optional<ir::Constant> decodeScalar(const detail::ElementType& type, const void* bytes);

} // namespace brook::runtime
