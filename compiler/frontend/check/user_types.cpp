// The checker's part that works out structs and enums, as the host's compiler does.
#include "frontend/check/lowerer.h"
#include "frontend/scan/limits.h"
#include "ir/fold.h"
#include "support/text.h"

#include <algorithm>
#include <bit>

namespace brook::frontend {

using ir::Constant;
using ir::Scalar;

namespace {

bool isNegative(Constant value) { return ir::isSigned(value.type) && value.asInteger() < 0; }

bool holds(Scalar type, Constant value) {
    const Constant converted = ir::convertConstant(value, type);
    return converted.bits == value.bits && isNegative(converted) == isNegative(value);
}

/// The type to which C++ promotes an enum that names no underlying type. It has the enum's size.
Scalar firstThatHolds(const std::vector<Constant>& values) {
    for (const Scalar type : {Scalar::I32, Scalar::U32, Scalar::I64})
        if (std::ranges::all_of(values, [&](Constant value) { return holds(type, value); }))
            return type;
    return Scalar::U64;
}

Constant successorOf(Constant value) {
    if (value != Constant::highest(value.type))
        return Constant::fromBits(value.type, value.bits + 1);
    const Constant next{Scalar::U64, value.bits + 1};
    return ir::convertConstant(next, firstThatHolds({next}));
}

/// The arguments belong to the outermost struct of a name such as "a::Outer::Inner".
std::string nameOf(const syntax::Type& type, const std::vector<Type>& arguments) {
    const size_t split = std::min(type.name.find("::", type.space.size()), type.name.size());
    return withArguments(type.name.substr(0, split), arguments) + type.name.substr(split);
}

} // namespace

const std::vector<Type>* Checker::argumentsOf(const syntax::Type& type) {
    return type.templateParameters.empty() ? intern({}) : bindingOf(type);
}

Type Checker::resolveEnum(const syntax::Type& type, SourceLocation where) {
    std::optional<Type> underlying;
    if (type.element) underlying = resolve(*type.element, where);
    if (underlying && (underlying->components() != 1 || ir::isFloat(underlying->scalar())))
        diagnostics_.fail(where,
                          concat("an enum needs an integer type, not ", quoted(*underlying)));
    std::vector<Constant> values;
    const auto record = [&](size_t index, const Type& own) {
        enumerators_[{type.members[index], bindingOf(type)}] = {
            own, {ir::convertConstant(values[index], own.scalar())}};
    };
    // Until the closing brace, each enumerator has the type of its own value.
    for (const syntax::Variable* enumerator : type.members) {
        values.push_back(enumerator->initializer ? integerConstant(*enumerator->initializer)
                         : values.empty()        ? Constant{}
                                                 : successorOf(values.back()));
        if (underlying && !holds(underlying->scalar(), values.back()))
            diagnostics_.fail(enumerator->location,
                              concat("the value of ", quoted(enumerator->name), " does not fit ",
                                     quoted(*underlying)));
        record(values.size() - 1, Type(underlying ? underlying->scalar() : values.back().type, 1));
    }
    const Scalar scalar = underlying ? underlying->scalar() : firstThatHolds(values);
    const auto widest = std::ranges::find_if(values, [](Constant each) {
        return !holds(Scalar::I32, each) && !holds(Scalar::U32, each);
    });
    if (!underlying && widest != values.end())
        diagnostics_.warning(type.members[widest - values.begin()]->location,
                             concat("this value makes its enum a ", quoted(Type(scalar, 1)),
                                    ", which C does not allow; name the type, as in 'enum : ",
                                    ir::brookName(scalar), '\''));
    const Origin origin{.source = &type, .arguments = argumentsOf(type), .isScoped = type.isScoped};
    const Type result = Type::enumOf(
        unqualified(type.name).empty() ? "" : nameOf(type, *origin.arguments), scalar, origin);
    for (size_t index = 0; index < values.size(); ++index) record(index, result);
    return result;
}

/// The strictest alignment that the attributes ask for, or 1.
size_t Checker::alignmentOf(const syntax::Alignment& alignment) {
    size_t strictest = 1;
    for (const syntax::Expression* asked : alignment.atLeast) {
        const uint64_t bytes = integerConstant(*asked).bits;
        if (bytes > limits::typeBytes || std::popcount(bytes) > 1)
            diagnostics_.fail(asked->location, concat("an alignment must be a power of two, up to ",
                                                      limits::typeBytes));
        strictest = std::max(strictest, bytes);
    }
    return strictest;
}

Type Checker::resolveInstance(const syntax::Type& type, SourceLocation where) {
    const syntax::Type& generic = *type.element;
    if (generic.kind == syntax::Type::Kind::Invalid) throw Abandoned{};
    const std::vector<Type>* arguments = withDefaults(
        generic.templateParameters,
        resolveArguments(generic.name, generic.templateParameters, type.arguments, where), where);
    if (!arguments) diagnostics_.fail(where, concat(quoted(generic.name), " needs more arguments"));
    const auto context = within(arguments, where);
    return resolve(generic, where);
}

Type Checker::resolveNested(const syntax::Type& type, SourceLocation where) {
    const Type owner = resolve(*type.element, where);
    const syntax::Type* nested =
        owner.isStruct() ? owner.origin().source->lookUp(type.name).type : nullptr;
    if (!nested)
        diagnostics_.fail(where, concat(quoted(type.name), " is no type of ", quoted(owner)));
    const auto context = within(owner.origin().arguments, where);
    return resolve(*nested, where);
}

Type Checker::resolveStruct(const syntax::Type& type, SourceLocation where) {
    if (type.members.empty())
        diagnostics_.fail(where, concat("struct ", quoted(type.name), " has no members"));
    std::vector<Member> members;
    for (const syntax::Variable* given : type.members) {
        Member& member =
            members.emplace_back(Member{given->name, resolve(*given->type, given->location)});
        const bool isPacked = type.alignment.isPacked || given->alignment.isPacked;
        member.alignment =
            std::max(isPacked ? 1 : member.type.alignment(), alignmentOf(given->alignment));
        if (type.alignment.atMost > 0)
            member.alignment = std::min<size_t>(member.alignment, type.alignment.atMost);
        if (given->initializer)
            member.initial = Lowerer(*this, Rules::Host).evaluate(*given).leaves;
    }
    const std::vector<Type>* arguments = argumentsOf(type);
    const bool hasConstructors =
        std::ranges::any_of(type.functions, [](const syntax::Callee* each) {
            return each->kind == syntax::Callee::Kind::Constructor && !each->isDefaulted &&
                   !each->isDeleted;
        });
    const Type result =
        Type::structOf(nameOf(type, *arguments), std::move(members), alignmentOf(type.alignment),
                       {&type, arguments, hasConstructors});
    if (result.size() > limits::typeBytes)
        diagnostics_.fail(where, concat("a struct may have at most ", limits::typeBytes, " bytes"));
    for (size_t index = 0; index < type.members.size(); ++index) {
        const Member& member = result.members()[index];
        const size_t needed = member.type.largestScalar();
        if (member.offset % needed == 0 && result.size() % needed == 0) continue;
        diagnostics_.fail(type.members[index]->location,
                          concat("kernels cannot use the packed struct ", quoted(type.name),
                                 ": devices need ", quoted(member.name), " at a multiple of ",
                                 needed, " bytes in every element"));
    }
    return result;
}

} // namespace brook::frontend
