// Finds what differs between lanes: those of a vector in a mapped entry point, or the positions of
// a group in a kernel. The rest can stay scalar, and its branches stay branches.
//
// Lanes that have taken another branch wait: at the second arm of an if, after an if, or after the
// scope or loop that they left. A store must keep their old value, by a blend, only if the variable
// is live where they wait.
#pragma once

#include "analysis/liveness.h"

#include <span>

namespace brook::analysis {

class Divergence {
public:
    /// Refers to the function's instructions by address. With one lane, nothing differs.
    explicit Divergence(const ir::Function& function,
                        std::span<const ir::Parameter> parameters = {}, bool hasOneLane = false);

    bool varies(ir::Value value) const { return varyingValues_[value.id]; }
    /// Whether each lane needs its own copy.
    bool variableVaries(int variable) const { return varyingVariables_[variable]; }
    bool needsBlend(const ir::Instruction& store) const { return blends_.contains(&store); }
    /// Whether lanes may wait at the end of this scope or loop while others run on inside it.
    bool labelDiverges(int label) const { return divergentLabels_[label]; }
    /// Whether other lanes may still have work before the end of the label that this leaves.
    bool leaveDiverges(const ir::Instruction& leave) const {
        return divergentLeaves_.contains(&leave);
    }
    /// Whether some lanes may go from inside this if, scope or loop to a label outside it.
    bool losesLanes(const ir::Instruction& control) const {
        return losingLanes_.contains(&control);
    }
    /// Whether some lanes may reach a barrier that others do not.
    bool hasDivergentBarrier() const { return hasDivergentBarrier_; }

private:
    struct Enclosing {
        const ir::Instruction* control;
        bool diverges;
        const VariableSet* awaited; ///< Live where lanes wait, or null.
    };

    bool variesByItself(const ir::Instruction& instruction) const;
    void scan(const ir::Block& block);
    void scanControl(const ir::Instruction& control);
    void scanLeave(const ir::Instruction& leave);
    void scanStore(const ir::Instruction& store, bool operandsVary);
    void mark(std::vector<bool>& flags, int index);

    const ir::Function& function_;
    std::span<const ir::Parameter> parameters_;
    Liveness liveness_;
    std::vector<bool> varyingValues_;
    std::vector<bool> varyingVariables_;
    std::vector<bool> divergentLabels_;
    std::unordered_set<const ir::Instruction*> blends_;
    std::unordered_set<const ir::Instruction*> divergentLeaves_;
    std::unordered_set<const ir::Instruction*> losingLanes_;
    std::vector<Enclosing> enclosing_;
    bool hasDivergentBarrier_ = false;
    bool changed_ = false;
};

} // namespace brook::analysis
