#include "kernel_call.h"

#include "constants.h"
#include "loan.h"
#include "positions.h"

#include <nanobind/stl/string.h>

#include <cstdio>

namespace brook::python {
namespace {

using Use = Loan::Use;

class KernelCall {
public:
    KernelCall(const brook_kernel& kernel, const binding::KernelFacts& facts,
               std::vector<nb::handle> given)
        : kernel_(kernel), facts_(facts), given_(std::move(given)), slots_(kernel.parameter_count),
          arguments_(kernel.parameter_count) {
        operands_.reserve(kernel.parameter_count);
    }

    nb::object run() {
        takeArguments();
        findPositions();
        for (Operand& each : operands_) lend(each);
        const brook_call_options options{.has_queue = 0,
                                         .queue = nullptr,
                                         .rank = boxExtents_.size(),
                                         .first = boxFirst_.empty() ? nullptr : boxFirst_.begin(),
                                         .extents =
                                             boxExtents_.empty() ? nullptr : boxExtents_.begin()};
        if (facts_.prints) hook("flush_stdout")();
        loan_.run([&] {
            const brook_status status =
                brook_call(&kernel_, arguments_.data(), arguments_.size(), &options);
            if (facts_.prints) std::fflush(stdout);
            if (status == BROOK_OK) return;
            const nb::gil_scoped_acquire acquired;
            check(status);
        });
        return results();
    }

private:
    /// What an argument points to.
    struct Slot {
        brook_stream stream{};
        Constant constant{};
    };

    size_t indexOf(const Operand& operand) const { return operand.parameter - kernel_.parameters; }
    nb::handle option(Signature::Option which) const {
        return given_[kernel_.parameter_count + which];
    }
    Subject subjectOf(const char* name) const { return {kernel_.name, name}; }
    bool has(brook_parameter_kind kind) const {
        return std::ranges::any_of(
            operands_, [&](const Operand& each) { return each.parameter->kind == kind; });
    }

    void takeArguments() {
        for (size_t index = 0; index < kernel_.parameter_count; ++index) {
            const brook_parameter& parameter = kernel_.parameters[index];
            const brook_parameter_kind kind = parameter.kind;
            const Subject subject = subjectOf(parameter.name);
            const nb::handle given = given_[index];
            const bool canBeMade =
                kind == BROOK_OUTPUT || kind == BROOK_RESULT || kind == BROOK_PACKED;
            if (!given && !canBeMade) subject.refuse(PyExc_TypeError, "is missing");
            if (kind == BROOK_CONSTANT) {
                arguments_[index] = slots_[index].constant.take(given, *parameter.type, subject);
                continue;
            }
            const bool isWritten = canBeMade || kind == BROOK_SCATTER;
            Operand& operand = operands_.emplace_back(&parameter, subject);
            if (given) operand.array = loan_.take(given, subject, isWritten);
            if (given && isWritten && !operand.array)
                subject.refuse(PyExc_TypeError, "is written, so it must be an array, not ",
                               nb::inst_name(given).c_str());
        }
        // Only now is it known where numbers and lists must go.
        for (Operand& each : operands_) {
            if (const nb::handle given = given_[indexOf(each)]; given && !each.array)
                each.array = loan_.convert(given, *each.parameter->type, each.subject);
            if (each.array) each.shape = each.array->shapeAs(*each.parameter->type);
        }
    }

    void findPositions() {
        std::optional<Dims> shape;
        if (const nb::handle given = option(Signature::ShapeOption)) {
            shape = dimsFrom(given, subjectOf("shape"));
            if (std::ranges::any_of(*shape, [](int64_t extent) { return extent < 0; }))
                subjectOf("shape").refuse(PyExc_ValueError, "has a negative extent");
        }
        shape = Positions::shapeOf(operands_, shape);
        const bool hasOutputs = has(BROOK_OUTPUT);
        for (const Operand& each : operands_)
            if (!shape && !hasOutputs && each.parameter->kind == BROOK_SCATTER) shape = each.shape;
        if (!shape)
            raiseAs(PyExc_TypeError,
                    concat(kernel_.name, "() has no input that gives its outputs a shape; "
                                         "pass shape=, or the outputs by name"));
        positions_.shape = *shape;
        if (!hasOutputs) requireWholeInput();
        if (const nb::handle domain = option(Signature::DomainOption)) {
            const nb::object box =
                hook("box_of")(domain, tupleOf(*shape), subjectOf("domain").text());
            boxFirst_ = dimsFrom(box[0], {});
            boxExtents_ = dimsFrom(box[1], {});
        } else if (!hasOutputs && has(BROOK_SCATTER)) {
            // Brook itself might run it over the scatter array, and stretch the inputs.
            boxExtents_ = shape->paddedTo(1);
        } else if (facts_.ignoresPositions) {
            positions_.followMemory(operands_);
            positions_.joinDimensions(operands_);
        }
    }

    /// A kernel with no output runs over its largest input, which must thus have the call's shape.
    void requireWholeInput() {
        const Dims& shape = positions_.shape;
        const auto isInput = [](const Operand& each) {
            return isElementwiseInput(*each.parameter);
        };
        const auto isWhole = [&](const Operand& each) {
            return isInput(each) && each.shape.paddedTo(shape.size()) == shape;
        };
        const bool isEmpty = shape.product() == 0;
        for (Operand& each : operands_) {
            if (!isInput(each) || isWhole(each) ||
                (!isEmpty && std::ranges::any_of(operands_, isWhole)))
                continue;
            each.array = loan_.expand(*each.array, *each.parameter->type, shape);
            each.shape = shape;
        }
    }

