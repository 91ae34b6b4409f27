#include "api/stream_call.h"

#include "api/other_components.h"
#include "api/stream_handle.h"
#include "device/back_ends.h"
#include "launch/numbers.h"

namespace brook::runtime {

using ir::ParameterKind;

namespace {

bool isMadeByRuntime(const ir::Parameter& parameter) {
    return parameter.isHidden() || parameter.role == ir::Role::Packed;
}

} // namespace

StreamCall::StreamCall(LoadedKernel& kernel, const detail::Argument* arguments,
                       const CallOptions& options)
    : Call(kernel), arguments_(arguments), options_(options), cells_(parameterCount(), arena()) {
    for (int index = 0; index < parameterCount(); ++index)
        if (!isMadeByRuntime(parameter(index)) && arguments[index].asStream())
            bindStream(index, *arguments[index].asStream());
    if (!device_) device_ = &currentDevice();
    for (int index = 0; index < parameterCount(); ++index)
        if (!isMadeByRuntime(parameter(index)) && !view(index))
            parameter(index).kind == ParameterKind::Gather ? bindTable(index) : bindValue(index);
    requireSeparateOutputs();
    if (hasOtherComponents_) convertOtherComponents(*this);
}

bool StreamCall::isReplaced(int index) const {
    const ParameterKind kind = parameter(index).kind;
    return kind == ParameterKind::Result ||
           (kind == ParameterKind::Output && !isPartial_ && !kernel().readsOldValues(index));
}

void StreamCall::bindView(int index, const View& view) {
    bind(index, view, nullptr);
    cells_[index] = view.cell.get();
}

void StreamCall::bindStream(int index, const BasicStream& given) {
    const ir::Parameter& wanted = parameter(index);
    const View* view = detail::StreamHandle::viewOf(given);
    if (!view)
        throw Failure(concat("the stream for '", wanted.name, "' has not been given a shape"),
                      BR_ERROR_INVALID_PARAMATER, false, {noShapeFailure});
    view->requireDevice();
    bindView(index, *view);
    if (!isReplaced(index)) view->cell->error.requireSound();
    if (const TypeId type = TypeId::of(wanted.element); !view->type().matches(type)) {
        if (!options_.isFromProgram || !takesOtherComponents(wanted, view->type()))
            refuse(concat('\'', wanted.name, "' needs a stream of ", type.describe(), ", not of ",
                          view->type().describe()));
        hasOtherComponents_ = true;
    }
    if (device_ && device_ != &view->device())
        refuse(concat('\'', wanted.name, "' is on ", view->device().name(),
                      ", but an earlier stream is on ", device_->name()));
    device_ = &view->device();
}

void StreamCall::bindValue(int index) {
    const ir::Parameter& wanted = parameter(index);
    const detail::Argument& given = arguments_[index];
    // C++ has converted most values to their parameter's type, and those come with only a size.
    const bool isUntyped = !given.type().name && !given.type().spelling;
    if (isUntyped && given.size() == wanted.element.size) return bindConstant(index, given.data());
    const TypeId type = TypeId::of(given.type());
    if (type.matches(TypeId::of(wanted.element))) return bindConstant(index, given.data());

    const auto number = decodeScalar(given.type(), given.data());
    if (!number || wanted.element.isStruct || wanted.isWritten())
        refuse(concat('\'', wanted.name, "' needs ", TypeId::of(wanted.element).describe(),
                      ", not ", type.describe()));
    auto* converted = static_cast<std::byte*>(arena()->allocate(wanted.element.size));
    encode(wanted.element, std::vector(wanted.element.fields.size(), *number), converted);
    bindConstant(index, converted);
}

void StreamCall::bindTable(int index) {
    const ir::Parameter& wanted = parameter(index);
    const detail::Argument& given = arguments_[index];
    if (!given.data()) refuse(concat("the pointer for '", wanted.name, "' is null"));
    Extents extents{1, 1, 1, 1};
    std::ranges::copy(wanted.extents, extents.begin());
    const TypeId type = TypeId::of(wanted.element);
    const std::string why = whyUnsuitable(given.type(), type, codegen::productOf(extents));
    if (!why.empty()) refuse(concat("for '", wanted.name, "', ", why));
    substitute(index, View::withoutMemory(*device_, wanted.rank, extents, type))
        .copyFromHost(given.data());
}

void StreamCall::requireSeparateOutputs() const {
    for (int index = 0; index < parameterCount(); ++index) {
        if (!parameter(index).isWritten() || !view(index)) continue;
        for (int earlier = 0; earlier < index; ++earlier)
            if (parameter(earlier).isWritten() && view(earlier) &&
                view(index)->overlaps(*view(earlier)))
                refuse(concat("the outputs ", describe(earlier), " and ", describe(index),
                              " overlap"));
    }
}

const View& StreamCall::substitute(int index, View other) {
    bindView(index, temporaries_.emplace_front(std::move(other)));
    return *view(index);
}

graph::Graph& StreamCall::graph() const {
    int index = 0;
    while (!view(index)) ++index;
    return *view(index)->cell->graph;
}

bool StreamCall::hold(const Space& space) {
    if (options_.queue || !graph().hold(*this, cells_, space)) return false;
    for (int index = 0; index < parameterCount(); ++index)
        if (parameter(index).isWritten()) view(index)->cell->hasBeenWritten = true;
    return true;
}

bool StreamCall::reduceInGraph(const codegen::LaunchHeader& blocks) {
    for (int index = 0; index < parameterCount(); ++index)
        if (view(index)) view(index)->cell->noteUse();
    return graph().reduce(*this, cells_, blocks);
}

bool StreamCall::needsSnapshot(int index) const {
    for (int output = 0; output < parameterCount(); ++output) {
        if (!parameter(output).isWritten() || !view(output) ||
            !view(output)->overlaps(*view(index)))
            continue;
        // Then each position reads the one element that it goes on to write.
        const bool isInStep = parameter(index).isElementwise() &&
                              parameter(output).isElementwise() && *view(index) == *view(output);
        if (!isInStep) return true;
    }
    return false;
}

void StreamCall::prepareInputs() {
    for (int index = 0; index < parameterCount(); ++index) {
        if (!view(index) || parameter(index).isWritten()) continue;
        if (needsSnapshot(index)) substitute(index, view(index)->snapshot());
        bind(index, *view(index), view(index)->memoryToRead());
    }
}

void StreamCall::prepareOutputs() {
    for (int index = 0; index < parameterCount(); ++index)
        if (const View* output = view(index); output && parameter(index).isWritten())
            bind(index, *output,
                 isReplaced(index) ? replacements_.emplace_front(*output).memory()
                                   : output->memoryToChange());
}

void StreamCall::commit() {
    for (Replacement& replacement : replacements_) replacement.commit();
    replacements_.clear();
}

} // namespace brook::runtime
