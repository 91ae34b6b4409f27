#include "codegen/gpu/tiling.h"

#include "codegen/common/guards.h"
#include "codegen/gpu/fitted_tilings.h"

#include <bit>

namespace brook::gpu {
namespace {

using namespace ir;
using analysis::AffineAccess;
using analysis::Atom;
using codegen::wordsOf;

/// The most instructions in a tile's code. Past this, compiling takes long and the instruction
/// cache misses.
constexpr size_t mostInstructions = 2560;
/// The scalars that a thread may load at once, and those that it may carry through a loop. Larger
/// tiles share more loads, but take more registers, so that fewer threads are resident.
constexpr size_t mostLoaded = 80;
constexpr size_t mostCarried = 64;
/// The least shared memory that OpenCL promises a group.
constexpr int sharedBytes = 32 << 10;

constexpr int groupBits = std::countr_zero(unsigned{preferredGroupSize});

constexpr Atom x = Atom::position(0);
constexpr Atom y = Atom::position(1);

std::vector<Stage> stagesOf(const analysis::Accesses& accesses, const Instruction& loop,
                            bool usesRows) {
    if (contains(loop.blocks[0], Op::Loop)) return {};
    const Atom iteration = Atom::iteration(loop.target);
    std::vector<Stage> stages;
    for (const AffineAccess& access :
         codegen::affineAccessesOf(accesses, loop.blocks[0], std::array{codegen::Point{}})) {
        if (!access.has(iteration) || (access.has(x) && access.has(y))) continue;
        // Either threads share each element, or staging turns their strided loads into whole rows.
        const bool isShared = usesRows || !access.has(x);
        if (isShared || (access.walksRowWith(iteration) && !access.walksRowWith(x)))
            stages.push_back({access, access.has(x) ? 0 : access.has(y) ? 1 : -1});
    }
    return stages;
}

class Chooser {
public:
    Chooser(const Kernel& kernel, const analysis::Accesses& accesses)
        : kernel_(kernel), traits_(kernel), accesses_(accesses), cost_(accesses) {
        walk(accesses.function().body, [&](const Instruction& instruction) { note(instruction); });
        for (const Parameter& parameter : kernel.parameters) {
            if (!parameter.isElementwise()) continue;
            elementWords_ += wordsOf(parameter.element);
            largestElement_ = std::max(largestElement_, parameter.element.size);
        }
    }

    const std::map<int, std::vector<Stage>>& stagedLoops() const { return stagedLoops_; }
    bool hasWork() const { return gatherCount_ > 0 || (!hasLoop_ && elementWords_ > 0); }

    /// A gather in a loop or under a condition, which a tile can neither share nor load ahead. With
    /// one position a thread it runs faster, since that drops clamps. Null if there is none.
    const Instruction* loneGatherIn(const Block& block, int loopsAround = 0, bool isNested = false,
                                    const std::set<AffineAccess>& unshared = {}) const {
        for (const Instruction& each : block) {
            if (each.op == Op::Gather && isNested) {
                const AffineAccess* access = accesses_.affineAccessOf(each);
                if (!access || unshared.contains(*access)) return &each;
            }
            const bool isLoop = each.op == Op::Loop;
            for (const Block& inner : each.blocks)
                if (const Instruction* found =
                        loneGatherIn(inner, loopsAround + isLoop, true,
                                     isLoop ? unsharedIn(each, loopsAround > 0) : unshared))
                    return found;
        }
        return nullptr;
    }

    std::vector<Tiling> choose() const {
        std::vector<Tiling> chosen;
        for (const std::vector<Tiling>& candidates : stagedLoops_.empty() ? plain() : staged())
            for (const Tiling& tiling : candidates) {
                if (!fits(tiling) || (tiling.pointCount() == 1 && !tiling.stages())) continue;
                if (!chosen.empty() && tiling.stages() &&
                    tiling.pointCount() >= chosen[0].pointCount())
                    continue;
                chosen.push_back(tiling);
                break;
            }
        return chosen;
    }

    /// For a known call: a staged tile of twice the usual size, if the kernel is as light as a
    /// matrix product.
    std::optional<Tiling> large(const codegen::LaunchHeader& box) const {
        if (stagedLoops_.size() != 1 || !traits_.usesRows) return std::nullopt;
        // Of the four shapes that were tried on an H100, two small groups on each processor won.
        const Tiling tiling{{{{4, 2}, {4, 4}}}, groupBits / 2, sharedBytes, preferredGroupSize / 2};
        const bool isLight =
            cost_.carriedWords == 1 && cost_.instructions * tiling.pointCount() <= mostInstructions;
        if (!isLight || box.spanOf(0) < tiling.span(0) || box.spanOf(1) < tiling.span(1) ||
            iterationsInStage(kernel_, stagedLoops_.begin()->second, tiling) == 0)
            return std::nullopt;
        return tiling;
    }

private:
    /// For each variant, from the most positions to the fewest.
    using Candidates = std::vector<std::vector<Tiling>>;