    void lend(Operand& operand) {
        const brook_parameter& parameter = *operand.parameter;
        const size_t index = indexOf(operand);
        Arrangement arrangement{operand.shape};
        Use use = given_[index] ? Use::Write : Use::WriteOwn;
        switch (parameter.kind) {
        case BROOK_OUTPUT: arrangement = prepareOutput(operand); break;
        case BROOK_RESULT:
            arrangement.shape = prepareResult(operand);
            // As a variable it is there at once, also inside brook.fuse().
            if (const Array& array = *operand.array;
                !given_[index] && !array.stream && !array.gpu && operand.shape.empty()) {
                arguments_[index] = brook_variable_argument(array.data, parameter.type->size);
                return;
            }
            break;
        case BROOK_PACKED:
            operand.array = Array::holding(
                StreamHandle::zeros(loan_.device(), *parameter.type, Dims(1, 0), operand.subject),
                operand.subject);
            arguments_[index] = brook_stream_argument(&operand.array->stream->held);
            return;
        case BROOK_SCATTER: requireSubscripts(operand); break;
        case BROOK_GATHER:
            requireSubscripts(operand);
            use = Use::Read;
            break;
        default:
            arrangement = positions_.arrangementOf(operand.shape);
            arrangement.dropsRepeats = has(BROOK_OUTPUT) && !facts_.seesShapesOfInputs;
            use = Use::Read;
        }
        slots_[index].stream =
            loan_.lend(*operand.array, *parameter.type, operand.shape.size(), arrangement, use);
        arguments_[index] = brook_stream_argument(&slots_[index].stream);
    }

    static void requireSubscripts(const Operand& operand) {
        const brook_parameter& parameter = *operand.parameter;
        if (operand.shape.size() != parameter.rank)
            operand.subject.refuse(PyExc_ValueError, "takes ", counted(parameter.rank, "subscript"),
                                   ", but has the shape ", operand.shape.text());
        if (!parameter.extents) return;
        if (const Dims declared = Dims::of(std::span(parameter.extents, parameter.rank));
            declared != operand.shape)
            operand.subject.refuse(PyExc_ValueError, "must have the shape ", declared.text(),
                                   ", not ", operand.shape.text());
    }

    Arrangement prepareOutput(Operand& operand) {
        if (operand.array) return positions_.arrangementOf(operand.shape);
        const Dims& order = positions_.order;
        operand.shape = order.empty() ? positions_.shape : permuted(positions_.shape, order);
        const bool isZeroed = facts_.readsOldValues[indexOf(operand)] || !boxFirst_.empty();
        operand.array =
            loan_.make(*operand.parameter->type, operand.shape, isZeroed, operand.subject);
        return {operand.shape, false, {}, positions_.runs};
    }

    /// Gives its shape in the rank of the positions.
    Dims prepareResult(Operand& operand) {
        const Dims& all = positions_.shape;
        const nb::handle axes = option(Signature::AxisOption);
        if (operand.array && !axes && operand.shape.size() == all.size()) return operand.shape;
        const auto [kept, dropped] = reducedShapes(all, axes, subjectOf("axis"));
        const nb::handle keepsDims = option(Signature::KeepDimsOption);
        resultShape_ = keepsDims && nb::bool_(keepsDims) ? kept : dropped;
        if (operand.array && operand.shape != kept && operand.shape != dropped)
            operand.subject.refuse(PyExc_ValueError, "must have the shape ", resultShape_.text(),
                                   ", not ", operand.shape.text(),
                                   axes ? ""
                                        : "; to reduce along some dimensions only, pass axis=");
        if (operand.array) return kept;
        operand.shape = loan_.makesStreams() && !resultShape_.empty() ? kept : resultShape_;
        operand.array = loan_.make(*operand.parameter->type, operand.shape, false, operand.subject);
        return kept;
    }

    nb::object resultOf(Operand& operand) {
        if (const nb::handle given = given_[indexOf(operand)]) return nb::borrow(given);
        const Array& made = *operand.array;
        if (operand.parameter->kind == BROOK_RESULT) return loan_.resultOf(made, resultShape_);
        if (positions_.order.empty()) return loan_.resultOf(made);
        return made.library->adapter.attr("permuted")(made.object,
                                                      tupleOf(inverseOf(positions_.order)));
    }

    nb::object results() {
        nb::object only = nb::none();
        nb::list all;
        for (Operand& each : operands_) {
            if (isElementwiseInput(*each.parameter) || each.parameter->kind == BROOK_GATHER)
                continue;
            only = resultOf(each);
            all.append(only);
        }
        return all.size() > 1 ? nb::tuple(all) : only;
    }

    const brook_kernel& kernel_;
    const binding::KernelFacts& facts_;
    std::vector<nb::handle> given_;
    Loan loan_;
    std::vector<Operand> operands_;
    std::vector<Slot> slots_;
    std::vector<brook_argument> arguments_;
    Positions positions_;
    Dims resultShape_;
    // The execution domain, as far as it is given.
    Dims boxFirst_;
    Dims boxExtents_;
};

} // namespace

nb::object Callable::call(nb::handle arguments, nb::handle keywords) {
    if (!facts_) facts_ = binding::factsOf(kernel_);
    return KernelCall(kernel_, *facts_, signature_.bind(arguments, keywords)).run();
}

} // namespace brook::python
