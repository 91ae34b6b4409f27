#include "analysis/regular_streams.h"

#include <algorithm>

namespace brook::analysis {

using namespace ir;

std::vector<bool> regularStreamsOf(const Kernel& kernel) {
    std::vector<bool> isRegular;
    for (const Parameter& parameter : kernel.parameters)
        isRegular.push_back(parameter.isElementwise() || parameter.kind == ParameterKind::Gather);

    // A second sweep sees what a loop carries back. A miss would cost only speed.
    std::vector<bool> isData(kernel.body.values.size());
    std::vector<bool> holdsData(kernel.body.variables.size());
    for (int sweep = 0; sweep < 2; ++sweep)
        walk(kernel.body.body, [&](const Instruction& each) {
            bool usesData = std::ranges::any_of(each.operands,
                                                [&](Value operand) { return isData[operand.id]; });
            if (each.op == Op::Gather && usesData) isRegular[each.target] = false;
            if (each.op == Op::Set && usesData) holdsData[each.target] = true;
            usesData |= each.op == Op::Gather || usesScatterArray(each.op) ||
                        (each.op == Op::Get && holdsData[each.target]) ||
                        (each.op == Op::Read && kernel.parameters[each.target].isElementwise());
            for (const Value result : each.results) isData[result.id] = usesData;
        });
    return isRegular;
}

} // namespace brook::analysis