    void note(const Instruction& instruction) {
        if (instruction.op == Op::Loop) {
            hasLoop_ = true;
            if (auto stages = stagesOf(accesses_, instruction, traits_.usesRows); !stages.empty())
                stagedLoops_[instruction.target] = std::move(stages);
        }
        if (instruction.op != Op::Gather) return;
        ++gatherCount_;
        const AffineAccess* access = accesses_.affineAccessOf(instruction);
        if (!access) {
            irregularWords_ += wordsOf(kernel_.parameters[instruction.target].element);
            return;
        }

        isTransposed_ |= access->has(x) && access->walksRowWith(y) && !access->walksRowWith(x);
    }

    /// What moves with an innermost loop, and is shared by neither a group nor a thread's rows.
    std::set<AffineAccess> unsharedIn(const Instruction& loop, bool isInLoop) const {
        if (contains(loop.blocks[0], Op::Loop)) return {};
        const std::vector<Stage> stages = stagesOf(accesses_, loop, traits_.usesRows);
        std::set<AffineAccess> accesses =
            codegen::affineAccessesOf(accesses_, loop.blocks[0], std::array{codegen::Point{}});
        std::erase_if(accesses, [&, all = accesses](const AffineAccess& access) {
            const bool isStaged = std::ranges::count(stages, access, &Stage::access) > 0;
            if (!access.has(Atom::iteration(loop.target))) return true;
            // An inner loop over `a[i][x + k]` takes a filter's taps, which are too few to stage.
            if (isInLoop && access.walksRowWith(x) &&
                access.subscripts[0].has(Atom::iteration(loop.target)))
                return false;
            if (traits_.usesRows)
                return isStaged || all.contains(access.moved(0, 1)) ||
                       all.contains(access.moved(0, -1));
            // In `a[x * step + k]`, a short step would make staging a waste.
            return isStaged && !(access.subscripts.size() == 1 && access.has(x));
        });
        return accesses;
    }

    bool fits(const Tiling& tiling) const {
        const size_t points = tiling.pointCount();
        if (points > 1 && (cost_.instructions * points > mostInstructions ||
                           cost_.carriedWords * points > mostCarried))
            return false;
        if (tiling.stages())
            return std::ranges::all_of(stagedLoops_, [&](const auto& loop) {
                return iterationsInStage(kernel_, loop.second, tiling) > 0;
            });
        const size_t gathered = gatheredWords(tiling);
        // A large tile pays for its registers only by sharing loads: a 25-point stencil in 3D,
        // whose tile saves a quarter of them, took over twice as long as with no tile on an H200.
        if (gathered > mostLoaded / 2 && 3 * gathered > 2 * points * gatheredWords(Tiling{}))
            return false;
        return gathered + (elementWords_ + irregularWords_) * points / 2 <= mostLoaded;
    }

    size_t gatheredWords(const Tiling& tiling) const {
        size_t words = 0;
        for (const AffineAccess& access :
             codegen::affineAccessesOf(accesses_, accesses_.function().body, tiling.points()))
            words += wordsOf(kernel_.parameters[access.parameter].element);
        return words;
    }

    /// The first variant moves whole accesses, and so needs aligned rows. The second does not. The
    /// shapes were swept against the GPU benchmarks, whose card is an H100.
    Candidates plain() const {
        const bool hasRows = traits_.usesRows && gatherCount_ > 0;
        std::vector<Tiling> aligned;
        std::vector<Tiling> unaligned;
        // Four float3 would move as three accesses that each use half of every sector.
        const bool widens = irregularWords_ == 0 && !hasLoop_ && largestElement_ != 12;
        for (int run = traits_.run; run > 1 && widens; run /= 2)
            for (int rows = hasRows ? 4 : 1; rows >= (hasRows && run > 4 ? 4 : 1); rows /= 2)
                aligned.push_back({{{{run}, {rows}}}, isTransposed_ ? 4 : hasRows ? 6 : groupBits});
        for (int count = hasRows ? 8 : 4; count > 1; count /= 2) {
            if (isTransposed_)
                unaligned.push_back({{{{1, count / 2}, {2}}}, 4});
            else if (hasRows)
                unaligned.push_back({{{{1}, {count}}}, groupBits});
            else if (gatherCount_ > 0 || traits_.run > 4)
                unaligned.push_back({{{{1, count}, {1}}}, groupBits});
        }
        return {aligned, unaligned};
    }

