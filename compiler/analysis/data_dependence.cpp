#include "analysis/data_dependence.h"

#include <algorithm>
#include <utility>

namespace brook::analysis {

using namespace ir;

std::vector<bool> dataDependentValuesOf(const Function& function, const Divergence& divergence) {
    std::vector<bool> values(function.values.size());
    std::vector<bool> variables(function.variables.size());
    const auto depends = [&](Value value) -> bool { return values[value.id]; };
    for (bool changed = true; std::exchange(changed, false);)
        walk(function.body, [&](const Instruction& each) {
            const bool loads = each.op == Op::Load || each.op == Op::Gather ||
                               each.op == Op::Read || usesScatterArray(each.op) ||
                               isAtomic(each.op) || (each.op == Op::Get && variables[each.target]);
            const bool follows = std::ranges::any_of(each.operands, depends);
            if (each.op == Op::Set && follows && !variables[each.target])
                variables[each.target] = changed = true;
            for (const Value result : each.results)
                values[result.id] = divergence.varies(result) && (loads || follows);
        });
    return values;
}

} // namespace brook::analysis
