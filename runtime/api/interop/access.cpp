#include "api/interop/access.h"

#include "api/interop/foreign_memory.h"
#include "api/stream_handle.h"

#include <bit>

namespace brook {

using namespace runtime;

void runtime::handOver(const View& view, void* queue) {
    Storage& storage = *view.storage;
    storage.damage.requireSound();
    if (!storage.sharing) {
        view.prepare(Use::Change);
        storage.buffer.neverReuse();
        const bool isHandle = kindOf(*storage.device) == detail::OpenClMemory;
        const uintptr_t begin = isHandle ? 0 : std::bit_cast<uintptr_t>(storage.buffer.memory());
        storage.sharing = std::unique_ptr<Sharing>(new Sharing{
            isHandle ? storage.buffer.memory() : nullptr, begin, begin + storage.bytes()});
    }
    storage.device->handOver(queue);
    storage.sharing->isHandedOver = true;
}

detail::Access::Access(const BasicStream& given, MemoryKind kind, const ElementType& type,
                       void* queue)
    : memory_(nullptr), offset_(0), stream_(given), queue_(queue) {
    constexpr std::array names{"HostAccess", "CudaAccess", "OpenClAccess"};
    attempt(names[kind], BR_ERROR_INVALID_PARAMATER, [&] {
        const View& view = usableView(given);
        const Storage& storage = *view.storage;
        if (kindOf(*storage.device) != kind)
            throw Failure("the stream is on " + storage.device->name());
        if (!storage.type().matches(TypeId::of(type)))
            throw Failure("the stream's elements are " + storage.describeElement());
        if (!view.isDense())
            throw Failure(concat("the domain of shape ", describe(view.shape()), " has gaps"));
        handOver(view, queue);
        memory_ = storage.buffer.memory();
        offset_ = view.offset() * storage.elementBytes;
    });
}

detail::Access::~Access() {
    if (!memory_) return;
    Storage& storage = *StreamHandle::viewOf(stream_)->storage;
    if (storage.device->isDead()) return;
    try {
        storage.device->takeOver(queue_);
    } catch (const Failure&) {
        const Failure failure = recordFailure("ending an access", BR_ERROR_KERNEL);
        storage.damage.add(failure);
        setLastFailure(failure);
    }
}

} // namespace brook
