#include "storage.h"
#include "graph/queue.h"

#include <algorithm>
#include <limits>

namespace brook::runtime {
namespace {

Extents extentsOf(const Shape& shape) {
    if (shape.rank() < 1 || shape.rank() > ir::maxRank)
        throw Failure(concat("a stream has 1 to ", ir::maxRank, " dimensions, not ", shape.rank()));
    Extents extents{1, 1, 1, 1};
    for (int dimension = 0; dimension < shape.rank(); ++dimension) {
        const int64_t extent = shape[shape.rank() - 1 - dimension];
        if (extent < 0 || extent > INT32_MAX)
            throw Failure(
                concat("the shape ", describe(shape), " has an extent outside 0 to ", INT32_MAX));
        extents[dimension] = static_cast<int32_t>(extent);
    }
    return extents;
}

std::array<int64_t, ir::maxRank> denseStrides(const Extents& extents) {
    std::array<int64_t, ir::maxRank> strides{1};
    for (int dimension = 1; dimension < ir::maxRank; ++dimension)
        strides[dimension] = strides[dimension - 1] * extents[dimension - 1];
    return strides;
}

[[noreturn]] void refuseMemory(const View& view, std::string_view cause) {
    throw OutOfMemory(concat("no memory on ", view.storage->device->name(), " for the ",
                             view.storage->bytes(), " bytes of ",
                             view.isWhole() ? "" : "a stream with a domain of ", "shape ",
                             describe(view.shape()), " (", cause, ')'));
}

/// One side of a copy.
struct Side {
    Rows start;
    std::array<int64_t, ir::maxRank> strides;
};

Side sideOf(const View& view) {
    return {{view.storage->buffer.memory(), view.offset() * view.storage->elementBytes},
            view.strides};
}

Side hostSideOf(const View& view, const void* memory) {
    return {{.memory = const_cast<void*>(memory), .isOnHost = true}, denseStrides(view.extents)};
}

/// Copies a box of the view's shape, in as few pieces as the gaps allow.
void copyBox(const View& view, const Side& to, const Side& from) {
    if (view.count() == 0) return;
    const char* way = from.start.isOnHost ? "upload" : to.start.isOnHost ? "download" : nullptr;
    const observe::Span span =
        observe::transfer(*view.storage->device, way ? way : "copy", view.bytes() * (way ? 1 : 2));
    const size_t elementBytes = view.storage->elementBytes;
    int across = 1;
    int64_t rowLength = view.extents[0];
    const auto continuesRow = [&] {
        return view.extents[across] == 1 ||
               (to.strides[across] == rowLength && from.strides[across] == rowLength);
    };
    for (; across < ir::maxRank && continuesRow(); ++across) rowLength *= view.extents[across];
    const int64_t rowCount = across < ir::maxRank ? view.extents[across] : 1;
    for (int64_t plane = 0; plane < view.count() / (rowLength * rowCount); ++plane) {
        const auto rowsOf = [&](const Side& side) {
            Rows rows = side.start;
            rows.pitch = (across < ir::maxRank ? side.strides[across] : rowLength) * elementBytes;
            int64_t rest = plane;
            for (int dimension = across + 1; dimension < ir::maxRank;
                 rest /= view.extents[dimension++])
                rows.offset +=
                    rest % view.extents[dimension] * side.strides[dimension] * elementBytes;
            return rows;
        };
        view.storage->device->copy(rowsOf(to), rowsOf(from), rowLength * elementBytes, rowCount);
    }
}

} // namespace

// The owner of foreign memory is free to reuse it once the last stream is gone.
Storage::~Storage() {
    if (!sharing || !sharing->isForeign || sharing->isHandedOver) return;
    try {
        device->finish();
    } catch (const Failure&) {
        setLastFailure(recordFailure("releasing a stream", BR_ERROR_KERNEL));
    }
}

bool Storage::sharesMemoryWith(const Storage& other) const {
    return sharing && other.sharing && sharing->buffer == other.sharing->buffer &&
           std::max(sharing->begin, other.sharing->begin) <
               std::min(sharing->end, other.sharing->end);
}

void Storage::requireWritable() const {
    if (sharing && sharing->isReadOnly)
        throw Failure("a stream that wraps read-only memory cannot be written",
                      BR_ERROR_INVALID_PARAMATER);
}

Shape shapeOf(int rank, Extents extents) {
    std::reverse(extents.begin(), extents.begin() + rank);
    return Shape::fromSlowest(rank, extents.data());
}

std::string describe(const Shape& shape) {
    std::string text = "<";
    for (int dimension = 0; dimension < std::min(shape.rank(), ir::maxRank); ++dimension)
        append(text, dimension > 0 ? ", " : "", shape[dimension]);
    return text + '>';
}

View View::withoutMemory(Device& device, int rank, const Extents& extents, size_t elementBytes) {
    device.requireAlive();
    View view{std::make_shared<Storage>(), rank, {}, extents, {}};
    // An empty stream counts by its other extents.
    auto bytes = static_cast<double>(elementBytes);
    for (const int32_t extent : extents) bytes *= std::max(extent, 1);
    if (bytes > largestSize)
        throw OutOfMemory(
            concat("the shape ", describe(view.shape()), " has more bytes than any memory"));

    view.strides = denseStrides(extents);
    Storage& storage = *view.storage;
    storage.device = &device;
    storage.elementBytes = elementBytes;
    storage.elementCount = view.count();
    // A system or a driver may grant more than it has, and fail when that is touched.
    if (storage.bytes() > device.memoryBytes())
        refuseMemory(view, concat("it has ", device.memoryBytes() >> 20, " MiB"));
    return view;
}

View View::allocate(Device& device, int rank, const Extents& extents, size_t elementBytes) {
    View view = withoutMemory(device, rank, extents, elementBytes);
    view.storage->buffer = view.takeBuffer();
    return view;
}

View View::withoutMemory(Device& device, const Shape& shape, const detail::ElementType& type) {
    View view = withoutMemory(device, shape.rank(), extentsOf(shape), type.size);
    view.storage->nameElements(TypeId::of(type));
    return view;
}

View View::declare(Device& device, const Shape& shape, const detail::ElementType& type) {
    View view = withoutMemory(device, shape, type);
    if (!device.queue().isOn()) view.storage->buffer = view.takeBuffer();
    return view;
}

Buffer View::takeBuffer() const {
    try {
        return storage->device->pool().take(storage->bytes());
    } catch (const OutOfMemory& cause) {
        refuseMemory(*this, cause.what());
    }
}

int64_t View::offset() const {
    int64_t offset = 0;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        offset += first[dimension] * strides[dimension];
    return offset;
}

bool View::isDense() const {
    const auto dense = denseStrides(extents);
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        if (extents[dimension] > 1 && strides[dimension] != dense[dimension]) return false;
    return true;
}

bool View::boxesMeet(const View& other) const {
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        if (std::max(first[dimension], other.first[dimension]) >=
            std::min(first[dimension] + extents[dimension],
                     other.first[dimension] + other.extents[dimension]))
            return false;
    return true;
}

Shape View::shape() const { return shapeOf(rank, extents); }

View View::domain(const Shape& begin, const Shape& end) const {
    View part = *this;
    part.executed.reset();
    for (int dimension = 0; dimension < rank; ++dimension) {
        const int64_t low = begin[rank - 1 - dimension];
        const int64_t high = end[rank - 1 - dimension];
        if (begin.rank() != rank || end.rank() != rank || low < 0 || low > high ||
            high > extents[dimension])
            throw Failure(concat("from ", describe(begin), " to ", describe(end),
                                 " is no part of a stream of shape ", describe(shape())));
        part.first[dimension] += static_cast<int32_t>(low);
        part.extents[dimension] = static_cast<int32_t>(high - low);
    }
    return part;
}

void View::requireStorage() const {
    if (storage->device) return storage->device->requireAlive();
    storage->damage.requireSound();
    throw Failure("the stream could not be made");
}

void View::prepare(Use use) const {
    if (use != Use::Read) {
        storage->requireWritable();
        storage->hasBeenWritten.store(true, std::memory_order_relaxed);
    }
    if (storage->sharing) storage->sharing->isHandedOver = false;
    if (use == Use::Replace && !isWhole()) use = Use::Change;
    const bool isReady = use == Use::Replace
                             ? !storage->concernsQueue() && storage->buffer.memory()
                             : storage->contents == Contents::Stored &&
                                   (use == Use::Read || storage->queue.readers == 0);
    if (!isReady) storage->device->queue().prepare(*this, use);
    if (use != Use::Replace) storage->queue.noteUse();
}

void View::noteReplaced() const {
    if (!isWhole()) return;
    storage->contents.store(Contents::Stored, std::memory_order_release);
    storage->hasBeenWritten.store(true, std::memory_order_relaxed);
    storage->queue.forgetUses();
    storage->damage.heal();
}

void View::copyFromHost(const void* source) const {
    prepare(Use::Replace);
    copyBox(*this, sideOf(*this), hostSideOf(*this, source));
    noteReplaced();
}

void View::copyToHost(void* destination) const {
    prepare(Use::Read);
    copyBox(*this, hostSideOf(*this, destination), sideOf(*this));
}

std::vector<std::byte> View::contents() const {
    std::vector<std::byte> copy(bytes());
    copyToHost(copy.data());
    return copy;
}

void View::copyFrom(const View& source) const {
    source.prepare(Use::Read);
    prepare(Use::Replace);
    copyBox(*this, sideOf(*this), sideOf(source));
    noteReplaced();
}

View View::snapshot() const {
    View copy = allocate(*storage->device, rank, extents, storage->elementBytes);
    copy.copyFrom(*this);
    return copy;
}

void View::borrowFrom(const View& whole) const {
    whole.prepare(Use::Read);
    storage->lender = whole.storage->lender ? whole.storage->lender : whole.storage;
    storage->buffer = Buffer::borrowing(whole.storage->buffer.memory());
    storage->contents = Contents::Stored;
    storage->hasBeenWritten = true;
}

View View::reshaped(int newRank, const Extents& newExtents, size_t elementBytes) const {
    View view = withoutMemory(*storage->device, newRank, newExtents, elementBytes);
    view.borrowFrom(*this);
    return view;
}

} // namespace brook::runtime
