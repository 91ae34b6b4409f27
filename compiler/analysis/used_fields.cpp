#include "analysis/used_fields.h"

#include <algorithm>

namespace brook::analysis {

std::vector<int> lastFieldsUsed(const ir::Kernel& kernel) {
    std::vector<int> last(kernel.parameters.size(), -1);
    for (const ir::Function* function : {&kernel.body, &kernel.combine}) {
        std::vector<bool> isUsed(function->values.size());
        ir::walk(function->body, [&](const ir::Instruction& instruction) {
            for (const ir::Value operand : instruction.operands) isUsed[operand.id] = true;
        });
        ir::walk(function->body, [&](const ir::Instruction& load) {
            if (load.op != ir::Op::Read && load.op != ir::Op::Gather) return;
            for (int field = 0; field < std::ssize(load.results); ++field)
                if (isUsed[load.results[field].id])
                    last[load.target] = std::max(last[load.target], field);
        });
    }
    return last;
}

} // namespace brook::analysis
