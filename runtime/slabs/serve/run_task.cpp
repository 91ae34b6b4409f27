#include "slabs/serve/run_task.h"

#include "graph/admission.h"
#include "launch/copy_box.h"
#include "launch/launch.h"

#include <list>

namespace brook::runtime::slabs {
namespace {

class TaskRunner {
public:
    TaskRunner(const Task& task, Worker& worker, std::span<LoadedKernel* const> kernels)
        : task_(task), worker_(worker), device_(worker.device()), kernels_(kernels),
          memories_(task.values.size()) {
        for (const Stage& stage : task.stages) {
            if (!stage.shape.isReduction() || task.runs.empty()) continue;
            const LoadedKernel& kernel = *kernels[stage.kernel];
            const size_t bytes = stage.shape.blocks().resultCount * kernel.traits.partialBytes;
            partials_.push_back({device_.pool().take(bytes), bytes});
            memories_[stage.operands[kernel.ir.resultParameter()].written] =
                partials_.back().buffer.memory();
        }
        for (size_t index = 0; index < memories_.size(); ++index)
            if (!memories_[index]) memories_[index] = worker.memoryOf(task.values[index].block);
    }

    void run() {
        if (task_.runs.empty()) return runStages();
        Rows next = worker_.rowsOf(task_.partials);
        for (const Run& run : task_.runs) {
            run_ = run;
            runStages();
            for (const Partials& each : partials_) {
                device_.copy(next, {each.buffer.memory()}, each.bytes, 1);
                next.offset += each.bytes;
            }
        }
    }

private:
    struct Partials {
        Buffer buffer;
        size_t bytes;
    };

    void runStages() {
        // One kernel would give the partial results of all its reductions as one element.
        const bool mixesPartials = partials_.size() > 1 && device_.hasCompiler();
        if (task_.fusion.isWanted && !mixesPartials && runFused()) return;
        for (const Stage& stage : task_.stages) {
            if (run_ && stage.shape.isReduction()) {
                runAlone(stage, stage.share.own);
                continue;
            }
            for (const Region& region :
                 run_&& stage.role.followsRoot
                     ? regionsBetween(stage.shape.extents, run_->start, run_->start + run_->length)
                     : stage.share.regions)
                runAlone(stage, region);
        }
    }

    Positions positionsOf(const Stage& stage, const Region& region) const {
        const CallShape& shape = stage.shape;
        if (!shape.isReduction())
            return {shape.rank,
                    {.first = region.first, .end = region.end, .start = stage.share.firstGroup},
                    shape.extents};
        codegen::LaunchHeader header = shape.blocks();
        if (run_) {
            header.start = run_->start;
            header.length = run_->length;
            header.keepsPartials = 1;
            return {shape.rank, header, shape.extents};
        }
        header.first = region.first;
        for (int dimension = 0; dimension < ir::maxRank; ++dimension)
            header.results[dimension] =
                (region.end[dimension] - region.first[dimension]) / shape.block[dimension];
        header.resultCount = codegen::productOf(header.results);
        return {shape.rank, header, shape.extents};
    }

    void runAlone(const Stage& stage, const Region& region) {
        LoadedKernel& kernel = *kernels_[stage.kernel];
        Call call(kernel, device_);
        bindStage(call, stage, task_.values, memories_);
        for (int index = 0; const auto& [read, written, constant] : stage.operands) {
            const int parameter = index++;
            if (read < 0 || written < 0 || read == written) continue;
            const Value& old = task_.values[read];
            const Value& output = task_.values[written];
            if (old.box == output.box && memories_[read] == memories_[written]) continue;
            if (old.box == output.box && kernel.layout.oldBufferOf(parameter) >= 0)
                call.bindOld(parameter, memories_[read]);
            else
                copyBox(device_, old.elementBytes, {memories_[written], partOf(output.box, region)},
                        {memories_[read], partOf(old.box, region)});
        }
        launchCall(call, positionsOf(stage, region));
    }

    /// Gives false if the stages have yet to run.
    bool runFused() {
        std::vector<std::shared_ptr<graph::Value>> values;
        for (size_t index = 0; const Value& each : task_.values) {
            values.push_back(std::make_shared<graph::Value>(each.elementBytes, each.box.count()));
            values.back()->buffer = Buffer::borrowing(memories_[index++]);
            values.back()->state = graph::Value::State::Ready;
        }
        std::list<graph::Node> nodes;
        graph::Group group{.members = {}, .form = task_.fusion.form};
        if (group.form == graph::Form::Rows) group.rows = task_.fusion.rows;
        for (const Stage& stage : task_.stages) {
            graph::Node& node =
                nodes.emplace_back(*kernels_[stage.kernel], stage.shape.rank, stage.shape.extents);
            if (!fillIn(node, stage, values)) return false;
            const Role& role = stage.role;
            group.members.push_back({&node, role.gatherRank, role.repeats, role.storedBits,
                                     role.isSibling, role.isPlaced});
        }
        group.root = group.members[task_.fusion.root].node;
        return worker_.executor().run(group).outcome == graph::Outcome::Ran;
    }

    bool fillIn(graph::Node& node, const Stage& stage,
                std::span<const std::shared_ptr<graph::Value>> values) const {
        if (stage.shape.isReduction()) node.blocks = stage.shape.blocks();
        node.slab = positionsOf(stage, stage.share.own);
        const auto constants = std::as_bytes(std::span(stage.constants));
        node.constants.assign(constants.begin(), constants.end());
        for (int index = 0; index < node.parameterCount(); ++index) {
            const auto& [read, written, constant] = stage.operands[index];
            graph::Binding& binding = node.bindings[index];
            binding.constant = constant;
            binding.isShared = true; // So it is never laid out in planes.
            if (read >= 0) {
                binding.box = task_.values[read].box;
                binding.read = values[read];
                ++binding.read->readers;
                const graph::Node* producer = binding.producer();
                node.followsGather |=
                    producer && (producer->followsGather || !node.parameter(index).isElementwise());
            }
            if (written < 0) continue;
            binding.box = task_.values[written].box;
            node.produce(index, values[written]);
            if (read >= 0 && !binding.producer() && memories_[read] == memories_[written])
                binding.donor = binding.read.get();
        }
        if (!stage.role.hasStencil) return true;
        Call call(node.kernel, device_);
        node.bindAll(call);
        node.stencil = graph::findStencil(call, node.rank, {.end = node.extents});
        return node.stencil != nullptr;
    }

    const Task& task_;
    Worker& worker_;
    Device& device_;
    std::span<LoadedKernel* const> kernels_;
    std::vector<Memory> memories_; ///< By value.
    std::vector<Partials> partials_;
    std::optional<Run> run_;
};

} // namespace

void runTask(const Task& task, Worker& worker, std::span<LoadedKernel* const> kernels) {
    TaskRunner(task, worker, kernels).run();
}

void bindStage(Call& call, const Stage& stage, std::span<const Value> values,
               std::span<const Memory> memories) {
    for (int index = 0; const auto& [read, written, constant] : stage.operands) {
        if (const int value = written >= 0 ? written : read; value >= 0)
            call.bind(index, values[value].box, memories[value]);
        else
            call.bindConstant(index, &stage.constants[constant]);
        ++index;
    }
}

} // namespace brook::runtime::slabs
