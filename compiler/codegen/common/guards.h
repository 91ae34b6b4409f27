// Guards and assumptions, from their analyses to a plan record, and from the record to a check of
// each call.
#pragma once

#include "codegen/common/plan.h"
#include "passes/prove_ranges.h"

namespace brook::analysis {
class Accesses;
}

namespace brook::codegen {

module::Guards guardsOf(const analysis::Accesses& accesses, const ir::Kernel& kernel);

/// Names each int of a call by its offset in the argument block. The kernel must outlive the
/// result.
passes::SymbolOf symbolsOf(const ir::Kernel& kernel);
/// Takes assumptions about those symbols.
std::vector<module::Assumption> recordOf(const analysis::Assumptions& assumptions);
bool holdFor(std::span<const module::Assumption> assumptions, const Work& work);

class GuardCheck {
public:
    GuardCheck() = default;
    explicit GuardCheck(const module::Guards& guards);

    /// Whether they hold for this call, and a tile that passes its end still has int positions.
    bool holdsFor(const Work& work) const;

private:
    double magnitudeOf(int factor, const Work& work) const;
    ir::Constant evaluate(ir::Value value, const Work& work) const;

    std::vector<module::Guard> guards_;
    ir::Function invariants_;
    std::vector<size_t> definitions_; ///< By value: its instruction's index in the body.
    ir::Values variables_;            ///< What each is set to.
};

} // namespace brook::codegen
