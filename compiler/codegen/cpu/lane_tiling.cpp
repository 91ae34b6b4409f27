#include "codegen/cpu/lane_tiling.h"

#include "codegen/cpu/border_tests.h"

#include <algorithm>

namespace brook::codegen {
namespace {

using namespace ir;
using analysis::AffineAccess;
using analysis::Atom;

/// The most instructions in a tile's code. More rows share more loads, but take longer to compile.
constexpr size_t mostInstructions = 640;
constexpr Atom x = Atom::position(0);
constexpr Atom y = Atom::position(1);

/// The affine accesses that take a vector load.
std::set<AffineAccess> vectorAccessesOf(const analysis::Accesses& accesses,
                                        std::span<const Point> points) {
    std::set<AffineAccess> affine = affineAccessesOf(accesses, accesses.function().body, points);
    std::erase_if(affine, [](const AffineAccess& access) { return !access.has(x); });
    return affine;
}

} // namespace

bool isTransposed(const AffineAccess& access) {
    return access.has(x) && !access.subscripts[0].has(x) &&
           !access.subscripts[0].has(Atom::Kind::Iteration) && access.walksRowWith(y) &&
           access.subscripts[0].coefficientOf(y) == analysis::Polynomial(1);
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
    auto [analysis, needs] = accessesForTiles(kernel);
    const std::set<AffineAccess> affine = vectorAccessesOf(*analysis, points());
    const bool wraps = std::ranges::any_of(cpu::borderTestsOf(*analysis), &cpu::BorderTest::wraps);
    if (affine.empty() && !wraps) return;
    accesses = std::move(analysis);
    assumptions = std::move(needs);
    sharesPlanes = codegen::sharesPlanes(affine);
    skipsElements = std::ranges::any_of(affine, [](const AffineAccess& access) {
        return access.subscripts[0].coefficientOf(x).constantTerm() > 1;
    });
    const PointCost cost(*accesses);
    constexpr size_t mostInstructionsPerLoad = 16;
    hasInterior = !obstacleToTiles(*accesses) &&
                  (wraps || cost.instructions <= mostInstructionsPerLoad * affine.size());
    if (!Traits(kernel).usesRows || affine.empty()) return;
    if (const Instruction* loop = obstacleToTiles(*accesses)) {
        obstacle = loop->location;
        whyOneRow = "this loop is conditional, ends early, or has a count that is not the same at "
                    "every position";
        return;
    }

    size_t transposedWords = 0;
    for (const AffineAccess& access : affine) {
        if (isTransposed(access))
            transposedWords =
                std::max(transposedWords, wordsOf(kernel.parameters[access.parameter].element));
        sharesColumns |= access.has(Atom::Kind::Iteration) && !access.has(y);
    }
    transposes = transposedWords > 0;
    // Two rows in one page of memory confuse the prefetcher, so they must at least share loads.
    // Those under a condition do not.
    const Block& top = accesses->function().body;
    const auto isConditional = [](const Instruction& each) {
        return (each.op == Op::If || each.op == Op::Scope) && !contains(each.blocks[0], Op::Loop) &&
               std::ranges::any_of(each.blocks,
                                   [](const Block& arm) { return contains(arm, Op::Gather); });
    };
    if (!transposes && !sharesColumns && (sharesPlanes || std::ranges::any_of(top, isConditional)))
        return;
    // A carried value takes two vector registers, and half of the registers are left for the rest.
    const size_t mostCarried = registerBits / 64;
    const size_t mostTransposed = registerBits / 32;

    for (rows = transposes ? mostTileRows : sharesColumns ? 8 : 2; rows > 1; rows /= 2) {
        const size_t count = rows;
        if (!transposes &&
            8 * vectorAccessesOf(*accesses, points()).size() > 7 * count * affine.size())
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
