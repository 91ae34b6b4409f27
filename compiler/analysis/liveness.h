// Which variables hold a value that may still be read.
#pragma once

#include "ir/ir.h"

#include <unordered_map>
#include <unordered_set>

namespace brook::analysis {

class VariableSet {
public:
    VariableSet() = default;
    explicit VariableSet(size_t capacity) : words_((capacity + 63) / 64) {}

    bool contains(int variable) const { return (words_[variable / 64] & bit(variable)) != 0; }
    void insert(int variable) { words_[variable / 64] |= bit(variable); }
    void erase(int variable) { words_[variable / 64] &= ~bit(variable); }
    /// Returns whether the set grew.
    bool merge(const VariableSet& other);

private:
    static uint64_t bit(int variable) { return uint64_t{1} << (variable % 64); }

    std::vector<uint64_t> words_;
};

/// Refers to the function's instructions by address, so the function must stay as it is.
class Liveness {
public:
    explicit Liveness(const ir::Function& function);

    /// Whether nothing reads what this `set` or `clear` writes.
    bool isDead(const ir::Instruction& store) const { return !liveStores_.contains(&store); }
    /// The variables that are live at the end of an if, scope or loop.
    const VariableSet& after(const ir::Instruction& control) const { return after_.at(&control); }
    /// Those that are live at the start of the second arm of an if.
    const VariableSet& atElse(const ir::Instruction& branch) const { return atElse_.at(&branch); }

private:
    void scanBackwards(const ir::Block& block, VariableSet& live);
    void scanControl(const ir::Instruction& instruction, VariableSet& live);

    const ir::Function& function_;
    std::vector<const VariableSet*> afterLabel_;
    std::vector<VariableSet> atLoopHead_;
    std::unordered_map<const ir::Instruction*, VariableSet> after_;
    std::unordered_map<const ir::Instruction*, VariableSet> atElse_;
    std::unordered_set<const ir::Instruction*> liveStores_;
    bool changed_ = false;
};

} // namespace brook::analysis
