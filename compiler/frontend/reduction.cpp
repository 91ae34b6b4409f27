#include "frontend/reduction.h"

#include "ir/fold.h"
#include "passes/inline.h"
#include "support/text.h"

#include <algorithm>

namespace brook::frontend {
namespace {

using namespace ir;

/// How one scalar of the result is updated.
struct Accumulation {
    std::optional<Op> op;
    bool isUnconditional = false;
    /// Of an update that changes nothing, such as `*= 1`, or never runs. It counts if there is no
    /// other.
    Op idleOp = Op::Add;

    Op join() const { return op.value_or(idleOp); }
};

/// Finds whether each update of the result joins it with something that does not depend on it.
class AccumulationFinder {
public:
    AccumulationFinder(const Routine& routine, bool allowsChains)
        : function_(routine.function), variables_(routine.resultVariables),
          allowsChains_(allowsChains), found_(variables_.size()), versions_(variables_.size()) {}

    /// One for each IR variable of the result.
    std::optional<std::vector<Accumulation>> find(const Block& body) {
        scan(body, true);
        return isAccumulating_ ? std::optional(found_) : std::nullopt;
    }

private:
    /// A value that depends on the result: one of its scalars, perhaps already joined by `op`.
    struct Trace {
        size_t column = 0;
        int version = 0;
        Value index{};
        std::optional<Op> op{};
    };

    void scan(const Block& block, bool isTopLevel) {
        for (const Instruction& instruction : block) {
            if (instruction.op != Op::Write) follow(instruction, isTopLevel);
            for (const Block& nested : instruction.blocks) scan(nested, false);
        }
    }

    void follow(const Instruction& instruction, bool isTopLevel) {
        std::vector<Trace> traced;
        for (const Value operand : instruction.operands)
            if (const auto trace = traces_.find(operand); trace != traces_.end())
                traced.push_back(trace->second);
        const size_t column =
            std::ranges::find(variables_, instruction.target) - variables_.begin();
        const bool isOfResult =
            infoOf(instruction.op).target == TargetKind::Variable && column < variables_.size();
        if (instruction.op == Op::Read)
            read_.insert(read_.end(), instruction.results.begin(), instruction.results.end());
        if (isOfResult && instruction.op == Op::Get && traced.empty()) {
            traces_[instruction.results[0]] = {column, versions_[column], indexOf(instruction)};
        } else if (isOfResult) {
            update(instruction, column, traced, isTopLevel);
        } else if (!traced.empty()) {
            isAccumulating_ &= traced.size() == 1 && extend(instruction, traced[0]);
        }
    }

    Value indexOf(const Instruction& access) const {
        return function_.variables[access.target].isArray() ? access.operands[0] : Value{};
    }

    void update(const Instruction& set, size_t column, const std::vector<Trace>& traced,
                bool isTopLevel) {
        const bool isCopyIn = std::ranges::find(read_, set.operands.back()) != read_.end();
        if (isCopyIn) return;
        Accumulation& accumulation = found_[column];
        const bool isUpdate = traced.size() == 1 && traced[0].column == column &&
                              traced[0].index == indexOf(set) &&
                              (traced[0].index || traced[0].version == versions_[column]++);
        isAccumulating_ &= isUpdate;
        if (!isUpdate || !traced[0].op) return;
        isAccumulating_ &= !accumulation.op || accumulation.op == traced[0].op;
        accumulation.op = traced[0].op;
        accumulation.isUnconditional |= isTopLevel && !traced[0].index;
    }

    bool extend(const Instruction& instruction, Trace trace) {
        Op op = instruction.op;
        if (op == Op::Sub && traces_.contains(instruction.operands[0])) op = Op::Add;
        const auto right = instruction.operands.size() == 2
                               ? function_.constantOf(instruction.operands[1])
                               : std::nullopt;
        const bool converts = op == Op::Convert || (op == Op::Ne && right && right->bits == 0);
        constexpr std::array joins{Op::Add, Op::Mul, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor};
        const bool isJoin = std::ranges::find(joins, op) != joins.end();
        if (right && isRightIdentity(instruction.op, *right)) {
            if (isJoin) found_[trace.column].idleOp = op;
        } else if (!converts) {
            if (!isJoin) return false;
            if (trace.op && (trace.op != op || !allowsChains_)) return false;
            trace.op = op;
        }
        traces_[instruction.results[0]] = trace;
        return true;
    }

