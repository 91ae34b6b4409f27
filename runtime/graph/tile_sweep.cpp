#include "graph/tile_sweep.h"

#include "base/options.h"
#include "device/cpu/cpu_code.h"

#include <bit>

namespace brook::runtime::graph {
namespace {

using codegen::divideRoundingUp;
using passes::Halo;
using passes::Halos;
using passes::StencilChain;

/// Rows of scratch start at multiples of this, as do the rows of tiles.
constexpr int alignedElements = 16;

/// Gives each output that is not written straight to its stream a slot of scratch memory.
struct Slots {
    Slots(const StencilChain& chain, const Halos& halos) {
        std::vector<int> lastReaders;
        for (int index = 0; index < std::ssize(chain.stages); ++index) {
            const auto& [stencil, links] = chain.stages[index];
            for (int output = 0; output < std::ssize(links); ++output) {
                const ir::Parameter& parameter = stencil->kernel.parameters[output];
                if (!parameter.isWritten()) continue;
                elementBytes = std::max<int64_t>(elementBytes, parameter.element.size);
                if (links[output].target >= 0 && halos.ofStage[index] == Halo{}) continue;
                auto free =
                    std::ranges::find_if(lastReaders, [&](int last) { return last < index; });
                if (free == lastReaders.end()) free = lastReaders.emplace(free);
                *free = lastReaderOf(chain, index, output);
                ofOutput[{index, output}] = static_cast<int>(free - lastReaders.begin());
            }
        }
        count = std::max<int64_t>(std::ssize(lastReaders), 1);
    }

    static int lastReaderOf(const StencilChain& chain, int stage, int output) {
        for (int index = static_cast<int>(chain.stages.size()) - 1; index > stage; --index)
            for (const passes::Link& link : chain.stages[index].links)
                if (link.stage == stage && link.source == output) return index;
        return stage;
    }

    std::map<std::pair<int, int>, int> ofOutput; ///< By stage and parameter.
    int64_t count = 0;
    int64_t elementBytes = 1; ///< Of the largest output.
};

/// The extents of a tile, such that all the slots take half of a core's second cache.
std::optional<Extents> tileOf(const StencilChain& chain, const Halo& halo, const Slots& slots,
                              const codegen::LaunchHeader& box) {
    // Tests get small tiles, so that small streams have many edges.
    const bool isForced = fusionOptions().isForced;
    int64_t room = isForced ? 2048 : scratchBytesOfCore() / (slots.count * slots.elementBytes);
    // Memory is fastest in long rows.
    const int64_t longestRow = isForced ? 32 : (chain.rank == 2 ? 4096 : 2048) / slots.elementBytes;
    Extents tile{1, 1, 1, 1};
    int64_t tileCount = 1;
    for (int dimension = 0; dimension < chain.rank; ++dimension) {
        const int64_t extent = box.spanOf(dimension);
        const int width = halo.widthAlong(dimension);
        const bool isLast = dimension == chain.rank - 1;
        int64_t most = isLast           ? room - width
                       : dimension == 0 ? std::max<int64_t>(longestRow, alignedElements)
                                        : std::llround(std::sqrt(room)) - width;
        if (most <= 0) return std::nullopt;
        int64_t count = divideRoundingUp(extent, most);
        if (isLast && !isForced)
            count = std::max(count, divideRoundingUp(4 * int64_t{threadCount()}, tileCount));
        most = divideRoundingUp(extent, count);
        if (dimension == 0) most = divideRoundingUp(most, alignedElements) * alignedElements;
        tile[dimension] = static_cast<int32_t>(std::min(most, extent));
        tileCount *= count;
        room /= most + width;
    }
    return tile;
}

/// Where a stream's elements are while a tile runs. Kernels address whole streams, so a slot is
/// given the address that its element 0 would have.
struct TileView {
    const Box* box = nullptr;
    char* memory = nullptr;
    size_t elementBytes = 0;

