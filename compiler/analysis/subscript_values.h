// Runs a kernel without loops on a whole range of positions in one dimension, with its streams and
// its other coordinates unknown. That finds each gather's subscript, however it is written.
#pragma once

#include "ir/ir.h"

#include <map>

namespace brook::analysis {

/// A value at the first and the last position. In between, it is fixed or rises by one each time.
struct Ramp {
    ir::Constant first;
    ir::Constant last;

    bool isFixed() const { return first == last; }
    bool operator==(const Ramp&) const = default;
};

/// For each gather that those positions may reach, its subscript in that dimension, if it is a
/// ramp.
std::map<const ir::Instruction*, std::optional<Ramp>>
subscriptsAt(const ir::Kernel& kernel, int dimension, int first, int last);

} // namespace brook::analysis
