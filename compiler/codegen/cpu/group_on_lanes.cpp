#include "codegen/cpu/group_on_lanes.h"

#include "analysis/divergence.h"
#include "analysis/phases.h"
#include "codegen/cpu/lane_loops.h"
#include "passes/copier.h"

#include <algorithm>
#include <map>

namespace brook::cpu {
namespace {

using namespace ir;
using namespace codegen;

/// Finds the values that are cheaper to compute again in each phase than to carry. A subscript
/// that is computed again is also still known to step evenly.
class Recipes {
public:
    explicit Recipes(const Kernel& kernel)
        : kernel_(kernel), definitions_(kernel.body.values.size()), sizes_(definitions_.size()) {
        walk(kernel.body.body, [&](const Instruction& instruction) {
            for (const Value result : instruction.results) {
                definitions_[result.id] = &instruction;
                sizes_[result.id] = sizeOf(instruction);
            }
        });
    }

    /// Null for a value that must be carried.
    const Instruction* of(Value value) const {
        return sizes_[value.id] > 0 ? definitions_[value.id] : nullptr;
    }

private:
    int sizeOf(const Instruction& instruction) const {
        constexpr int largest = 24;
        const Op op = instruction.op;
        if (op == Op::Read)
            return kernel_.parameters[instruction.target].kind == ParameterKind::Constant;
        if (op == Op::Extent || op == Op::Position || isIn(op, OpInfo::GroupQuery)) return 1;
        if (!isOperator(op)) return 0;
        int size = 1;
        for (const Value operand : instruction.operands) {
            if (!kernel_.body.constantOf(operand) && !of(operand)) return 0;
            size += sizes_[operand.id];
        }
        return size <= largest ? size : 0;
    }

    const Kernel& kernel_;
    std::vector<const Instruction*> definitions_;
    std::vector<int> sizes_;
};

class Group {
public:
    Group(Binder& binder, const GroupPlace& place)
        : b_(binder.builder()), kernel_(binder.kernel()), source_(kernel_.body),
          size_(kernel_.groupSize), phases_(source_, true),
          divergence_(source_, kernel_.parameters), recipes_(kernel_), copier_(b_, source_),
          place_(place) {}

    void emit() {
        for (int variable = 0; variable < std::ssize(source_.variables); ++variable)
            if (source_.variables[variable].storage == Storage::Shared)
                b_.clear(copier_.variableFor(variable));
        // An atomic instruction would run once for each lane.
        if (size_ == 1 && !contains(source_.body, isAtomic))
            runWithoutLanes();
        else
            run(source_.body);
    }

private:
    void runWithoutLanes() {
        const Coordinates position = place_.positionOf(b_.i32(0));
        copier_.copy(source_.body, [&](const Instruction& instruction, const Values& operands) {
            return instruction.op == Op::Barrier
                       ? Values{}
                       : place_.bind(instruction, operands, b_.i32(0), position);
        });
    }

    template <typename Key> int arrayFor(std::map<Key, int>& arrays, Key key, Variable each) {
        each.length = std::max(each.length, 1) * size_;
        each.storage = Storage::Shared;
        const auto [entry, isNew] = arrays.try_emplace(key);
        if (isNew) entry->second = b_.addVariable(std::move(each));
        return entry->second;
    }

    int carrierOf(Value value) {
        return arrayFor(values_, value, {"carried", source_.typeOf(value)});
    }
    int carrierOf(int variable) {
        return arrayFor(variables_, variable, source_.variables[variable]);
    }

    /// A value that is the same for all members is kept only once, in the first member's slot.
    Value slotOf(Value value, Value member) {
        return divergence_.varies(value) ? member : b_.i32(0);
    }

    bool isCarriedAccess(const Instruction& instruction) const {
        return infoOf(instruction.op).target == TargetKind::Variable &&
               phases_.isCarried(instruction.target) &&
               source_.variables[instruction.target].storage == Storage::Private;
    }

    bool isCommon(int variable) const {
        return !divergence_.variableVaries(variable) && !source_.variables[variable].isArray();
    }

    Values accessCarried(const Instruction& access, const Values& operands, Value member) {
        const Variable& variable = source_.variables[access.target];
        const int array = carrierOf(access.target);
        const auto at = [&](Value index) { return b_.add(b_.mul(index, b_.i32(size_)), member); };
        if (access.op == Op::Clear) {
            b_.forRange(b_.i32(0), b_.i32(variable.length), b_.i32(1), [&](Value index) {
                b_.set(array, at(index), b_.constant(variable.type, 0));
            });
            return {};
        }
        const Value index = variable.isArray() ? at(operands[0]) : member;
        if (access.op == Op::Get) return {b_.get(array, index)};
        b_.set(array, index, operands.back());
        return {};
    }

