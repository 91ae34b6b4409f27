// The runtime on OpenCL devices that allow less than the usual ones.
#include "child.h"
#include "kernels.h"

#include <filesystem>
#include <fstream>

namespace {

using brook::Shape;
using brook::Stream;
using testing::HasSubstr;

template <typename T = float, typename Kernel> std::string errorsOfCalling(const Kernel& kernel) {
    const Stream<T> from{1};
    const Stream<T> to{1};
    return errorsOf([&] {
        kernel(from, to);
        to.finish();
    });
}

void expectOnOpenCl(const std::function<void()>& body) {
    EXPECT_EQ(inChild("opencl", body), hadNoFault);
}

TEST(OpenClLimits, ATableMayBeLargerThanConstantMemory) {
    expectOnOpenCl([] { EXPECT_EQ(errorsOfCalling(lookUp), ""); });
}

TEST(OpenClLimits, AMapRunsInTheGroupsThatItsKernelAllows) {
    expectOnOpenCl([] {
        driverDouble().kernelGroupSize = 100;
        for (const int count : {5, 1 << 20}) {
            const Stream<float> a = streamOf(Shape(count), Floats(count, 2));
            increment(a, a);
            EXPECT_TRUE(contentsOf(a) == Floats(count, 3));
            EXPECT_EQ(driverDouble().launchedGroupSize, 64);
        }
    });
}

TEST(OpenClLimits, AGroupThatItsKernelDoesNotAllowIsNamed) {
    expectOnOpenCl([] {
        driverDouble().localBytes = 48 << 10;
        driverDouble().kernelGroupSize = 128;
        EXPECT_THAT(errorsOfCalling(inGroups),
                    HasSubstr("opencl: Double runs it in groups of at most 128, not 256"));
    });
}

TEST(OpenClLimits, TooLittleLocalMemoryIsNamed) {
    expectOnOpenCl([] {
        EXPECT_THAT(errorsOfCalling(inGroups),
                    HasSubstr(" bytes of local memory, but opencl: Double has 32768"));
    });
}

TEST(OpenClLimits, MissingAtomicsAreNamed) {
    expectOnOpenCl([] {
        driverDouble().extensions = "cl_khr_fp64";
        EXPECT_THAT(errorsOfCalling<int64_t>(addLongs),
                    HasSubstr("it uses 64-bit atomics, which opencl: Double lacks"));
    });
    expectOnOpenCl([] {
        driverDouble().extensions = "cl_khr_int64_base_atomics";
        EXPECT_EQ(errorsOfCalling<int64_t>(addLongs), "");
        EXPECT_THAT(errorsOfCalling<int64_t>(keepLargest),
                    HasSubstr("cl_khr_int64_extended_atomics"));
    });
}

TEST(OpenClLimits, TheBinaryOfTheRightDeviceInAContextIsCached) {
    expectOnOpenCl([] {
        std::string folder = std::filesystem::temp_directory_path() / "brook-XXXXXX";
        setenv("BRT_CACHE_DIR", mkdtemp(folder.data()), 1);
        driverDouble().devicesInContext = 2;
        EXPECT_EQ(errorsOfCalling(increment), "");
        std::ostringstream entries;
        for (const auto& entry : std::filesystem::directory_iterator(folder))
            entries << std::ifstream(entry.path()).rdbuf();
        EXPECT_THAT(entries.str(), HasSubstr("}\nbinary"));
        std::filesystem::remove_all(folder);
    });
}

TEST(OpenClLimits, AnAcceleratorIsNotTheDefault) {
    for (const bool isAccelerator : {false, true}) {
        const auto body = [&] {
            driverDouble().failingCall = 1; // CUDA does not start.
            driverDouble().isAccelerator = isAccelerator;
            EXPECT_THAT(brook::deviceName(), testing::StartsWith(isAccelerator ? "cpu" : "opencl"));
        };
        EXPECT_EQ(inChild("", body), 0);
    }
}

} // namespace
