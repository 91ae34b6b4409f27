#include "drivers.h"
#include "kernels.h"
#include "streams.h"

#include <brook/interop.h>

#include <future>
#include <thread>

namespace {

using brook::Shape;
using brook::Stream;
using testing::HasSubstr;

/// Has a context and a queue of its own, on Brook's device.
class OpenClInterop : public testing::Test {
protected:
    void SetUp() override {
        if (!std::string_view(brook::deviceName()).starts_with("opencl"))
            GTEST_SKIP() << "it needs the opencl back end";
        findBrooksOpenClContext(brooksContext, device);
        context = OPENCL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
        queue = OPENCL(clCreateCommandQueue)(context, device, 0, nullptr);
        buffer = OPENCL(clCreateBuffer)(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
    }

    void TearDown() override {
        if (!context) return;
        OPENCL(clReleaseMemObject)(buffer);
        OPENCL(clReleaseCommandQueue)(queue);
        OPENCL(clReleaseContext)(context);
    }

    static void fill(cl_command_queue in, cl_mem target, float value, cl_event after = nullptr) {
        ASSERT_EQ(OPENCL(clEnqueueFillBuffer)(in, target, &value, sizeof value, 0, bytes,
                                              after ? 1 : 0, after ? &after : nullptr, nullptr),
                  CL_SUCCESS);
    }

    static constexpr int count = 1 << 20;
    static constexpr size_t bytes = count * sizeof(float);
    cl_device_id device = nullptr;
    cl_context brooksContext = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
    cl_mem buffer = nullptr;
};

TEST_F(OpenClInterop, WorkIsOrderedBothWays) {
    cl_event gate = OPENCL(clCreateUserEvent)(context, nullptr);
    fill(queue, buffer, 5, gate);
    const std::jthread opener([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        OPENCL(clSetUserEventStatus)(gate, CL_COMPLETE);
    });
    const Stream<float> stream = brook::wrapOpenCl<float>(buffer, Shape(count), queue);
    increment(stream, stream);
    {
        const brook::OpenClAccess<float> access(stream, queue);
        EXPECT_EQ(access.buffer(), buffer);
        Floats values(count);
        OPENCL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr,
                                    nullptr);
        EXPECT_EQ(values, Floats(count, 6));
        fill(queue, buffer, 8);
    }
    EXPECT_EQ(contentsOf(stream), Floats(count, 8));
    OPENCL(clReleaseEvent)(gate);
}

TEST_F(OpenClInterop, AThreadThatWaitsForTheDeviceHoldsNoOtherUp) {
    if (isUnderOclgrind()) GTEST_SKIP() << "Oclgrind runs a queue on the thread that flushes it";
    cl_event gate = OPENCL(clCreateUserEvent)(context, nullptr);
    fill(queue, buffer, 5, gate);
    const Stream<float> stream = brook::wrapOpenCl<float>(buffer, Shape(count), queue);
    std::jthread waiter([&] {
        increment(stream, stream);
        EXPECT_EQ(contentsOf(stream), Floats(count, 6));
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    auto other = std::async([&] { return brook::wrapOpenCl<float>(buffer, Shape(1), queue); });
    EXPECT_EQ(other.wait_for(std::chrono::seconds(30)), std::future_status::ready);
    OPENCL(clSetUserEventStatus)(gate, CL_COMPLETE);
    waiter.join();
    OPENCL(clReleaseEvent)(gate);
}

TEST_F(OpenClInterop, NewStreamsCanLiveInTheCallersContext) {
    fill(queue, buffer, 1);
    const Stream<float> stream = brook::wrapOpenCl<float>(buffer, Shape(count), queue);
    std::jthread([&] {
        brook::useDeviceOf(stream);
        const Stream<float> own{count};
        increment(stream, own);
        EXPECT_STREQ(own.getDevices(nullptr)->name(), brook::deviceName());
        EXPECT_EQ(contentsOf(brook::fromDlPack(brook::toDlPack(own.domain(3, 5), queue), queue)),
                  (Floats{2, 2}));
    }).join();
}

TEST_F(OpenClInterop, AStreamHandsOutItsOwnBuffer) {
    const Stream<float> stream{count};
    cl_command_queue beside = OPENCL(clCreateCommandQueue)(brooksContext, device, 0, nullptr);
    fill(beside, brook::OpenClAccess<float>(stream, beside).buffer(), 3);
    increment(stream, stream);
    EXPECT_EQ(contentsOf(stream), Floats(count, 4));
    EXPECT_THAT(errorsOf([&] { const brook::OpenClAccess<float> access(stream, queue); }),
                HasSubstr("another OpenCL context"));
    OPENCL(clReleaseCommandQueue)(beside);
}

TEST_F(OpenClInterop, ABufferThatIsTooSmallIsRefused) {
    EXPECT_THAT(errorsOf([&] { brook::wrapOpenCl<double>(buffer, Shape(count), queue); }),
                HasSubstr("needs 8388608 bytes, but the memory has 4194304"));
}

} // namespace
