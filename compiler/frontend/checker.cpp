#include "frontend/checker.h"

#include "frontend/hidden_outputs.h"
#include "frontend/limits.h"
#include "frontend/lowerer.h"
#include "frontend/reduction.h"
#include "ir/verify.h"
#include "passes/join_barriers.h"
#include "passes/remove_dead_code.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {

using ir::ParameterKind;
using TypeKind = syntax::Type::Kind;

namespace {

bool isLaunchable(const syntax::Function& function) {
    return function.returnType->kind == TypeKind::Void &&
           std::ranges::any_of(function.parameters, [](const syntax::Variable* parameter) {
               const syntax::Marks marks = parameter->marks;
               return marks.isReduce ||
                      (marks.isOut && (marks.isStream || parameter->type->kind == TypeKind::Array));
           });
}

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

size_t arrayBytesOf(const ir::Function& function, ir::Storage storage = ir::Storage::Private) {
    size_t bytes = 0;
    for (const ir::Variable& variable : function.variables)
        if (variable.storage == storage)
            bytes += size_t{ir::sizeOf(variable.type)} * variable.length;
    return bytes;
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
    case TypeKind::Numeric: return {type.scalar, type.lanes};
    default:
        return once(types_, &type, where, "a type cannot contain itself",
                    [&] { return resolveAggregate(type, where); });
    }
}

Type Checker::resolveAggregate(const syntax::Type& type, SourceLocation where) {
    if (type.kind == TypeKind::Array) {
        if (!type.length) diagnostics_.fail(where, "this array needs a length");
        return arrayOf(resolve(*type.element, where), integerValue(*type.length),
                       type.length->location);
    }
    if (type.members.empty())
        diagnostics_.fail(where, concat("struct ", quoted(type.name), " has no members"));
    std::vector<Member> members;
    for (const syntax::Variable* member : type.members)
        members.push_back({member->name, resolve(*member->type, member->location)});
    Type result = Type::structOf(type.name, std::move(members));
    if (result.size() > limits::typeBytes)
        diagnostics_.fail(where, concat("a struct may have at most ", limits::typeBytes, " bytes"));
    return result;
}

Type Checker::arrayOf(const Type& element, int64_t length, SourceLocation where) {
    if (length <= 0) diagnostics_.fail(where, "an array's length must be positive");
    if (static_cast<size_t>(length) > limits::typeBytes / element.size())
        diagnostics_.fail(where, concat("an array may have at most ", limits::typeBytes, " bytes"));
    return Type::arrayOf(element, static_cast<int>(length));
}

int64_t Checker::integerValue(const syntax::Expression& expression) {
    const KnownValue value = Lowerer(*this).evaluate(expression);
    if (value.type.lanes() != 1 || ir::isFloat(value.type.scalar()))
        diagnostics_.fail(expression.location,
                          concat("expected an integer, not ", quoted(value.type)));
    return value.leaves[0].asInteger();
}

const KnownValue& Checker::valueOf(const syntax::Variable& constant, SourceLocation use) {
    return once(constants_, &constant, use, concat(quoted(constant.name), " is defined by itself"),
                [&] { return Lowerer(*this).evaluate(constant); });
}

