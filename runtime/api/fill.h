#pragma once

#include "api/view.h"

namespace brook::runtime {

/// Gives every element of a small view these fields, by way of the host.
void fill(const View& view, const ir::Element& element, std::span<const ir::Constant> fields);

} // namespace brook::runtime
