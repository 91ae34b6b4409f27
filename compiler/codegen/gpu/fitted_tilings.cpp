#include "codegen/gpu/fitted_tilings.h"

#include "codegen/gpu/windows.h"
#include "support/environment.h"

#include <cmath>
#include <utility>

namespace brook::gpu {
namespace {

using analysis::AffineAccess;
using analysis::Atom;
using codegen::wordsOf;

constexpr Atom alongX = Atom::position(0);

class TileSearch {
public:
    TileSearch(const ir::Kernel& kernel, const analysis::Accesses& accesses,
               const codegen::KnownCall& call, const Target& target)
        : kernel_(kernel), accesses_(accesses), call_(call), work_(call.work()), target_(target),
          traits_(kernel), cost_(accesses) {
        for (const ir::Parameter& parameter : kernel.parameters) {
            if (!parameter.isElementwise()) continue;
            ++streamCount_;
            (parameter.isWritten() ? outputWords_ : inputWords_) += wordsOf(parameter.element);
        }
        ir::walk(accesses.function().body, [&](const ir::Instruction& each) {
            if (each.op == ir::Op::Gather && !accesses.affineAccessOf(each))
                inputWords_ += wordsOf(kernel.parameters[each.target].element);
        });
    }

    /// The longest run that every thread can move in whole accesses.
    int longestRun() const {
        int run = traits_.run;
        while (work_.rowAlignment % run != 0 || work_.header.first[0] % run != 0) run /= 2;
        return run;
    }

    /// Doubles the tile in whichever direction saves most, for as long as that is worth registers.
    std::optional<Tiling> grow(int run, size_t mostWords) const {
        constexpr double leastGain = 0.93;
        Tiling best{{{{run}, {1}, {1}}}};
        double bestCost = costOf(best, mostWords);
        if (std::isinf(bestCost)) return run > 1 ? grow(run / 2, mostWords) : std::nullopt;
        for (bool hasGrown = true; std::exchange(hasGrown, false);) {
            const double worthwhile = bestCost * leastGain;
            for (const Tiling& larger : doublingsOf(best)) {
                const double cost = costOf(larger, mostWords);
                if (cost >= std::min(worthwhile, bestCost)) continue;
                best = larger;
                bestCost = cost;
                hasGrown = true;
            }
        }
        shapeGroup(best, mostWords);
        return best;
    }

    /// For a 3D stencil. Its tile is as large as `mostWords` allow, but has two rows at most.
    std::optional<Tiling> march(size_t mostWords) const {
        const ir::Block& body = accesses_.function().body;
        if (contains(body, ir::Op::Loop) ||
            !codegen::sharesPlanes(codegen::affineAccessesOf(accesses_, body, Tiling{}.points())))
            return std::nullopt;
        for (int count = 2 * longestRun(); count > 0; count /= 2) {
            const int run = std::min(count, longestRun());
            Tiling tiling{.spreads = {{{run}, {count / run}, {marchDepth}}}, .marches = true};
            tiling.xBits = bitsFor(64 / std::min(run, 4), INT32_MAX);
            while (!suitsShape(tiling) && tiling.spreads[2].run > marchDepth / 4)
                tiling.spreads[2].run /= 2;
            if (!std::isinf(costOf(tiling, mostWords))) return tiling;
        }
        return std::nullopt;
    }

private:
    std::vector<Tiling> doublingsOf(const Tiling& tiling) const {
        std::vector<Tiling> all;
        if (work_.header.spanOf(0) == work_.header.positionCount()) {
            if (tiling.spreads[0].run == 1) all.emplace_back(tiling).spreads[0].repeats *= 2;
        } else {
            for (const int dimension : {1, 2}) all.emplace_back(tiling).spreads[dimension].run *= 2;
        }
        for (Tiling& each : all) shapeGroup(each, 0);
        return all;
    }

    /// A compact group shares more of its neighbours' lines in the L1 cache. A small one wastes
    /// fewer registers where each thread takes many.
    void shapeGroup(Tiling& tiling, size_t words) const {
        constexpr size_t manyWords = 64;
        const bool isLine =
            work_.header.spanOf(0) == work_.header.positionCount() || !traits_.usesRows;
        if (words > manyWords && !tiling.hasFixedShape()) tiling.groupSize = preferredGroupSize / 2;
        const int width = traits_.usesDepth || transposes() ? 64 : 256;
        const int threads = isLine ? tiling.groupSize : std::max(width / tiling.spreads[0].run, 16);
        tiling.xBits = bitsFor(std::min(threads, tiling.groupSize), INT32_MAX);
    }

    bool transposes() const {
        const std::array origin{codegen::Point{}};
        return std::ranges::any_of(
            codegen::affineAccessesOf(accesses_, accesses_.function().body, origin),
            [](const AffineAccess& each) {
                return each.has(alongX) && !each.walksRowWith(alongX);
            });
    }

