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
        ir::Scalar type;
        int variable; ///< A float is kept as an int of the same order, whose min and max are quick.
    };

    ir::Builder& b_;
    std::vector<Total> totals_;
};

} // namespace brook::cpu
