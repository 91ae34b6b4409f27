#include "analysis/row_accesses.h"

#include <algorithm>
#include <map>

namespace brook::analysis {
namespace {

using namespace ir;

class RowAccessFinder {
public:
    explicit RowAccessFinder(const Kernel& kernel) : kernel_(kernel) {
        walk(kernel.body.body, [&](const Instruction& each) {
            for (const Value result : each.results) definitions_[result] = &each;
            if (each.op == Op::Set) stored_[each.target].push_back(each.operands.back());
        });
    }

    RowAccesses run() {
        scan(kernel_.body.body);
        return found_;
    }

private:
    /// What a row or a column is computed from.
    struct Sources {
        bool hasX = false;
        bool hasOtherPosition = false;
        std::set<int> inputs;
        std::set<int> variables;
        std::set<Value> seen;
    };

    void trace(Value value, Sources& own, Sources& multiplied) const {
        if (!definitions_.contains(value) || !own.seen.insert(value).second) return;
        const Instruction& source = *definitions_.at(value);
        if (source.op == Op::Position || source.op == Op::IndexOf)
            (source.index == 0 ? own.hasX : own.hasOtherPosition) = true;
        if (source.op == Op::Read && kernel_.parameters[source.target].isElementwise())
            own.inputs.insert(source.target);
        if (source.op == Op::Get && own.variables.insert(source.target).second &&
            stored_.contains(source.target))
            for (const Value each : stored_.at(source.target)) trace(each, own, multiplied);
        for (const Value operand : source.operands)
            trace(operand, source.op == Op::Mul ? multiplied : own, multiplied);
    }

    static bool changesAny(const Instruction& loop, const std::set<int>& variables) {
        bool changes = false;
        walk(loop.blocks[0], [&](const Instruction& each) {
            changes |= each.op == Op::Set && variables.contains(each.target);
        });
        return changes;
    }

    void note(const Instruction& access) {
        Sources column;
        Sources row;
        for (int dimension = 0; dimension < kernel_.parameters[access.target].rank; ++dimension)
            trace(access.operands[dimension], dimension == 0 ? column : row, row);
        if (!column.hasX || !column.inputs.empty() || row.hasX) return;
        for (const int input : row.inputs)
            if (kernel_.parameters[input].kind == ParameterKind::Input)
                found_.pickers.insert(input);
        // Where a stencil's loop goes down, the next row of positions finds its elements cached.
        if (!row.inputs.empty() ||
            (row.hasOtherPosition && kernel_.parameters[access.target].rank < 3))
            return;
        const auto loop =
            std::find_if(loops_.rbegin(), loops_.rend(),
                         [&](const Instruction* each) { return changesAny(*each, row.variables); });
        if (loop == loops_.rend() || changesAny(**loop, column.variables)) return;
        found_.columnLoops.insert((*loop)->target);
        found_.columnArrays.insert(access.target);
    }

    void scan(const Block& block) {
        for (const Instruction& each : block) {
            if (each.op == Op::Gather || usesScatterArray(each.op)) note(each);
            if (each.op == Op::Loop) loops_.push_back(&each);
            for (const Block& nested : each.blocks) scan(nested);
            if (each.op == Op::Loop) loops_.pop_back();
        }
    }

    const Kernel& kernel_;
    std::map<Value, const Instruction*> definitions_;
    std::map<int, Values> stored_; ///< By variable.
    std::vector<const Instruction*> loops_;
    RowAccesses found_;
};

} // namespace

RowAccesses rowAccessesOf(const Kernel& kernel) { return RowAccessFinder(kernel).run(); }

} // namespace brook::analysis
