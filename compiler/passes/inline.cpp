#include "passes/inline.h"

#include "passes/copier.h"

namespace brook::passes {

using namespace ir;

void inlineFunction(Builder& builder, const Function& callee, const Replace& replace) {
    Copier copier(builder, callee);
    const std::function<void(const Block&)> copyBlock = [&](const Block& block) {
        for (const Instruction& instruction : block) {
            builder.setLocation(instruction.location);
            if (infoOf(instruction.op).effect == Effect::Control) {
                copier.copyControl(instruction, copyBlock);
                continue;
            }
            Values operands = copier.operandsOf(instruction);
            std::optional<Values> results = replace(instruction, operands);
            if (!results)
                results = builder.emit(copier.translated(instruction, std::move(operands)),
                                       copier.resultTypesOf(instruction));
            copier.define(instruction, *results);
        }
    };
    const Location callSite = builder.location();
    copyBlock(callee.body);
    builder.setLocation(callSite);
}

} // namespace brook::passes
