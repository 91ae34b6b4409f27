#include "kernels.h"
#include "streams.h"

#include <brook/algorithms.h>

#include <functional>

namespace {

using brook::Shape;
using brook::Stream;
using testing::HasSubstr;

TEST(Errors, ABadShapeIsNamed) {
    const std::pair<Shape, const char*> cases[] = {
        {Shape(3, -1), "the shape <3, -1> has an extent outside 0 to 2147483647"},
        {Shape(int64_t{1} << 31), "has an extent outside"},
        {Shape::fromSlowest(5, std::array{1, 1, 1, 1, 1}.data()),
         "a stream has 1 to 4 dimensions, not 5"},
        {Shape(INT32_MAX, INT32_MAX, INT32_MAX), "has more bytes than any memory"}};
    for (const auto& [shape, message] : cases) {
        const Stream<float> stream(shape);
        EXPECT_THAT(stream.errorLog(), HasSubstr(message));
        EXPECT_EQ(stream.error(), BR_ERROR_DECLARATION);
    }
}

TEST(Errors, TheProgramGoesOnAfterRunningOutOfMemory) {
    const Stream<float> huge(Shape(1 << 21, 1 << 21));
    EXPECT_THAT(huge.errorLog(), AllOf(HasSubstr("no memory on"), HasSubstr("<2097152, 2097152>")));
    const Stream<float> result(Shape(2));
    increment(huge, result);
    EXPECT_EQ(result.error(), BR_ERROR_DECLARATION);
    increment(streamOf(Shape(2), {1, 2}), result);
    EXPECT_EQ(contentsOf(result), (Floats{2, 3}));
}

TEST(Errors, ANullPointerIsRefused) {
    const Stream<float> stream(Shape(2));
    EXPECT_EQ(errorsOf([&] { stream.read(nullptr); }),
              "brook: error: streamRead: the host pointer for a stream of shape <2> is null\n");
    EXPECT_EQ(stream.error(), BR_ERROR_READ);
    stream.write(nullptr);
    EXPECT_EQ(stream.error(), BR_ERROR_WRITE);
}

TEST(Errors, ACallNamesTheKernelTheParameterAndTheCause) {
    const Stream<float> four(Shape(4));
    const Stream<float> three(Shape(3));
    const auto expect = [&](const auto& call, const std::string& message) {
        EXPECT_EQ(errorsOf(call), "brook: error: kernel " + message + '\n');
        four.error();
        three.error();
    };
    expect([&] { split(four, four, three); },
           "'split': the outputs 'low' of shape <4> and 'high' of shape <3> must have one shape");
    expect([&] { split(three, four, four); },
           "'split': the outputs 'low' of shape <4> and 'high' of shape <4> overlap");
    expect([&] { increment(Stream<int>(Shape(4)), four); },
           "'increment': 'a' needs a stream of float, not of int");
    expect([&] { weigh(three, four); },
           "'weigh': 'pair' needs a stream of Pair (8 bytes), not of float");
    expect([&] { increment(Stream<float>(), four); },
           "'increment': the stream for 'a' has not been given a shape");
    expect([&] { increment(Stream<float>(Shape(0)), four); },
           "'increment': 'a' of shape <0> has no element to read");
    expect([&] { sum(four, three); },
           "'sum': the extents of 'total' of shape <3> must divide those of 'a' of shape <4>; "
           "give the result that rank, with 1 in each dimension to be reduced");
    expect([&] { lookUp(static_cast<const float*>(nullptr), four); },
           "'lookUp': the pointer for 'table' is null");
}

TEST(Errors, AreToldOnceAndFlowToWhatIsComputed) {
    const Stream<float> first(Shape(2));
    const Stream<float> second(Shape(2));
    float total = -1;
    const std::string told = errorsOf([&] {
        increment(Stream<int>(Shape(2)), first);
        increment(first, second);
        sum(second, total);
        EXPECT_EQ(contentsOf(second), (Floats{-1, -1}));
    });
    EXPECT_EQ(std::ranges::count(told, '\n'), 1) << told;
    EXPECT_EQ(total, -1);
    EXPECT_EQ(brook::lastError(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_EQ(brook::lastError(), BR_NO_ERROR);
    EXPECT_THAT(second.errorLog(), HasSubstr("'a' needs a stream of float"));
    EXPECT_STREQ(second.errorLog(), "");
}

TEST(Errors, AFailedCallChangesNoData) {
    const auto low = streamOf(Shape(2), {5, 6});
    split(low, low, Stream<float>(Shape(3)));
    EXPECT_EQ(low.error(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_EQ(low.error(), BR_NO_ERROR);
    EXPECT_EQ(contentsOf(low), (Floats{5, 6}));
}

TEST(Errors, NewValuesMakeAStreamSoundAgain) {
    const Stream<float> stream(Shape(2));
    stream.read(nullptr);
    increment(streamOf(Shape(2), {1, 2}), stream);
    EXPECT_EQ(contentsOf(stream), (Floats{2, 3}));
}

TEST(Errors, ADomainMustLieInsideItsStream) {
    const Stream<float> stream(Shape(2, 3));
    const brook::stream outside = stream.domain(Shape(0, 1), Shape(2, 4));
    EXPECT_STREQ(outside.errorLog(),
                 "domain: from <0, 1> to <2, 4> is no part of a stream of shape <2, 3>");
    EXPECT_EQ(outside.error(), BR_ERROR_DOMAIN);
    EXPECT_EQ(stream.error(), BR_NO_ERROR);
}

TEST(Errors, ReducingNothingNeedsAnIdentity) {
    const Stream<float> empty(Shape(0));
    float result = -1;
    EXPECT_THAT(errorsOf([&] { lastPositive(empty, result); }),
                HasSubstr("has no element, so this reduction has no result"));
    EXPECT_EQ(result, -1);
    sum(empty, result);
    EXPECT_EQ(result, 0);
}

TEST(Errors, CanBeExceptions) {
    const Stream<float> stream(Shape(2));
    brook::throwOnError();
    EXPECT_EQ(errorsOf([&] {
                  EXPECT_THAT([&] { stream.read(nullptr); },
                              testing::Throws<brook::RuntimeError>(
                                  testing::Property(&brook::RuntimeError::code, BR_ERROR_READ)));
              }),
              "");
    brook::throwOnError(false);
    EXPECT_EQ(stream.error(), BR_ERROR_READ);
    EXPECT_EQ(contentsOf(stream), (Floats{0, 0}));
}

TEST(Errors, ThatAreThrownStayOnTheOutputs) {
    const auto input = streamOf(Shape(2), {4, -1});
    const Stream<float> output(Shape(2));
    const Stream<float> other(Shape(3));
    const std::function<void()> calls[] = {
        [&] { root(input, output); },       [&] { split(input, other, output); },
        [&] { negated(input, output); },    [&] { sum(other, output); },
        [&] { output.assign(other); },      [&] { brook::copy(other, output); },
        [&] { brook::sort(other, output); }};
    brook::throwOnError();
    for (const auto& call : calls) {
        EXPECT_THROW(call(), brook::RuntimeError);
        EXPECT_THROW(contentsOf(output), brook::RuntimeError);
        EXPECT_NE(output.error(), BR_NO_ERROR);
        other.error();
    }
    brook::throwOnError(false);
    EXPECT_EQ(input.error(), BR_NO_ERROR);
}

TEST(Errors, StayOnAStreamThatWasToGetItsShapeFromTheCall) {
    brook::stream kept;
    keepPairs(Stream<float>(Shape(2)), kept);
    EXPECT_THAT(kept.errorLog(), HasSubstr("'pair' needs a stream of Pair"));
}

TEST(Errors, CodeFromAnotherBrccAsksForARerunAndMarksItsOutputs) {
    using namespace brook::detail;
    FileImage file{BROOK_FORMAT + 1, "old.br", 0, 0, nullptr, nullptr, 0, nullptr};
    KernelImage kernel{&file, root.image().uses, 0, nullptr, nullptr};
    KernelImage* const instance = &kernel;
    const GenericImage generic{"root", nullptr, 0, nullptr, 0, &instance, 1};
    const Stream<float> input(Shape(2));
    const Stream<float> output(Shape(2));
    const Argument arguments[] = {input, output};
    for (const bool isGeneric : {false, true}) {
        EXPECT_THAT(
            errorsOf([&] {
                isGeneric ? call(generic, nullptr, 0, arguments) : call(kernel, arguments);
            }),
            testing::ContainsRegex("another version of brcc compiled old.br.*; rerun brcc"));
        EXPECT_EQ(input.error(), BR_NO_ERROR);
        EXPECT_EQ(output.error(), BR_ERROR_KERNEL);
    }
}

TEST(Errors, AnExecutionDomainWhoseSizeOverflowsIsRefused) {
    const Stream<int> where(Shape(1));
    const Stream<float> value(Shape(1));
    const Stream<float> target(Shape(2, 2));
    for (const uint4 size :
         {uint4(65536, 65536, 65536, 131072), uint4(INT32_MAX, INT32_MAX, 4, 1)}) {
        placeSum.domainSize(size);
        placeSum(where, value, target);
        EXPECT_THAT(target.errorLog(), HasSubstr("more than 2^62 positions"));
        EXPECT_EQ(target.error(), BR_ERROR_INVALID_PARAMATER);
    }
}

} // namespace
