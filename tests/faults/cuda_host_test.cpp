// The runtime beside a host program's own CUDA context, and with old GPUs, drivers and libraries.
#include "child.h"
#include "kernels.h"

#include <brook/algorithms.h>
#include <brook/core/bfloat16.h>
#include <brook/core/half.h>
#include <brook/interop.h>

#include <filesystem>

extern "C" int cuCtxGetCurrent(void** context);
extern "C" int cuCtxSetCurrent(void* context);

namespace {

using brook::Shape;
using brook::Stream;

class CudaHost : public testing::Test {
protected:
    void SetUp() override {
        if (increment.image().file->cudaVersion == 0) GTEST_SKIP() << "brcc found no NVRTC";
    }

    static void expectOnCuda(const std::function<void()>& body) {
        EXPECT_EQ(inChild("cuda", body), hadNoFault);
    }
};

/// Calls `check` after each kind of work that reaches the driver.
void useTheDevice(const std::function<void(const char*)>& check) {
    for (const int count : {4, 1 << 21}) {
        Stream<float> a = streamOf(Shape(count), Floats(count, 1));
        check("an upload");
        const int calls = count == 4 ? 1000 : 1; // So many go as a graph.
        for (int call = 0; call < calls; ++call) increment(a, a);
        check("a call");
        a.isSync();
        brook::finish();
        check("waiting");
        EXPECT_TRUE(contentsOf(a) == Floats(count, 1 + calls));
        check("a download");
        brook::wrapCuda(brook::CudaAccess<float>(a).data(), Shape(count));
        check("sharing");
        a = {};
        check("a destructor");
    }
    EXPECT_EQ(brook::lastError(), BR_NO_ERROR);
}

TEST_F(CudaHost, LaunchesGoAsGraphsBesideSharedMemory) {
    expectOnCuda([] {
        const Stream<float> owner = streamOf(Shape(4), Floats(4, 1));
        const Stream<float> wrapped =
            brook::wrapCuda(brook::CudaAccess<float>(owner).data(), Shape(4));
        increment(wrapped, wrapped);
        const Stream<float> own = streamOf(Shape(4), Floats(4, 1));
        for (int call = 0; call < 1000; ++call) increment(own, own);
        EXPECT_EQ(contentsOf(own), Floats(4, 1001));
        EXPECT_EQ(contentsOf(wrapped), Floats(4, 2));
        EXPECT_GT(driverDouble().graphLaunches, 0);
    });
}

TEST_F(CudaHost, OnlyAResultInAVariableMakesTheHostWait) {
    for (const int count : {1 << 10, 1 << 21}) {
        expectOnCuda([&] {
            setenv("BRT_TUNING", "0", 1); // Timing a call waits for it.
            driverDouble().runsKernels = false;
            const Stream<float> values{count};
            const Stream<float> total{1};
            for (int step = 0; step < 200; ++step) {
                increment(values, values);
                addUp(values, total);
                divide(values, total, values);
            }
            EXPECT_GE(driverDouble().launches, 200);
            EXPECT_EQ(driverDouble().waits, 0);
            float onHost = 0;
            addUp(values, onHost);
            EXPECT_GT(driverDouble().waits, 0);
        });
    }
}

TEST_F(CudaHost, TheThreadsContextStaysAsItWas) {
    int other = 0;
    for (void* theirs : std::array<void*, 2>{&other, nullptr}) {
        for (const char* profile : {"0", "1"}) {
            expectOnCuda([&] {
                setenv("BRT_PROFILE", profile, 1);
                cuCtxSetCurrent(theirs);
                useTheDevice([&](const char* step) {
                    void* current = &current;
                    cuCtxGetCurrent(&current);
                    EXPECT_EQ(current, theirs) << "after " << step;
                });
            });
        }
    }
}

TEST_F(CudaHost, AGpuThatIsOlderThanThePtxIsNamed) {
    expectOnCuda([] {
        driverDouble().computeCapability = 30;
        const Stream<float> a{1};
        EXPECT_THAT(errorsOf([&] { increment(a, a); }),
                    testing::ContainsRegex("the GPU has compute capability 3.0, but .*kernels.br "
                                           "was compiled for compute capability"));
    });
}

TEST_F(CudaHost, AGpuThatIsOlderThanThePtxGoesToOpenCl) {
    const auto body = [] {
        driverDouble().computeCapability = 30;
        EXPECT_STREQ(brook::deviceName(), "opencl: Double");
    };
    EXPECT_EQ(inChild("", body), hadNoFault);
}

TEST_F(CudaHost, OfSeveralNvrtcsOneThatSuitsIsTaken) {
    const std::filesystem::path folder = BROOK_NVRTC_FOLDER;
    const std::array paths{folder / "13/nvidia/cu13/lib/libnvrtc.so.13",
                           folder / "12/nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
                           folder / "11/nvidia/cuda_nvrtc/lib/libnvrtc.so.11.2"};
    for (const auto& path : paths)
        if (!exists(path)) GTEST_SKIP() << "tools/test has not installed " << path;
    // Volta needs 12 at most, and an old driver or Kepler needs 11.
    for (const auto& gpu : {std::pair{13000, 70}, {11080, 80}, {12090, 35}}) {
        expectOnCuda([&] {
            unsetenv("BRT_NVRTC");
            // The loader then finds them by their bare names.
            for (const auto& path : paths) dlopen(path.c_str(), RTLD_LAZY);
            std::tie(driverDouble().cudaVersion, driverDouble().computeCapability) = gpu;
            const Stream<float> a{1};
            increment(a, a);
            EXPECT_EQ(contentsOf(a), Floats{1});
        });
    }
}

void loadVendorDoubles() {
    for (const char* name : {"libcublas.so", "libcublas.so.12", "libcufft.so"})
        ASSERT_TRUE(dlopen((std::filesystem::path(BROOK_VENDOR_FOLDER) / name).c_str(), RTLD_LAZY));
}

TEST_F(CudaHost, OfSeveralCublasesOneThatStartsIsTaken) {
    for (const int major : {13, 12}) {
        expectOnCuda([&] {
            loadVendorDoubles();
            driverDouble().cudaVersion = major * 1000;
            const Stream<float> product{1, 1};
            brook::matrixProduct(streamOf({1, 1}, {3}), streamOf({1, 1}, {5}), product);
            EXPECT_EQ(contentsOf(product), Floats{15});
            EXPECT_EQ(driverDouble().cublasUsed, major);
        });
    }
}

template <typename T> Floats productOf(T left, T right) {
    const Stream<T> a{1, 1};
    const Stream<T> b{1, 1};
    const Stream<float> product{1, 1};
    a.read(&left);
    b.read(&right);
    brook::matrixProduct(a, b, product);
    return contentsOf(product);
}

TEST_F(CudaHost, CublasTakesNarrowFloatsAsTheyAre) {
    expectOnCuda([&] {
        loadVendorDoubles();
        EXPECT_EQ(productOf<half>(2047, 3), Floats{6141});
        EXPECT_EQ(productOf<bfloat16>(255, 3), Floats{765});
        EXPECT_EQ(driverDouble().launches, 0);
    });
}

TEST_F(CudaHost, AGpuWithoutBfloat16GetsFloats) {
    expectOnCuda([&] {
        loadVendorDoubles();
        driverDouble().computeCapability = 75;
        driverDouble().runsKernels = false;
        EXPECT_EQ(errorsOf([] { productOf<bfloat16>(255, 3); }), "");
        EXPECT_EQ(driverDouble().launches, 2);
        EXPECT_EQ(driverDouble().cublasUsed, 13);
    });
}

TEST_F(CudaHost, OurKernelsStandInForALibraryThatFails) {
    const auto expectLaunches = [](const auto& operation) {
        const int before = driverDouble().launches;
        EXPECT_EQ(errorsOf(operation), "");
        EXPECT_GT(driverDouble().launches, before);
    };
    expectOnCuda([&] {
        loadVendorDoubles();
        driverDouble().runsKernels = false;
        const Stream<double> matrix{1, 1};
        expectLaunches([&] { brook::matrixProduct(matrix, matrix, matrix); });
        const Stream<float2> signal{2};
        expectLaunches([&] { brook::fft(signal, signal); });
    });
}

} // namespace
