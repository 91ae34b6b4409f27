#include "analysis/free_joins.h"

#include "analysis/invariants.h"

#include <set>

namespace brook::analysis {

using namespace ir;

std::vector<Op> freeJoinsOf(const Kernel& reduction) {
    const Function& combine = reduction.combine;
    if (combine.body.empty() || combine.body.back().op != Op::Write) return {};
    const Invariants definitions(combine, reduction.parameters);
    std::vector<Op> joins;
    for (const Value result : combine.body.back().operands) {
        const Instruction* join = definitions.definitionOf(result);
        if (!join || !isIn(join->op, OpInfo::Joins) || combine.typeOf(result) == Scalar::Bool ||
            (isFloat(combine.typeOf(result)) && join->op != Op::Min && join->op != Op::Max))
            return {};
        std::set<int> sides;
        for (const Value operand : join->operands) {
            const Instruction* read = definitions.definitionOf(operand);
            if (read && read->op == Op::Read && read->target == reduction.resultParameter() &&
                definitions.fieldOf(operand) == joins.size())
                sides.insert(read->index);
        }
        if (sides.size() != 2) return {};
        joins.push_back(join->op);
    }
    return joins;
}

} // namespace brook::analysis
