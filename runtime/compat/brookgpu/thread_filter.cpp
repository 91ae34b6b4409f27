#include "compat/brookgpu/thread_filter.h"

namespace brook::runtime {
namespace {

// It needs no destructor, so kernels can still ask it while a thread ends.
thread_local WriteFilter* liveFilter = nullptr;

} // namespace

WriteFilter& writeFilterOfThread() {
    struct Owner {
        WriteFilter filter;
        Owner() { liveFilter = &filter; }
        ~Owner() { liveFilter = nullptr; }
    };
    thread_local Owner owner;
    return owner.filter;
}

WriteFilter* activeWriteFilter() {
    WriteFilter* filter = liveFilter;
    return filter && (filter->openQueries > 0 || filter->isMasking()) ? filter : nullptr;
}

} // namespace brook::runtime
