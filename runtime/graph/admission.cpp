#include "graph/admission.h"

#include "base/options.h"
#include "graph/planes.h"
#include "launch/resizing.h"
#include "passes/tile_shape.h"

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

/// Of a map's output, or of a larger input that fusing may keep out of memory.
size_t bytesAtStake(const Call& call, Cells cells) {
    const Cell* output = cells[std::max(call.first(ir::ParameterKind::Output), 0)];
    size_t bytes = output ? output->bytes() : SIZE_MAX;
    for (int index = 0; index < call.parameterCount(); ++index)
        if (const Cell* cell = cells[index];
            cell && cell->isWhole(*call.box(index)) && cell->value->state == Value::State::Pending)
            bytes = std::max(bytes, cell->bytes());
    return bytes;
}

bool mayGainFromTiles(const Call& call, size_t bytes) {
    const Device& device = call.device();
    const bool isLarge = bytes >= (device.hasCompiler() ? smallOnGpu : smallOnCpu);
    return (isLarge && (device.isGpu() || !device.hasCompiler()) && !suitsPlanes(call)) ||
           fusionOptions().isForced;
}

} // namespace

const analysis::Stencil* findStencil(Call& call, int rank, const codegen::LaunchHeader& header) {
    const Device& device = call.device();
    Profile& profile = call.kernel().profile;
    if (rank > analysis::mostTiledRank || !profile.stencils()) return nullptr;

    std::vector<bool> hasShape(call.parameterCount());
    for (int index = 0; index < call.parameterCount(); ++index) {
        const Box* box = call.box(index);
        if (!box) continue;
        const ir::Parameter& parameter = call.parameter(index);
        hasShape[index] = box->rank == rank && box->extents == header.end &&
                          (parameter.isElementwise() || parameter.rank == rank);
        if (parameter.isElementwise() && device.hasCompiler() &&
            (box->rank != rank || shiftOfInput(*box, rank, header.end) != 0))
            return nullptr;
    }
    if (const analysis::Stencil* common = profile.stencils()->ofAnyCall()) return common;
    const ArgumentBlock block(call, {rank, header, header.end}, false);
    const analysis::Stencil* stencil = profile.stencils()->find(rank, block.work(), hasShape);
    // Only tiles give a kernel with loops a reason to wait.
    return stencil && (!profile.costs().whyAlone || stencil->readsNeighbours()) ? stencil : nullptr;
}

bool onlyRepeats(const Extents& input, const Extents& positions) {
    return std::ranges::equal(
        input, positions, [](int32_t own, int32_t wanted) { return own == wanted || own == 1; });
}

const analysis::Stencil* stencilOf(Call& call, Cells cells, const Space& space) {
    if (call.first(ir::ParameterKind::Output) < 0 || !space.isWhole() || space.isEmpty())
        return nullptr;
    return mayGainFromTiles(call, bytesAtStake(call, cells))
               ? findStencil(call, space.rank, {space.first, space.end})
               : nullptr;
}

const analysis::Stencil* stencilOf(Call& call, const codegen::LaunchHeader& blocks) {
    const int input = call.largestInput();
    const Box& all = *call.box(input);
    const bool hasRuns = all.extents[0] % passes::shortestTiledRun == 0 ||
                         call.kernel().profile.costs().joinsInAnyOrder;
    if (!call.device().hasCompiler() || blocks.resultCount > 1 || !hasRuns) return nullptr;
    codegen::LaunchHeader header = blocks;
    header.end = all.extents;
    return mayGainFromTiles(call, all.count() * call.parameter(input).element.size)
               ? findStencil(call, all.rank, header)
               : nullptr;
}

bool isWorthHolding(const Call& reduction, Cells cells) {
    const Device& device = reduction.device();
    const int input = reduction.largestInput();
    const int result = reduction.kernel().ir.resultParameter();
    const size_t bytes = reduction.box(input)->count() * cells[input]->elementBytes;
    const bool pays = bytes >= smallOnGpu && (device.isGpu() || !device.hasCompiler());
    return (pays || fusionOptions().isForced) && cells[result]->isWhole(*reduction.box(result)) &&
           std::ranges::none_of(cells, [](const Cell* cell) { return cell && cell->isPinned; }) &&
           !reduction.kernel().profile.costs().whyAlone;
}

const char* Admission::whyNot(Call& call, Cells cells, const Space& space) {
    auto& profile = call.kernel().profile;
    const bool isOnCpu = call.device().fusionMethod() == FusionMethod::SmallBlocks;
    const size_t atStake = bytesAtStake(call, cells);
    const auto isBelow = [&](size_t bytes) { return atStake < bytes && !fusionOptions().isForced; };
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
        why && !suitsPlanes(call) && !stencilOf(call, cells, space))
        return why;
    if (isOnCpu && profile.costs().transposes) return "a transpose needs blocks of its own";
    if (isOnCpu && profile.costs().hasTiles && isBelow(smallForTiles))
        return "its tiles are faster while its streams fit the cache";
    if (!space.isWhole() || space.isEmpty()) return "it leaves positions out";
    for (int index = 0; index < call.parameterCount(); ++index) {
        const Cell* cell = cells[index];
        if (cell && cell->isPinned) return "one of its streams is a temporary of the library";
        if (cell && call.parameter(index).isWritten() && !cell->isWhole(*call.box(index)))
            return "it writes to a domain";
    }
    return nullptr;
}

} // namespace brook::runtime::graph