    char* addressOf(const Extents& position) const {
        int64_t element = box->offset();
        for (int dimension = 0; dimension < box->rank; ++dimension)
            element += position[dimension] * box->strides[dimension];
        return std::bit_cast<char*>(std::bit_cast<uintptr_t>(memory) + element * elementBytes);
    }
};

void copyPart(const TileView& to, const TileView& from, const Space& part) {
    for (int z = part.first[2]; z < part.end[2]; ++z)
        for (int y = part.first[1]; y < part.end[1]; ++y)
            std::memcpy(to.addressOf({part.first[0], y, z}), from.addressOf({part.first[0], y, z}),
                        (part.end[0] - part.first[0]) * to.elementBytes);
}

class TileSweep {
public:
    TileSweep(const Group& group, Device& device)
        : group_(group), device_(device), chain_(Wiring(group).chain()), halos_(chain_),
          slots_(chain_, halos_), own_(group.root->positions().header),
          tile_(tileOf(chain_, halos_.widest, slots_, own_).value_or(Extents{})),
          whole_(group.root->space()) {}

    bool run(Reservations& reservations) {
        if (tile_ == Extents{}) return false;
        Extents counts{1, 1, 1, 1};
        Extents widest{1, 1, 1, 1};
        for (int dimension = 0; dimension < chain_.rank; ++dimension) {
            const int32_t extent = chain_.extents[dimension];
            counts[dimension] =
                static_cast<int32_t>(divideRoundingUp(own_.spanOf(dimension), tile_[dimension]));
            const int64_t span = int64_t{tile_[dimension]} + halos_.widest.widthAlong(dimension) +
                                 (dimension == 0 ? alignedElements : 0);
            widest[dimension] = static_cast<int32_t>(
                halos_.wraps(dimension) ? extent : std::min<int64_t>(span, extent));
        }
        const size_t threadBytes = slots_.count * slotBytesOf(widest);
        // A vector's idle lanes may load any element of a stream, and most lie outside its slot.
        const size_t margin = slotBytesOf(whole_.extents);
        const auto scratch = reservations.take(threadCount() * threadBytes + 2 * margin);
        if (!scratch) return false;

        group_.provideMemory(device_);
        runParts(group_, device_, "tiles with halos", codegen::productOf(counts),
                 [&](int64_t number, int thread) {
                     runTile(positionIn(counts, number),
                             scratch.get() + margin + thread * threadBytes);
                 });
        return true;
    }

private:
    /// An odd count of cache lines spreads a column over the cache's sets.
    static Box slotOf(int rank, Extents window) {
        window[0] = static_cast<int32_t>(std::min<int64_t>(
            (divideRoundingUp(window[0], alignedElements) | 1) * alignedElements, INT32_MAX));
        return Box::dense(rank, window);
    }
    size_t slotBytesOf(const Extents& window) const {
        constexpr int64_t lineBytes = 64;
        const int64_t bytes = slotOf(chain_.rank, window).count() * slots_.elementBytes;
        return divideRoundingUp(bytes, lineBytes) * lineBytes;
    }

    /// The tile with this halo. Where the halo wraps around, that is several boxes.
    std::vector<Space> partsOf(const Space& tile, const Halo& halo) const {
        std::vector<Space> parts{tile};
        for (int dimension = 0; dimension < chain_.rank; ++dimension) {
            const int64_t extent = chain_.extents[dimension];
            const int64_t first = int64_t{tile.first[dimension]} - halo.before[dimension];
            const int64_t end = int64_t{tile.end[dimension]} + halo.after[dimension];
            const auto setRange = [&](Space& part, int64_t from, int64_t to) {
                part.first[dimension] = static_cast<int32_t>(std::max<int64_t>(from, 0));
                part.end[dimension] = static_cast<int32_t>(std::min(to, extent));
            };
            const bool wraps = halos_.wraps(dimension) && (first < 0 || end > extent);
            for (size_t index = parts.size(); index-- > 0;) {
                if (wraps && end - first >= extent) {
                    setRange(parts[index], 0, extent);
                    continue;
                }
                setRange(parts[index], first, end);
                const int64_t turn = first < 0 ? extent : -extent;
                if (wraps)
                    setRange(parts.emplace_back(Space(parts[index])), first + turn, end + turn);
            }
        }
        return parts;
    }

