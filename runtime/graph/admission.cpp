#include "graph/admission.h"

#include "base/options.h"
#include "graph/planes.h"

namespace brook::runtime::graph {
namespace {

// These sizes suit the benchmark's chains, on the machines that docs/performance.md names.

/// Below this, an output stays in the CPU's cache.
constexpr size_t smallOnCpu = size_t{1} << 20;
/// Below this, a stencil on the CPU gains more from its tiles than from fusing.
constexpr size_t smallForTiles = size_t{8} << 20;

// Holding a small call in vain costs a share of its time. A kernel that keeps running alone is
// tried again only in the first calls of each round, as are all others, so that chains can form.
constexpr unsigned mostTimesAlone = 8;
constexpr unsigned callsInRound = 2048;
constexpr unsigned trialsInRound = 64;

} // namespace

bool onlyRepeats(const Extents& input, const Extents& positions) {
    return std::ranges::equal(
        input, positions, [](int32_t own, int32_t wanted) { return own == wanted || own == 1; });
}

const analysis::Stencil* stencilOf(Call& call, const Space& space) {
    const Device& device = call.device();
    Profile& profile = call.kernel().profile;
    const int output = call.first(ir::ParameterKind::Output);
    if (output < 0 || space.rank > analysis::mostTiledRank || !space.isWhole() || space.isEmpty())
        return nullptr;
    const bool isLarge = call.box(output)->count() * call.parameter(output).element.size >=
                         static_cast<int64_t>(device.hasCompiler() ? smallOnGpu : smallOnCpu);
    const bool pays = isLarge && (device.isGpu() || !device.hasCompiler()) && !suitsPlanes(call);
    if ((!pays && !fusionOptions().isForced) || !profile.stencils()) return nullptr;

    std::vector<bool> hasShape(call.parameterCount());
    for (int index = 0; index < call.parameterCount(); ++index) {
        const Box* box = call.box(index);
        if (!box) continue;
        const ir::Parameter& parameter = call.parameter(index);
        hasShape[index] = box->rank == space.rank && box->extents == space.extents &&
                          (parameter.isElementwise() || parameter.rank == space.rank);
        if (parameter.isElementwise() && device.hasCompiler() &&
            (box->rank != space.rank || !onlyRepeats(box->extents, space.extents)))
            return nullptr;
    }
    if (const analysis::Stencil* common = profile.stencils()->ofAnyCall()) return common;
    const ArgumentBlock block(call, space.rank, {space.first, space.end}, space.extents, false);
    const analysis::Stencil* stencil = profile.stencils()->find(space.rank, block.work(), hasShape);
    // Only tiles give a kernel with loops a reason to wait.
    return stencil && (!profile.costs().whyAlone || stencil->readsNeighbours()) ? stencil : nullptr;
}

const char* Admission::whyNot(Call& call, Cells cells, const Space& space) {
    auto& profile = call.kernel().profile;
    const bool isOnCpu = call.device().fusionMethod() == FusionMethod::SmallBlocks;
    const Cell* output = cells[std::max(call.first(ir::ParameterKind::Output), 0)];
    const auto isBelow = [&](size_t bytes) {
        return output && output->bytes() < bytes && !fusionOptions().isForced;
    };
    const auto awaitsRows = [](const Cell* cell) {
        return cell && cell->value->state == Value::State::Pending && cell->value->followsReduction;
    };
    if (isBelow(isOnCpu ? smallOnCpu : smallOnGpu) && std::ranges::none_of(cells, awaitsRows)) {
        if (isOnCpu) return "its streams are small enough for the cache";
        const unsigned number = smallCalls_;
        smallCalls_.store(number + 1, std::memory_order_relaxed);
        if (profile.timesAlone >= mostTimesAlone && number % callsInRound >= trialsInRound)
            return "it is small, and its last calls ran alone";
    }
    if (const char* why = profile.costs().whyAlone;
        why && !suitsPlanes(call) && !stencilOf(call, space))
        return why;
    if (isOnCpu && profile.costs().transposes) return "a transpose needs blocks of its own";
    if (isOnCpu && profile.costs().hasTiles && isBelow(smallForTiles))
        return "its tiles are faster while its streams fit the cache";
    if (!space.isWhole() || space.isEmpty()) return "it leaves positions out";
    for (int index = 0; index < call.parameterCount(); ++index) {
        const Cell* cell = cells[index];
        if (cell && cell->isPinned) return "other code can reach one of its streams";
        if (cell && call.parameter(index).isWritten() && !cell->isWhole(*call.box(index)))
            return "it writes to a domain";
    }
    return nullptr;
}

} // namespace brook::runtime::graph
