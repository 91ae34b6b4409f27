#include "passes/step_together.h"

#include "analysis/divergence.h"

namespace brook::passes {

using namespace ir;

bool canStepTogether(const Kernel& kernel, const std::set<int>& loops) {
    if (loops.empty()) return false;
    const Function body = stepTogether(kernel.body, loops);
    return !analysis::Divergence(body, kernel.parameters).hasDivergentBarrier();
}

Function stepTogether(Function body, const std::set<int>& loops) {
    walk(body.body, [&](Instruction& each) {
        if (each.op == Op::Loop && loops.contains(each.target))
            each.blocks[0].insert(each.blocks[0].begin(),
                                  {.op = Op::Barrier, .location = each.location});
    });
    return body;
}

} // namespace brook::passes
