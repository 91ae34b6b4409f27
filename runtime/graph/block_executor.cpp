#include "graph/executor.h"

#include "device/cpu/cpu_code.h"
#include "device/cpu/tasks.h"
#include "graph/band_sweep.h"
#include "launch/launch.h"

#include <bit>

namespace brook::runtime::graph {
namespace {

/// Of one temporary. Two of them and the lines of the streams fit the first cache.
constexpr int64_t blockBytes = 8192;
/// Of what a reduction reads in one step, which should fit the second cache.
constexpr int64_t mostStepBytes = 1 << 20;

/// Where a stream's elements are while the group runs.
struct Place {
    enum Kind : uint8_t { Whole, OfBlock, OfStep };
    Kind kind = Whole;
    Memory memory = nullptr; ///< Of a whole stream.
    size_t offset = 0;       ///< In a thread's scratch memory.
    size_t elementBytes = 0;
};

/// What a thread has in hand. Kernels address whole streams, so a temporary is given the address
/// that its element 0 would have.
struct Cursor {
    char* scratch = nullptr;
    int64_t step = 0;
    int64_t block = 0;

    char* addressOf(const Place& place, int64_t element = 0) const {
        const int64_t first = place.kind == Place::Whole    ? 0
                              : place.kind == Place::OfStep ? step
                                                            : block;
        const auto start = std::bit_cast<uintptr_t>(
            place.kind == Place::Whole ? place.memory : scratch + place.offset);
        return std::bit_cast<char*>(start + (element - first) * place.elementBytes);
    }
};

struct Stage {
    detail::CpuEntry entry = nullptr;
    size_t stackBytes = 0;
    std::vector<std::byte> arguments;
    std::vector<Place> buffers;
    /// The old values of outputs, and where the kernel expects them.
    std::vector<std::pair<Place, Place>> copies{};

    Stage(ArgumentBlock& block, const codegen::Launch& launch)
        : entry(static_cast<const CpuCode&>(block.code()).entryOf(launch.variant)),
          stackBytes(static_cast<const CpuCode&>(block.code()).stackBytes()) {
        const std::span<const std::byte> bytes = block.bytesFor(launch);
        arguments.assign(bytes.begin(), bytes.end());
        for (Memory memory : block.buffers()) buffers.push_back({.memory = memory});
    }

    void run(const Cursor& cursor, int64_t begin, int64_t end) const {
        for (const auto& [from, to] : copies)
            std::memcpy(cursor.addressOf(to, begin), cursor.addressOf(from, begin),
                        (end - begin) * to.elementBytes);
        std::array<Memory, codegen::mostBuffers>
            addresses; // NOLINT(*-member-init): filled as far as it is read
        for (size_t index = 0; index < buffers.size(); ++index)
            addresses[index] = cursor.addressOf(buffers[index]);
        entry(arguments.data(), addresses.data(), begin, end);
    }
};

/// A member that is a reduction.
struct Reduction {
    Reduction(Node& given, Device& device)
        : node(given), call(node.kernel, device),
          block((node.bindAll(call), call), node.positions()) {
        const codegen::TaskPlanner& planner = static_cast<const CpuCode&>(block.code()).planner();
        const codegen::Launch first =
            planner.planReductionPass(planner.choose(block.work()), block.work());
        sweep = planner.sweepOf(first);
        stepCount = first.grid[0] / sweep.itemsInStep;
    }

    Node& node;
    Call call;
    ArgumentBlock block;
    codegen::Sweep sweep;
    int64_t stepCount = 0;
    std::optional<Stage> stage; ///< Its first.

    int64_t itemAt(int64_t position) const { return sweep.stepAt(position) * sweep.itemsInStep; }
};

class BlockSweep {
public:
    BlockSweep(const Group& group, Device& device) : group_(group), device_(device) {
        for (const Member& member : group.members) {
            cost_ += member.node->kernel.traits.cost;
            for (int index = 0; index < member.node->parameterCount(); ++index)
                if (const ir::Parameter& parameter = member.node->parameter(index);
                    parameter.kind == ir::ParameterKind::Output)
                    elementBytes_ = std::max<int64_t>(elementBytes_, parameter.element.size);
        }
        blockLength_ = std::max<int64_t>(std::bit_floor<uint64_t>(blockBytes / elementBytes_),
                                         codegen::wholeVectors);
    }

