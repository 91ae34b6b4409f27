// A kernel mapped for the interpreter, with a `report` wherever something may be wrong.
#pragma once

#include "ir/ir.h"

namespace brook::runtime::check {

/// The `index` of a report. Where it is about a parameter, that is its `target`.
enum class Probe : uint8_t {
    Position, ///< The four coordinates at which the member starts.
    Gather,   ///< Subscripts.
    Scatter,  ///< Subscripts, the first field, and the number of fields written (0 for an atomic).
    DivisionByZero,
    NanRead,
    NanMade,
    Result, ///< What a reduction's position contributes, or what a join of two values gives.
};

struct ProbedKernel {
    explicit ProbedKernel(const ir::Kernel& kernel);

    /// Takes the number of a position, of a group, or of a result and then of one of its values.
    ir::Function body;
    /// Takes the fields of the left-hand value, and then those of the right.
    ir::Function combine;
};

} // namespace brook::runtime::check
