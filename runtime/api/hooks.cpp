#include "api/hooks.h"

#include "api/stream_handle.h"
#include "launch/numbers.h"
#include "launch/resizing.h"
#include "slabs/current_device.h"

#include <utility>

namespace brook {

using namespace runtime;

namespace {

void deliverTo(const View& result, const View& to) {
    result.cell->error.requireSound();
    StreamCell& owner = result.cell->lender ? *result.cell->lender : *result.cell;
    StreamCell& target = *to.cell;
    if (&owner == &target) return target.error.heal();
    if (!owner.isScratch || target.sharing || !to.isWhole() || owner.device != target.device ||
        owner.bytes() != target.bytes()) {
        const View from = result.alias(to.rank, to.extents, to.type());
        return to.copyFrom(owner.sharesMemoryWith(target) ? from.snapshot() : from);
    }
    target.graph->replace(target, owner.value->buffer);
    target.hasBeenWritten = true;
}

BasicStream scratchOn(runtime::Device& device, const Shape& shape,
                      const detail::ElementType& type) {
    View view = View::scratch(device, shape.rank(), extentsOf(shape), TypeId::of(type));
    view.leaveUndefined();
    return detail::StreamHandle::streamOf(std::move(view));
}

} // namespace

void detail::perform(const char* name, Outputs outputs, const std::function<void()>& body,
                     BRerror code) {
    const auto run = [&] {
        for (const BasicStream* output : outputs)
            if (const View* view = output ? StreamHandle::viewOf(*output) : nullptr)
                view->cell->requireWritable();
        body();
    };
    attempt(name, code, run, [&](const Failure& failure) {
        for (const BasicStream* output : outputs)
            if (output) spoil(*output, failure);
    });
}

BasicStream detail::produce(const char* name, const std::function<BasicStream()>& body,
                            BRerror code) {
    return streamOrFailure(name, code, [&]() -> View { return usableView(adopt(body())); });
}

void detail::refuse(const std::string& message) { Call::refuse(message); }

detail::ElementType detail::typeOf(const BasicStream& given) {
    return usableView(given).cell->elementType();
}

std::string detail::describeType(const BasicStream& given) {
    return usableView(given).type().describe();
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

detail::DeviceTraits detail::traitsOf(const BasicStream& given) {
    const View& view = usableView(given);
    const runtime::Device& device = view.device();
    return {&device,
            device.memoryKind(),
            device.poolThreads(),
            device.letsGroupsWait(),
            device.isCompound(),
            device.slabsFor(view.bytes())};
}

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
    const View zeros = View::declare(usableView(model).device(), shape, type);
    zeros.cell->hasBeenWritten = true;
    return StreamHandle::streamOf(zeros);
}

BasicStream detail::scratchBeside(const BasicStream& model, const Shape& shape,
                                  const ElementType& type) {
    return scratchOn(usableView(model).device(), shape, type);
}

BasicStream detail::scratchOnCurrentDevice(const Shape& shape, const ElementType& type) {
    return scratchOn(currentDevice(), shape, type);
}

BasicStream detail::aliasOf(const BasicStream& given, const Shape& shape, const ElementType& type) {
    const View& view = usableView(given);
    view.cell->error.requireSound();
    const Extents extents = extentsOf(shape);
    // Only the pool's blocks have room past their end.
    const bool needsCopy =
        !view.isWhole() ||
        (view.cell->sharing && codegen::productOf(extents) * type.size > view.bytes());
    return StreamHandle::streamOf(
        (needsCopy ? view.snapshot() : view).alias(shape.rank(), extents, TypeId::of(type)));
}

void detail::deliver(const BasicStream& result, const BasicStream& to) {
    deliverTo(usableView(result), usableView(to));
}

BasicStream detail::adopt(const BasicStream& result) {
    const View& from = usableView(result);
    View view = View::withoutMemory(from.device(), from.rank, from.extents, from.type());
    deliverTo(from, view);
    return StreamHandle::streamOf(std::move(view));
}

BasicStream detail::domainOf(const BasicStream& given, const Shape& first, const Shape& end) {
    return StreamHandle::streamOf(usableView(given).domain(first, end));
}

void detail::discardValues(const BasicStream& given) { usableView(given).leaveUndefined(); }

void detail::copyDomain(const BasicStream& from, const BasicStream& to) {
    usableView(to).copyFrom(usableView(from));
}

void detail::upload(const void* source, const BasicStream& to) {
    usableView(to).copyFromHost(source);
}

void detail::download(const BasicStream& from, void* destination) {
    const View& view = usableView(from);
    view.cell->error.requireSound();
    view.copyToHost(destination);
}

void detail::runNatively(std::span<const BasicStream> aliases,
                         const std::function<void(std::span<void* const>)>& work) {
    std::vector<Memory> blocks;
    Device& device = *usableView(aliases.front()).cell->device;
    size_t bytes = 0;
    for (const BasicStream& alias : aliases) {
        const View& view = usableView(alias);
        if (&view.device() != &device) refuse("its streams must be on one device");
        blocks.push_back(view.memoryToRead());
        bytes += view.bytes();
    }
    const observe::Span span = observe::transfer(device, "vendor's library", bytes);
    device.pool().withRoom([&] { device.runNatively(blocks, [&] { work(blocks); }); });
}

} // namespace brook