    /// The second variant is for calls too small to fill a device with the first.
    Candidates staged() const {
        const int bytes = sharedBytes / static_cast<int>(stagedLoops_.size());
        const auto square = [&](Spread spread) {
            return Tiling{{spread, spread}, groupBits / 2, bytes};
        };
        const auto line = [&](int repeats) {
            return Tiling{{{{1, repeats}, {1}}}, groupBits, bytes};
        };
        if (!traits_.usesRows) return {{line(2), line(1)}, {line(1)}};
        return {{square({4, 2}), square({4}), square({2}), square({1})},
                {square({2}), square({1})}};
    }

    const Kernel& kernel_;
    codegen::Traits traits_;
    const analysis::Accesses& accesses_;

    std::map<int, std::vector<Stage>> stagedLoops_;
    int gatherCount_ = 0;
    bool hasLoop_ = false;
    bool isTransposed_ = false;
    uint32_t largestElement_ = 0; ///< Of the `<>` streams.
    // For one position.
    codegen::PointCost cost_;
    size_t elementWords_ = 0;
    size_t irregularWords_ = 0;
};

} // namespace

std::vector<codegen::Point> Tiling::points() const {
    const auto offset = [&](int dimension, int index) {
        const int run = spreads[dimension].run;
        return index / run * run * threadsAlong(dimension) + index % run;
    };
    std::vector<codegen::Point> all;
    for (int plane = 0; plane < planesAtOnce(); ++plane)
        for (int row = 0; row < spreads[1].count(); ++row)
            for (int column = 0; column < spreads[0].count(); ++column)
                all.push_back({offset(0, column), offset(1, row), plane});
    return all;
}

int bytesOfIteration(const Kernel& kernel, std::span<const Stage> stages, const Tiling& tiling) {
    int words = 0;
    for (const Stage& stage : stages) {
        const int span = stage.axis < 0 ? 1 : tiling.span(stage.axis);
        words += (span > 1 ? span + mostStagePadding : 1) *
                 static_cast<int>(wordsOf(kernel.parameters[stage.access.parameter].element));
    }
    return 4 * words;
}

int iterationsInStage(const Kernel& kernel, std::span<const Stage> stages, const Tiling& tiling) {
    constexpr int fewestIterations = 4;
    // What a thread fetches ahead: more hides latency, but takes registers. Swept against the GPU
    // benchmarks, whose card is an H100.
    const int mostWordsInFlight = tiling.isLarge() ? 16 : 8;
    const int bytes = bytesOfIteration(kernel, stages, tiling);
    int words = 0;
    for (const Stage& stage : stages)
        words += (stage.axis < 0 ? 1 : tiling.span(stage.axis)) *
                 static_cast<int>(wordsOf(kernel.parameters[stage.access.parameter].element));

    const int iterations =
        std::min({tiling.stageBytes / bytes, preferredGroupSize,
                  std::max(mostWordsInFlight * tiling.groupSize / words, fewestIterations)});
    return iterations < fewestIterations
               ? 0
               : static_cast<int>(std::bit_floor(static_cast<unsigned>(iterations)));
}

TilePlan::TilePlan(const Kernel& kernel, const Target& target, const codegen::KnownCall* known) {
    if (kernel.isReduction() || kernel.groupSize > 0) return;
    if (countInstructions(kernel.body.body) > mostInstructions) {
        whyNone = "the kernel is too long to repeat";
        return;
    }
    std::tie(accesses, assumptions) = codegen::accessesForTiles(kernel);
    if (known && !codegen::GuardCheck(codegen::guardsOf(*accesses, kernel)).holdsFor(known->work()))
        std::tie(accesses, assumptions) =
            codegen::accessesForTiles(kernel, /*floatsMayBeWhole=*/false);
    const Chooser chooser(kernel, *accesses);
    stages = chooser.stagedLoops();
    if (const Instruction* found = codegen::obstacleToTiles(*accesses)) {
        obstacle = found->location;
        whyNone = found->op == Op::Loop ? "this loop is conditional, ends early, or has a count "
                                          "that is not the same at every position"
                                        : "it uses a scatter array";
    } else if (target.groupSize != preferredGroupSize) {
        whyNone = "the device's groups are too small";
    } else if (!chooser.hasWork()) {
        whyNone = "its speed is that of its loops";
    } else if (const Instruction* lone =
                   known ? nullptr : chooser.loneGatherIn(accesses->function().body)) {
        obstacle = lone->location;
        whyNone = "neighbouring positions share no load of this gather";
    } else {
        if (!known || !stages.empty()) tilings = chooser.choose();
        if (const auto large = known ? chooser.large(known->work().header) : std::nullopt)
            tilings.insert(tilings.begin(), *large);
        if (known)
            std::ranges::copy(fittedTilings(kernel, *accesses, *known, target),
                              std::back_inserter(tilings));
        if (tilings.empty()) whyNone = "more would need too many registers, or widen no access";
    }
}

} // namespace brook::gpu
