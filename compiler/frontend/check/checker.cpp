#include "frontend/check/checker.h"

#include "frontend/check/lowerer.h"
#include "frontend/scan/limits.h"
#include "support/text.h"

#include <algorithm>
#include <utility>

namespace brook::frontend {

using ir::ParameterKind;
using TypeKind = syntax::Type::Kind;

namespace {

ParameterKind kindOf(syntax::Marks marks, bool isArray) {
    if (marks.isReduce) return ParameterKind::Result;
    if (marks.isOut) return isArray ? ParameterKind::Scatter : ParameterKind::Output;
    if (isArray) return ParameterKind::Gather;
    return marks.isStream ? ParameterKind::Input : ParameterKind::Constant;
}

int depthOf(const ir::Block& block) {
    int depth = 0;
    for (const ir::Instruction& instruction : block)
        for (const ir::Block& nested : instruction.blocks)
            depth = std::max(depth, 1 + depthOf(nested));
    return depth;
}

} // namespace

template <typename Key, typename Result, typename Compute>
const Result& Checker::once(std::map<Key, Memo<Result>>& memos, Key key, SourceLocation use,
                            const std::string& cycleMessage, const Compute& compute) {
    const auto [entry, isNew] = memos.try_emplace(key);
    Memo<Result>& memo = entry->second;
    if (isNew) {
        try {
            memo.result = compute();
        } catch (const Abandoned&) {
            memo.result.reset();
        }
        memo.isInProgress = false;
    }
    if (memo.isInProgress) diagnostics_.fail(use, cycleMessage);
    if (!memo.result) throw Abandoned{};
    return *memo.result;
}

Type Checker::resolve(const syntax::Type& type, SourceLocation where) {
    switch (type.kind) {
    case TypeKind::Invalid: throw Abandoned{};
    case TypeKind::Void: diagnostics_.fail(where, "'void' is not the type of any value");
    case TypeKind::Numeric: return {type.scalar, type.components};
    case TypeKind::Parameter: return context_.types->at(type.index);
    case TypeKind::Instance: return resolveInstance(type, where);
    case TypeKind::Nested: return resolveNested(type, where);
    case TypeKind::Constant: return Type::constant(integerValue(*type.length));
    case TypeKind::Auto: diagnostics_.fail(where, "'auto' needs one value after '='");
    default:
        return once(types_, {&type, bindingOf(type)}, where, "a type cannot contain itself", [&] {
            if (type.kind == TypeKind::Struct) return resolveStruct(type, where);
            if (type.kind == TypeKind::Enum) return resolveEnum(type, where);
            if (!type.length) diagnostics_.fail(where, "this array needs a length");
            return arrayOf(resolve(*type.element, where), integerValue(*type.length),
                           type.length->location);
        });
    }
}

const std::vector<Type>* Checker::bindingOf(const syntax::Type& type) {
    if (type.kind == TypeKind::Array || type.isLocal) return context_.types;
    const auto count = std::ssize(type.templateParameters);
    return count == 0 ? nullptr
                      : intern({context_.types->begin(), context_.types->begin() + count});
}

const std::vector<Type>* Checker::intern(std::vector<Type> types) {
    const std::string key = withArguments("", types);
    for (auto [each, end] = typeLists_.equal_range(key); each != end; ++each)
        if (each->second == types) return &each->second;
    return &typeLists_.emplace(key, std::move(types))->second;
}

Setting<Checker::Context> Checker::within(const std::vector<Type>* types, SourceLocation use,
                                          Rules rules) {
    if (context_.depth == limits::nesting)
        diagnostics_.fail(
            use, concat("calls and templates may nest at most ", limits::nesting, " deep"));
    return {context_, {types, rules, context_.depth + 1}};
}

const std::vector<Type>*
Checker::withDefaults(std::span<const syntax::TemplateParameter> parameters,
                      std::vector<Type> types, SourceLocation use) {
    for (size_t index = 0; index < types.size(); ++index) {
        if (types[index].isVoid() && parameters[index].otherwise) {
            const auto context = within(intern(types), use);
            types[index] = resolve(*parameters[index].otherwise, use);
        }
        if (types[index].isVoid() || types[index].isConstant() != parameters[index].isConstant)
            return nullptr;
    }
    return intern(std::move(types));
}

Type Checker::arrayOf(const Type& element, int64_t length, SourceLocation where) {
    if (length <= 0) diagnostics_.fail(where, "an array's length must be positive");
    if (static_cast<size_t>(length) > limits::typeBytes / element.size())
        diagnostics_.fail(where, concat("an array may have at most ", limits::typeBytes, " bytes"));
    return Type::arrayOf(element, static_cast<int>(length));
}

int64_t Checker::integerValue(const syntax::Expression& expression) {
    return integerConstant(expression).asInteger();
}

ir::Constant Checker::integerConstant(const syntax::Expression& expression) {
    const KnownValue value = Lowerer(*this, Rules::Host).evaluate(expression);
    if (value.type.components() != 1 || ir::isFloat(value.type.scalar()))
        diagnostics_.fail(expression.location,
                          concat("expected an integer, not ", quoted(value.type)));
    return value.leaves[0];
}

const KnownValue& Checker::valueOf(const syntax::Variable& constant, SourceLocation use) {
    if (constant.isEnumerator) {
        const Bound<syntax::Variable> key{&constant, bindingOf(*constant.type)};
        if (!enumerators_.contains(key)) resolve(*constant.type, use);
        return enumerators_.at(key);
    }
    const Rules rules = constant.isLocal ? context_.rules : Rules::Host;
    return once(constants_, {&constant, context_.types}, use,
                concat(quoted(constant.name), " is defined by itself"),
                [&] { return Lowerer(*this, rules).evaluate(constant); });
}

void Checker::addParameter(Routine& routine, const syntax::Variable& variable) {
    ir::Parameter parameter{.name = variable.name, .element = {}};
    const syntax::Type* element = variable.type;
    for (const syntax::Type* end = elementOf(variable); element != end;
         element = element->element) {
        ++parameter.rank;
        if (!element->length) continue;
        const Type row =
            arrayOf(Type(ir::Scalar::U8, 1), integerValue(*element->length), variable.location);
        parameter.extents.insert(parameter.extents.begin(), row.length());
    }
    if (parameter.rank > ir::maxRank)
        diagnostics_.fail(variable.location,
                          concat("an array parameter has at most ", ir::maxRank, " dimensions"));
    if (std::ssize(parameter.extents) != parameter.rank) parameter.extents.clear();
    const Type type = resolve(*element, variable.location);
    if (type.leafCount() > limits::scalarsInElement)
        diagnostics_.fail(variable.location, concat("a parameter's element may have at most ",
                                                    limits::scalarsInElement, " scalars"));
    parameter.kind = kindOf(variable.marks, parameter.rank > 0);
    parameter.element = type.asDeclaredElement();
    if (element->isScoped) {
        // C++ does not convert a scoped enum to a number, so it is passed as a struct is.
        parameter.element.name = element->name;
        parameter.element.isStruct = true;
    }
    if (variable.marks.isIterator) parameter.role = ir::Role::Iterator;
    if (variable.marks.isPacked) parameter.role = ir::Role::Packed;
    routine.parameters.push_back(std::move(parameter));
    routine.types.push_back(type);
}

Routine Checker::signatureOf(const syntax::Function& function, const std::vector<Type>& types) {
    const Setting setting(context_, {intern(types), Rules::Kernel, context_.depth});
    if (function.parameters.size() > limits::parameters)
        diagnostics_.fail(function.location,
                          concat("a kernel may have at most ", limits::parameters, " parameters"));
    Routine routine{.source = &function, .name = withArguments(function.name, types)};
    bool isWhole = true;
    for (const syntax::Variable* parameter : function.parameters) {
        try {
            addParameter(routine, *parameter);
        } catch (const Abandoned&) {
            isWhole = false;
        }
    }
    if (function.returnType->kind != TypeKind::Void)
        routine.returnType = resolve(*function.returnType, function.location);
    if (!isWhole) throw Abandoned{};
    if (function.isReduce &&
        std::ranges::count(routine.parameters, ParameterKind::Result, &ir::Parameter::kind) == 0)
        diagnostics_.fail(function.location, "a reduction needs a 'reduce' parameter");
    return routine;
}

Routine Checker::lower(const syntax::Function& function, const std::vector<Type>& types) {
    Routine routine = signatureOf(function, types);
    const Setting setting(context_, {intern(types), Rules::Kernel, context_.depth});
    Lowerer(*this, Rules::Kernel).lower(routine);
    if (depthOf(routine.function.body) > limits::nesting)
        diagnostics_.fail(function.location, concat("with its calls, this kernel nests more than ",
                                                    limits::nesting, " deep"));
    if (routine.function.arrayBytes(ir::Storage::Private) > limits::localBytes)
        diagnostics_.fail(function.location, concat("with its calls, this kernel has more than ",
                                                    limits::localBytes, " bytes of local arrays"));
    return routine;
}

std::vector<Type> Checker::resolveArguments(const std::string& name,
                                            std::span<const syntax::TemplateParameter> parameters,
                                            std::span<const syntax::Type* const> given,
                                            SourceLocation use) {
    if (given.size() > parameters.size())
        diagnostics_.fail(use, concat(quoted(name), " takes ", counted(parameters.size(), "type"),
                                      ", not ", given.size()));
    std::vector<Type> types(parameters.size());
    for (size_t index = 0; index < given.size(); ++index) {
        types[index] = resolve(*given[index], use);
        if (types[index].isConstant() != parameters[index].isConstant)
            diagnostics_.fail(use, concat(quoted(parameters[index].name), " of ", quoted(name),
                                          " must be ",
                                          parameters[index].isConstant ? "an integer" : "a type"));
    }
    return types;
}

std::vector<Type> Checker::typeArgumentsOf(const syntax::Function& function,
                                           std::span<const syntax::Type* const> given,
                                           SourceLocation use) {
    return resolveArguments(function.name, function.typeParameters, given, use);
}

const Routine& Checker::routineOf(const syntax::Function& function, const std::vector<Type>& types,
                                  SourceLocation use) {
    if (const auto unknown = std::ranges::find_if(types, &Type::isVoid); unknown != types.end()) {
        const syntax::TemplateParameter& open = function.typeParameters[unknown - types.begin()];
        diagnostics_.fail(use,
                          concat("nothing here gives the ", open.isConstant ? "number " : "type ",
                                 quoted(open.name), "; name it, as in ", function.name,
                                 open.isConstant ? "<3>(...)" : "<float>(...)"));
    }
    std::list<Instance>& instances = instances_[&function];
    if (!instances.empty() && instances.back().routine.isInProgress)
        diagnostics_.fail(
            use, concat(quoted(function.name), " calls itself; kernels cannot be recursive"));
    auto instance = std::ranges::find(instances, types, &Instance::types);
    if (instance == instances.end()) {
        instance = instances.insert(instance, {types});
        try {
            instance->routine.result = lower(function, instance->types);
        } catch (const Abandoned&) {
            if (!types.empty())
                diagnostics_.note(use, concat("in ", quoted(withArguments(function.name, types)),
                                              ", which is needed here"));
        }
        instance->routine.isInProgress = false;
    }
    if (!instance->routine.result) throw Abandoned{};
    return *instance->routine.result;
}

int Checker::addMessage(ir::Message message) {
    messages_.push_back(std::move(message));
    return static_cast<int>(messages_.size()) - 1;
}

} // namespace brook::frontend
