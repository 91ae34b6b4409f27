#include "frontend/check/dependence.h"

#include <algorithm>

namespace brook::frontend {
namespace {

using syntax::Expression;

bool dependsOnArguments(const syntax::Type* type) {
    using enum syntax::Type::Kind;
    switch (type->kind) {
    case Parameter:
    case Auto:
    case Nested: return true;
    case Struct:
    case Enum: return !type->templateParameters.empty();
    case Array: return dependsOnArguments(type->element);
    case Instance: return std::ranges::any_of(type->arguments, dependsOnArguments);
    case Constant: return type->length->kind != Expression::Kind::Literal;
    default: return false;
    }
}

/// `depth` ends a chain of `auto` variables, which could branch at each step.
bool isDependent(const Expression& expression, int depth);

bool isDependent(const syntax::Variable& variable, int depth) {
    constexpr int deepest = 4;
    if (variable.type->kind == syntax::Type::Kind::Auto && variable.initializer && depth < deepest)
        return isDependent(*variable.initializer, depth + 1);
    return dependsOnArguments(variable.type);
}

/// A method knows the members of its own struct before it has the template's arguments.
const syntax::Variable* knownMemberOf(const Expression& access) {
    const syntax::Variable* object = access.operands[0]->variable;
    if (!object || object->type->kind != syntax::Type::Kind::Struct) return nullptr;
    const auto found =
        std::ranges::find(object->type->members, access.name, &syntax::Variable::name);
    return found == object->type->members.end() ? nullptr : *found;
}

bool isDependent(const Expression& expression, int depth) {
    using enum Expression::Kind;
    if (expression.kind == Variable) return isDependent(*expression.variable, depth);
    if (expression.kind == Construct || expression.kind == Scoped)
        return dependsOnArguments(expression.type);
    if (expression.kind == SizeOf) return false;
    if (expression.kind == Member && knownMemberOf(expression))
        return dependsOnArguments(knownMemberOf(expression)->type);
    return std::ranges::any_of(expression.typeArguments, dependsOnArguments) ||
           std::ranges::any_of(expression.operands,
                               [&](const Expression* each) { return isDependent(*each, depth); });
}

} // namespace

bool isTypeDependent(const Expression& expression) { return isDependent(expression, 0); }

} // namespace brook::frontend
