#include "stream_handle.h"
#include "fusion/queue.h"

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
    if (!view) throw Failure("the stream has not been given a shape");
    view->requireStorage();
    return *view;
}

} // namespace brook
