// Finds what a kernel does about the borders of a row: comparisons of x with something that a call
// does not change, as in `x + r < n`, and wrapping around, as in `(x - 1 + n) % n`. Along most of
// a row, a comparison has one outcome, and a remainder is x plus one number.
#pragma once

#include "analysis/accesses.h"
#include "ir/builder.h"

namespace brook::cpu {

struct BorderTest {
    struct Term {
        ir::Value value;
        bool subtracts = false;
    };

    const ir::Instruction* test = nullptr; ///< A comparison, perhaps of floats, or a remainder.
    size_t side = 0;                       ///< The operand that moves with x.
    std::vector<Term> terms{};             ///< What that adds to x.

    bool wraps() const { return test->op == ir::Op::Rem; }
    ir::Value border() const { return test->operands[1 - side]; }
};

std::vector<BorderTest> borderTestsOf(const analysis::Accesses& accesses);

struct Outcome {
    ir::Value value; ///< Of a remainder, what it adds to x.
    ir::Value end;   ///< An i64: the next x at which it may change.
};

/// `invariant` computes one of the kernel's values that a call does not change.
Outcome outcomeAt(ir::Builder& b, const BorderTest& test, ir::Value x,
                  const std::function<ir::Value(ir::Value)>& invariant);

} // namespace brook::cpu
