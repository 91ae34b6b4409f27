// Calls of the host's functions, methods and operators. Each is lowered where it is called, so a
// reference is the caller's own place, as in C++.
#include "frontend/check/lowerer.h"
#include "frontend/scan/limits.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {

using namespace ir;

size_t countReturns(const syntax::Statement& statement) {
    size_t count = statement.kind == syntax::Statement::Kind::Return ? 1 : 0;
    for (const syntax::Statement& nested : statement.body) count += countReturns(nested);
    return count;
}

Lowerer::Item Lowerer::argument(const Expression& expression, bool mayBeReferred) {
    if (const auto found = frame_.evaluated.find(&expression); found != frame_.evaluated.end())
        return found->second;
    if (expression.kind == Expression::Kind::List) return item(expression);
    Item result{.location = expression.location, .array = parameterNamedBy(expression)};
    if (result.array >= 0 && routine_->parameters[result.array].rank > 0) return result;
    result.array = -1;
    result.place = mayBeReferred ? referred(expression) : place(expression);
    if (result.place->type().isNumeric()) result.value = result.place->load(b_);
    return result;
}

Lowerer::Item Lowerer::loaded(Item item) {
    if (item.place && !item.value) item.value = item.place->load(b_);
    return item;
}

Offer Lowerer::offerOf(const Item& item) const {
    using enum Offer::Category;
    if (item.array >= 0) {
        const Parameter& array = routine_->parameters[item.array];
        return {routine_->types[item.array], array.isWritten() ? Variable : Constant, false,
                array.rank};
    }
    if (!item.place && !item.value) {
        Offer offer{.list = std::vector<Offer>()};
        for (const Item& each : item.list) offer.list->push_back(offerOf(each));
        return offer;
    }
    const bool isTemporary = !item.place || item.place->isTemporary();
    return {item.place ? item.place->type() : item.value->type,
            isTemporary                         ? Temporary
            : item.place->whyReadOnly().empty() ? Variable
                                                : Constant,
            item.value && !item.value->asFloat.empty()};
}

OverloadedCall Lowerer::callOf(std::string name, std::span<const Item> arguments,
                               SourceLocation where, std::span<const syntax::Type* const> types) {
    OverloadedCall call{std::move(name), where};
    for (const Item& each : arguments) call.arguments.push_back(offerOf(each));
    for (const syntax::Type* type : types) call.types.push_back(checker_.resolve(*type, where));
    return call;
}

Place Lowerer::callBest(const OverloadedCall& call, std::span<const Item> arguments,
                        const syntax::Overloads* overloads) {
    const std::optional<Choice> choice = resolver_.choose(call);
    if (!choice) resolver_.refuse(call);
    return invoke(*choice, arguments, overloads, call.location);
}

Place Lowerer::callMethod(const Expression& call) {
    const Expression& callee = *call.operands[0];
    std::vector<Item> arguments;
    Type owner;
    if (callee.kind == Expression::Kind::Scoped) {
        owner = checker_.resolve(*callee.type, callee.location);
        const auto self = frame_.places.find(frame_.function ? frame_.function->self : nullptr);
        if (self != frame_.places.end() && self->second.type() == owner)
            arguments.push_back({.location = callee.location, .place = self->second});
    } else {
        const bool isMember = callee.kind == Expression::Kind::Member;
        arguments.push_back({.location = callee.location,
                             .place = referred(isMember ? *callee.operands[0] : callee)});
        owner = arguments[0].place->type();
    }
    std::string name = callee.name;
    const bool isData =
        owner.isStruct() && std::ranges::count(owner.members(), name, &Member::name) > 0;
    if (callee.kind == Expression::Kind::Member && isData) {
        arguments[0].place = memberOf(*arguments[0].place, callee);
        owner = arguments[0].place->type();
    }
    if (isData || name.empty()) name = "operator()";
    const bool hasObject = !arguments.empty();
    for (const Expression* operand : std::span(call.operands).subspan(1))
        arguments.push_back(argument(*operand, true));
    OverloadedCall wanted = callOf(name, arguments, callee.location, callee.typeArguments);
    wanted.startsWithObject = hasObject;
    wanted.addFunctionsOf(owner, false);
    if (wanted.candidates.empty())
        diagnostics_.fail(callee.location,
                          name == "operator()"
                              ? concat(quoted(owner), " cannot be called")
                              : concat("no function named ", quoted(name), " in ", quoted(owner)));
    return callBest(wanted, arguments, nullptr);
}

void Lowerer::bindParameter(const syntax::Variable& parameter, const Item& given) {
    if (given.array >= 0) {
        frame_.arrays[&parameter] = given.array;
    } else if (!parameter.isReference && elementOf(parameter) != parameter.type) {
        frame_.places.emplace(
            &parameter, boundTo(given, parameter.name, given.place.value().type(),
                                parameter.isConst || !given.place.value().whyReadOnly().empty()));
    } else {
        declareAs(parameter, given);
    }
}

void Lowerer::requireNoRecursion(const syntax::Function& function, const std::vector<Type>* types,
                                 SourceLocation where) {
    for (const Frame* frame = &frame_; frame; frame = frame->caller)
        if (frame->function == &function && frame->types == types)
            diagnostics_.fail(where, concat(nameForMessage(function.name),
                                            " calls itself; kernels cannot be recursive"));
}

