#include "device/opencl/marker_clock.h"

namespace brook::runtime::opencl {

MarkerClock::MarkerClock(std::function<cl_event()> enqueueMarker)
    : enqueueMarker_(std::move(enqueueMarker)) {
    const int64_t onDevice = take(mark());
    offset_ = observe::now() - onDevice;
}

bool MarkerClock::hasPassed(Mark mark) {
    return statusOf(static_cast<cl_event>(mark)) <= CL_COMPLETE;
}

int64_t MarkerClock::take(Mark mark) {
    auto* const event = static_cast<cl_event>(mark);
    cl_ulong time = 0;
    loader().clWaitForEvents(1, &event);
    loader().clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr);
    loader().clReleaseEvent(event);
    return static_cast<int64_t>(time) + offset_;
}

} // namespace brook::runtime::opencl