    Executor::Result run() {
        group_.provideMemory(device_);
        const Positions own = group_.root->positions();
        Box corner = Box::dense(own.rank, own.extents);
        corner.first = own.header.first;
        origin_ = corner.offset() + own.header.start;
        if (!group_.isReduction()) {
            const int64_t count = own.header.positionCount();
            sweep_ = {1, blockLength_, codegen::divideRoundingUp(count, blockLength_), count};
            addMaps();
            runSteps(sweep_.stepsInBand);
            return {};
        }
        for (const Member& member : group_.members)
            if (member.node->blocks) reductions_.emplace_back(*member.node, device_);
        const Reduction& leader = *std::ranges::max_element(
            reductions_, {}, [](const Reduction& each) { return each.sweep.positionsInStep; });
        sweep_ = leader.sweep;
        if (sweep_.positionsInStep * elementBytes_ > mostStepBytes)
            return {Outcome::Never, "the blocks that it reduces are too far apart for the cache"};
        for (const Reduction& each : reductions_)
            if (!each.sweep.endsStepsWith(sweep_))
                return {Outcome::Never, "its reductions go through the stream in different ways"};
        addMaps();
        reduceFrom(reductions_.begin(), leader.stepCount);
        return {};
    }

private:
    observe::Work describe() const {
        observe::Work work = group_.describe();
        work.label.schedule = "small blocks";
        return work;
    }

    /// The first stages of all the reductions run together, once each has its memory.
    void reduceFrom(std::list<Reduction>::iterator next, int64_t stepCount) {
        if (next == reductions_.end()) return runSteps(stepCount);
        next->block.describeAs([&] { return describe(); });
        launchReduction(next->block, [&](const codegen::Launch& launch) {
            connectInputs(next->stage.emplace(next->block, launch), next->node);
            reduceFrom(std::next(next), stepCount);
        });
    }

    int64_t stepsAtOnce() const {
        return std::max<int64_t>(blockLength_ / sweep_.positionsInStep, 1);
    }

    void addMaps() {
        for (int index = 0; index < std::ssize(group_.members); ++index)
            if (!group_.members[index].node->blocks) addMap(index);
    }

    void addMap(int index) {
        Node& node = *group_.members[index].node;
        Call call(node.kernel, device_);
        node.bindAll(call);
        ArgumentBlock block(call, node.space());
        const auto& code = static_cast<const CpuCode&>(block.code());
        Stage& stage = maps_.emplace_back(block, code.planner().planRanges(block.work()));
        connectInputs(stage, node);

        for (int output = 0; output < call.parameterCount(); ++output) {
            if (!call.parameter(output).isWritten()) continue;
            const Binding& binding = node.bindings[output];
            const Place place = placeOutput(index, output);
            stage.buffers[node.kernel.layout.bufferOf(output)] = place;
            places_[binding.written.get()] = place;
            const bool isElsewhere = binding.read && binding.read.get() != binding.donor;
            if (const int old = node.kernel.layout.oldBufferOf(output); old >= 0)
                stage.buffers[old] = isElsewhere ? placeOf(*binding.read) : place;
            else if (isElsewhere)
                stage.copies.emplace_back(placeOf(*binding.read), place);
        }
    }

    void connectInputs(Stage& stage, const Node& node) const {
        for (int index = 0; index < node.parameterCount(); ++index)
            if (const Binding& binding = node.bindings[index]; binding.producer())
                stage.buffers[node.kernel.layout.bufferOf(index)] = placeOf(*binding.read);
    }

    Place placeOf(const Value& input) const {
        return input.producer ? places_.at(&input)
                              : Place{Place::Whole, input.buffer.memory(), 0, input.elementBytes};
    }

