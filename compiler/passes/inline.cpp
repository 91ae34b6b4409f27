#include "passes/inline.h"

namespace brook::passes {

void inlineFunction(ir::Builder& builder, const ir::Function& callee, const Replace& replace) {
    const ir::Location callSite = builder.location();
    Copier(builder, callee).copy(callee.body, replace);
    builder.setLocation(callSite);
}

} // namespace brook::passes
