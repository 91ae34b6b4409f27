#include "passes/simplify.h"

#include "passes/copier.h"
#include "passes/remove_dead_code.h"

#include <tuple>

namespace brook::passes {
namespace {

using namespace ir;

/// One forward sweep. What it learns inside a nested block is forgotten at that block's end.
class Simplifier {
public:
    explicit Simplifier(const Function& source)
        : source_(source), copier_(builder_, source), held_(source.variables.size()) {}

    Function run() {
        copyBlock(source_.body);
        return builder_.finish();
    }

private:
    using Key = std::tuple<Op, int, int, int, Scalar, Values>;

    void copyBlock(const Block& block) {
        for (const Instruction& instruction : block) {
            builder_.setLocation(instruction.location);
            if (infoOf(instruction.op).effect == Effect::Control)
                copyControl(instruction);
            else
                copier_.define(instruction, copyPlain(instruction));
        }
    }

    void copyControl(const Instruction& instruction) {
        if (instruction.op == Op::If &&
            builder_.constantOf(copier_.valueFor(instruction.operands[0]))) {
            copier_.copyControl(instruction, [&](const Block& taken) { copyBlock(taken); });
            return;
        }
        if (instruction.op == Op::Loop) forgetWhatChanges(instruction);
        copier_.copyControl(instruction, [&](const Block& nested) { copyNested(nested); });
        forgetWhatChanges(instruction);
    }

    void copyNested(const Block& block) {
        const size_t heldMark = heldLog_.size();
        const size_t availableMark = availableLog_.size();
        copyBlock(block);
        for (; heldLog_.size() > heldMark; heldLog_.pop_back())
            held_[heldLog_.back().first] = heldLog_.back().second;
        for (; availableLog_.size() > availableMark; availableLog_.pop_back())
            available_.erase(availableLog_.back());
    }

    void forgetWhatChanges(const Instruction& control) {
        for (const Block& block : control.blocks) {
            // An arm that leaves does not reach the code after its if.
            if (control.op == Op::If && endsInLeave(block)) continue;
            walk(block, [&](const Instruction& instruction) {
                if (instruction.op == Op::Set) hold(instruction.target, {});
            });
        }
    }

    void hold(int variable, Value value) {
        if (held_[variable] == value) return;
        heldLog_.emplace_back(variable, held_[variable]);
        held_[variable] = value;
    }

    bool isTracked(const Instruction& instruction) const {
        if (instruction.op != Op::Get && instruction.op != Op::Set) return false;
        const Variable& variable = source_.variables[instruction.target];
        return !variable.isArray() && variable.storage == Storage::Private;
    }

    Values copyPlain(const Instruction& instruction) {
        Values operands = copier_.operandsOf(instruction);
        if (isTracked(instruction)) return copyVariableAccess(instruction, operands);
        const std::vector<Scalar> types = copier_.resultTypesOf(instruction);
        Instruction copy = copier_.translated(instruction, std::move(operands));
        if (infoOf(copy.op).effect != Effect::Pure) return builder_.emit(std::move(copy), types);
        const auto [entry, added] = available_.try_emplace(
            {copy.op, copy.target, copy.index, copy.stride, types[0], copy.operands});
        if (added) {
            entry->second = builder_.emit(std::move(copy), types);
            availableLog_.push_back(entry);
        }
        return entry->second;
    }

    Values copyVariableAccess(const Instruction& instruction, const Values& operands) {
        const int variable = instruction.target;
        if (instruction.op == Op::Get) {
            if (!held_[variable]) hold(variable, builder_.get(copier_.variableFor(variable)));
            return {held_[variable]};
        }
        builder_.set(copier_.variableFor(variable), operands[0]);
        hold(variable, operands[0]);
        return {};
    }

    const Function& source_;
    Builder builder_;
    Copier copier_;
    Values held_; ///< The known value of each variable of the source.
    std::vector<std::pair<int, Value>> heldLog_;
    std::map<Key, Values> available_;
    std::vector<std::map<Key, Values>::iterator> availableLog_;
};

Function simplifyOnce(const Function& function) {
    Function result = Simplifier(function).run();
    removeDeadCode(result);
    return result;
}

} // namespace

// The second round sees through the scopes that the first dissolved, and drops unused variables.
Function simplify(const Function& function) { return simplifyOnce(simplifyOnce(function)); }

} // namespace brook::passes
