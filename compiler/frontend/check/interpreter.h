// Runs a function of the IR at compile time.
#pragma once

#include "ir/ir.h"

namespace brook::frontend {

class Interpreter {
public:
    using Constants = std::vector<ir::Constant>;
    /// Gives the results of an instruction that is no arithmetic and uses no variable, or nothing
    /// to give up.
    using Outside =
        std::function<std::optional<Constants>(const ir::Instruction&, const Constants& operands)>;

    explicit Interpreter(const ir::Function& function) : function_(function) {}

    /// Gives false if it gave up. Each instruction takes one of the steps.
    bool run(int64_t& stepsLeft, const Outside& outside);
    ir::Constant valueOf(ir::Value value) const { return values_[value.id]; }

private:
    int run(const ir::Block& block, int64_t& stepsLeft, const Outside& outside);
    bool execute(const ir::Instruction& instruction, const Outside& outside);

    const ir::Function& function_;
    Constants values_;
    std::vector<Constants> variables_;
};

} // namespace brook::frontend
