// How the members of one group join into a kernel, and what that kernel is passed.
#pragma once

#include "graph/group.h"
#include "passes/fuse_rows.h"

namespace brook::runtime::graph {

/// All that a fused kernel's code depends on.
struct Recipe {
    std::vector<const ir::Kernel*> kernels;
    std::vector<passes::Link> links;
    // Of a group that is not plain.
    Form form = Form::Plain;
    int rank = 0;
    Extents extents{};
    /// The shape of each member, where the elements of each operand lie, and any slab.
    std::vector<int64_t> shapes{};

    auto operator<=>(const Recipe&) const = default;
};

class Wiring {
public:
    /// What a member reads from outside the group is an input, also if it is pending.
    explicit Wiring(const Group& group);

    const Recipe& recipe() const { return recipe_; }
    std::span<const Operand> operands() const { return operands_; }

    std::vector<passes::Stage> stages() const;
    // Of a group of tiles, and of one of rows.
    passes::StencilChain chain() const;
    passes::RowChain rowChain() const;
    std::vector<ir::Parameter> parameters() const;
    /// Tiles that end in a reduction write to `partials`.
    void bindMemory(ArgumentBlock& block, Memory partials) const;

private:
    passes::Link linkOf(const Member& member, int index);
    int add(const Operand& operand);
    int addInput(const Operand& input);

    const Group& group_;
    Recipe recipe_;
    std::vector<Operand> operands_;
};

} // namespace brook::runtime::graph
