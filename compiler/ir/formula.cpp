#include "ir/formula.h"

#include "formulas/special_functions.h"
#include "formulas/trigonometry.h"
#include "ir/term.h"
#include "support/text.h"

#include <brook/math.h>

namespace brook::ir {
namespace {

template <typename Float> Value traceBody(Builder& b, std::string_view builtin) {
    const auto operand = [&](const char* name) {
        return Term<Float>(b.get(b.addVariable({name, scalarOf<Float>()})));
    };
    const Term<Float> x = operand("x");
#define BROOK_OF_ONE(name)                                                                         \
    if (builtin == #name) return formulas::name(x).value();
#define BROOK_OF_TWO(name)                                                                         \
    if (builtin == #name) return formulas::name(x, operand("y")).value();
    BROOK_DETAIL_FORMULAS_OF_ONE(BROOK_OF_ONE)
    BROOK_DETAIL_FORMULAS_OF_TWO(BROOK_OF_TWO)
#undef BROOK_OF_TWO
#undef BROOK_OF_ONE
    throw InternalError(concat(builtin, " has no formula"));
}

Formula trace(std::string_view builtin, Scalar type, bool takesRareCase) {
    Tracing tracing(takesRareCase);
    const Value result = type == Scalar::F32 ? traceBody<float>(tracing.builder, builtin)
                                             : traceBody<double>(tracing.builder, builtin);
    return {concat(builtin, takesRareCase ? "_rare_" : "_", irName(type)), tracing.builder.finish(),
            result, tracing.isRare};
}

} // namespace

Formula formulaOf(std::string_view builtin, Scalar type) {
    Formula formula = trace(builtin, type, false);
    if (formula.isRare) formula.rare = std::make_unique<Formula>(trace(builtin, type, true));
    return formula;
}

} // namespace brook::ir
