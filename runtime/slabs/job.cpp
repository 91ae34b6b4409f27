#include "slabs/job.h"

#include "graph/admission.h"

namespace brook::runtime::slabs {
namespace {

using ir::ParameterKind;

/// Old programs count their loops in floats, which only unrolling sees through.
const ir::Kernel& clearestFormOf(Call& call, const Positions& positions) {
    const ir::Kernel& kernel = call.kernel().ir;
    const auto hasFloatSubscripts = [](const ir::Parameter& each) {
        return each.rank > 0 && each.floatDimensions != 0;
    };
    if (std::ranges::none_of(kernel.parameters, hasFloatSubscripts) || kernel.isReduction() ||
        positions.end() != positions.extents || !contains(kernel.body.body, ir::Op::Loop))
        return kernel;
    const analysis::Stencil* stencil =
        graph::findStencil(call, positions.rank, {.end = positions.extents});
    return stencil ? stencil->kernel : kernel;
}

class JobBuilder {
public:
    /// `connect` gives the operand of a parameter that has a box.
    template <typename Connect>
    void addStage(Call& call, const Positions& positions, const Role& role,
                  const Connect& connect) {
        job_.kernels.push_back(&call.kernel());
        job_.analysed.push_back(&clearestFormOf(call, positions));
        Stage stage{
            0,
            {positions.rank, positions.extents, positions.header.block, positions.header.results},
            {},
            {},
            role,
            {{positions.header.first, positions.end()}}};
        for (int index = 0; index < call.parameterCount(); ++index) {
            const ir::Parameter& parameter = call.parameter(index);
            if (!call.box(index)) {
                stage.operands.push_back({.constant = std::ssize(stage.constants)});
                stage.constants.append(static_cast<const char*>(call.constant(index)),
                                       parameter.element.size);
                continue;
            }
            const Operand& operand = stage.operands.emplace_back(connect(index));
            for (const int value : {operand.read, operand.written}) {
                if (value < 0) continue;
                Job::Use& use = job_.uses[value];
                use.lastStage = job_.stageCount();
                use.isArray |= parameter.rank > 0;
                if (use.name.empty()) use.name = parameter.name;
            }
        }
        job_.task.stages.push_back(std::move(stage));
    }

    int input(const Call& call, int index, Memory memory) {
        for (int value = 0; value < job_.valueCount(); ++value)
            if (job_.uses[value].block == memory && job_.uses[value].writer < 0 &&
                job_.task.values[value].box == *call.box(index) &&
                job_.task.values[value].elementBytes == call.parameter(index).element.size)
                return value;
        return add(call, index, {.block = static_cast<Block*>(memory), .isRead = true});
    }

    /// With no memory, it is a temporary.
    int output(const Call& call, int index, Memory memory) {
        return add(call, index,
                   {.block = static_cast<Block*>(memory),
                    .writer = job_.stageCount(),
                    .isRead = call.parameter(index).kind == ParameterKind::Scatter,
                    .isStored = memory != nullptr});
    }

    Job& job() { return job_; }

private:
    int add(const Call& call, int index, const Job::Use& use) {
        job_.task.values.push_back(
            {*call.box(index), call.parameter(index).element.size, use.block ? use.block->id : 0});
        job_.uses.push_back(use);
        return job_.valueCount() - 1;
    }

    Job job_;
};

} // namespace

Job Job::of(Call& call, const Positions& positions) {
    JobBuilder builder;
    builder.addStage(call, positions, {.followsRoot = true}, [&](int index) {
        const ir::Parameter& parameter = call.parameter(index);
        Operand operand;
        if (call.reads(index) && (parameter.isElementwise() || !parameter.isWritten()))
            operand.read = builder.input(call, index, call.oldMemory(index));
        if (parameter.isWritten())
            operand.written = builder.output(call, index, call.memory(index));
        if (parameter.kind == ParameterKind::Scatter) operand.read = operand.written;
        return operand;
    });
    builder.job().label = [&kernel = call.kernel().ir] { return observe::labelOf(kernel); };
    return std::move(builder.job());
}

Job Job::of(const graph::Group& group, Device& device) {
    JobBuilder builder;
    Job& job = builder.job();
    for (const graph::Member& member : group.members) {
        graph::Node& node = *member.node;
        Call call(node.kernel, device);
        node.bindAll(call);
        const Role role{member.storedBits,
                        member.gatherRank,
                        member.repeats,
                        member.isSibling,
                        member.isPlaced,
                        node.stencil && !group.isPlain() && !group.rows && !node.blocks,
                        &node == group.root || (group.isPlain() && group.isInStep(member))};
        builder.addStage(call, node.positions(), role, [&](int index) {
            const graph::Binding& binding = node.bindings[index];
            Operand operand;
            if (const graph::Node* producer = binding.producer())
                operand.read = job.task.stages[group.indexOf(producer)]
                                   .operands[binding.read->parameter]
                                   .written;
            else if (binding.read)
                operand.read = builder.input(call, index, binding.inputMemory());
            if (node.parameter(index).isWritten())
                operand.written = builder.output(
                    call, index, member.stores(index) ? binding.outputMemory() : nullptr);
            return operand;
        });
    }
    job.task.fusion = {true, group.form, group.indexOf(group.root),
                       group.rows.value_or(graph::RowShape())};
    job.label = [&group] { return group.describe().label; };
    return std::move(job);
}

} // namespace brook::runtime::slabs
