#include "simd/group_on_lanes.h"

#include "passes/phases.h"
#include "simd/lane_loops.h"

namespace brook::simd {
namespace {

using namespace ir;
using namespace mapping;

class Group {
public:
    Group(Binder& binder, Value group)
        : binder_(binder), b_(binder.builder()), source_(binder.kernel().body),
          size_(binder.kernel().groupSize), phases_(source_, true), copier_(b_, source_),
          first_(binder.coordinatesAt(BROOK_HEADER(first))),
          extents_(zip(b_, Op::Sub, binder.coordinatesAt(BROOK_HEADER(end)), first_)),
          start_(b_.mul(group, b_.i64(size_))),
          count_(b_.min(b_.sub(productOf(b_, extents_), start_), b_.i64(size_))) {}

    void emit() {
        for (int variable = 0; variable < std::ssize(source_.variables); ++variable)
            if (source_.variables[variable].storage == Storage::Shared)
                b_.clear(copier_.variableFor(variable));
        run(source_.body);
    }

private:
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

    Values accessCarried(const Instruction& access, const Values& operands, Value member) {
        const Variable& variable = source_.variables[access.target];
        const int array = arrayFor(variables_, access.target, variable);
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

    bool isCarriedAccess(const Instruction& instruction) const {
        return infoOf(instruction.op).target == TargetKind::Variable &&
               phases_.isCarried(instruction.target) &&
               source_.variables[instruction.target].storage == Storage::Private;
    }

    void runPhase(passes::Phase phase) {
        forEachPosition(
            b_, first_, extents_, start_, count_, [&](const Coordinates& position, Value member) {
                for (const Value value : phases_.carriedInto(phase))
                    copier_.define(value, b_.get(carrierOf(value), member));
                copier_.copy(phase,
                             [&](const Instruction& instruction,
                                 const Values& operands) -> std::optional<Values> {
                                 if (instruction.op == Op::Member) return Values{member};
                                 if (isCarriedAccess(instruction))
                                     return accessCarried(instruction, operands, member);
                                 return binder_.bindAt(position, instruction, operands);
                             });
                for (const Value value : phases_.carriedOutOf(phase))
                    b_.set(carrierOf(value), member, copier_.valueFor(value));
            });
    }

    void run(const Block& block) {
        phases_.visit(
            block, [&](passes::Phase phase) { runPhase(phase); },
            [&](const Instruction& joint) {
                if (joint.op == Op::Barrier) return;
                // The members agree on a condition here, so the first speaks for all.
                for (const Value value : joint.operands)
                    if (phases_.isCarried(value))
                        copier_.define(value, b_.get(carrierOf(value), b_.i32(0)));
                copier_.copyControl(joint, [&](const Block& nested) { run(nested); });
            });
    }

    Binder& binder_;
    Builder& b_;
    const Function& source_;
    int size_;
    passes::Phases phases_;
    passes::Copier copier_;
    Coordinates first_;
    Coordinates extents_;
    Value start_;
    Value count_;
    std::map<Value, int> values_;
    std::map<int, int> variables_;
};

} // namespace

void emitGroup(Binder& binder, Value group) { Group(binder, group).emit(); }

} // namespace brook::simd
