#include "compat/brookgpu/numbers.h"

#include "ir/float_bits.h"
#include "ir/fold.h"

#include <cstring>

namespace brook::runtime {
namespace {

ir::Scalar scalarOf(const Storage& storage) {
    const std::string_view name =
        std::string_view(storage.elementName).substr(0, storage.elementName.find_first_of("234"));
    for (int index = 0; index < ir::scalarCount; ++index)
        if (ir::brookName(static_cast<ir::Scalar>(index)) == name)
            return static_cast<ir::Scalar>(index);
    return storage.elementBytes % sizeof(float) == 0 ? ir::Scalar::F32 : ir::Scalar::U8;
}

} // namespace

Numbers::Numbers(const View& view) {
    view.storage->damage.requireSound();
    const ir::Scalar type = scalarOf(*view.storage);
    const std::vector<std::byte> bytes = view.contents();
    lanes = view.storage->elementBytes / sizeOf(type);
    for (size_t at = 0; at < bytes.size(); at += sizeOf(type)) {
        uint64_t bits = 0;
        std::memcpy(&bits, &bytes[at], sizeOf(type));
        ir::Constant value = ir::Constant::fromBits(memoryTypeOf(type), bits);
        if (valueTypeOf(type) != type) {
            ir::Builder folder;
            value = folder.constantOf(decodeField(folder, type, folder.constant(value)))
                        .value_or(value);
        }
        values.push_back(convertConstant(value, ir::Scalar::F64).asDouble());
    }
}

} // namespace brook::runtime