Place Lowerer::invoke(const Choice& choice, std::span<const Item> arguments,
                      const syntax::Overloads* overloads, SourceLocation where) {
    const syntax::Function& function = resolver_.definitionOf(choice, overloads, where);
    const std::string name = nameForMessage(function.name);
    if (function.isBroken)
        diagnostics_.fail(
            where, concat("kernels cannot call ", name, ", which does not keep to their rules"));
    requireNoRecursion(function, choice.types, where);
    ++callCount_;
    if (isTooLong()) {
        reportLength(function);
        throw Abandoned{};
    }

    const auto context = checker_.within(choice.types, where, Rules::Function);
    const Setting rules(arithmetic_.rules(), Rules::Function);
    const Setting frame(frame_, Frame{});
    frame_.caller = &frame.old();
    for (size_t index = 0; index < function.parameters.size(); ++index) {
        const size_t given = index + choice.firstArgument;
        bindParameter(*function.parameters[index],
                      given < arguments.size()
                          ? arguments[given]
                          : argument(*choice.signature->parameters[index]->initializer));
    }
    // Only now, since a conversion of an argument may call the same function.
    frame_.function = &function;
    frame_.types = choice.types;

    const Location callersLine = b_.location();
    const int faultsBefore = faultCount_;
    std::optional<Place> result;
    if (choice.declared.callee->kind == syntax::Callee::Kind::Method) {
        const Item& object = arguments[0];
        const bool isConst = function.self->isConst;
        frame_.places.emplace(function.self,
                              object.place && !object.place->isTemporary()
                                  ? boundTo(object, "*this", choice.declared.owner, isConst)
                                  : held("*this", loaded(object).value.value(), isConst));
    }
    try {
        result = choice.declared.callee->kind == syntax::Callee::Kind::Constructor
                     ? runConstructor(function, choice.declared.owner)
                     : runBodyBetweenBoundaries(function);
    } catch (const Abandoned&) {
        ++faultCount_;
    }
    b_.setLocation(callersLine);
    if (result && faultCount_ == faultsBefore) return *result;
    if (!isTooLong()) diagnostics_.note(where, concat("in ", name, ", which is called here"));
    throw Abandoned{};
}

Place Lowerer::runBody(const syntax::Function& function) {
    using TypeKind = syntax::Type::Kind;
    if (function.returnType->kind != TypeKind::Auto)
        frame_.returnType = function.returnType->kind == TypeKind::Void
                                ? Type()
                                : checker_.resolve(*function.returnType, function.location);
    const std::vector<Statement>& body = function.body.body;
    if (!body.empty() && body.back().kind == Statement::Kind::Return &&
        countReturns(function.body) == 1) {
        for (const Statement& each : std::span(body).first(body.size() - 1)) statement(each);
        b_.setLocation(diagnostics_.lineOf(body.back().location));
        return returnedBy(body.back());
    }
    // What the returns set is known only now, and must be cleared before them.
    Block block = b_.capture([&] {
        b_.scope([&](int label) {
            frame_.returnLabel = label;
            statement(function.body);
        });
    });
    const Type type = frame_.returnType.value_or(Type());
    if (function.returnsReference && !frame_.returnedPlaces.isEmpty())
        return frame_.returnedPlaces.after(b_, std::move(block));
    if (!type.isVoid() && !frame_.returnValue) {
        if (faultCount_ > 0) throw Abandoned{};
        diagnostics_.fail(function.location, concat(quoted(function.name), " must return a value"));
    }
    if (frame_.returnValue) frame_.returnValue->clear(b_);
    b_.place(std::move(block));
    return Place::ofValue(frame_.returnValue ? frame_.returnValue->load(b_) : Operand{});
}

Place Lowerer::returnedBy(const Statement& statement) {
    const syntax::Function& function = *frame_.function;
    Item given{statement.location, Operand{}};
    if (!statement.expressions.empty()) {
        const Expression& expression = *statement.expressions[0];
        given = function.returnsReference
                    ? Item{.location = expression.location, .place = referred(expression)}
                    : item(expression);
    }
    const bool isList = !given.value && !given.place;
    const Type own = isList ? Type() : offerOf(given).type;
    if (!frame_.returnType && !isList) frame_.returnType = own;
    const Type type = frame_.returnType.value_or(Type());
    const std::string name = nameForMessage(function.name);
    if (type.isVoid() && (isList || !own.isVoid()))
        diagnostics_.fail(statement.location,
                          concat(name, " is void, so it cannot return a value"));
    if (!type.isVoid() && !isList && own.isVoid())
        diagnostics_.fail(statement.location, concat(name, " must return a value"));
    const bool isConst =
        function.returnsConst || (takesConstness(*function.returnType) &&
                                  offerOf(given).category == Offer::Category::Constant);
    if (function.returnsReference) return boundTo(given, "the result", type, isConst);
    return Place::ofValue({type, type.isVoid() ? Values{} : fit(given, type)});
}

void Lowerer::lowerReturn(const Statement& statement) {
    const Place returned = returnedBy(statement);
    if (frame_.function->returnsReference) {
        addAlternative(frame_.returnedPlaces, returned, statement.location);
    } else if (!returned.type().isVoid()) {
        if (!frame_.returnValue)
            frame_.returnValue = Place::allocate(b_, "returned", returned.type());
        frame_.returnValue->store(b_, returned.load(b_).leaves);
    }
    b_.leave(frame_.returnLabel);
}

} // namespace brook::frontend
