#include "fresh_process.h"
#include "kernels.h"
#include "streams.h"

#include <brook/algorithms.h>
#include <brook/core/half.h>

namespace elsewhere {
struct Pair {
    int count;
    float weight;
};
} // namespace elsewhere

namespace {

using brook::Shape;
using brook::Stream;
using testing::HasSubstr;

struct Point {
    float x, y;
};

template <typename T>
concept HasSubscript = requires(T stream) { stream[0]; };
template <typename T>
concept HasOffset = requires(T stream) { stream + 1; };
static_assert(!HasSubscript<Stream<float>> && !HasSubscript<brook::stream> && HasSubscript<float4>);
static_assert(!HasOffset<Stream<float>> && HasOffset<float*>);

TEST(HostMemory, OfAnotherScalarIsRefusedByEveryTransfer) {
    const auto typed = streamOf(Shape(2), {1, 2});
    const brook::stream& untyped = typed;
    double doubles[2][2] = {};
    int ints[2] = {-1, -1};
    float* pointer = nullptr;
    const std::pair<std::function<void()>, const char*> transfers[] = {
        {[&] { streamRead(typed, doubles); }, "double"},
        {[&] { streamWrite(untyped, &ints[0]); }, "int"},
        {[&] { typed.read(std::as_const(doubles)[1], "async"); }, "double"},
        {[&] { untyped.write(ints); }, "int"},
        {[&] { untyped->Read(int2(1, 2)); }, "int2"},
        {[&] { untyped->Write(ints); }, "int"},
        {[&] { streamRead(typed, &pointer); }, "float"}};
    for (const auto& [transfer, name] : transfers) {
        EXPECT_THAT(errorsOf(transfer), AllOf(HasSubstr(std::string("memory holds ") + name),
                                              HasSubstr(", not float; convert the values")));
        EXPECT_NE(typed.error(), BR_NO_ERROR);
    }
    EXPECT_EQ(ints[0], -1);
    EXPECT_EQ(contentsOf(typed), (Floats{1, 2}));
}

TEST(HostMemory, ThatIsTooShortIsRefused) {
    const Stream<float4> stream{2};
    float seven[7] = {-1};
    EXPECT_EQ(
        errorsOf([&] { streamWrite(stream, seven); }),
        "brook: error: streamWrite: for a stream of shape <2>, the host's array has 28 bytes, "
        "too few for 2 elements of float4; use a longer array, or a pointer if the memory goes "
        "on past it\n");
    EXPECT_EQ(stream.error(), BR_ERROR_WRITE);
    EXPECT_EQ(seven[0], -1);
    float4 one;
    EXPECT_THAT(errorsOf([&] { stream.read(one); }), HasSubstr("has 16 bytes"));
}

TEST(HostMemory, MayBeBytesLanesOrStructsOfThem) {
    const Point points[3] = {{1, 2}, {3, 4}, {5, 6}};
    const Stream<float2> stream{2};
    const auto expectPoints = [&](const auto& source) {
        const float zeros[2][2] = {};
        float found[4] = {};
        streamRead(stream, zeros);
        streamRead(stream, source);
        streamWrite(stream, found);
        EXPECT_THAT(found, testing::ElementsAre(1, 2, 3, 4));
    };
    expectPoints(points);
    expectPoints(static_cast<const void*>(points));
    expectPoints(reinterpret_cast<const char*>(points));
    expectPoints(reinterpret_cast<const std::byte*>(points));
    expectPoints(float4(1, 2, 3, 4));

    const uint16_t bitsOfOne = 0x3c00;
    const Stream<half> small{1};
    half value;
    small.read(&bitsOfOne);
    small.write(&value);
    EXPECT_EQ(value, 1.0F);
}

TEST(HostMemory, OfAnotherStructNeedsItsSizeAndIsWarnedOf) {
    expectWith(
        "BRT_CHECK", "0",
        [] {
            const elsewhere::Pair given[1][2] = {{{1, 2}, {3, 4}}};
            const Stream<Pair> pairs{2};
            elsewhere::Pair found[2] = {};
            pairs.read(given);
            pairs.write(&found[0]);
            EXPECT_EQ(found[1].count, 3);
        },
        testing::Eq(
            "brook: warning: a transfer copies bytes between the host's elsewhere::Pair and a "
            "stream of Pair; cast the pointer to void* if that is meant\n"));
    struct Larger {
        Point corners[2];
    } larger{};
    EXPECT_THAT(errorsOf([&] { Stream<Pair>{1}.read(&larger); }),
                HasSubstr("Larger, not Pair (8 bytes)"));
}

TEST(HostMemory, ForASizedGatherIsCheckedToo) {
    const Stream<float> result{4};
    const float three[3] = {};
    const int ints[4] = {};
    const float2 pairs[2] = {{1, 2}, {3, 4}};
    EXPECT_THAT(errorsOf([&] { lookUp(three, result); }),
                HasSubstr("for 'table', the host's array has 12 bytes, too few for 4 elements"));
    EXPECT_THAT(errorsOf([&] { lookUp(&ints[0], result); }), HasSubstr("holds int, not float"));
    lookUp(pairs, result);
    EXPECT_EQ(contentsOf(result), (Floats{1, 2, 3, 4}));
}

TEST(Structs, OfOneSizeAreToldApart) {
    const Stream<float> result{1};
    const Stream<Pair> pairs{1};
    const Stream<Point> points{1};
    Point point{};
    const std::pair<std::function<void()>, const char*> calls[] = {
        {[&] { weigh(Stream<double>{1}, result); }, "of Pair (8 bytes), not of double"},
        {[&] { weigh(points, result); }, "Point (8 bytes)"},
        {[&] { weigh(Stream<elsewhere::Pair>{1}, result); }, "not of elsewhere::Pair"},
        {[&] { weigh(Stream<float[2]>{1}, result); }, "not of float[2]"},
        {[&] { weigh(brook::stream(brook::getStreamType(&point), 1, -1), result); }, "Point"},
        {[&] { byteDifference(Stream<std::array<char, 2>>{1}, result); }, "not of std::array"},
        {[&] { weighConstant(point, result); }, "'pair' needs Pair (8 bytes), not "},
        {[&] { weighConstant(1.0, result); }, "not double"},
        {[&] { heaviest(pairs, point); }, "'best' needs Pair (8 bytes), not "},
        {[&] { Stream<Point>{1}.assign(pairs); }, "a stream of Pair (8 bytes) is not one of"},
        {[&] { brook::copy(pairs, Stream<Point>{1}); }, "needs a stream of Pair"}};
    for (const auto& [call, message] : calls) {
        EXPECT_THAT(errorsOf(call), HasSubstr(message));
        EXPECT_NE(brook::lastError(), BR_NO_ERROR) << message;
    }
}

TEST(Structs, KeepTheirTypeThroughFieldListsAndPushes) {
    Pair pair{1.5F, 4};
    const Stream<float> result{1};
    brook::stream kept;
    const brook::stream listed(brook::getStreamType(&pair), 1, -1);
    listed.read(&pair);
    keepPairs(listed, kept);
    weigh(kept, result);
    EXPECT_EQ(contentsOf(result), Floats{6});
    EXPECT_THAT(errorsOf([&] { Stream<Point>{1}.assign(kept); }), HasSubstr("a stream of Pair"));

    // A list that is written by hand tells only the size.
    const brook::StreamType fields[] = {brook::__BRTFLOAT, brook::__BRTINT, brook::__BRTNONE};
    const brook::stream byHand(fields, 1, -1);
    pair.count = 2;
    byHand.read(&pair);
    weigh(byHand, result);
    EXPECT_EQ(contentsOf(result), Floats{3});
}

TEST(Enums, AreIntegersOfTheirSize) {
    enum Colour { Red, Green, Blue };
    enum class Small : uint8_t { One };
    const Stream<Colour> colours{2};
    const Stream<float> result{2};
    const Colour given[2] = {Blue, Green};
    colours.read(given);
    countOf(colours, result);
    EXPECT_EQ(contentsOf(result), (Floats{2, 1}));
    int numbers[2] = {};
    colours.write(numbers);
    EXPECT_THAT(numbers, testing::ElementsAre(2, 1));
    EXPECT_THAT(errorsOf([&] { increment(colours, result); }), HasSubstr("not of an enum of uint"));
    EXPECT_THAT(errorsOf([&] { countOf(Stream<Small>{2}, result); }),
                HasSubstr("not of an enum of uchar"));
}

TEST(Enums, ThatAreScopedAreMatchedByName) {
    enum class Other : uint8_t { One };
    const Stream<Side> sides{2};
    const Stream<float> result{2};
    const Side given[2] = {Side::Right, Side::Left};
    sides.read(given);
    isOn(sides, Side::Right, result);
    EXPECT_EQ(contentsOf(result), (Floats{1, 0}));
    EXPECT_THAT(errorsOf([&] { isOn(Stream<Other>{2}, Side::Right, result); }),
                HasSubstr("'side' needs a stream of Side"));
    EXPECT_THAT(errorsOf([&] { isOn(sides, Other::One, result); }),
                HasSubstr("'wanted' needs Side"));
}

TEST(Arrays, AreMatchedByTheirScalars) {
    const float values[2][3] = {{1, 2, 3}, {4, 5, 6}};
    const Stream<float> result{2};
    for (const brook::stream& rows :
         {brook::stream(Stream<float[3]>{2}), brook::stream(Stream<float3>{2})}) {
        rows.read(values);
        sumRow(rows, result);
        EXPECT_EQ(contentsOf(result), (Floats{6, 15}));
    }
    EXPECT_THAT(errorsOf([&] { sumRow(Stream<unsigned[3]>{2}, result); }),
                HasSubstr("needs a stream of float[3], not of uint[3]"));
}

} // namespace
