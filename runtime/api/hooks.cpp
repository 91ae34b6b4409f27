#include "hooks.h"

#include "base/threads/cores.h"
#include "call.h"
#include "graph/queue.h"
#include "launch/launch.h"
#include "launch/numbers.h"
#include "launch/resizing.h"
#include "stream_handle.h"

#include <utility>

namespace brook {

using namespace runtime;

namespace {

/// It has no memory yet.
View viewBeside(const BasicStream& model, const Shape& shape, const detail::ElementType& type) {
    return View::withoutMemory(*usableView(model).storage->device, shape, type);
}

void deliverTo(const View& result, const View& to) {
    result.storage->damage.requireSound();
    Storage& owner = result.storage->lender ? *result.storage->lender : *result.storage;
    Storage& storage = *to.storage;
    if (&owner == &storage) return to.noteReplaced();
    if (owner.isScratch && !storage.sharing && to.isWhole() && owner.device == storage.device &&
        owner.bytes() == storage.bytes()) {
        if (storage.concernsQueue()) to.prepare(Use::Replace);
        std::swap(storage.buffer, owner.buffer);
        return to.noteReplaced();
    }
    const View from = result.reshaped(to.rank, to.extents, storage.elementBytes);
    if (owner.device == storage.device)
        to.copyFrom(owner.sharesMemoryWith(storage) ? from.snapshot() : from);
    else
        to.copyFromHost(from.contents().data());
}

} // namespace

void detail::perform(const char* name, Outputs outputs, const std::function<void()>& body) {
    const auto run = [&] {
        for (const BasicStream* output : outputs)
            if (const View* view = output ? StreamHandle::viewOf(*output) : nullptr)
                view->storage->requireWritable();
        body();
    };
    attempt(name, BR_ERROR_KERNEL, run, [&](const Failure& failure) {
        for (const BasicStream* output : outputs)
            if (output) spoil(*output, failure);
    });
}

void detail::performLazily(const char* name, Outputs outputs, const std::function<void()>& body) {
    struct Lazy {
        Lazy() { ++fusion::depthOfHeldCalls; }
        ~Lazy() { --fusion::depthOfHeldCalls; }
    } const lazy;
    perform(name, outputs, body);
}

BasicStream detail::produce(const char* name, const std::function<BasicStream()>& body) {
    return streamOrFailure(name, BR_ERROR_KERNEL, [&] {
        const BasicStream result = body();
        View view = viewBeside(result, result.shape(), typeOf(result));
        deliverTo(usableView(result), view);
        return view;
    });
}

void detail::refuse(const std::string& message) { Call::refuse(message); }

detail::ElementType detail::typeOf(const BasicStream& given) {
    return usableView(given).storage->elementType();
}

std::string detail::describeType(const BasicStream& given) {
    return usableView(given).storage->describeElement();
}

bool detail::isSameType(const ElementType& one, const ElementType& other) {
    return TypeId::of(one).matches(TypeId::of(other));
}

Shape detail::pairedShapeOf(const BasicStream& result, const BasicStream& input) {
    const View& blocks = usableView(result);
    const View& whole = usableView(input);
    const int shift = shiftOfResult(blocks, whole.rank, whole.extents).value();
    return shapeOf(whole.rank, shifted(blocks.extents, shift, 1));
}

std::string detail::describeShape(const Shape& shape) { return describe(shape); }

std::string_view detail::backEndOf(const BasicStream& given) {
    return usableView(given).storage->device->backEnd();
}

int detail::cpuThreadCount() { return threadCount(); }

bool detail::overlap(const BasicStream& one, const BasicStream& other) {
    return usableView(one).overlaps(usableView(other));
}

uint64_t detail::bitsOf(const Argument& number, const char* name, ir::Scalar wanted) {
    const auto value = decodeScalar(number.type(), number.data());
    if (!value) refuse(concat('\'', name, "' must be a number"));
    uint64_t bits = 0;
    encode({.name = {}, .size = sizeOf(wanted), .fields = {{wanted, 0}}}, {&*value, 1},
           reinterpret_cast<std::byte*>(&bits));
    return bits;
}

BasicStream detail::zerosBeside(const BasicStream& model, const Shape& shape,
                                const ElementType& type) {
    const View zeros = View::declare(*usableView(model).storage->device, shape, type);
    zeros.storage->hasBeenWritten = true;
    return StreamHandle::streamOf(zeros);
}

BasicStream detail::scratchBeside(const BasicStream& model, const Shape& shape,
                                  const ElementType& type) {
    View view = viewBeside(model, shape, type);
    view.storage->buffer = view.takeBuffer();
    view.storage->isScratch = true;
    view.noteReplaced();
    return StreamHandle::streamOf(std::move(view));
}

BasicStream detail::aliasOf(const BasicStream& given, const Shape& shape, const ElementType& type) {
    View whole = usableView(given);
    whole.storage->damage.requireSound();
    View alias = viewBeside(given, shape, type);
    if (!whole.isWhole() || (whole.storage->sharing && alias.bytes() > whole.bytes())) {
        whole = whole.snapshot();
        whole.storage->isScratch = true;
    }
    alias.borrowFrom(whole);
    return StreamHandle::streamOf(std::move(alias));
}

void detail::deliver(const BasicStream& result, const BasicStream& to) {
    deliverTo(usableView(result), usableView(to));
}

const ir::Kernel* detail::reductionCalledBy(const std::function<void()>& body) {
    lastReduction = nullptr;
    body();
    return lastReduction;
}

void detail::runNatively(std::span<const BasicStream> aliases,
                         const std::function<void(std::span<void* const>)>& work) {
    std::vector<Memory> blocks;
    Device& device = *usableView(aliases.front()).storage->device;
    for (const BasicStream& alias : aliases) {
        const Storage& storage = *usableView(alias).storage;
        if (storage.device != &device) refuse("its streams must be on one device");
        blocks.push_back(storage.buffer.memory());
    }
    size_t bytes = 0;
    for (const BasicStream& alias : aliases) bytes += usableView(alias).bytes();
    const observe::Span span = observe::transfer(device, "vendor's library", bytes);
    device.pool().withRoom([&] { device.runNatively(blocks, [&] { work(blocks); }); });
}

} // namespace brook
