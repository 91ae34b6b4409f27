#include "api/interop/access.h"

#include "api/shared_scope.h"
#include "api/stream_handle.h"

#include <brook/interop.h>

#include <bit>

namespace brook {

using namespace runtime;

Memory runtime::handOver(const View& view, void* queue) {
    StreamCell& cell = *view.cell;
    if (SharedScope* scope = SharedScope::ofThread()) scope->release(cell);
    cell.error.requireSound();
    if (!cell.sharing) {
        Memory memory = view.memoryToChange();
        Memory native = cell.device->nativeMemoryOf(memory);
        cell.isPinned = true;
        const bool isHandle = cell.device->memoryKind() == detail::OpenClMemory;
        const uintptr_t begin = isHandle ? 0 : std::bit_cast<uintptr_t>(native);
        cell.sharing = std::unique_ptr<Sharing>(
            new Sharing{isHandle ? native : nullptr, begin, begin + cell.bytes()});
        cell.sharing->own = std::exchange(cell.value->buffer, Buffer::borrowing(memory));
        cell.sharing->own.neverReuse();
        cell.sharing->exposure = cell.device->expose(memory);
    }
    cell.device->handOver(queue);
    cell.sharing->isHandedOver = true;
    return cell.device->nativeMemoryOf(cell.value->buffer.memory());
}

FusionScope::FusionScope() { SharedScope::open(); }

FusionScope::~FusionScope() {
    tryOperation("ending a FusionScope", BR_ERROR_KERNEL, SharedScope::close, setLastFailure);
}

detail::Access::Access(const BasicStream& given, MemoryKind kind, const ElementType& type,
                       void* queue)
    : memory_(nullptr), offset_(0), stream_(given), queue_(queue) {
    constexpr std::array names{"HostAccess", "CudaAccess", "OpenClAccess"};
    attempt(names[kind], BR_ERROR_INVALID_PARAMATER, [&] {
        const View& view = usableView(given);
        const StreamCell& cell = *view.cell;
        if (cell.device->memoryKind() != kind)
            throw Failure("the stream is on " + cell.device->name());
        if (!cell.type().matches(TypeId::of(type)))
            throw Failure("the stream's elements are " + cell.type().describe());
        if (!view.isDense())
            throw Failure(concat("the domain of shape ", describe(view.shape()), " has gaps"));
        memory_ = handOver(view, queue);
        offset_ = view.offset() * cell.elementBytes;
    });
}

detail::Access::~Access() {
    if (!memory_) return;
    StreamCell& cell = *StreamHandle::viewOf(stream_)->cell;
    if (cell.device->isDead()) return;
    try {
        cell.device->takeOver(queue_);
    } catch (const Failure&) {
        const Failure failure = recordFailure("ending an access", BR_ERROR_KERNEL);
        cell.error.add(failure);
        setLastFailure(failure);
    }
}

} // namespace brook
