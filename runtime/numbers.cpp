#include "numbers.h"

#include "ir/builder.h"
#include "ir/float_bits.h"

#include <cstring>

namespace brook::runtime {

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

std::optional<ir::Constant> decodeScalar(const detail::ElementType& type, const void* bytes) {
    const auto scalar = ir::scalarWithBrookName(type.name ? type.name : "");
    if (!scalar) return std::nullopt;
    uint64_t bits = 0;
    std::memcpy(&bits, bytes, ir::sizeOf(*scalar));
    ir::Builder folder;
    const ir::Value stored =
        folder.constant(ir::Constant::fromBits(ir::memoryTypeOf(*scalar), bits));
    return folder.constantOf(ir::decodeField(folder, *scalar, stored));
}

} // namespace brook::runtime