    bool suitsShape(const Tiling& tiling) const {
        constexpr double mostWaste = 1.2;
        constexpr int64_t threadsForEachProcessor = 1024;
        int64_t threads = work_.header.spanOf(3);
        for (int dimension = 0; dimension < 3; ++dimension)
            threads *= codegen::divideRoundingUp(work_.header.spanOf(dimension),
                                                 tiling.spreads[dimension].count());
        // Tests want their small calls to reach every tiling.
        static const bool ignoresSizes = environmentIfSet(Env::BROOK_DETAIL_CANDIDATE).has_value();
        const int ofThread = tiling.pointsInPlane() * tiling.spreads[2].count();
        return ignoresSizes || ofThread == 1 ||
               (threads >= threadsForEachProcessor * target_.processors / 2 &&
                static_cast<double>(threads * ofThread) <=
                    mostWaste * static_cast<double>(work_.header.positionCount()));
    }

    struct Loads {
        size_t words = 0;
        double cost = 0;
    };

    /// Each costs an instruction, and a pass through the L1 cache for every line that a warp
    /// touches.
    Loads loadsAt(const Tiling& tiling, std::span<const codegen::Point> points) const {
        constexpr double assumedIterations = 16;
        constexpr int linesOfColumn = 16;
        Loads loads;
        const auto add = [&](const AffineAccess& access, int count) {
            const size_t bytes = kernel_.parameters[access.parameter].element.size;
            const double lines = !access.has(alongX) ? 1
                                 : access.walksRowWith(alongX)
                                     ? std::max(static_cast<double>(bytes) *
                                                    std::max(count, tiling.spreads[0].run) / 4,
                                                1.0)
                                     : linesOfColumn;
            loads.cost += (1 + lines) * (access.has(Atom::Kind::Iteration) ? assumedIterations : 1);
            loads.words += codegen::divideRoundingUp(static_cast<int64_t>(bytes) * count, 4);
        };
        std::set<AffineAccess> affine =
            codegen::affineAccessesOf(accesses_, accesses_.function().body, points);
        for (const Window& window : takeWindows(kernel_, tiling, affine, &call_))
            add(window.first, window.count);
        for (const AffineAccess& access : affine) add(access, 1);
        return loads;
    }

    /// For one position. It is infinite if the tiling does not fit.
    double costOf(const Tiling& tiling, size_t mostWords) const {
        // NVRTC takes about a second for so many.
        constexpr size_t mostInstructions = 4800;
        constexpr size_t mostCarried = 64;
        constexpr double costOfThread = 8;
        const size_t count = tiling.pointCount();
        const size_t inPlane = tiling.pointsInPlane();
        if (!suitsShape(tiling) || cost_.instructions * count > mostInstructions ||
            std::max(cost_.carriedWords, outputWords_) * count > std::min(mostCarried, mostWords))
            return HUGE_VAL;
        const std::vector<codegen::Point> points = tiling.points();
        const Loads ofPlane = loadsAt(tiling, std::span(points).first(inPlane));
        if (ofPlane.words + inputWords_ * inPlane > mostWords) return HUGE_VAL;
        const double ofThread =
            (count == inPlane ? ofPlane : loadsAt(tiling, points)).cost + costOfThread;
        return ofThread / static_cast<double>(count) +
               static_cast<double>(inputWords_ + outputWords_) +
               static_cast<double>(streamCount_) / tiling.spreads[0].run;
    }

    const ir::Kernel& kernel_;
    const analysis::Accesses& accesses_;
    const codegen::KnownCall& call_;
    codegen::Work work_;
    const Target& target_;
    codegen::Traits traits_;
    // For one position.
    codegen::PointCost cost_;
    size_t inputWords_ = 0;
    size_t outputWords_ = 0;
    int streamCount_ = 0;
};

} // namespace

std::vector<Tiling> fittedTilings(const ir::Kernel& kernel, const analysis::Accesses& accesses,
                                  const codegen::KnownCall& call, const Target& target) {
    // In 32-bit words that a thread loads at once. They span the occupancies worth trying.
    constexpr size_t few = 40;
    constexpr size_t some = 56;
    constexpr size_t many = 104;
    const TileSearch search(kernel, accesses, call, target);
    const int run = search.longestRun();
    std::vector<Tiling> found;
    if (const auto marching = search.march(many)) found.push_back(*marching);
    for (const auto& tiling : {search.grow(run, many), search.grow(run, few),
                               search.grow(1, run > 1 ? some : few / 2)}) {
        const auto isSame = [&](const Tiling& other) {
            return std::ranges::equal(other.spreads, tiling->spreads, {}, &Spread::count,
                                      &Spread::count) &&
                   other.spreads[0].run == tiling->spreads[0].run;
        };
        if (tiling && std::ranges::none_of(found, isSame)) found.push_back(*tiling);
    }
    return found;
}

} // namespace brook::gpu
