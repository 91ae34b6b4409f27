// The host knows a struct only by its name and size. Its fields come from the kernels that take it.
#include "api/element_types.h"
#include "api/hooks.h"
#include "launch/numbers.h"
#include "support/text.h"

namespace brook {

module::Type detail::layoutOf(ir::Scalar scalar, int components) {
    return {.name = concat(brookName(scalar), components > 1 ? concat(components) : ""),
            .size = sizeOf(scalar) * components,
            .alignment = sizeOf(scalar),
            .scalar = std::string(brookName(scalar)),
            .components = components,
            .members = {}};
}

module::Type detail::layoutOf(const ElementType& type) {
    const auto id = runtime::TypeId::of(type);
    const auto numeric = runtime::numericTypeNamed(id.name);
    if (!numeric) refuse(concat("the fields of ", id.describe(), " are not known"));
    return layoutOf(numeric->scalar, numeric->components);
}

} // namespace brook
