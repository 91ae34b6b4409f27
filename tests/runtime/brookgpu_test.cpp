#include "streams.h"

#include <brook/brook.hpp>

#include <thread>

// As BrookGPU's programs declare the kernels of another file.
void increment(::brook::stream a, ::brook::stream result);
void sum(::brook::stream a, float& total);

namespace {

using brook::Shape;
using brook::stream;

std::string printed(const stream& given) {
    testing::internal::CaptureStdout();
    streamPrint(given);
    return testing::internal::GetCapturedStdout();
}

TEST(BrookGpu, KernelsAreFunctions) {
    const stream grid = stream::create<float>(2, 3);
    increment(grid, grid);
    float total = 0;
    sum(grid, total);
    EXPECT_EQ(total, 6);
}

TEST(BrookGpu, AStreamDescribesItself) {
    const stream box(brook::getStreamType<float3>(), 2, 3, 4, -1);
    EXPECT_EQ(streamSize(box), float4(4, 3, 2, 0));
    EXPECT_THAT(std::vector(box->getExtents(), box->getExtents() + box->getDimension()),
                testing::ElementsAre(2, 3, 4));
    EXPECT_EQ(box->getTotalSize(), 24);
    EXPECT_EQ(box->getElementSize(), 12);
    EXPECT_EQ(box->getIndexedFieldType(0), brook::__BRTFLOAT3);
    EXPECT_EQ(stream(box->getExtents(), 2, brook::getStreamType<float>()).shape(), Shape(2, 3));
}

TEST(BrookGpu, SwapExchangesHandles) {
    stream one = streamOf(Shape(1), {1});
    stream other = streamOf(Shape(2), {2, 3});
    const stream alias = one;
    streamSwap(one, other);
    EXPECT_EQ(contentsOf(one), (Floats{2, 3}));
    EXPECT_EQ(contentsOf(alias), Floats{1});
}

TEST(BrookGpu, PrintGivesALineForEachRow) {
    EXPECT_EQ(printed(streamOf(Shape(2, 2), {1.5F, -1e-7F, INFINITY, NAN})),
              "1.50 0.00 \ninf NaN \n");
    const stream pairs = stream::create<float2>(2);
    pairs.read(Floats{1, 2, 3, 4}.data());
    EXPECT_EQ(printed(pairs), "{1.00, 2.00}{3.00, 4.00}\n");
}

TEST(BrookGpu, InitializeMattersOnlyBeforeFirstUse) {
    std::jthread([] {
        brook::initialize("reference", nullptr, nullptr, nullptr);
        brook::initialize("cpu");
        EXPECT_THAT(brook::deviceName(), testing::StartsWith("reference"));
        brook::finalize();
        EXPECT_THAT(errorsOf([] { brook::initialize("nv30gl"); }),
                    testing::HasSubstr("no back end named 'nv30gl'"));
        EXPECT_THAT(brook::deviceName(), testing::StartsWith("cpu"));
    }).join();
}

TEST(BrookGpu, InitializeSetsItsResults) {
    char* description = nullptr;
    int positions = -1;
    brook::initialize("cal", nullptr, &description, &positions);
    EXPECT_STREQ(description, brook::deviceName());
    EXPECT_EQ(positions, 0);

    const char* constant = nullptr;
    unsigned count = 77;
    brook::initialize("cal", nullptr, &constant, &count);
    EXPECT_STREQ(constant, description);
    EXPECT_EQ(count, 0);
}

TEST(BrookGpu, RenderDataIsNotSupported) {
    const stream image = stream::create<float4>(2, 2);
    EXPECT_EQ(image->getIndexedFieldRenderData(0), nullptr);
    EXPECT_EQ(image.error(), BR_ERROR_NOT_SUPPORTED);
}

} // namespace
