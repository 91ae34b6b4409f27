#include "call.h"

#include "device/back_ends.h"
#include "failed_call.h"
#include "launch/launch.h"
#include "other_lanes.h"

namespace brook::runtime {

using ir::ParameterKind;

namespace {

bool isMadeByRuntime(const ir::Parameter& parameter) {
    return parameter.isHidden() || parameter.role == ir::Role::Packed;
}

} // namespace

Call::Call(LoadedKernel& kernel, const detail::Argument* arguments)
    : kernel_(kernel), arguments_(arguments), domain_(ExecutionDomain::take(*kernel.image)) {
    slots_.resize(kernel.ir.parameters.size());
    for (int index = 0; index < parameterCount(); ++index)
        if (!isMadeByRuntime(parameter(index)) && arguments[index].asStream())
            bindStream(index, *arguments[index].asStream());
    if (!device_) device_ = &currentDevice();
    for (int index = 0; index < parameterCount(); ++index)
        if (!isMadeByRuntime(parameter(index)) && !view(index)) bindHostData(index);
    requireSeparateOutputs();
    if (hasOtherLanes_) convertOtherLanes(*this);
}

Call::Call(LoadedKernel& kernel, Device& device) : kernel_(kernel), device_(&device) {
    slots_.resize(kernel.ir.parameters.size());
}

int Call::first(ParameterKind kind) const {
    for (int index = 0; index < parameterCount(); ++index)
        if (parameter(index).kind == kind && view(index)) return index;
    return -1;
}

int Call::largestInput() const {
    int largest = first(ParameterKind::Input);
    for (int index = largest + 1; index < parameterCount(); ++index)
        if (parameter(index).kind == ParameterKind::Input &&
            view(index)->count() > view(largest)->count())
            largest = index;
    return largest;
}

std::string Call::describe(int index) const {
    return concat('\'', parameter(index).name, "' of shape ",
                  runtime::describe(view(index)->shape()));
}

bool Call::isReplaced(int index) const {
    const ParameterKind kind = parameter(index).kind;
    return kind == ParameterKind::Result ||
           (kind == ParameterKind::Output && !isPartial_ && !kernel_.readsOldValues(index));
}

void Call::bindStream(int index, const BasicStream& given) {
    const ir::Parameter& wanted = parameter(index);
    const View* view = slots_[index].view = detail::StreamHandle::viewOf(given);
    if (!view)
        throw Failure(concat("the stream for '", wanted.name, "' has not been given a shape"),
                      BR_ERROR_INVALID_PARAMATER, false, {noShapeFailure});
    view->requireStorage();
    const Storage& storage = *view->storage;
    if (!isReplaced(index)) storage.damage.requireSound();
    if (!storage.type().matches(TypeId::of(wanted.element))) {
        if (!takesOtherLanes(wanted, storage))
            refuse(concat('\'', wanted.name, "' needs a stream of ",
                          TypeId::of(wanted.element).describe(), ", not of ",
                          storage.describeElement()));
        hasOtherLanes_ = true;
    }
    if (device_ && device_ != storage.device)
        refuse(concat('\'', wanted.name, "' is on ", storage.device->name(),
                      ", but an earlier stream is on ", device_->name()));
    device_ = storage.device;
}

void Call::bindHostData(int index) {
    const ir::Parameter& wanted = parameter(index);
    const detail::Argument& given = arguments_[index];
    if (wanted.kind != ParameterKind::Gather) {
        // A scalar or a vector has been converted to the parameter's type by C++.
        if (wanted.element.isStruct ? !TypeId::of(given.type()).matches(TypeId::of(wanted.element))
                                    : given.size() != wanted.element.size)
            refuse(concat('\'', wanted.name, "' needs ", TypeId::of(wanted.element).describe(),
                          ", not ", TypeId::of(given.type()).describe()));
        bindConstant(index, given.data());
        return;
    }
    if (!given.data()) refuse(concat("the pointer for '", wanted.name, "' is null"));
    Extents extents{1, 1, 1, 1};
    std::ranges::copy(wanted.extents, extents.begin());
    const std::string why =
        whyUnsuitable(given.type(), TypeId::of(wanted.element), codegen::productOf(extents));
    if (!why.empty()) refuse(concat("for '", wanted.name, "', ", why));
    substitute(index, View::allocate(*device_, wanted.rank, extents, wanted.element.size))
        .copyFromHost(given.data());
}

void Call::requireSeparateOutputs() const {
    for (int index = 0; index < parameterCount(); ++index) {
        if (!parameter(index).isWritten() || !view(index)) continue;
        for (int earlier = 0; earlier < index; ++earlier)
            if (parameter(earlier).isWritten() && view(earlier) &&
                view(index)->overlaps(*view(earlier)))
                refuse(concat("the outputs ", describe(earlier), " and ", describe(index),
                              " overlap"));
    }
}

const View& Call::substitute(int index, View other) {
    temporaries_.push_front(std::move(other));
    bind(index, temporaries_.front());
    return *view(index);
}

bool Call::needsSnapshot(int index) const {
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

void Call::requireElements() const {
    for (int index = 0; index < parameterCount(); ++index) {
        const bool isRead = !parameter(index).isWritten() || kernel_.readsOldValues(index);
        if (view(index) && isRead && view(index)->count() == 0)
            refuse(concat(describe(index), " has no element to read"));
    }
}

// Replacing may drop the old values at once. An input may still need them, and so does the program
// if a later output finds no memory.
Use Call::useOfOutput(int index) const {
    if (!isReplaced(index)) return Use::Change;
    const std::shared_ptr<Storage>& storage = view(index)->storage;
    if (!storage->concernsQueue()) return Use::Replace;
    for (int other = 0; other < parameterCount(); ++other)
        if (other != index && view(other) &&
            (view(other)->storage == storage || (other > index && parameter(other).isWritten())))
            return Use::Change;
    return Use::Replace;
}

void Call::prepareStreams() {
    requireElements();
    for (int index = 0; index < parameterCount(); ++index) {
        if (!view(index) || parameter(index).isWritten()) continue;
        view(index)->prepare(Use::Read);
        if (needsSnapshot(index)) substitute(index, view(index)->snapshot());
    }
    for (int index = 0; index < parameterCount(); ++index)
        if (view(index) && parameter(index).isWritten()) view(index)->prepare(useOfOutput(index));
}

void Call::noteWritten() const {
    for (int index = 0; index < parameterCount(); ++index)
        if (view(index) && isReplaced(index)) view(index)->noteReplaced();
}

} // namespace brook::runtime

void brook::detail::call(KernelImage& image, const Argument* arguments) {
    using namespace runtime;
    const auto mark = [&](Failure& failure) { spoilOutputs(image, arguments, failure); };
    LoadedKernel* kernel = LoadedKernel::ifLoaded(image);
    if (!kernel)
        attempt(
            "loading a kernel", BR_ERROR_KERNEL, [&] { kernel = &LoadedKernel::of(image); }, mark);
    if (!kernel) return;
    const auto run = [&] {
        Call call(*kernel, arguments);
        kernel->traits.isReduction ? runReduction(call) : runMap(call);
    };
    attempt(kernel->label, BR_ERROR_KERNEL, run, mark);
}
