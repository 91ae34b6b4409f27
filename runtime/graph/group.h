// A fusion group: nodes that run together, in one sweep over memory.
#pragma once

#include "base/observe/spans.h"
#include "graph/rows.h"
#include "launch/argument_block.h"

namespace brook::runtime::graph {

struct Member {
    Node* node = nullptr;
    /// If it runs at the gathers of later members, and not at the positions of the group: how many
    /// subscripts those gathers have, and how many of them one position makes.
    int gatherRank = 0;
    int64_t repeats = 1;
    uint32_t storedBits = 0; ///< The outputs that reach memory, by parameter.
    bool isSibling = false;  ///< The root does not need it. It only reads the same values.
    /// It runs at gathers, and is told its position there, since the group shrinks its output.
    bool isPlaced = false;

    bool stores(int parameter) const { return (storedBits >> parameter & 1) != 0; }
};

/// How the members of a group share out its positions.
enum class Form : uint8_t {
    Plain, ///< Each runs at the root's positions, or wherever a later one reads it.
    Tiles, ///< Tile by tile, with halos for the members that others gather from.
    Rows,  ///< On a GPU, reductions of rows and the maps around them run row by row.
    Bands, ///< On the CPU, each member does the rows of a band that later ones need.
};

struct Group {
    std::vector<Member> members; ///< In the order of their calls.
    Node* root = nullptr;        ///< The node that is needed. The group has its shape.
    Form form = Form::Plain;
    std::optional<RowShape> rows{}; ///< If that is its form.
    bool isDoubtful = false;        ///< It may be slower than its members are one by one.

    bool isPlain() const { return form == Form::Plain; }
    /// Whether it runs as one reduction does.
    bool isReduction() const { return root->blocks && isPlain(); }
    /// -1 if it is no member.
    int indexOf(const Node* node) const;
    /// Whether the member runs once for each of its own positions.
    bool isInStep(const Member& member) const {
        return member.gatherRank == 0 && member.node->hasShapeOf(*root);
    }
    /// How many of the members' parameters read this.
    int readersOf(const Value& value) const;
    /// The last member that reads an output of this one, or else this one.
    int lastReaderOf(int writer, int output) const;
    size_t bytesNotStored() const;
    /// "a + b + c", or "8 steps of a + b"
    std::string name() const;
    observe::Work describe() const;
    /// For a call that runs the group. It first gets the shapes of `operands`, and no memory.
    /// It runs at the root's positions, unless others are given.
    ArgumentBlock blockOf(Call& call, std::span<const Operand> operands = {},
                          const std::optional<Positions>& positions = {}) const {
        for (int index = 0; const Operand& each : operands) each.bind(call, index++, nullptr);
        return {call, positions ? *positions : root->positions()};
    }

    /// Gives each stored output that has no donor its own memory. Throws OutOfMemory.
    void provideMemory(Device& device) const;

    // The rest needs the graph's lock.

    /// Throws if an earlier launch that failed may have written over an input.
    void requireInputs() const;
    /// Lets stored outputs take the memory of inputs that nothing reads afterwards.
    void chooseDonors() const;
    /// After a launch that was interrupted.
    void failDonors() const;
    /// After the group has run.
    void markStored() const;
    /// The same, if its root is a reduction.
    void noteUsesInReduction() const;
};

} // namespace brook::runtime::graph
