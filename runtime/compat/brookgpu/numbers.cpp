#include "compat/brookgpu/numbers.h"

#include "ir/fold.h"
#include "launch/numbers.h"

#include <cstring>

namespace brook::runtime {
namespace {

ir::Scalar scalarOf(const StreamCell& cell) {
    if (const auto numeric = numericTypeNamed(cell.type().name)) return numeric->scalar;
    return cell.elementBytes % sizeof(float) == 0 ? ir::Scalar::F32 : ir::Scalar::U8;
}

} // namespace

Numbers::Numbers(const View& view) {
    view.cell->error.requireSound();
    const ir::Scalar type = scalarOf(*view.cell);
    const std::vector<std::byte> bytes = view.contents();
    components = view.cell->elementBytes / sizeOf(type);
    const ir::Element scalar{.name = {}, .size = sizeOf(type), .fields = {{type, 0}}};
    for (const ir::Constant value : decode(scalar, bytes))
        values.push_back(convertConstant(value, ir::Scalar::F64).asDouble());
}

} // namespace brook::runtime
