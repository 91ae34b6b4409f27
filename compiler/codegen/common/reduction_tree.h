// The pieces of a reduction that every mapping shares.
//
// Note: the order of joins
// A result's values, in row-major order, are joined in pairs, level by level. The earlier value is
// the left operand, and an odd last one moves up unchanged. Any aligned run of 2^n values is a
// subtree, so schedules may split the work into such runs as suits them and still agree in every
// bit. Where `analysis::freeJoinsOf` shows that no order can change the result, any will do.
//
// One thread or lane climbs the tree with the two functions below. Only a level that is spread over
// lanes or threads is written elsewhere, and that code cites this Note.
#pragma once

#include "codegen/common/binder.h"

namespace brook::codegen {

/// Partial results, as an array for each field.
class PartialArray {
public:
    /// A length of zero makes a single variable.
    PartialArray(Binder& binder, int length, ir::Storage storage);

    ir::Values get(ir::Value index = {}) const;
    void set(ir::Value index, const ir::Values& values) const;

private:
    ir::Builder& builder_;
    std::vector<int> variables_;
};

/// Combines `count` values, from 1 to `capacity`, that `produce` gives in order. The code of
/// `produce` is emitted once, inside a loop.
ir::Values combineInLoop(Binder& binder, int capacity, ir::Value count,
                         const std::function<ir::Values(ir::Value index)>& produce);

/// Combines values in straight code. If `exists` is given, only the leading ones for which it holds
/// count.
ir::Values combineUnrolled(Binder& binder, std::vector<ir::Values> values,
                           const std::function<ir::Value(int index)>& exists = {});

/// The first position of the block of the result that has these coordinates in the launch.
Coordinates cornerOfBlock(Binder& binder, const Coordinates& result);

ir::Values loadPartial(Binder& binder, ir::Value row, ir::Value x);
/// In the last stage `row + x` numbers the result, and the value goes to the result's buffer.
void storePartial(Binder& binder, ir::Value row, ir::Value x, const ir::Values& values);

} // namespace brook::codegen
