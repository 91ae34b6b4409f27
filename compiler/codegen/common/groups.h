// Which positions make up each group of a launch.
#pragma once

#include "codegen/common/binder.h"

namespace brook::codegen {

inline int64_t countGroups(const ir::Kernel& kernel, const LaunchHeader& header) {
    return countGroups(module::GroupShape{kernel.groupSize, kernel.groupBox}, header);
}

/// A group's members are `count` positions of a box, in row-major order from number `start` on.
class GroupPlace {
public:
    /// `number` is an i64.
    GroupPlace(Binder& binder, ir::Value number);
    /// A group with no number, of consecutive positions from `begin` up to `end` at most.
    GroupPlace(Binder& binder, ir::Value begin, ir::Value end);

    Coordinates positionOf(ir::Value member) const;
    /// What an instruction of the kernel means to one member, unless it is on variables.
    std::optional<ir::Values> bind(const ir::Instruction& instruction, const ir::Values& operands,
                                   ir::Value member, const Coordinates& position) const;

    Coordinates corner;
    Coordinates extents;
    ir::Value start; ///< An i64.
    ir::Value count; ///< An i32.

private:
    bool isBox() const { return binder_.kernel().groupBox[0] > 0; }

    Binder& binder_;
    ir::Value number_;
};

} // namespace brook::codegen
