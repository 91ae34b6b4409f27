#include "graph/band_sweep.h"

#include "base/options.h"
#include "base/threads/thread_pool.h"
#include "graph/band_plan.h"
#include "graph/sightings.h"

#include <bit>

namespace brook::runtime::graph {
namespace {

/// One band, on one thread.
class Band {
public:
    Band(const Group& group, Device& device, const BandPlan& plan, int64_t band, char* scratch)
        : group_(group), device_(device), plan_(plan), band_(band), scratch_(scratch) {}

    void run() const {
        for (int index = 0; index < std::ssize(group_.members); ++index) {
            if (plan_.computed[index][band_].count() == 0) continue;
            const Member& member = group_.members[index];
            runMember(index);
            for (int output = 0; output < member.node->parameterCount(); ++output)
                if (member.stores(output) && plan_.offsets.contains({index, output}))
                    copyRows(member.node->bindings[output].outputMemory(), memoryOf(index, output),
                             plan_.stored[index][band_], rowBytesOf(*member.node, output));
        }
    }

private:
    static Memory moved(Memory memory, int64_t rows, size_t rowBytes) {
        return std::bit_cast<Memory>(std::bit_cast<uintptr_t>(memory) + rows * rowBytes);
    }

    static void copyRows(Memory to, Memory from, RowRange rows, size_t rowBytes) {
        std::memcpy(moved(to, rows.first, rowBytes), moved(from, rows.first, rowBytes),
                    rows.count() * rowBytes);
    }

    /// Kernels address whole streams, so scratch memory is given the address that row 0 would have.
    Memory memoryOf(int index, int output) const {
        const Node& node = *group_.members[index].node;
        const auto found = plan_.offsets.find({index, output});
        if (found == plan_.offsets.end()) return node.bindings[output].outputMemory();
        return moved(scratch_ + found->second, -plan_.computed[index][band_].first,
                     rowBytesOf(node, output));
    }

    Memory readMemoryOf(const Binding& binding) const {
        return binding.producer()
                   ? memoryOf(group_.indexOf(binding.producer()), binding.read->parameter)
                   : binding.inputMemory();
    }

    void runMember(int index) const {
        Node& node = *group_.members[index].node;
        const RowRange rows = plan_.computed[index][band_];
        Call call(node.kernel, device_);
        node.bindAll(call);
        bool staysInCache = false;
        for (int each = 0; each < node.parameterCount(); ++each) {
            const Binding& binding = node.bindings[each];
            if (!node.parameter(each).isWritten()) {
                if (binding.read) call.bind(each, binding.box, readMemoryOf(binding));
                continue;
            }
            call.bind(each, binding.box, memoryOf(index, each));
            staysInCache |=
                plan_.offsets.contains({index, each}) || group_.lastReaderOf(index, each) > index;
            if (binding.read && node.kernel.layout.oldBufferOf(each) >= 0)
                call.bindOld(each, readMemoryOf(binding));
            else if (binding.read)
                copyRows(call.memory(each), readMemoryOf(binding), rows, rowBytesOf(node, each));
        }
        if (node.blocks) return reduceRows(call, node, rows);
        Space part = node.space();
        part.first[node.rank - 1] = rows.first;
        part.end[node.rank - 1] = rows.end;
        ArgumentBlock block(call, part);
        runOnThisThread(block, staysInCache);
    }

    /// As a call on domains of its streams.
    static void reduceRows(Call& call, const Node& node, RowRange rows) {
        std::pmr::vector<Box> domains(node.parameterCount(), call.arena());
        for (int each = 0; each < node.parameterCount(); ++each) {
            const ir::Parameter& parameter = node.parameter(each);
            Box& domain = domains[each] = node.bindings[each].box;
            if ((!parameter.isElementwise() && !parameter.isWritten()) || rowCountOf(domain) == 1)
                continue;
            domain.first[domain.rank - 1] += rows.first;
            domain.extents[domain.rank - 1] = rows.count();
            call.bind(each, domain, call.memory(each));
        }
        codegen::LaunchHeader blocks = node.blocks.value();
        blocks.results[node.rank - 1] = rows.count();
        blocks.resultCount = codegen::productOf(blocks.results);
        ArgumentBlock block(call, Positions::ofReduction(node.rank, blocks));
        runOnThisThread(block, true);
    }

    const Group& group_;
    Device& device_;
    const BandPlan& plan_;
    int64_t band_;
    char* scratch_;
};

} // namespace

struct BandSweeps::Known {
    Sightings sightings;
    Once planned;
    std::unique_ptr<BandPlan> plan;
};

std::shared_ptr<BandSweeps::Known> BandSweeps::find(const Recipe& recipe) {
    constexpr size_t mostKnown = 256;
    const std::lock_guard lock(mutex_);
    if (known_.size() == mostKnown && !known_.contains(recipe)) known_.clear();
    std::shared_ptr<Known>& known = known_[recipe];
    if (!known) known = std::make_shared<Known>();
    return known;
}

Executor::Result BandSweeps::run(const Group& group, Device& device, Reservations& reservations) {
    const std::shared_ptr<Known> known = find(Wiring(group).recipe());
    if (group.root->followsGather && !fusionOptions().isForced &&
        !known->sightings.areEnough(device))
        return {Outcome::NotYet, "it has not run for long enough to pay for planning"};
    known->planned.run([&] { known->plan = std::make_unique<BandPlan>(group); });
    const BandPlan& plan = *known->plan;
    if (plan.whyNever) return {Outcome::Never, plan.whyNever};

    // A vector's idle lanes may load any element of a stream, and most lie outside the band.
    constexpr size_t pageBytes = 4096;
    size_t margin = pageBytes;
    for (const auto& [output, offset] : plan.offsets) {
        const Node& node = *group.members[output.first].node;
        const size_t bytes = rowCountOf(node) * rowBytesOf(node, output.second);
        margin = std::max(margin, (bytes / pageBytes + 1) * pageBytes);
    }
    const auto scratch = reservations.take(threadCount() * plan.scratchBytes + 2 * margin);
    if (!scratch) return {Outcome::Never, "there is no address space for its bands"};
    group.provideMemory(device);
    runParts(group, device, "bands", plan.bandCount, [&](int64_t band, int thread) {
        Band(group, device, plan, band, scratch.get() + margin + thread * plan.scratchBytes).run();
    });
    return {};
}

} // namespace brook::runtime::graph
