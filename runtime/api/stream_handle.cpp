#include "api/stream_handle.h"

#include <algorithm>

namespace brook {

using detail::StreamHandle;

StreamHandle::StreamHandle(runtime::View given) : view(std::move(given)) {
    std::reverse_copy(view.extents.begin(), view.extents.begin() + view.rank, slowestFirst.begin());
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
    view->requireDevice();
    return *view;
}

BasicStream runtime::failedStream(const Failure& failure) {
    View view;
    view.cell = std::make_shared<StreamCell>();
    view.cell->error.add(failure);
    return StreamHandle::streamOf(std::move(view));
}

void runtime::spoil(const BasicStream& given, const Failure& failure) {
    if (const View* view = StreamHandle::viewOf(given)) view->cell->error.add(failure);
}

} // namespace brook
