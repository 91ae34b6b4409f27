// Chooses where to cut a long entry point into functions, so that compiling it takes linear time.
#pragma once

#include "ir/ir.h"

#include <span>
#include <unordered_map>

namespace brook::cpu {

/// Refers to the function's blocks by address.
class Segments {
public:
    struct Run {
        std::span<const ir::Instruction> instructions;
        bool isSegment = false; ///< It is to be a function of its own.
    };

    explicit Segments(const ir::Function& entry);

    /// Whether it takes so long to compile that its repeated code should be shared, cut or not.
    bool isLong() const { return isLong_; }
    bool any() const { return !runs_.empty(); }
    /// All of the block, in order.
    std::vector<Run> runsOf(const ir::Block& block) const;

private:
    size_t cut(const ir::Block& block);

    bool isLong_ = false;
    std::unordered_map<const ir::Block*, std::vector<Run>> runs_; ///< Of the blocks that are cut.
};

} // namespace brook::cpu
