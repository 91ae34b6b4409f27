#include "analysis/liveness.h"

namespace brook::analysis {

using namespace ir;

bool VariableSet::merge(const VariableSet& other) {
    words_.resize(other.words_.size());
    bool grew = false;
    for (size_t index = 0; index < words_.size(); ++index) {
        grew |= (other.words_[index] & ~words_[index]) != 0;
        words_[index] |= other.words_[index];
    }
    return grew;
}

Liveness::Liveness(const Function& function)
    : function_(function), afterLabel_(function.labelCount), atLoopHead_(function.labelCount) {
    // Iterating the whole function, not each loop, keeps nested loops from costing exponentially.
    do {
        changed_ = false;
        VariableSet live(function.variables.size());
        scanBackwards(function.body, live);
    } while (changed_);
}

void Liveness::scanBackwards(const Block& block, VariableSet& live) {
    for (size_t position = block.size(); position-- > 0;) {
        const Instruction& instruction = block[position];
        if (instruction.op == Op::Get || instruction.op == Op::AtomicSet) {
            live.insert(instruction.target);
        } else if (instruction.op == Op::Set || instruction.op == Op::Clear) {
            const Variable& variable = function_.variables[instruction.target];
            if (live.contains(instruction.target) || variable.storage == Storage::Shared)
                liveStores_.insert(&instruction);
            if (instruction.op == Op::Clear || !variable.isArray()) live.erase(instruction.target);
        } else if (instruction.op == Op::Leave) {
            live = *afterLabel_[instruction.target];
        } else if (!instruction.blocks.empty()) {
            scanControl(instruction, live);
        }
    }
}

void Liveness::scanControl(const Instruction& instruction, VariableSet& live) {
    const VariableSet& after = after_[&instruction] = live;
    if (instruction.op == Op::If) {
        VariableSet& atElse = atElse_[&instruction] = live;
        scanBackwards(instruction.blocks[1], atElse);
        scanBackwards(instruction.blocks[0], live);
        live.merge(atElse);
        return;
    }
    afterLabel_[instruction.target] = &after;
    if (instruction.op == Op::Scope) {
        scanBackwards(instruction.blocks[0], live);
        return;
    }
    VariableSet& atHead = atLoopHead_[instruction.target];
    atHead.merge(VariableSet(function_.variables.size()));
    live = atHead;
    scanBackwards(instruction.blocks[0], live);
    changed_ |= atHead.merge(live);
}

} // namespace brook::analysis
