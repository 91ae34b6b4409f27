#include "api/view.h"

#include "api/shared_scope.h"
#include "device/cpu/cpu_device.h"
#include "launch/copy_box.h"
#include "slabs/current_device.h"

namespace brook::runtime {
namespace {

void giveMemory(const View& view) {
    graph::Value& zeros = *view.cell->value;
    zeros.buffer = takeBuffer(view.device(), zeros, view);
}

CopySide hostSide(const View& view, const void* memory) {
    return {const_cast<void*>(memory), Box::dense(view.rank, view.extents), true};
}

void noteWrite(StreamCell& cell) {
    cell.requireWritable();
    cell.noteUse();
    cell.hasBeenWritten.store(true, std::memory_order_relaxed);
}

void overwrite(const View& view, const CopySide& source) {
    Replacement replacement(view);
    copyBox(view.device(), view.cell->elementBytes, {replacement.memory(), view}, source);
    replacement.commit();
}

} // namespace

View View::withoutMemory(Device& device, int rank, const Extents& extents, const TypeId& type) {
    device.requireAlive();
    // An empty stream counts by its other extents.
    auto bytes = static_cast<double>(type.size);
    for (const int32_t extent : extents) bytes *= std::max(extent, 1);
    if (bytes > largestSize)
        throw OutOfMemory(concat("the shape ", describe(shapeOf(rank, extents)),
                                 " has more bytes than any memory"));
    const int64_t count = codegen::productOf(extents);
    const auto fits = [&](const Device& each) { return count * type.size <= each.memoryBytes(); };
    Device* overflow =
        fits(device) || count * type.size > hostMemoryBytes() ? nullptr : overflowOf(device);
    View view{dense(rank, extents),
              std::make_shared<StreamCell>(overflow ? *overflow : device, type, count)};
    // A system or a driver may grant more than it has, and fail when that is touched.
    if (!fits(view.device()))
        refuseMemory(device, *view.cell->value, view,
                     concat("it has ", device.memoryBytes() >> 20, " MiB"));
    return view;
}

View View::withoutMemory(Device& device, const Shape& shape, const detail::ElementType& type) {
    return withoutMemory(device, shape.rank(), extentsOf(shape), TypeId::of(type));
}

View View::declare(Device& device, const Shape& shape, const detail::ElementType& type) {
    View view = withoutMemory(device, shape, type);
    if (!view.cell->graph->fuses()) giveMemory(view);
    return view;
}

View View::scratch(Device& device, int rank, const Extents& extents, const TypeId& type) {
    View view = withoutMemory(device, rank, extents, type);
    giveMemory(view);
    view.cell->isScratch = true;
    view.cell->isPinned = true;
    return view;
}

void View::requireDevice() const {
    if (SharedScope* scope = cell->sharing ? SharedScope::ofThread() : nullptr)
        scope->releaseAliasesOf(*cell);
    if (cell->device) return cell->device->requireAlive();
    cell->error.requireSound();
    throw Failure("the stream could not be made");
}

Memory View::memoryToChange() const {
    noteWrite(*cell);
    return cell->graph->change(*cell, *this);
}

void View::leaveUndefined() const { Replacement(*this).commit(); }

void View::copyFromHost(const void* source) const { overwrite(*this, hostSide(*this, source)); }

void View::copyToHost(void* destination) const {
    copyBox(device(), cell->elementBytes, hostSide(*this, destination), {memoryToRead(), *this});
}

std::vector<std::byte> View::contents() const {
    std::vector<std::byte> copy(bytes());
    copyToHost(copy.data());
    return copy;
}

void View::copyFrom(const View& source) const {
    if (&source.device() != &device()) return copyFromHost(source.contents().data());
    if (source.cell == cell || source.overlaps(*this)) return copyFrom(source.snapshot());
    overwrite(*this, {source.memoryToRead(), source});
}

View View::snapshot(const std::function<observe::Label()>& label) const {
    View copy = scratch(device(), rank, extents, type());
    const CopySide source{memoryToRead(), *this};
    Replacement replacement(copy);
    copyBox(device(), cell->elementBytes, {replacement.memory(), copy}, source, label);
    replacement.commit();
    return copy;
}

View View::alias(int newRank, const Extents& newExtents, const TypeId& newType) const {
    if (SharedScope* scope = SharedScope::ofThread()) scope->release(*cell);
    View view = withoutMemory(device(), newRank, newExtents, newType);
    view.cell->borrow(memoryToRead());
    view.cell->lender = cell->lender ? cell->lender : cell;
    return view;
}

Replacement::Replacement(const View& view, bool keepsOld)
    : cell_(*view.cell), isWhole_(view.isWhole()) {
    if (!isWhole_) {
        memory_ = view.memoryToChange();
        return;
    }
    noteWrite(cell_);
    room_ = cell_.graph->roomToReplace(cell_, view);
    if (keepsOld && !room_.memory()) room_ = takeBuffer(view.device(), *cell_.value, view);
    memory_ = (room_.memory() ? room_ : cell_.value->buffer).memory();
}

} // namespace brook::runtime
