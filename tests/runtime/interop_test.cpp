#include "kernels.h"
#include "streams.h"

#include <brook/algorithms.h>
#include <brook/core/bfloat16.h>
#include <brook/core/half.h>
#include <brook/dlpack.h>
#include <brook/interop.h>

#include <numeric>
#include <sys/mman.h>

namespace {

using brook::Shape;
using brook::Stream;
using testing::HasSubstr;

Floats countingFrom(float first, size_t count) {
    Floats values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

/// A stream that wraps the memory of another, as other code would be given it.
template <typename T = float> Stream<T> wrapped(const brook::stream& owner, void* queue = nullptr) {
    return brook::fromDlPack<T>(brook::toDlPack(owner), queue);
}

class Wrapping : public testing::Test {
protected:
    void SetUp() override {
        if (std::string_view(brook::deviceName()).starts_with("opencl"))
            GTEST_SKIP() << "it needs a queue, as OpenClInterop has";
    }
};

TEST(HostMemory, KernelsWorkInPlaceAndAtOnce) {
    Floats values = countingFrom(0, 1 << 20);
    const Stream<float> stream = brook::wrapHost(values.data(), {1024, 1024});
    increment(stream, stream);
    EXPECT_EQ(values, countingFrom(1, 1 << 20));
    brook::fill(stream, 5);
    brook::inclusiveScan(stream, stream);
    EXPECT_EQ(values[1024 + 2], 15);
    EXPECT_EQ(brook::HostAccess<float>(stream.domain(Shape(2, 0), Shape(3, 9))).data(),
              &values[2048]);
}

TEST(HostMemory, NothingBeyondItIsTouched) {
    constexpr size_t page = 4096;
    auto* pages =
        static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ASSERT_EQ(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
    for (const int count : {1, 7, 33, 1001}) {
        for (float* first : {reinterpret_cast<float*>(pages + page),
                             reinterpret_cast<float*>(pages + 2 * page) - count}) {
            const Stream<float> stream = brook::wrapHost(first, Shape(count));
            brook::fill(stream, 0);
            increment(stream, stream);
            brook::inclusiveScan(stream, stream);
            brook::sort(stream, stream);
            float total = 0;
            sum(stream, total);
            EXPECT_EQ(total, count * (count + 1) / 2);
        }
    }
    munmap(pages, 3 * page);
}

TEST(HostMemory, ConstMemoryIsNotWritten) {
    const Floats values{1, 2};
    const Stream<float> stream = brook::wrapHost(values.data(), Shape(2));
    EXPECT_THAT(errorsOf([&] { increment(stream, stream); }), HasSubstr("read-only"));
    EXPECT_EQ(stream.error(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_THAT(errorsOf([&] { brook::sort(stream, stream); }), HasSubstr("read-only"));
    EXPECT_EQ(values, (Floats{1, 2}));
}

TEST(HostMemory, ANullPointerIsRefused) {
    EXPECT_THAT(errorsOf([] { brook::wrapHost<float>(nullptr, Shape(2)); }),
                HasSubstr("wrapHost: the pointer for the shape <2> is null"));
}

TEST(Access, OfAnotherKindOfDeviceIsRefused) {
    float value = 0;
    const Stream<float> stream = brook::wrapHost(&value, Shape(1));
    EXPECT_THAT(errorsOf([&] { EXPECT_EQ(brook::CudaAccess<float>(stream).data(), nullptr); }),
                HasSubstr("CudaAccess: the stream is on "));
}

TEST_F(Wrapping, StartsAtAnyElement) {
    constexpr int count = 3 << 20;
    const Stream<float> owner = streamOf(Shape(count), countingFrom(0, count));
    for (int first = 0; first < 4; ++first) {
        const Stream<float> part = wrapped(owner.domain(Shape(first), Shape(count)));
        increment(part, part);
        EXPECT_EQ(contentsOf(part), countingFrom(2.0F * first + 1, count - first));
    }
}

TEST_F(Wrapping, TwoStreamsOverOneMemoryReadOldValues) {
    const Stream<float> owner = streamOf(Shape(100001), Floats(100001));
    increment(wrapped(owner.domain(0, 100000)), wrapped(owner.domain(1, 100001)));
    EXPECT_EQ(contentsOf(owner.domain(1, 100001)), Floats(100000, 1));
    const Stream<float> first = wrapped(owner.domain(0, 3));
    EXPECT_THAT(errorsOf([&] { split(first, wrapped(first), owner.domain(2, 5)); }),
                HasSubstr("overlap"));
}

TEST_F(Wrapping, KeepsTheGapsOfADomain) {
    const Stream<float> owner = streamOf({3, 3}, countingFrom(0, 9));
    const Stream<float> corner = wrapped(owner.domain(Shape(1, 1), Shape(3, 3)));
    increment(corner, corner);
    EXPECT_EQ(contentsOf(owner), (Floats{0, 1, 2, 3, 5, 6, 6, 8, 9}));
}

TEST_F(Wrapping, ATensorHoldsValuesThatWereStillQueued) {
    DLManagedTensor* tensor = nullptr;
    {
        const Stream<float> ones{1 << 21};
        increment(Stream<float>{1}, ones);
        tensor = brook::toDlPack(ones);
    }
    EXPECT_EQ(contentsOf(brook::fromDlPack(tensor)), Floats(1 << 21, 1));
}

TEST_F(Wrapping, ComponentsAreTheLastDimension) {
    const Stream<float3> points = wrapped<float3>(streamOf({2, 3}, countingFrom(0, 6)));
    EXPECT_EQ(points.shape(), Shape(2));
    DLManagedTensor* tensor = brook::toDlPack(points);
    EXPECT_EQ(tensor->dl_tensor.dtype.code, kDLFloat);
    EXPECT_EQ(tensor->dl_tensor.dtype.bits, 32);
    const brook::stream flat = brook::fromDlPack(tensor);
    EXPECT_EQ(flat.shape(), Shape(2, 3));
    EXPECT_EQ(contentsOf(flat), countingFrom(0, 6));
}

TEST_F(Wrapping, TakesEveryOtherRowOfEachPlane) {
    const Stream<float> owner = streamOf({2, 3, 2}, countingFrom(0, 12));
    DLManagedTensorVersioned* tensor = brook::toVersionedDlPack(owner);
    tensor->dl_tensor.shape[1] = 2;
    tensor->dl_tensor.strides[1] *= 2;
    const Stream<float> rows = brook::fromDlPack<float>(tensor);
    increment(rows, rows);
    EXPECT_EQ(contentsOf(rows), (Floats{1, 2, 5, 6, 7, 8, 11, 12}));
    EXPECT_EQ(contentsOf(owner), (Floats{1, 2, 2, 3, 5, 6, 7, 8, 8, 9, 11, 12}));
}

TEST(DlPack, RowsThatOverlapAreRefused) {
    Floats values(12);
    DLManagedTensor* tensor = brook::toDlPack(brook::wrapHost(values.data(), {2, 3, 2}));
    tensor->dl_tensor.strides[0] = 5;
    EXPECT_THAT(errorsOf([&] { brook::fromDlPack(tensor); }), HasSubstr("make a contiguous copy"));
}

TEST(DlPack, TheReadOnlyFlagGoesBothWays) {
    Floats values{1, 2};
    DLManagedTensorVersioned* tensor =
        brook::toVersionedDlPack(brook::wrapHost(values.data(), Shape(2)));
    EXPECT_EQ(tensor->version.major, 1);
    EXPECT_EQ(tensor->flags, 0);
    tensor->flags = DLPACK_FLAG_BITMASK_READ_ONLY;
    const Stream<float> stream = brook::fromDlPack<float>(tensor);

    tensor = brook::toVersionedDlPack(stream);
    EXPECT_EQ(tensor->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
    EXPECT_EQ(tensor->dl_tensor.data, values.data());
    tensor->deleter(tensor);
    EXPECT_THAT(errorsOf([&] { brook::toDlPack(stream); }), HasSubstr("only toVersionedDlPack"));
    EXPECT_THAT(errorsOf([&] { increment(stream, stream); }), HasSubstr("read-only"));
    EXPECT_EQ(values, (Floats{1, 2}));
}

TEST(DlPack, AnotherMajorVersionIsRefusedAndDeleted) {
    DLManagedTensorVersioned tensor{}; // NOLINT(bugprone-invalid-enum-default-initialization)
    tensor.version = {2, 0};
    tensor.deleter = [](DLManagedTensorVersioned* self) { self->manager_ctx = self; };
    EXPECT_THAT(errorsOf([&] { brook::fromDlPack(&tensor); }), HasSubstr("is of DLPack 2.0"));
    EXPECT_EQ(tensor.manager_ctx, &tensor);
}

TEST(DlPack, TellsBfloat16FromHalf) {
    DLManagedTensor* tensor = brook::toDlPack(Stream<bfloat16>{3});
    EXPECT_EQ(tensor->dl_tensor.dtype.code, kDLBfloat);
    EXPECT_EQ(tensor->dl_tensor.dtype.bits, 16);
    if (tensor->dl_tensor.device.device_type == kDLOpenCL) {
        tensor->deleter(tensor);
        GTEST_SKIP() << "an OpenCL tensor comes back only with a queue";
    }
    EXPECT_EQ(brook::fromDlPack<bfloat16>(tensor).error(), BR_NO_ERROR);
    EXPECT_THAT(errorsOf([] { brook::fromDlPack<half>(brook::toDlPack(Stream<bfloat16>{3})); }),
                HasSubstr("a tensor of bfloat16 with the shape (3) is no stream of half"));
}

TEST(DlPack, ATensorIsDeletedOnceWhetherOrNotItSuits) {
    std::array<int64_t, 2> shape{2, 3};
    std::array<int64_t, 2> transposed{1, 2};
    Floats values(6);
    int deletions = 0;
    DLManagedTensor tensor{
        {values.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape.data(), nullptr, 0},
        &deletions,
        [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
    {
        const brook::stream row = brook::fromDlPack(&tensor).domain(Shape(0, 0), Shape(1, 3));
        EXPECT_EQ(deletions, 0);
    }
    EXPECT_EQ(deletions, 1);
    EXPECT_THAT(errorsOf([&] { brook::fromDlPack<int>(&tensor); }),
                HasSubstr("a tensor of float with the shape (2, 3) is no stream of int"));
    tensor.dl_tensor.strides = transposed.data();
    EXPECT_THAT(errorsOf([&] { brook::fromDlPack(&tensor); }), HasSubstr("make a contiguous copy"));
    tensor.dl_tensor.dtype = {kDLBfloat, 8, 1};
    EXPECT_THAT(errorsOf([&] { brook::fromDlPack(&tensor); }), HasSubstr("Brook has no type"));
    EXPECT_EQ(deletions, 4);
}

} // namespace