    void runTile(const Extents& number, char* scratch) const {
        Space tile = whole_;
        for (int dimension = 0; dimension < chain_.rank; ++dimension) {
            tile.first[dimension] = own_.first[dimension] + number[dimension] * tile_[dimension];
            tile.end[dimension] =
                tile.first[dimension] +
                std::min(tile_[dimension], own_.end[dimension] - tile.first[dimension]);
        }
        Extents corner = tile.first;
        Extents window = tile.end;
        for (const Space& part : partsOf(tile, halos_.widest))
            for (int dimension = 0; dimension < chain_.rank; ++dimension) {
                corner[dimension] = std::min(corner[dimension], part.first[dimension]);
                window[dimension] = std::max(window[dimension], part.end[dimension]);
            }
        corner[0] -= corner[0] % alignedElements;
        for (int dimension = 0; dimension < chain_.rank; ++dimension)
            window[dimension] -= corner[dimension];
        Box slot = slotOf(chain_.rank, window);
        slot.extents = whole_.extents;
        const size_t slotBytes = slotBytesOf(window);

        const auto viewOf = [&](int stage, int output) {
            const auto found = slots_.ofOutput.find({stage, output});
            TileView view = streamOf(stage, output);
            if (found == slots_.ofOutput.end()) return view;
            view = {&slot, scratch + found->second * slotBytes, view.elementBytes};
            view.memory = view.addressOf({-corner[0], -corner[1], -corner[2]});
            return view;
        };
        for (int stage = 0; stage < std::ssize(chain_.stages); ++stage) {
            for (const Space& part : partsOf(tile, halos_.ofStage[stage]))
                runStage(stage, part, viewOf);
            const Member& member = group_.members[stage];
            for (int output = 0; output < member.node->parameterCount(); ++output)
                if (member.stores(output) && slots_.ofOutput.contains({stage, output}))
                    copyPart(streamOf(stage, output), viewOf(stage, output), tile);
        }
    }

    TileView streamOf(int stage, int output) const {
        const Operand operand{group_.members[stage].node, output};
        return {&operand.binding().box, static_cast<char*>(operand.memory()),
                operand.element().size};
    }

    template <typename ViewOf>
    void runStage(int stage, const Space& part, const ViewOf& viewOf) const {
        Node& node = *group_.members[stage].node;
        Call call(node.kernel, device_);
        node.bindAll(call);
        bool staysInCache = halos_.ofStage[stage] != Halo{};
        for (int index = 0; index < node.parameterCount(); ++index) {
            const Binding& binding = node.bindings[index];
            const passes::Link& link = chain_.stages[stage].links[index];
            std::optional<TileView> read;
            if (link.stage >= 0) read = viewOf(link.stage, link.source);
            if (!node.parameter(index).isWritten()) {
                if (read) call.bind(index, *read->box, read->memory);
                continue;
            }
            const TileView written = viewOf(stage, index);
            call.bind(index, *written.box, written.memory);
            staysInCache |= link.target < 0 || Slots::lastReaderOf(chain_, stage, index) > stage;
            if (!binding.read) continue;
            if (!read)
                read = {&binding.box, static_cast<char*>(binding.inputMemory()),
                        written.elementBytes};
            if (node.kernel.layout.oldBufferOf(index) >= 0 && read->box == written.box)
                call.bindOld(index, read->memory);
            else
                copyPart(written, *read, part);
        }
        ArgumentBlock block(call, part);
        runOnThisThread(block, staysInCache);
    }

    const Group& group_;
    Device& device_;
    StencilChain chain_;
    Halos halos_;
    Slots slots_;
    codegen::LaunchHeader own_; ///< The box that runs.
    Extents tile_;              ///< Zero if none fits.
    Space whole_;
};

} // namespace

std::optional<double> repeatsInSweepOf(const StencilChain& chain) {
    const Halos halos(chain);
    const auto [x, y, z] = chain.extents;
    const std::optional<Extents> tile =
        tileOf(chain, halos.widest, Slots(chain, halos), {.end = {x, y, z, 1}});
    if (!tile) return std::nullopt;
    double sum = 0;
    for (const Halo& halo : halos.ofStage) {
        double repeats = 1;
        for (int dimension = 0; dimension < chain.rank; ++dimension) {
            if ((*tile)[dimension] == chain.extents[dimension]) continue;
            int width = halo.widthAlong(dimension);
            // A halo at a row's other end runs by itself, and takes whole vectors however thin.
            if (dimension == 0 && width > 0 && halos.wraps(0)) width += 2 * alignedElements;
            repeats *= 1 + static_cast<double>(width) / (*tile)[dimension];
        }
        sum += repeats;
    }
    return sum / static_cast<double>(halos.ofStage.size());
}

bool sweepTiles(const Group& group, Device& device, Reservations& reservations) {
    return TileSweep(group, device).run(reservations);
}

} // namespace brook::runtime::graph
