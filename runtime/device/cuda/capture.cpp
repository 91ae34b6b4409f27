#include "device/cuda/capture.h"

#include "device/cuda/context.h"
#include "device/memory_pool.h"

namespace brook::runtime::cuda {
namespace {

/// In any other mode, allocating memory or asking for an event would end the capture.
constexpr int relaxedMode = 2;

} // namespace

bool Capture::isCapturing(Queue queue) {
    int status = 0;
    driver().cuStreamIsCapturing(queue, &status);
    return status != 0;
}

void Capture::refuse(std::string_view what) {
    if (current)
        throw Failure(concat("a call that ", what, " cannot be captured in a CUDA graph"),
                      BR_ERROR_NOT_SUPPORTED);
}

Capture::Capture(Queue queue) : queue_(queue), threadsMode_(relaxedMode) {
    driver().cuCtxGetCurrent(&context_);
    driver().cuThreadExchangeStreamCaptureMode(&threadsMode_);
    current = this;
    MemoryPool::takesForGood = true;
}

Capture::~Capture() {
    MemoryPool::takesForGood = false;
    current = nullptr;
    driver().cuThreadExchangeStreamCaptureMode.unchecked(&threadsMode_);
}

void Capture::zero(Address address, size_t bytes) const {
    const ContextScope scope(context_);
    driver().cuMemsetD8Async(address, 0, bytes, queue_);
}

void Capture::copy(const Copy2d& rows) const {
    if (rows.from.memoryType == hostMemory || rows.to.memoryType == hostMemory)
        refuse("copies data to or from the host");
    if (rows.rowCount == 1)
        driver().cuMemcpyDtoDAsync(rows.to.device, rows.from.device, rows.rowBytes, queue_);
    else
        driver().cuMemcpy2DAsync(&rows, queue_);
}

} // namespace brook::runtime::cuda
