#include "graph/wiring.h"

#include <numeric>

namespace brook::runtime::graph {

using ir::ParameterKind;

namespace {

/// As `passes::Link` has them.
Extents factorsOf(const Box& input, const Extents& positions) {
    Extents factors{};
    for (int dimension = 0; dimension < input.rank; ++dimension) {
        const int32_t given = input.extents[dimension];
        const int32_t wanted = positions[dimension];
        factors[dimension] = given >= wanted ? given / wanted : -(wanted / given);
    }
    return factors;
}

} // namespace

Wiring::Wiring(const Group& group) : group_(group) {
    const size_t parameters =
        std::transform_reduce(group.members.begin(), group.members.end(), size_t{0}, std::plus(),
                              [](const Member& member) { return member.node->bindings.size(); });
    recipe_.kernels.reserve(group.members.size());
    recipe_.links.reserve(parameters);
    operands_.reserve(parameters);
    for (const Member& member : group.members) {
        const Node& node = *member.node;
        recipe_.kernels.push_back(!group.isPlain() && !group.rows && node.stencil
                                      ? &node.stencil->kernel
                                      : &node.kernel.ir);
        for (int index = 0; index < node.parameterCount(); ++index)
            recipe_.links.push_back(linkOf(member, index));
    }
    if (group.isPlain()) return;
    recipe_.form = group.form;
    recipe_.rank = group.rows ? group.rows->rank : group.root->rank;
    recipe_.extents = group.rows ? group.rows->extents : group.root->extents;
    for (const Operand& operand : operands_) {
        if (operand.kind == ParameterKind::Constant) continue;
        const Box& box = operand.binding().box;
        recipe_.shapes.insert(recipe_.shapes.end(), {box.rank, box.offset()});
        std::ranges::copy(box.extents, std::back_inserter(recipe_.shapes));
        std::ranges::copy(box.strides, std::back_inserter(recipe_.shapes));
    }
    for (const Member& member : group.members) {
        recipe_.shapes.push_back(member.node->rank);
        std::ranges::copy(member.node->extents, std::back_inserter(recipe_.shapes));
    }
    if (const std::optional<Positions>& slab = group.root->slab)
        recipe_.shapes.insert(recipe_.shapes.end(),
                              {slab->header.first[slab->rank - 1], slab->end()[slab->rank - 1]});
}

std::vector<passes::Stage> Wiring::stages() const {
    std::vector<passes::Stage> stages;
    auto links = recipe_.links.begin();
    for (const ir::Kernel* kernel : recipe_.kernels) {
        stages.push_back({kernel, {links, links + std::ssize(kernel->parameters)}});
        links += std::ssize(kernel->parameters);
    }
    return stages;
}

passes::StencilChain Wiring::chain() const {
    const Extents& extents = recipe_.extents;
    passes::StencilChain chain{recipe_.rank, {extents[0], extents[1], extents[2]}, {}};
    for (passes::Stage& stage : stages())
        chain.stages.push_back(
            {group_.members[chain.stages.size()].node->stencil, std::move(stage.links)});
    return chain;
}

passes::RowChain Wiring::rowChain() const {
    passes::RowChain chain{recipe_.rank, recipe_.extents, {}};
    for (passes::Stage& stage : stages()) {
        const Node& node = *group_.members[chain.stages.size()].node;
        chain.stages.push_back({std::move(stage), node.rank, !group_.rows.value().isAll(node)});
    }
    return chain;
}

std::vector<ir::Parameter> Wiring::parameters() const {
    std::vector<ir::Parameter> parameters;
    parameters.reserve(operands_.size());
    for (const Operand& operand : operands_)
        parameters.push_back({operand.node->parameter(operand.parameter).name, operand.kind,
                              operand.isPartials ? codegen::partialElement(operand.node->kernel.ir)
                                                 : operand.element(),
                              operand.rank});
    return parameters;
}

void Wiring::bindMemory(ArgumentBlock& block, Memory partials) const {
    for (int index = 0; index < std::ssize(operands_); ++index)
        if (operands_[index].kind != ParameterKind::Constant)
            block.setBuffer(block.call().kernel().layout.bufferOf(index),
                            operands_[index].isPartials ? partials : operands_[index].memory());
}

passes::Link Wiring::linkOf(const Member& member, int index) {
    const Binding& binding = member.node->bindings[index];
    const ir::Parameter& parameter = member.node->parameter(index);
    const int ownRank = group_.isPlain() ? member.gatherRank : binding.box.rank;
    passes::Link link;
    const int stage = binding.producer() ? group_.indexOf(binding.producer()) : -1;
    const bool readsPlaced = stage >= 0 && group_.members[stage].isPlaced;
    if (readsPlaced) link.extents = binding.box.extents;
    if (binding.read && parameter.isElementwise() && (member.isPlaced || readsPlaced) &&
        !member.node->hasShapeOf(binding.box))
        link.factors = factorsOf(binding.box, member.node->extents);
    if (stage >= 0) {
        link.stage = stage;
        link.source = binding.read->parameter;
    } else if (binding.read) {
        const int rank = parameter.isElementwise() ? ownRank : parameter.rank;
        link.source = addInput(
            {member.node, index, rank > 0 ? ParameterKind::Gather : ParameterKind::Input, rank});
    } else if (parameter.kind == ParameterKind::Constant) {
        link.source = add({member.node, index, parameter.kind});
    }
    if (!member.stores(index)) return link;
    const bool isPartials = member.node->blocks && group_.form == Form::Tiles;
    link.target = add(group_.isPlain() ? Operand{member.node, index, parameter.kind}
                                       : Operand{member.node, index, ParameterKind::Scatter,
                                                 isPartials ? 1 : ownRank, isPartials});
    return link;
}

int Wiring::add(const Operand& operand) {
    operands_.push_back(operand);
    return static_cast<int>(operands_.size()) - 1;
}

int Wiring::addInput(const Operand& input) {
    const auto found = std::ranges::find_if(operands_, [&](const Operand& other) {
        return other.kind == input.kind && other.rank == input.rank &&
               other.binding().readsSameAs(input.binding()) &&
               other.element().fields == input.element().fields;
    });
    return found == operands_.end() ? add(input) : static_cast<int>(found - operands_.begin());
}

} // namespace brook::runtime::graph
