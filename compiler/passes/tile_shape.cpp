#include "passes/tile_shape.h"

#include "analysis/free_joins.h"

#include <algorithm>
#include <numeric>

namespace brook::passes {
namespace {

using namespace ir;

/// For all the cells of a thread. More would spill registers, or take too long to compile.
/// Swept on an H200.
constexpr int mostLiveWords = 96;
constexpr int mostWordsOfLongColumn = 64;
constexpr int64_t mostInstructions = 8000;

/// The most 32-bit words that one position keeps from one stage to a later one.
int liveWordsOf(const StencilChain& chain) {
    struct Life {
        int first, last, words;
    };
    std::map<std::pair<int, int>, Life> lives;
    for (int index = 0; const auto& [stencil, links] : chain.stages) {
        for (size_t parameter = 0; parameter < links.size(); ++parameter) {
            const Parameter& declared = stencil->kernel.parameters[parameter];
            const Link& link = links[parameter];
            if (link.source < 0 || declared.kind == ParameterKind::Constant) continue;
            const Life born{link.stage < 0 ? index : link.stage, index,
                            static_cast<int>(declared.element.size + 3) / 4};
            lives.try_emplace({link.stage, link.source}, born).first->second.last = index;
        }
        ++index;
    }
    int most = 0;
    for (int index = 0; index < std::ssize(chain.stages); ++index) {
        int words = 0;
        for (const auto& [value, life] : lives)
            words += life.first <= index && index <= life.last ? life.words : 0;
        most = std::max(most, words);
    }
    return most;
}

/// Of one position. Stages share the arrays of each type.
int sharedBytesOf(const StencilChain& chain) {
    std::map<Scalar, int> most;
    for (const StencilChain::Stage& stage : chain.stages) {
        std::map<Scalar, int> counts;
        for (const StageField& field : exchangedBy(stage)) ++counts[typeOf(chain, field)];
        for (const auto& [type, count] : counts) most[type] = std::max(most[type], count);
    }
    int bytes = 0;
    for (const auto& [type, count] : most) bytes += count * static_cast<int>(sizeOf(type));
    return bytes;
}

/// Gives false if the partial results would be too many, or their values too large for a group.
bool addReduction(TileShape& shape, const StencilChain& chain, int sharedBytes) {
    const Kernel& kernel = chain.stages.back().stencil->kernel;
    constexpr int longestRun = 64;
    int64_t values = shape.groupSize();
    if (analysis::freeJoinsOf(kernel).empty()) {
        shape.run = std::gcd(std::gcd(chain.extents[0], shape.spanOf(0)), longestRun);
        shape.partialCount =
            int64_t{chain.extents[0] / shape.run} * chain.extents[1] * chain.extents[2];
        values *= shape.cells;
    } else {
        shape.run = longestRun;
        shape.partialCount = shape.tileCount * (shape.groupSize() / shape.run);
    }
    const Element partial =
        packedElement(kernel.parameters[kernel.resultParameter()].element.valueTypes());
    return shape.partialCount <= INT32_MAX &&
           (values + values / shape.run) * partial.size <= sharedBytes;
}

std::optional<TileShape> fitted(const StencilChain& chain, const Halo& halo, int width, int threads,
                                int cells) {
    TileShape shape{.rank = chain.rank, .threads = {width, threads / width, 1}, .cells = cells};
    for (int dimension = 0; dimension < chain.rank; ++dimension) {
        int& useful = shape.useful[dimension] =
            shape.spanOf(dimension) - halo.widthAlong(dimension);
        // Then tiles of floats write whole sectors.
        if (dimension == 0 && width >= 64) useful -= useful % 8;
        if (useful <= 0 || chain.extents[dimension] > INT32_MAX / 2) return std::nullopt;
        shape.tileCount *= (chain.extents[dimension] - 1) / useful + 1;
    }
    return shape.tileCount * threads <= INT32_MAX ? std::optional(shape) : std::nullopt;
}

} // namespace

std::set<StageField> exchangedBy(const StencilChain::Stage& stage) {
    std::set<Value> used;
    walk(stage.stencil->kernel.body.body,
         [&](const Instruction& each) { used.insert(each.operands.begin(), each.operands.end()); });
    const auto isOwn = [](const analysis::Offsets& each) {
        return each.low == 0 && each.high == 0;
    };
    std::set<StageField> fields;
    for (const auto& [gather, neighbourhood] : stage.stencil->gathers) {
        const Link& link = stage.links[gather->target];
        if (link.stage < 0 || std::ranges::all_of(neighbourhood, isOwn)) continue;
        for (int field = 0; field < std::ssize(gather->results); ++field)
            if (used.contains(gather->results[field]))
                fields.insert({link.stage, link.source, field});
    }
    return fields;
}

Scalar typeOf(const StencilChain& chain, const StageField& field) {
    const Kernel& kernel = chain.stages[field.stage].stencil->kernel;
    return kernel.parameters[field.parameter].element.valueTypes()[field.field];
}

int TileShape::paddingOf(const Halos& halos) const {
    int padding = 0;
    for (int dimension = 0; dimension < rank; ++dimension)
        padding +=
            std::max(-halos.reach[dimension].low, halos.reach[dimension].high) * pitchOf(dimension);
    return padding;
}

std::optional<TileShape> tileShapeOf(const StencilChain& chain, const GroupLimits& limits) {
    const Halos halos(chain);
    const int words = liveWordsOf(chain);
    const int bytes = sharedBytesOf(chain);
    int64_t instructions = 0;
    for (const StencilChain::Stage& stage : chain.stages)
        instructions += stage.stencil->instructions;

    // With no halo, a larger tile saves nothing, and fewer of them would share a processor.
    const bool reduces = chain.stages.back().stencil->kernel.isReduction();
    std::optional<TileShape> best;
    for (int cells = reduces ? std::min(limits.cells, 16) : limits.cells; cells >= 2 && !best;
         cells /= 2) {
        if (cells * words > (cells > 16 ? mostWordsOfLongColumn : mostLiveWords) ||
            cells * instructions > mostInstructions)
            continue;
        const int widest = chain.rank == 1 ? limits.threads : std::min(limits.threads, 128);
        for (int width = widest; width >= (chain.rank == 1 ? widest : 32); width /= 2) {
            auto shape = fitted(chain, halos.widest, width, limits.threads, cells);
            if (shape && (!reduces || addReduction(*shape, chain, limits.sharedBytes)) &&
                (limits.threads * cells + 2 * shape->paddingOf(halos)) * bytes <=
                    limits.sharedBytes &&
                (!best || shape->tileCount < best->tileCount))
                best = shape;
        }
    }
    // Each thread gets the registers that its cells need: 128, 80 or 64.
    if (best) {
        const int threads = best->cells > 16 ? 512 : best->cells == 16 ? 768 : 1024;
        best->residentGroups = (threads - 1) / limits.threads + 1;
    }
    return best;
}

} // namespace brook::passes
