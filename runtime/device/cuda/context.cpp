#include "device/cuda/context.h"

#include <cstdio>

namespace brook::runtime::cuda {

Context PrimaryContext::get() {
    retained_.run([&] { driver().cuDevicePrimaryCtxRetain(&context_, device_); });
    return context_;
}

ContextScope::ContextScope(Context context) : ours_(context) {
    driver().cuCtxGetCurrent(&theirs_);
    if (theirs_ != ours_) driver().cuCtxSetCurrent(ours_);
}

ContextScope::~ContextScope() {
    if (theirs_ == ours_) return;
    const int status = driver().cuCtxSetCurrent.unchecked(theirs_);
    if (status != 0 && status != deinitialized)
        std::fprintf(stderr,
                     "brook: error: the thread's CUDA context could not be put back: error %d\n",
                     status);
}

} // namespace brook::runtime::cuda
