// A running total in each lane, for a reduction whose joins may come in any order.
#pragma once

#include "ir/builder.h"

#include <span>

namespace brook::cpu {

class LaneTotals {
public:
    /// Takes each field's operator and type. The totals start as what changes no value.
    LaneTotals(ir::Builder& builder, std::span<const ir::Op> joins,
               std::span<const ir::Scalar> types);

    void add(const ir::Values& values);
    ir::Values get();

private:
    struct Total {
        ir::Op join;
        int variable;
        // A float's total is kept by one instruction, which cannot tell the zeros apart, nor an
        // infinity from nothing but NaNs. Its lowest bits, as signed and unsigned ints, can.
        int lowestSigned = -1;
        int lowestUnsigned = -1;
    };

    ir::Value exactExtreme(const Total& total);

    ir::Builder& b_;
    std::vector<Total> totals_;
};

} // namespace brook::cpu
