#include "drivers.h"
#include "kernels.h"
#include "streams.h"

#include <brook/algorithms.h>
#include <brook/interop.h>

#include <thread>

namespace {

void expectWorkToKeep(void* theirs) {
    const auto expectKept = [&](const char* step) {
        void* current = &current;
        callCuda("cuCtxGetCurrent", &current);
        EXPECT_EQ(current, theirs) << "after " << step;
    };
    for (const int side : {2, 2048}) {
        brook::Stream<float> a{side, side};
        increment(a, a);
        EXPECT_EQ(contentsOf(a).back(), 1);
        expectKept("a call");
        brook::matrixProduct(a, a, a);
        EXPECT_EQ(contentsOf(a).back(), side);
        expectKept("cuBLAS");
        float* memory = brook::CudaAccess<float>(a).data();
        EXPECT_EQ(contentsOf(brook::wrapCuda(memory, brook::Shape(1))).at(0), side);
        expectKept("sharing");
        a = {};
        expectKept("a destructor");
    }
}

TEST(CudaContext, StaysAsTheThreadHadIt) {
    if (!std::string_view(brook::deviceName()).starts_with("cuda"))
        GTEST_SKIP() << "it needs the cuda back end";
    std::jthread([] {
        expectWorkToKeep(nullptr);
        void* own = nullptr;
        ASSERT_EQ(callCuda("cuCtxCreate_v2", &own, 0U, 0), 0);
        expectWorkToKeep(own);
        callCuda("cuCtxDestroy_v2", own);
    }).join();
}

} // namespace
