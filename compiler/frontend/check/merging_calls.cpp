// Puts a call of a host function between boundaries: see merges.h. Such a function works on its
// caller's places, and a merge needs values. So it gets copies, where it could not tell them apart.
#include "frontend/check/lowerer.h"
#include "frontend/scan/limits.h"

#include <algorithm>
#include <set>

namespace brook::frontend {

using namespace ir;

namespace {

struct BoundParameter {
    const syntax::Variable* variable;
    Place original;
    bool mayChange; ///< The function can write to the caller's place.
    Values values{};
};

std::set<int> variablesIn(const Block& block, Op op) {
    std::set<int> variables;
    walk(block, [&](const Instruction& each) {
        if (each.op == op) variables.insert(each.target);
    });
    return variables;
}

bool haveCommonMember(const std::set<int>& first, std::span<const int> second) {
    return std::ranges::any_of(second, [&](int each) { return first.contains(each); });
}

bool canCopy(Builder& b, const std::vector<BoundParameter>& parameters) {
    std::map<int, bool> mayChange; // By variable.
    for (const BoundParameter& each : parameters) {
        const Type& type = each.original.type();
        if (type.isArray() || type.holdsHalf() || type.leafCount() > limits::scalarsInElement ||
            each.original.isSharedWithOthers())
            return false;
        for (const int variable : variablesIn(b.capture([&] { each.original.load(b); }), Op::Get)) {
            const auto [entry, isNew] = mayChange.try_emplace(variable, each.mayChange);
            if (!isNew && (entry->second || each.mayChange)) return false;
        }
    }
    return true;
}

/// The first two of the first type that has two. Of three, one that may change is the output.
std::vector<BoundParameter*> operandsAmong(std::vector<BoundParameter>& parameters) {
    for (const BoundParameter& model : parameters) {
        std::vector<BoundParameter*> operands;
        for (BoundParameter& each : parameters)
            if (each.original.type() == model.original.type()) operands.push_back(&each);
        if (std::ranges::count(operands, false, &BoundParameter::mayChange) > 1)
            std::erase_if(operands, [](const BoundParameter* each) { return each->mayChange; });
        if (operands.size() > 1) return {operands[0], operands[1]};
    }
    return {};
}

/// The parameter that a function returns, if its only `return` is its last statement.
const syntax::Variable* returnedParameterOf(const syntax::Function& function) {
    const std::vector<syntax::Statement>& body = function.body.body;
    if (body.empty() || body.back().kind != syntax::Statement::Kind::Return ||
        body.back().expressions.empty() || countReturns(function.body) > 1)
        return nullptr;
    const syntax::Expression& returned = *body.back().expressions[0];
    return returned.kind == syntax::Expression::Kind::Variable ? returned.variable : nullptr;
}

Values passBoundary(Builder& b, int index, const Values& values) {
    std::vector<Scalar> types;
    for (const Value value : values) types.push_back(b.typeOf(value));
    return b.emit({.op = Op::Boundary, .index = index, .operands = values}, types);
}

} // namespace

Place Lowerer::runBodyBetweenBoundaries(const syntax::Function& function) {
    if (!routine_ || std::ranges::none_of(routine_->parameters, &Parameter::isResult))
        return runBody(function);
    std::vector<BoundParameter> parameters;
    const auto add = [&](const syntax::Variable* variable) {
        const auto found = frame_.places.find(variable);
        if (found == frame_.places.end()) return;
        const bool isPlace = variable->isReference || variable == function.self;
        parameters.push_back(
            {variable, found->second, isPlace && found->second.whyReadOnly().empty()});
    };
    add(function.self);
    std::ranges::for_each(function.parameters, add);
    const std::vector<BoundParameter*> operands = operandsAmong(parameters);
    const auto returned =
        std::ranges::find(parameters, returnedParameterOf(function), &BoundParameter::variable);
    if (operands.empty() || (function.returnsReference && returned == parameters.end()) ||
        !canCopy(b_, parameters))
        return runBody(function);

    const Location line = diagnostics_.lineOf(function.location);
    b_.setLocation(line);
    for (BoundParameter& each : parameters) each.values = each.original.load(b_).leaves;
    Values both = operands[0]->values;
    std::ranges::copy(operands[1]->values, std::back_inserter(both));
    both = passBoundary(b_, 1, both);
    operands[0]->values.assign(both.begin(), both.begin() + std::ssize(both) / 2);
    operands[1]->values.assign(both.begin() + std::ssize(both) / 2, both.end());
    for (const BoundParameter& each : parameters)
        frame_.places.at(each.variable) =
            held(each.variable->name, {each.original.type(), each.values},
                 !each.original.whyReadOnly().empty());

    std::optional<Place> result;
    Block body = b_.capture([&] { result = runBody(function); });
    const std::set<int> written = variablesIn(body, Op::Set);
    b_.place(std::move(body));
    std::vector<BoundParameter*> changed;
    for (BoundParameter& each : parameters) {
        const Place& copy = frame_.places.at(each.variable);
        if (!each.mayChange || !haveCommonMember(written, copy.variables())) continue;
        each.values = copy.load(b_).leaves;
        changed.push_back(&each);
    }
    const Type& type = operands[0]->original.type();
    if (changed.size() == 1 && changed[0]->original.type() == type)
        changed[0]->values = passBoundary(b_, 0, changed[0]->values);
    else if (changed.empty() && !function.returnsReference && result.value().type() == type)
        result = Place::ofValue({type, passBoundary(b_, 0, result.value().load(b_).leaves)});
    else
        passBoundary(b_, 0, {});
    for (const BoundParameter* each : changed) each->original.store(b_, each->values);
    if (!function.returnsReference) return result.value();
    return result.value().whyReadOnly().empty()
               ? returned->original
               : returned->original.readOnly(result.value().whyReadOnly());
}

} // namespace brook::frontend
