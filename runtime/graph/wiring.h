// How the members of one group join into a kernel, and what that kernel is passed.
#pragma once

#include "graph/group.h"
#include "passes/fuse_rows.h"

namespace brook::runtime::graph {

/// All that a fused kernel's code depends on.
struct Recipe {
    std::vector<const ir::Kernel*> kernels;
    std::vector<passes::Link> links;
    // Of a tiled group.
    int rank = 0;
    Extents extents{};
    /// The rank and row length of each member, and where the elements of each operand lie.
    std::vector<int64_t> shapes{};

    auto operator<=>(const Recipe&) const = default;
};

class Wiring {
public:
    /// What a member reads from outside the group is an input, also if it is pending.
    explicit Wiring(const Group& group);

    const Recipe& recipe() const { return recipe_; }
    std::span<const Operand> operands() const { return operands_; }
    bool loads() const;

    std::vector<passes::Stage> stages() const;
    // Of a tiled group, as its kind is.
    passes::StencilChain chain() const;
    passes::RowChain rowChain() const;
    std::vector<ir::Parameter> parameters() const;
    void bindMemory(ArgumentBlock& block) const;

private:
    passes::Link linkOf(const Member& member, int index);
    int add(const Operand& operand);
    int addInput(const Operand& input);

    const Group& group_;
    Recipe recipe_;
    std::vector<Operand> operands_;
};

} // namespace brook::runtime::graph
