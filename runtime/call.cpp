#include "call.h"

#include "back_ends.h"
#include "launch.h"

namespace brook::runtime {

using ir::ParameterKind;

namespace {

std::string elementOf(const Storage& storage) {
    return storage.elementName.empty() ? concat("a type of ", storage.elementBytes, " bytes")
                                       : storage.elementName;
}

std::string elementOf(const ir::Element& element) {
    return element.isStruct ? concat(element.name, " (", element.size, " bytes)") : element.name;
}

} // namespace

Call::Call(LoadedKernel& kernel, const detail::Argument* arguments)
    : kernel_(kernel), arguments_(arguments) {
    views_.resize(kernel.ir.parameters.size());
    for (int index = 0; index < parameterCount(); ++index)
        if (const stream* given = arguments[index].asStream()) bindStream(index, *given);
    if (!device_) device_ = &currentDevice();
    for (int index = 0; index < parameterCount(); ++index)
        if (!views_[index]) bindHostData(index);
    requireSeparateOutputs();
}

std::string Call::describe(int index) const {
    return concat('\'', parameter(index).name, "' of shape ",
                  runtime::describe(views_[index]->shape()));
}

bool Call::isReplaced(int index) const {
    const ParameterKind kind = parameter(index).kind;
    return kind == ParameterKind::Result ||
           (kind == ParameterKind::Output && !kernel_.readsOldValues(index));
}

void Call::bindStream(int index, const stream& given) {
    const ir::Parameter& wanted = parameter(index);
    const View* view = views_[index] = detail::StreamHandle::viewOf(given);
    if (!view) refuse(concat("the stream for '", wanted.name, "' has not been given a shape"));
    view->requireStorage();
    const Storage& storage = *view->storage;
    if (!isReplaced(index)) storage.damage.requireSound();
    const bool areNamed = !wanted.element.isStruct && !storage.elementName.empty();
    if (storage.elementBytes != wanted.element.size ||
        (areNamed && storage.elementName != wanted.element.name))
        refuse(concat('\'', wanted.name, "' needs a stream of ", elementOf(wanted.element),
                      ", not of ", elementOf(storage)));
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
            if (parameter(earlier).isWritten() && views_[index]->overlaps(*views_[earlier]))
                refuse(concat("the outputs ", describe(earlier), " and ", describe(index),
                              " overlap"));
    }
}

const View& Call::substitute(int index, View view) {
    views_[index] = &temporaries_.emplace_front(std::move(view));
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
        const stream* given = arguments[index].asStream();
        const View* view = given ? StreamHandle::viewOf(*given) : nullptr;
        if (view && kernel->ir.parameters[index].isWritten()) view->storage->damage.add(*failure);
    }
}
