// Moves regions of an entry point into functions of their own, to save compile time.
//
// Several of LLVM's passes take time that is quadratic in a function's size, so a long entry point
// is cut into segments. Also, slow code, such as a loop over the lanes, is long and gains little
// from being in line, so its copies share one function.
#pragma once

#include <llvm/IR/Function.h>

#include <vector>

namespace brook::cpu {

/// The blocks from `first` up to `end` in their function's list. Only `first` is entered from
/// outside. Regions may nest, but do not otherwise overlap.
struct Region {
    enum class Kind : uint8_t {
        Segment,   ///< Always moved.
        Shareable, ///< Moved if the function has enough copies of it.
    };

    Kind kind = Kind::Segment;
    llvm::BasicBlock* first = nullptr;
    llvm::BasicBlock* end = nullptr;

    auto blocks() const { return llvm::make_range(first->getIterator(), end->getIterator()); }
};

/// Each region must follow those that are nested in it.
void outline(llvm::Function& function, const std::vector<Region>& regions);

} // namespace brook::cpu