    const Function& function_;
    const std::vector<int>& variables_;
    bool allowsChains_;
    std::vector<Accumulation> found_;
    std::vector<int> versions_;
    std::map<Value, Trace> traces_;
    Values read_; ///< What parameters are copied in from.
    bool isAccumulating_ = true;
};

std::optional<std::vector<Accumulation>> accumulationsOf(const Routine& routine,
                                                         bool allowsChains) {
    auto found = AccumulationFinder(routine, allowsChains).find(routine.function.body);
    const auto idle = AccumulationFinder(routine, allowsChains).find(routine.unreachable);
    if (found && idle)
        for (size_t column = 0; column < found->size(); ++column)
            if (Op& op = (*found)[column].idleOp; op == Op::Add) op = (*idle)[column].join();
    return found;
}

/// Where every position contributes, a start that vanishes whatever it is joined with.
Constant startOf(Accumulation accumulation, Scalar type) {
    const Op op = accumulation.join();
    return accumulation.isUnconditional ? vanishingValueOf(op, type) : identityOf(op, type);
}

/// Gives each field of the result the accumulation of the IR variable that it is copied into.
std::vector<Accumulation> byField(const Routine& routine,
                                  const std::vector<Accumulation>& byColumn) {
    std::vector<Accumulation> fields;
    const auto& variables = routine.resultVariables;
    for (const Instruction& instruction : routine.function.body) {
        const auto found = std::ranges::find(variables, instruction.target);
        if (instruction.op == Op::Set && found != variables.end())
            fields.push_back(byColumn[found - variables.begin()]);
    }
    return fields;
}

void splitAccumulating(Kernel& kernel, const std::vector<Accumulation>& fields) {
    const int result = kernel.resultParameter();
    const std::vector<Scalar> types = kernel.parameters[result].element.valueTypes();
    Builder body;
    Builder combine;
    const Values left = combine.emit({.op = Op::Read, .target = result, .index = 0}, types);
    const Values right = combine.emit({.op = Op::Read, .target = result, .index = 1}, types);
    Values starts;
    Values joined;
    for (size_t field = 0; field < types.size(); ++field) {
        const Op op = fields[field].join();
        const Scalar wide = std::max(types[field], Scalar::I32);
        const Value a = combine.convert(left[field], wide);
        joined.push_back(combine.convert(combine.binary(op, a, combine.convert(right[field], wide)),
                                         types[field]));
        starts.push_back(body.constant(startOf(fields[field], types[field])));
        kernel.identity.push_back(identityOf(op, types[field]));
    }
    combine.emit({.op = Op::Write, .target = result, .operands = joined});
    passes::inlineFunction(body, kernel.body, [&](const Instruction& instruction, const Values&) {
        const bool isOldValue = instruction.op == Op::Read && instruction.target == result;
        return isOldValue ? std::optional(starts) : std::nullopt;
    });
    kernel.body = body.finish();
    kernel.combine = combine.finish();
}

void splitGeneral(Kernel& kernel, int input) {
    const int result = kernel.resultParameter();
    const std::vector<Scalar> types = kernel.parameters[result].element.valueTypes();
    Builder combine;
    passes::inlineFunction(
        combine, kernel.body,
        [&](const Instruction& instruction, const Values&) -> std::optional<Values> {
            if (instruction.op != Op::Read || instruction.target != input) return std::nullopt;
            return combine.emit({.op = Op::Read, .target = result, .index = 1}, types);
        });
    Builder body;
    const Values element = body.emit({.op = Op::Read, .target = input}, types);
    body.emit({.op = Op::Write, .target = result, .operands = element});
    kernel.body = body.finish();
    kernel.combine = combine.finish();
}

} // namespace

void splitReduction(const Routine& routine, Kernel& kernel, Diagnostics& diagnostics) {
    const syntax::Function& source = *routine.source;
    int result = -1;
    std::vector<int> inputs;
    for (int index = 0; index < std::ssize(kernel.parameters); ++index) {
        const Parameter& parameter = kernel.parameters[index];
        if (parameter.kind == ParameterKind::Input) inputs.push_back(index);
        if (!parameter.isWritten()) continue;
        if (result >= 0 || parameter.kind != ParameterKind::Result)
            diagnostics.fail(source.parameters[index]->location,
                             "a reduction has one 'reduce' parameter and no other output");
        result = index;
    }
    if (inputs.empty()) diagnostics.fail(source.location, "a reduction needs an input stream");

    const bool usesPosition =
        contains(kernel.body.body, Op::Position) || contains(kernel.body.body, Op::IndexOf);
    const bool canCombine = inputs.size() == 1 && !usesPosition &&
                            kernel.parameters[inputs[0]].element.valueTypes() ==
                                kernel.parameters[result].element.valueTypes();
    if (const auto accumulations = accumulationsOf(routine, !canCombine)) {
        splitAccumulating(kernel, byField(routine, *accumulations));
    } else if (canCombine) {
        splitGeneral(kernel, inputs[0]);
    } else {
        const std::string& name = kernel.parameters[result].name;
        diagnostics.error(source.location,
                          concat("every update of ", quoted(name), " must be like '", name,
                                 " += value', with one of + * & | ^ min max"));
        diagnostics.note(source.parameters[result]->location,
                         "any other reduction has one input, of the result's type, and does not "
                         "use its position");
        throw Abandoned{};
    }
}

Kernel stepOf(const Routine& routine, Diagnostics& diagnostics) {
    const Location location = diagnostics.lineOf(routine.source->location);
    Kernel kernel{.name = "brook_step_" + routine.source->name,
                  .files = diagnostics.files(),
                  .location = location,
                  .parameters = routine.parameters,
                  .body = routine.function,
                  .combine = {},
                  .identity = {}};
    std::vector<Parameter>& parameters = kernel.parameters;
    const int result = kernel.resultParameter();
    if (result < 0 || parameters.size() != 2 || routine.source->isPrototype)
        diagnostics.fail(
            routine.source->location,
            "streamGatherOp and streamScatterOp need a reduction of this file with two parameters");
    parameters[result].kind = ParameterKind::Output;
    if (result == 0) {
        std::swap(parameters[0], parameters[1]);
        walk(kernel.body.body, [](Instruction& instruction) {
            if (infoOf(instruction.op).target == TargetKind::Parameter)
                instruction.target = 1 - instruction.target;
        });
    }
    return kernel;
}

} // namespace brook::frontend
