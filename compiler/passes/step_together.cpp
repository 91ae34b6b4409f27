#include "passes/step_together.h"

#include "analysis/divergence.h"
#include "analysis/row_accesses.h"

namespace brook::passes {

using namespace ir;

bool canStepTogether(const Kernel& kernel) {
    const Function body = stepTogether(kernel);
    return contains(body.body, Op::Barrier) &&
           !analysis::Divergence(body, kernel.parameters).hasDivergentBarrier();
}

Function stepTogether(const Kernel& kernel) {
    const std::set<int> loops = analysis::rowAccessesOf(kernel).columnLoops;
    Function body = kernel.body;
    walk(body.body, [&](Instruction& each) {
        if (each.op == Op::Loop && loops.contains(each.target))
            each.blocks[0].insert(each.blocks[0].begin(),
                                  {.op = Op::Barrier, .location = each.location});
    });
    return body;
}

} // namespace brook::passes
