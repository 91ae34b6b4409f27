#include <brook/brookgpu/write_mask.h>

#include "api/library/library.h"
#include "compat/brookgpu/thread_filter.h"

namespace brook {

using runtime::View;
using runtime::WriteFilter;
using runtime::writeFilterOfThread;

namespace {

bool isBound(const stream& marks) {
    return detail::StreamHandle::of(marks) == detail::StreamHandle::of(writeFilterOfThread().marks);
}

thread_local int64_t startOfOldQuery = 0;

int64_t beginQuery() {
    ++writeFilterOfThread().openQueries;
    return writeFilterOfThread().written;
}

int64_t endQuery(int64_t start) {
    WriteFilter& filter = writeFilterOfThread();
    filter.openQueries = std::max(filter.openQueries - 1, 0);
    return filter.written - start;
}

} // namespace

write_mask write_mask::create(int y, int x) {
    write_mask mask;
    mask.marks_ = stream::create<uchar>(y, x);
    return mask;
}

void write_mask::bind() {
    WriteFilter& filter = writeFilterOfThread();
    filter.marks = marks_;
    filter.tests = tests_;
    filter.sets = sets_;
}

void write_mask::unbind() {
    if (isBound(marks_)) write_mask().bind();
}

void write_mask::clear() {
    runtime::operate(marks_, "clearing a write mask", BR_ERROR_KERNEL, [](const View& view) {
        runtime::Replacement zeros(view);
        view.device().zero(zeros.memory(), view.bytes());
        zeros.commit();
    });
}

void write_mask::change(bool& setting, bool isOn) {
    setting = isOn;
    if (isBound(marks_)) bind();
}

// The count lives in a stream, so that the copies of a query share it.
write_query write_query::create() {
    write_query query;
    query.count_ = stream::create<long>(1);
    return query;
}

void write_query::begin() {
    const int64_t start = beginQuery();
    count_.read(&start);
}

void write_query::end() {
    const int64_t written = endQuery(static_cast<int64_t>(count()));
    count_.read(&written);
}

size_t write_query::count() const {
    int64_t written = 0;
    count_.write(&written);
    return written;
}

} // namespace brook

void streamSetWriteMask(const brook::stream& mask) {
    using namespace brook::runtime;
    writeFilterOfThread().marks = streamOrFailure("streamSetWriteMask", BR_ERROR_KERNEL, [&] {
        const View& given = usableView(mask);
        View marks = View::scratch(given.device(), given.rank, given.extents, {1});
        Kernel{brookIsZero}(mask, streamOf(marks));
        return marks;
    });
}

void streamEnableWriteMask() { brook::writeFilterOfThread().tests = true; }
void streamDisableWriteMask() { brook::writeFilterOfThread().tests = false; }
void streamBeginWriteQuery() { brook::startOfOldQuery = brook::beginQuery(); }
int streamEndWriteQuery() { return static_cast<int>(brook::endQuery(brook::startOfOldQuery)); }
