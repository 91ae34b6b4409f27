#include "graph/band_plan.h"

#include "analysis/subscript_values.h"
#include "base/options.h"
#include "base/threads/thread_pool.h"
#include "graph/parts.h"

namespace brook::runtime::graph {
namespace {

/// Of computing the rows that neighbouring bands share: what thicker bands try to reach, and what
/// is never worth it.
constexpr double wantedRepeats = 1.15;
constexpr double mostRepeats = 1.5;
/// Beyond this, the threads' scratch memory would not stay in any cache.
constexpr size_t mostScratchBytes = 8 << 20;

/// Those that run on this device.
RowRange ownRowsOf(const Node& node) {
    const Positions own = node.positions();
    return {own.header.first[own.rank - 1], own.end()[own.rank - 1]};
}

class BandPlanner {
public:
    BandPlanner(const Group& group, BandPlan& plan) : group_(group), plan_(plan) {
        for (const Member& member : group.members)
            fewestRows_ = std::min(fewestRows_, std::max(ownRowsOf(*member.node).count(), 1));
    }

    void run() {
        for (const Member& member : group_.members)
            if (!findGatheredRows(*member.node)) {
                plan_.whyNever = "some rows gather from places that depend on more than the row";
                return;
            }
        cut(1);
        size_t largestInput = 0;
        for (const Member& member : group_.members)
            for (const Binding& binding : member.node->bindings)
                if (binding.read && !binding.producer())
                    largestInput = std::max(largestInput, binding.read->bytes());
        largestInput = largestInput / rowCountOf(*group_.root) * ownRowsOf(*group_.root).count();
        const auto fitting =
            static_cast<int64_t>(plan_.scratchBytes + largestInput) / scratchBytesOfCore() + 1;
        // Tests get thin bands, so that small streams have many edges.
        if (fusionOptions().isForced) return cut(std::max<int64_t>(fitting, fewestRows_ / 3));
        const int64_t fewest = 4 * int64_t{threadCount()};
        cut(std::max(fitting, fewest));
        while (repeats() > wantedRepeats && plan_.bandCount >= 2 * fewest) cut(plan_.bandCount / 2);
        if (plan_.bandCount < fewest || plan_.scratchBytes > mostScratchBytes)
            plan_.whyNever = "its rows are too few or too long for bands that fit the cache";
        else if (repeats() > mostRepeats)
            plan_.whyNever = "neighbouring bands would compute too many of the same rows";
    }

private:
    bool findGatheredRows(const Node& node) {
        std::map<int, std::vector<RowRange>> rows;
        for (int index = 0; index < node.parameterCount(); ++index)
            if (node.bindings[index].producer() && !node.parameter(index).isElementwise())
                rows[index].resize(rowCountOf(node));
        for (int row = 0; !rows.empty() && row < rowCountOf(node); ++row)
            for (const auto& [gather, subscript] :
                 analysis::subscriptsAt(node.stencil->kernel, node.rank - 1, row, row)) {
                if (!rows.contains(gather->target)) continue;
                if (!subscript) return false;
                const auto read = static_cast<int32_t>(
                    std::clamp<int64_t>(subscript->first.asInteger(), 0,
                                        rowCountOf(node.bindings[gather->target].box) - 1));
                rows[gather->target][row].include({read, read + 1});
            }
        gathered_[&node] = std::move(rows);
        return true;
    }

    RowRange rowsReadBy(const Node& node, int parameter, RowRange own) const {
        RowRange read;
        if (own.count() == 0) return read;
        if (node.parameter(parameter).isElementwise()) {
            const auto resized = [&](int64_t row) {
                return static_cast<int32_t>(row * rowCountOf(node.bindings[parameter].box) /
                                            rowCountOf(node));
            };
            return {resized(own.first), resized(own.end - 1) + 1};
        }
        for (const RowRange each :
             std::span(gathered_.at(&node).at(parameter)).subspan(own.first, own.count()))
            read.include(each);
        return read;
    }

