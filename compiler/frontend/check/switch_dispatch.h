// How a switch finds its case. The IR has no jump table, so a short switch tests each case in turn,
// and a long one searches by halves.
#pragma once

#include "ir/builder.h"

#include <span>

namespace brook::frontend {

/// The statements between two labels, by their positions in the switch's body.
struct CaseArm {
    int begin = 0;
    int end = 0;
};

/// The position that `positions` gives for the selector, as an i32, or else `otherwise`.
ir::Value lookUpCase(ir::Builder& b, ir::Value selector,
                     const std::map<ir::Constant, int>& positions, ir::Value otherwise);

/// Emits each arm, in order, so that it runs if it starts after position `first`.
void runCases(ir::Builder& b, ir::Value first, std::span<const CaseArm> arms,
              const std::function<void(const CaseArm&)>& emit);

} // namespace brook::frontend
