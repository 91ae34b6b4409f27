#include "call.h"

#include "back_ends.h"
#include "launch.h"

namespace brook::runtime {

using ir::ParameterKind;

namespace {

bool isMadeByRuntime(const ir::Parameter& parameter) {
    return parameter.isHidden() || parameter.role == ir::Role::Packed;
}

std::string elementOf(const ir::Element& element) {
    return element.isStruct ? concat(element.name, " (", element.size, " bytes)") : element.name;
}

} // namespace

Call::Call(LoadedKernel& kernel, const detail::Argument* arguments)
    : kernel_(kernel), arguments_(arguments), domain_(kernel.takeDomain()) {
    views_.resize(kernel.ir.parameters.size());
    for (int index = 0; index < parameterCount(); ++index)
        if (!isMadeByRuntime(parameter(index)) && arguments[index].asStream())
            bindStream(index, *arguments[index].asStream());
    if (!device_) device_ = &currentDevice();
    for (int index = 0; index < parameterCount(); ++index)
        if (!isMadeByRuntime(parameter(index)) && !views_[index]) bindHostData(index);
    requireSeparateOutputs();
}

int Call::first(ParameterKind kind) const {
    for (int index = 0; index < parameterCount(); ++index)
        if (parameter(index).kind == kind && views_[index]) return index;
    return -1;
}

int Call::largestInput() const {
    int largest = first(ParameterKind::Input);
    for (int index = largest + 1; index < parameterCount(); ++index)
        if (parameter(index).kind == ParameterKind::Input &&
            views_[index]->count() > views_[largest]->count())
            largest = index;
    return largest;
}

std::string Call::describe(int index) const {
    return concat('\'', parameter(index).name, "' of shape ",
                  runtime::describe(views_[index]->shape()));
}

bool Call::isReplaced(int index) const {
    const ParameterKind kind = parameter(index).kind;
    return kind == ParameterKind::Result ||
           (kind == ParameterKind::Output && !isPartial_ && !kernel_.readsOldValues(index));
}

void Call::bindStream(int index, const BasicStream& given) {
    const ir::Parameter& wanted = parameter(index);
    const View* view = views_[index] = detail::StreamHandle::viewOf(given);
    if (!view) refuse(concat("the stream for '", wanted.name, "' has not been given a shape"));
    view->requireStorage();
    const Storage& storage = *view->storage;
    if (!isReplaced(index)) storage.damage.requireSound();
    if (!storage.holds(wanted.element.isStruct ? std::string_view() : wanted.element.name,
                       wanted.element.size))
        refuse(concat('\'', wanted.name, "' needs a stream of ", elementOf(wanted.element),
                      ", not of ", storage.describeElement()));
    if (device_ && device_ != storage.device)
        refuse(concat('\'', wanted.name, "' is on ", storage.device->name(),
                      ", but an earlier stream is on ", device_->name()));
    device_ = storage.device;
}

void Call::bindHostData(int index) {
    const ir::Parameter& wanted = parameter(index);
    const detail::Argument& given = arguments_[index];
    if (wanted.kind != ParameterKind::Gather) {
        if (given.size() != wanted.element.size)
            refuse(concat('\'', wanted.name, "' needs ", elementOf(wanted.element),
                          ", not a type of ", given.size(), " bytes"));
        return;
    }
    if (!given.data()) refuse(concat("the pointer for '", wanted.name, "' is null"));
    Extents extents{1, 1, 1, 1};
    std::ranges::copy(wanted.extents, extents.begin());
    substitute(index, View::allocate(*device_, wanted.rank, extents, wanted.element.size))
        .copyFromHost(given.data());
}

void Call::requireSeparateOutputs() const {
    for (int index = 0; index < parameterCount(); ++index) {
        if (!parameter(index).isWritten() || !views_[index]) continue;
        for (int earlier = 0; earlier < index; ++earlier)
            if (parameter(earlier).isWritten() && views_[earlier] &&
                views_[index]->overlaps(*views_[earlier]))
                refuse(concat("the outputs ", describe(earlier), " and ", describe(index),
                              " overlap"));
    }
}

const View& Call::substitute(int index, View view) {
    temporaries_.push_front(std::move(view));
    views_[index] = &temporaries_.front();
    return *views_[index];
}

bool Call::needsSnapshot(int index) const {
    if (parameter(index).isWritten()) return false;
    for (int output = 0; output < parameterCount(); ++output) {
        if (!parameter(output).isWritten() || !views_[output] ||
            !views_[output]->overlaps(*views_[index]))
            continue;
        // Then each position reads the one element that it goes on to write.
        const bool isInStep = parameter(index).isElementwise() &&
                              parameter(output).isElementwise() &&
                              *views_[index] == *views_[output];
        if (!isInStep) return true;
    }
    return false;
}

void Call::prepareStreams() {
    for (int index = 0; index < parameterCount(); ++index) {
        if (!views_[index]) continue;
        const bool isRead = !parameter(index).isWritten() || kernel_.readsOldValues(index);
        if (isRead && views_[index]->count() == 0)
            refuse(concat(describe(index), " has no element to read"));
        views_[index]->prepare(isReplaced(index));
        if (needsSnapshot(index)) substitute(index, views_[index]->snapshot());
    }
}

void Call::noteWritten() const {
    for (int index = 0; index < parameterCount(); ++index)
        if (views_[index] && isReplaced(index)) views_[index]->noteReplaced();
}

} // namespace brook::runtime

void brook::detail::call(KernelImage& image, const Argument* arguments) {
    using namespace runtime;
    LoadedKernel* kernel = nullptr;
    if (attempt("loading a kernel", BR_ERROR_KERNEL, [&] { kernel = &LoadedKernel::of(image); }))
        return;
    const auto failure = attempt(kernel->label, BR_ERROR_KERNEL, [&] {
        Call call(*kernel, arguments);
        kernel->ir.isReduction() ? runReduction(call) : runMap(call);
    });
    if (!failure) return;
    for (size_t index = 0; index < kernel->ir.parameters.size(); ++index) {
        if (kernel->ir.parameters[index].isHidden()) break;
        const BasicStream* given = arguments[index].asStream();
        const View* view = given ? StreamHandle::viewOf(*given) : nullptr;
        if (view && kernel->ir.parameters[index].isWritten()) view->storage->damage.add(*failure);
    }
}