    /// Bands end where a row of the smallest member does.
    void cut(int64_t wanted) {
        constexpr int64_t mostBands = 1 << 14;
        const auto count =
            static_cast<int>(std::clamp<int64_t>(std::min(wanted, mostBands), 1, fewestRows_));
        plan_.bandCount = count;
        plan_.stored.assign(group_.members.size(), std::vector<RowRange>(count));
        for (size_t index = 0; index < group_.members.size(); ++index) {
            const RowRange own = ownRowsOf(*group_.members[index].node);
            const auto startOf = [&](int64_t band) {
                return static_cast<int32_t>(own.first +
                                            band * fewestRows_ / count * own.count() / fewestRows_);
            };
            for (int band = 0; group_.members[index].storedBits != 0 && band < count; ++band)
                plan_.stored[index][band] = {startOf(band), startOf(band + 1)};
        }
        plan_.computed = plan_.stored;
        for (size_t index = group_.members.size(); index-- > 0;) {
            const Node& node = *group_.members[index].node;
            for (int parameter = 0; parameter < node.parameterCount(); ++parameter)
                if (const int producer = group_.indexOf(node.bindings[parameter].producer());
                    producer >= 0)
                    for (int band = 0; band < count; ++band)
                        plan_.computed[producer][band].include(
                            rowsReadBy(node, parameter, plan_.computed[index][band]));
        }
        placeOutputs();
    }

    void placeOutputs() {
        struct Slot {
            int lastReader = 0;
            size_t bytes = 0;
            std::vector<std::pair<int, int>> outputs{};
        };
        std::vector<Slot> slots;
        for (int index = 0; index < std::ssize(group_.members); ++index) {
            const Member& member = group_.members[index];
            const int32_t rows =
                std::ranges::max(plan_.computed[index], {}, &RowRange::count).count();
            for (int output = 0; output < member.node->parameterCount(); ++output) {
                if (!member.node->parameter(output).isWritten() ||
                    (member.stores(output) && plan_.computed[index] == plan_.stored[index]))
                    continue;
                auto slot = std::ranges::find_if(
                    slots, [&](const Slot& each) { return each.lastReader < index; });
                if (slot == slots.end()) slot = slots.emplace(slot);
                slot->lastReader = group_.lastReaderOf(index, output);
                slot->bytes = std::max(slot->bytes, rows * rowBytesOf(*member.node, output));
                slot->outputs.emplace_back(index, output);
            }
        }
        plan_.offsets.clear();
        plan_.scratchBytes = 0;
        for (const Slot& slot : slots) {
            constexpr size_t lineBytes = 64;
            for (const auto& output : slot.outputs) plan_.offsets[output] = plan_.scratchBytes;
            plan_.scratchBytes += (slot.bytes / lineBytes + 1) * lineBytes;
        }
    }

    /// The work of all bands, against that of running each member once.
    double repeats() const {
        double once = 0;
        double all = 0;
        for (size_t index = 0; index < group_.members.size(); ++index) {
            const Node& node = *group_.members[index].node;
            const auto cost = static_cast<double>(node.positionCount() * node.kernel.traits.cost);
            once += cost * ownRowsOf(node).count() / rowCountOf(node);
            for (const RowRange rows : plan_.computed[index])
                all += cost * rows.count() / rowCountOf(node);
        }
        return all / once;
    }

    const Group& group_;
    BandPlan& plan_;
    int32_t fewestRows_ = INT32_MAX;
    /// By node, parameter and row.
    std::map<const Node*, std::map<int, std::vector<RowRange>>> gathered_;
};

} // namespace

void RowRange::include(RowRange other) {
    if (other.count() == 0) return;
    *this = count() == 0 ? other : RowRange{std::min(first, other.first), std::max(end, other.end)};
}

BandPlan::BandPlan(const Group& group) { BandPlanner(group, *this).run(); }

size_t rowBytesOf(const Node& node, int parameter) {
    const Box& box = node.bindings[parameter].box;
    return box.count() / rowCountOf(box) * node.parameter(parameter).element.size;
}

} // namespace brook::runtime::graph
