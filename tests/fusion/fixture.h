#pragma once

#include "../runtime/streams.h"
#include "base/options.h"
#include "device/opencl/loader.h"
#include "slabs/current_device.h"
#include "steps.h"

#include <brook/dlpack.h>
#include <brook/interop.h>

#include <cstring>
#include <dlfcn.h>
#include <random>
#include <span>

using FloatStream = brook::Stream<float>;

inline FloatStream noise(const brook::Shape& shape, unsigned seed = 1) {
    std::mt19937 random(seed);
    const FloatStream stream(shape);
    Floats values(stream.size());
    for (float& value : values) value = static_cast<float>(random() % 2001) / 1000 - 1;
    stream.read(values);
    return stream;
}

/// A second stream on the same memory, which other code can now reach.
inline FloatStream wrappedAlias(const FloatStream& owner) {
    namespace cl = brook::runtime::opencl;
    DLManagedTensor* tensor = brook::toDlPack(owner);
    if (tensor->dl_tensor.device.device_type != kDLOpenCL) return brook::fromDlPack<float>(tensor);
    static cl_command_queue queue = [&] {
        auto* context =
            cl::infoOf<cl_context>(static_cast<cl_mem>(tensor->dl_tensor.data), CL_MEM_CONTEXT);
        cl_device_id device = nullptr;
        const auto getInfo = reinterpret_cast<decltype(&clGetContextInfo)>(
            dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetContextInfo"));
        // NOLINTNEXTLINE(bugprone-sizeof-expression): it is a handle
        getInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, nullptr);
        return cl::loader().clCreateCommandQueue(context, device, 0);
    }();
    return brook::fromDlPack<float>(tensor, queue);
}

inline int seedCountOr(int usual) {
    const char* asked = std::getenv("BROOK_TEST_SEEDS");
    // Each call that is cut takes several times as long.
    return asked                                          ? std::stoi(asked)
           : brook::runtime::currentDevice().isCompound() ? usual / 5 + 1
                                                          : usual;
}

inline bool haveSameBits(const Floats& a, const Floats& b) {
    return a.size() == b.size() &&
           (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0);
}

/// Fuses whatever can be fused, and counts what the device does.
class Fusion : public testing::Test {
protected:
    void SetUp() override {
        if (device().fusionMethod() == brook::runtime::FusionMethod::None)
            GTEST_SKIP() << "this back end never fuses";
        settings() = {.isForced = true};
        brook::throwOnError();
        startCounting();
    }

    static brook::runtime::Device& device() { return brook::runtime::currentDevice(); }
    static brook::runtime::FusionOptions& settings() { return brook::runtime::fusionOptions(); }
    static bool compiles() {
        return device().fusionMethod() == brook::runtime::FusionMethod::OneKernel;
    }

    void startCounting() {
        launchesBefore_ = device().launchCount();
        bytesBefore_ = device().pool().bytesInUse();
    }
    int64_t launches() const { return device().launchCount() - launchesBefore_; }
    int64_t newBytes() const {
        return static_cast<int64_t>(device().pool().bytesInUse() - bytesBefore_);
    }

    /// Runs it unfused, with its new streams on one device.
    template <typename Program> static auto runPlainly(const Program& program) {
        brook::runtime::Device& own = device();
        settings() = {.isOn = false};
        brook::runtime::deviceOfThread() = &own.home();
        auto result = program();
        brook::runtime::deviceOfThread() = &own;
        return result;
    }

    /// Runs it plainly and fused. Gives the launches of the second.
    int64_t expectSameBits(const std::function<Floats()>& program) {
        const Floats unfused = runPlainly(program);
        settings() = {.isForced = true};
        startCounting();
        EXPECT_TRUE(haveSameBits(program(), unfused));
        EXPECT_EQ(newBytes(), 0);
        return launches();
    }

private:
    int64_t launchesBefore_ = 0;
    size_t bytesBefore_ = 0;
};
