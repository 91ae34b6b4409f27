#include "fill.h"

#include "ir/float_bits.h"

#include <cstring>

namespace brook::runtime {

void fill(const View& view, const ir::Element& element, std::span<const ir::Constant> fields) {
    std::vector<std::byte> bytes(element.size * view.count());
    ir::Builder folder;
    for (size_t index = 0; index < element.fields.size(); ++index) {
        const ir::Field field = element.fields[index];
        const ir::Value stored =
            ir::encodeField(folder, field.type, folder.constant(fields[index]));
        const uint64_t bits = folder.constantOf(stored).value_or(ir::Constant{}).bits;
        for (size_t at = field.offset; at < bytes.size(); at += element.size)
            std::memcpy(&bytes[at], &bits, ir::sizeOf(field.type));
    }
    view.copyFromHost(bytes.data());
}

} // namespace brook::runtime
