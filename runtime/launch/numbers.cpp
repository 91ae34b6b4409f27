#include "numbers.h"

#include "ir/builder.h"
#include "ir/float_bits.h"

#include <cstring>

namespace brook::runtime {
namespace {

ir::Constant decodeField(ir::Scalar type, const void* bytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes, ir::sizeOf(type));
    const ir::Constant stored = ir::Constant::fromBits(ir::memoryTypeOf(type), bits);
    if (stored.type == type) return stored;
    ir::Builder folder;
    return *folder.constantOf(ir::decodeField(folder, type, folder.constant(stored)));
}

} // namespace

void encode(const ir::Element& element, std::span<const ir::Constant> fields, std::byte* bytes) {
    ir::Builder folder;
    for (size_t index = 0; index < element.fields.size(); ++index) {
        const ir::Field field = element.fields[index];
        const ir::Value value =
            folder.convert(folder.constant(fields[index]), ir::valueTypeOf(field.type));
        const uint64_t bits = folder.constantOf(ir::encodeField(folder, field.type, value))->bits;
        std::memcpy(bytes + field.offset, &bits, ir::sizeOf(field.type));
    }
}

std::optional<NumericType> numericTypeNamed(std::string_view name) {
    const int count =
        !name.empty() && name.back() >= '2' && name.back() <= '4' ? name.back() - '0' : 1;
    const auto scalar = ir::scalarWithBrookName(name.substr(0, name.size() - (count > 1)));
    return scalar ? std::optional(NumericType{*scalar, count}) : std::nullopt;
}

std::optional<ir::Constant> decodeScalar(const detail::ElementType& type, const void* bytes) {
    const auto scalar = ir::scalarWithBrookName(type.name ? type.name : "");
    return scalar ? std::optional(decodeField(*scalar, bytes)) : std::nullopt;
}

std::vector<ir::Constant> decode(const ir::Element& element, std::span<const std::byte> bytes) {
    std::vector<ir::Constant> fields;
    for (size_t start = 0; start < bytes.size(); start += element.size)
        for (const ir::Field field : element.fields)
            fields.push_back(decodeField(field.type, &bytes[start + field.offset]));
    return fields;
}

} // namespace brook::runtime