void Checker::addParameter(Routine& routine, const syntax::Variable& variable) {
    ir::Parameter parameter{.name = variable.name, .element = {}};
    const syntax::Type* element = variable.type;
    const bool isWhole = variable.marks.isStream || variable.marks.isReduce;
    for (; !isWhole && element->kind == TypeKind::Array; element = element->element) {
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
    parameter.element = type.asElement();
    if (variable.marks.isIterator) parameter.role = ir::Role::Iterator;
    if (variable.marks.isPacked) parameter.role = ir::Role::Packed;
    routine.parameters.push_back(std::move(parameter));
    routine.types.push_back(type);
}

Routine Checker::signatureOf(const syntax::Function& function) {
    if (function.parameters.size() > limits::parameters)
        diagnostics_.fail(function.location,
                          concat("a kernel may have at most ", limits::parameters, " parameters"));
    Routine routine{.source = &function};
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

const Routine& Checker::routineOf(const syntax::Function& function, SourceLocation use) {
    return once(routines_, &function, use,
                concat(quoted(function.name), " calls itself; kernels cannot be recursive"), [&] {
                    Routine routine = signatureOf(function);
                    Lowerer(*this).lower(routine);
                    if (depthOf(routine.function.body) > limits::nesting)
                        diagnostics_.fail(function.location,
                                          concat("with its calls, this kernel nests more than ",
                                                 limits::nesting, " deep"));
                    if (arrayBytesOf(routine.function) > limits::localBytes)
                        diagnostics_.fail(function.location,
                                          concat("with its calls, this kernel has more than ",
                                                 limits::localBytes, " bytes of local arrays"));
                    return routine;
                });
}

void Checker::requireLaunchable(const Routine& routine, const ir::Kernel& kernel) {
    const auto refuseIf = [&](bool isFault, const std::string& message) {
        if (isFault) diagnostics_.fail(routine.source->location, message);
    };
    const ir::Block& body = kernel.body.body;
    const size_t sharedBytes = arrayBytesOf(kernel.body, ir::Storage::Shared);
    const auto packedCount =
        std::ranges::count(kernel.parameters, ir::Role::Packed, &ir::Parameter::role);
    const auto has = [&](ParameterKind kind) {
        return std::ranges::count(kernel.parameters, kind, &ir::Parameter::kind) > 0;
    };
    refuseIf(kernel.groupSize == 0 && (sharedBytes > 0 || contains(body, ir::Op::Barrier) ||
                                       contains(body, ir::Op::Member)),
             "'shared', syncGroup and instanceInGroup need Attribute[GroupSize(n, 1, 1)] before "
             "this kernel");
    refuseIf(sharedBytes > limits::sharedBytes,
             concat("a group may share at most ", limits::sharedBytes, " bytes"));
    refuseIf(arrayBytesOf(kernel.body) * kernel.groupSize > limits::localBytesInGroup,
             concat("a group's local arrays may have at most ", limits::localBytesInGroup,
                    " bytes together"));
    refuseIf(kernel.isReduction() && (kernel.groupSize > 0 || contains(body, ir::Op::Discard)),
             "a reduction cannot have groups or discard");
    refuseIf(packedCount > 0 && (has(ParameterKind::Scatter) || contains(body, ir::Op::Discard)),
             "a kernel with a 'vout' parameter cannot scatter or discard");
    refuseIf(packedCount > 0 && !has(ParameterKind::Input) &&
                 packedCount == std::ranges::count_if(kernel.parameters, &ir::Parameter::isWritten),
             "a kernel with a 'vout' parameter needs an input or an output stream to run over");
    refuseIf(kernel.parameters.size() + packedCount > limits::parameters,
             concat("a kernel may have at most ", limits::parameters,
                    " parameters, with each 'vout' counted twice"));
}

ir::Kernel Checker::kernelOf(const Routine& routine) {
    const ir::Location location = diagnostics_.lineOf(routine.source->location);
    ir::Kernel kernel{.name = routine.source->name,
                      .files = diagnostics_.files(),
                      .location = location,
                      .parameters = routine.parameters,
                      .groupSize = routine.groupSize,
                      .body = routine.function,
                      .combine = {},
                      .identity = {}};
    if (routine.source->isPrototype) return kernel;
    requireLaunchable(routine, kernel);
    if (kernel.isReduction()) splitReduction(routine, kernel, diagnostics_);
    addHiddenOutputs(kernel);
    if (kernel.groupSize > 0) kernel.body = passes::joinBarriers(kernel.body, kernel.parameters);
    passes::removeDeadCode(kernel.body);
    passes::removeDeadCode(kernel.combine);
    ir::verify(kernel, "lowering");
    return kernel;
}

Kernels Checker::check(const syntax::Unit& unit) {
    Kernels kernels;
    for (const syntax::Function& function : unit.functions) {
        try {
            const Routine& routine = routineOf(function, function.location);
            if (isLaunchable(function))
                (function.isPrototype ? kernels.declared : kernels.defined)
                    .push_back(kernelOf(routine));
            if (function.isStreamOp) kernels.defined.push_back(stepOf(routine, diagnostics_));
        } catch (const Abandoned&) {
            continue;
        }
    }
    return kernels;
}

} // namespace brook::frontend
