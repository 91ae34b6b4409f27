#include "stream_handle.h"
#include "graph/queue.h"

#include <algorithm>

namespace brook {

using detail::StreamHandle;

StreamHandle::StreamHandle(runtime::View given) : view(std::move(given)) {
    std::reverse_copy(view.extents.begin(), view.extents.begin() + view.rank, slowestFirst.begin());
    ++view.storage->handles;
}

StreamHandle::~StreamHandle() {
    if (--view.storage->handles == 0 && view.storage->concernsQueue())
        view.storage->device->queue().dropDeadCalls();
}

BasicStream StreamHandle::streamOf(runtime::View view) {
    BasicStream result;
    result.handle_ = new StreamHandle(std::move(view));
    return result;
}

BasicStream StreamHandle::anotherCopy(StreamHandle* handle) {
    BasicStream result;
    result.handle_ = handle;
    if (handle) ++handle->references;
    return result;
}

const runtime::View& runtime::usableView(const BasicStream& given) {
    const View* view = StreamHandle::viewOf(given);
    if (!view)
        throw Failure("the stream has not been given a shape", BR_NO_ERROR, false,
                      {noShapeFailure});
    view->requireStorage();
    return *view;
}

BasicStream runtime::failedStream(const Failure& failure) {
    View view;
    view.storage = std::make_shared<Storage>();
    view.storage->damage.add(failure);
    return StreamHandle::streamOf(std::move(view));
}

void runtime::spoil(const BasicStream& given, const Failure& failure) {
    if (const View* view = StreamHandle::viewOf(given)) view->storage->damage.add(failure);
}

} // namespace brook
