#include "passes/remove_dead_code.h"

#include "analysis/liveness.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;

/// Marks backwards from the instructions that have an effect.
class Marker {
public:
    explicit Marker(const Function& function)
        : liveness_(function), definitions_(function.values.size()),
          stores_(function.variables.size()) {
        index(function.body, nullptr);
        while (!pending_.empty()) {
            const Instruction* instruction = pending_.back();
            pending_.pop_back();
            markInputsOf(*instruction);
        }
    }

    bool isNeeded(const Instruction& instruction) const { return needed_.contains(&instruction); }

private:
    void index(const Block& block, const Instruction* parent) {
        for (const Instruction& instruction : block) {
            parents_[&instruction] = parent;
            for (const Value result : instruction.results) definitions_[result.id] = &instruction;
            const Op op = instruction.op;
            if (op == Op::Set || op == Op::Clear) {
                if (!liveness_.isDead(instruction))
                    stores_[instruction.target].push_back(&instruction);
            } else if (infoOf(op).effect == Effect::Writes || op == Op::Loop || op == Op::Leave) {
                mark(&instruction);
            }
            for (const Block& nested : instruction.blocks) index(nested, &instruction);
        }
    }

    void mark(const Instruction* instruction) {
        if (instruction && needed_.insert(instruction).second) pending_.push_back(instruction);
    }

    void markInputsOf(const Instruction& instruction) {
        mark(parents_.at(&instruction));
        for (const Value operand : instruction.operands) mark(definitions_[operand.id]);
        if (instruction.op != Op::Get && instruction.op != Op::AtomicSet) return;
        for (const Instruction* store : stores_[instruction.target]) mark(store);
        stores_[instruction.target].clear();
    }

    analysis::Liveness liveness_;
    std::vector<const Instruction*> definitions_;
    std::vector<std::vector<const Instruction*>> stores_;
    std::unordered_map<const Instruction*, const Instruction*> parents_;
    std::unordered_set<const Instruction*> needed_;
    std::vector<const Instruction*> pending_;
};

void sweep(Block& block, const Marker& marker) {
    Block kept;
    for (Instruction& instruction : block) {
        if (!marker.isNeeded(instruction)) continue;
        for (Block& nested : instruction.blocks) sweep(nested, marker);
        kept.push_back(std::move(instruction));
    }
    block = std::move(kept);
}

} // namespace

void removeDeadCode(Function& function) { sweep(function.body, Marker(function)); }

} // namespace brook::passes
