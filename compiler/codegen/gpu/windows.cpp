#include "codegen/gpu/windows.h"

#include <numeric>

namespace brook::gpu {
namespace {

using analysis::Atom;
using analysis::Cell;

/// The longest access at whose multiples every thread's cell lies, given aligned rows and
/// constants.
int accessLengthOf(const Cell& cell, const ir::Element& element, const Tiling& tiling) {
    int64_t length = codegen::elementsInWidestAccess(element);
    bool isWalked = false;
    for (const auto& [product, coefficient] : cell.subscripts[0].terms()) {
        if (product.size() != 1 || product[0].kind == Atom::Kind::Invariant) continue;
        const Atom atom = product[0];
        const bool isSpread = atom.kind == Atom::Kind::Position && atom.id < 2;
        length = std::gcd(length, coefficient * (isSpread ? tiling.spreads[atom.id].run : 1));
        isWalked |= isSpread;
    }
    return isWalked ? static_cast<int>(length) : 1;
}

} // namespace

Cell along(Cell cell, int64_t distance) {
    cell.subscripts[0] = cell.subscripts[0] + distance;
    return cell;
}

std::vector<Window> takeWindows(const ir::Kernel& kernel, const Tiling& tiling,
                                std::set<Cell>& cells) {
    const auto lengthOf = [&](const Cell& cell) {
        return accessLengthOf(cell, kernel.parameters[cell.parameter].element, tiling);
    };
    std::map<Cell, int> useCounts;
    for (const Cell& cell : cells)
        ++useCounts[along(cell, -(cell.subscripts[0].constantTerm() & (lengthOf(cell) - 1)))];

    std::vector<Window> windows;
    for (const auto& [first, uses] : useCounts) {
        const int length = lengthOf(first);
        if (uses < 2 || uses < std::min(length / 2, 4)) continue;
        windows.push_back({first, length});
        for (int index = 0; index < length; ++index) cells.erase(along(first, index));
    }
    return windows;
}

std::vector<Window> windowsOf(const ir::Kernel& kernel, const analysis::Accesses& accesses,
                              const Tiling& tiling) {
    std::set<Cell> cells = codegen::cellsOf(accesses, accesses.function().body, tiling.points());
    return takeWindows(kernel, tiling, cells);
}

} // namespace brook::gpu
