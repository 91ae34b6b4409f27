#include "codegen/cpu/lane_tiling.h"

#include <algorithm>

namespace brook::codegen {
namespace {

using namespace ir;
using analysis::Atom;
using analysis::Cell;

/// Of a tile's code.
constexpr size_t mostInstructions = 640;
constexpr Atom x = Atom::position(0);
constexpr Atom y = Atom::position(1);

/// The cells that take a vector load.
std::set<Cell> vectorCellsOf(const analysis::Accesses& accesses, std::span<const Point> points) {
    std::set<Cell> cells = cellsOf(accesses, accesses.function().body, points);
    std::erase_if(cells, [](const Cell& cell) { return !cell.has(x); });
    return cells;
}

} // namespace

bool isTransposed(const Cell& cell) {
    return cell.has(x) && !cell.subscripts[0].has(x) && !cell.subscripts[0].has(Atom::Kind::Turn) &&
           cell.walksRowWith(y) && cell.subscripts[0].coefficientOf(y) == analysis::Polynomial(1);
}

LaneTiling::LaneTiling(const Kernel& kernel, int registerBits) {
    const Block& body = kernel.body.body;
    whyOneRow = "its rows share no load";
    if (!contains(body, Op::Gather)) return;
    const bool scatters = contains(body, usesScatterArray);
    if (scatters || countInstructions(body) > 4 * mostInstructions) {
        whyOneRow = scatters ? "it uses a scatter array" : "the kernel is too long to repeat";
        return;
    }
    auto analysis = std::make_shared<analysis::Accesses>(kernel);
    const std::set<Cell> cells = vectorCellsOf(*analysis, points());
    if (cells.empty()) return;
    accesses = std::move(analysis);
    const PointCost cost(*accesses);
    constexpr size_t mostInstructionsPerLoad = 16;
    hasInterior =
        !obstacleToTiles(*accesses) && cost.instructions <= mostInstructionsPerLoad * cells.size();
    if (!Traits(kernel).usesRows) return;
    if (const Instruction* loop = obstacleToTiles(*accesses)) {
        obstacle = loop->location;
        whyOneRow = "this loop is conditional, ends early, or has a count that is not the same at "
                    "every position";
        return;
    }

    size_t transposedWords = 0;
    for (const Cell& cell : cells) {
        if (isTransposed(cell))
            transposedWords =
                std::max(transposedWords, wordsOf(kernel.parameters[cell.parameter].element));
        sharesColumns |= cell.has(Atom::Kind::Turn) && !cell.has(y);
    }
    transposes = transposedWords > 0;
    // A carried value takes two vector registers, and half of them all are left for the rest.
    const size_t mostCarried = registerBits / 64;
    const size_t mostTransposed = registerBits / 32;

    for (rows = transposes ? mostTileRows : sharesColumns ? 8 : 2; rows > 1; rows /= 2) {
        const size_t count = rows;
        if (!transposes && 8 * vectorCellsOf(*accesses, points()).size() > 7 * count * cells.size())
            continue;
        if (cost.instructions * count <= mostInstructions &&
            cost.carriedWords * count <= mostCarried && transposedWords * count <= mostTransposed) {
            hasInterior = true;
            return;
        }
        whyOneRow = "more would need too many registers";
    }
}

std::vector<Point> LaneTiling::points() const {
    std::vector<Point> all;
    for (int row = 0; row < rows; ++row) all.push_back({0, row});
    return all;
}

} // namespace brook::codegen