    void restore(Value value, Value member, const passes::Replace& bind) {
        if (source_.constantOf(value)) return;
        const Instruction* recipe = recipes_.of(value);
        if (!recipe) return copier_.define(value, b_.get(carrierOf(value), slotOf(value, member)));
        for (const Value operand : recipe->operands) restore(operand, member, bind);
        copier_.copy({recipe, 1}, bind);
    }

    passes::Replace bindingFor(Value member, const Coordinates& position) {
        return [this, member, position](const Instruction& instruction,
                                        const Values& operands) -> std::optional<Values> {
            if (isCarriedAccess(instruction) && !isCommon(instruction.target))
                return accessCarried(instruction, operands, member);
            return place_.bind(instruction, operands, member, position);
        };
    }

    bool needsPosition(const Instruction& instruction) const {
        const Op op = instruction.op;
        return op == Op::Position || op == Op::IndexOf || op == Op::Write ||
               (op == Op::InGroup && kernel_.groupBox[0] > 0) ||
               (op == Op::Read && kernel_.parameters[instruction.target].isElementwise()) ||
               std::ranges::any_of(instruction.operands, [&](Value operand) {
                   return recipes_.of(operand) && needsPosition(*recipes_.of(operand));
               });
    }

    /// Whether one member can do it for all, as with the test of a loop's counter.
    bool isUniform(analysis::Phase phase) const {
        const auto varies = [&](Value value) { return divergence_.varies(value); };
        bool uniform = true;
        walk(phase, [&](const Instruction& each) {
            uniform &= std::ranges::none_of(each.operands, varies) &&
                       std::ranges::none_of(each.results, varies) &&
                       (infoOf(each.op).effect != Effect::Writes ||
                        (each.op == Op::Set && isCommon(each.target)));
        });
        return uniform;
    }

    void runPhase(analysis::Phase phase) {
        // Each vector of members starts from the values that the common variables have now.
        std::map<int, Value> common;
        bool usesPosition = false;
        walk(phase, [&](const Instruction& instruction) {
            usesPosition |= needsPosition(instruction);
            const int variable = instruction.target;
            if (isCarriedAccess(instruction) && isCommon(variable) && !common.contains(variable))
                common[variable] = b_.get(carrierOf(variable), b_.i32(0));
        });
        const auto runMembers = [&](const Coordinates& position, Value member) {
            const passes::Replace bind = bindingFor(member, position);
            for (const auto& [variable, value] : common)
                b_.set(copier_.variableFor(variable), value);
            for (const Value value : phases_.carriedInto(phase)) restore(value, member, bind);
            copier_.copy(phase, bind);
            for (const Value value : phases_.carriedOutOf(phase))
                if (!recipes_.of(value))
                    b_.set(carrierOf(value), slotOf(value, member), copier_.valueFor(value));
            for (const auto& [variable, value] : common)
                b_.set(carrierOf(variable), b_.i32(0), b_.get(copier_.variableFor(variable)));
        };
        if (isUniform(phase))
            runMembers({}, b_.i32(0));
        else if (usesPosition)
            forEachPosition(b_, place_.corner, place_.extents, place_.start,
                            b_.convert(place_.count, Scalar::I64), runMembers);
        else
            forEachLane(b_, place_.count, [&](Value member) { runMembers({}, member); });
    }

    void run(const Block& block) {
        phases_.visit(
            block, [&](analysis::Phase phase) { runPhase(phase); },
            [&](const Instruction& joint) {
                if (joint.op == Op::Barrier) return;
                for (const Value value : joint.operands)
                    restore(value, b_.i32(0), bindingFor(b_.i32(0), {}));
                copier_.copyControl(joint, [&](const Block& nested) { run(nested); });
            });
    }

    Builder& b_;
    const Kernel& kernel_;
    const Function& source_;
    int size_;
    analysis::Phases phases_;
    analysis::Divergence divergence_;
    Recipes recipes_;
    passes::Copier copier_;
    GroupPlace place_;
    std::map<Value, int> values_;
    std::map<int, int> variables_;
};

} // namespace

void emitGroup(Binder& binder, const GroupPlace& place) { Group(binder, place).emit(); }

} // namespace brook::cpu