    Place placeOutput(int index, int output) {
        const Member& member = group_.members[index];
        const Binding& binding = member.node->bindings[output];
        const size_t bytes = member.node->parameter(output).element.size;
        if (member.stores(output)) return {Place::Whole, binding.outputMemory(), 0, bytes};
        const int last = group_.lastReaderOf(index, output);
        const auto reduces = [&](const Reduction& each) {
            return each.node.reads(*binding.written);
        };
        if (binding.written && std::ranges::any_of(reductions_, reduces))
            return {Place::OfStep, nullptr, reserve(stepsAtOnce() * sweep_.positionsInStep), bytes};
        auto slot =
            std::ranges::find_if(slots_, [&](const Slot& each) { return each.lastReader < index; });
        if (slot == slots_.end()) slot = slots_.insert(slot, {reserve(blockLength_)});
        slot->lastReader = last;
        return {Place::OfBlock, nullptr, slot->offset, bytes};
    }

    size_t reserve(int64_t elements) {
        constexpr int64_t lineBytes = 64;
        const int64_t lines = codegen::divideRoundingUp(elements * elementBytes_, lineBytes);
        return std::exchange(scratchBytes_, scratchBytes_ + lines * lineBytes);
    }

    void runSteps(int64_t stepCount) {
        const Buffer scratch = device_.pool().take(threadCount() * scratchBytes_);
        const int64_t together = stepsAtOnce();
        size_t stackBytes = 0;
        for (const Reduction& each : reductions_)
            stackBytes = std::max(stackBytes, each.stage.value().stackBytes);
        for (const Stage& map : maps_) stackBytes = std::max(stackBytes, map.stackBytes);
        device_.countLaunch();
        const observe::Span span(device_, [&] { return describe(); });
        share(true, {stepCount, cost_ * sweep_.positionsInStep, together, stackBytes},
              [&](int64_t begin, int64_t end, int thread) {
                  const DefaultArithmetic arithmetic;
                  Cursor cursor{static_cast<char*>(scratch.memory()) + thread * scratchBytes_};
                  for (int64_t step = begin; step < end; step += together) {
                      const int64_t next = std::min(step + together, end);
                      const int64_t last = origin_ + sweep_.firstPositionOf(next);
                      cursor.step = origin_ + sweep_.firstPositionOf(step);
                      for (cursor.block = cursor.step; cursor.block < last;
                           cursor.block += blockLength_)
                          for (const Stage& map : maps_)
                              map.run(cursor, cursor.block,
                                      std::min(cursor.block + blockLength_, last));
                      for (const Reduction& each : reductions_)
                          each.stage.value().run(cursor, each.itemAt(cursor.step - origin_),
                                                 each.itemAt(last - origin_));
                  }
              });
    }

    struct Slot {
        size_t offset = 0;
        int lastReader = 0;
    };

    const Group& group_;
    Device& device_;
    int64_t cost_ = 0;
    int64_t elementBytes_ = 1; ///< Of the largest output.
    int64_t blockLength_ = 0;
    int64_t origin_ = 0; ///< The number of the first position that runs.
    codegen::Sweep sweep_;
    std::vector<Stage> maps_;
    std::list<Reduction> reductions_;
    std::map<const Value*, Place> places_;
    std::vector<Slot> slots_;
    size_t scratchBytes_ = 0;
};

class BlockExecutor final : public Executor {
public:
    explicit BlockExecutor(Device& device) : device_(device) {}

    Result run(const Group& group) override {
        if (group.isPlain()) return BlockSweep(group, device_).run();
        if (group.form == Form::Bands) return bands_.run(group, device_, reservations_);
        if (sweepTiles(group, device_, reservations_)) return {};
        return {Outcome::Never, "there is no address space for its tiles"};
    }
    std::optional<double> repeatsOf(const passes::StencilChain& chain) const override {
        return repeatsInSweepOf(chain);
    }

private:
    Device& device_;
    Reservations reservations_;
    BandSweeps bands_;
};

} // namespace

std::unique_ptr<Executor> makeBlockExecutor(Device& device) {
    return std::make_unique<BlockExecutor>(device);
}

} // namespace brook::runtime::graph
