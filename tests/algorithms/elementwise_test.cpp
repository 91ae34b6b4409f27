#include "numbers.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace {

using brook::Stream;

const std::vector<Case> cases = casesAround({256});

/// Philox4x32-10, as its paper gives it.
std::array<uint64_t, 2> bitsAt(uint64_t seed, uint32_t number) {
    std::array<uint32_t, 4> x{number, 0, 0, 0};
    for (uint32_t round = 0; round < 10; ++round) {
        const uint64_t first = uint64_t{0xD2511F53} * x[0];
        const uint64_t second = uint64_t{0xCD9E8D57} * x[2];
        x = {static_cast<uint32_t>(second >> 32 ^ x[1] ^ (seed + round * 0x9E3779B9)),
             static_cast<uint32_t>(second),
             static_cast<uint32_t>(first >> 32 ^ x[3] ^ ((seed >> 32) + round * 0xBB67AE85)),
             static_cast<uint32_t>(first)};
    }
    return {uint64_t{x[0]} << 32 | x[1], uint64_t{x[2]} << 32 | x[3]};
}

constexpr uint64_t seed = 0x123456789abcdef;

TEST(Elementwise, FillAndCopy) {
    forEach(cases, [](const Type& type, const Case& each) {
        const stream to = each.make(type);
        brook::fill(to, 0.75);
        EXPECT_TRUE(holds(to, Numbers(each.size(), type.cast(0.75))));
        const Numbers values = type.random(each.size(), 100);
        brook::copy(each.make(type, values), to);
        EXPECT_TRUE(holds(to, values));
    });
}

TEST(Elementwise, FillTakesVectors) {
    const Stream<float3> to{2};
    brook::fill(to, float3(1, 2, 3));
    std::vector<float3> got(2);
    to.write(got);
    EXPECT_TRUE(got[1] == float3(1, 2, 3));
}

TEST(Elementwise, Iota) {
    forEach(cases, [](const Type& type, const Case& each) {
        const stream to = each.make(type);
        Numbers expected(each.size());
        brook::iota(to, 5, 3);
        for (size_t index = 0; index < each.size(); ++index)
            expected[index] = type.cast(5 + 3 * index);
        EXPECT_TRUE(holds(to, expected));

        brook::iota(to, 0, 1, each.dimension);
        for (const auto& line : each.lines())
            for (size_t at = 0; at < line.size(); ++at) expected[line[at]] = type.cast(at);
        EXPECT_TRUE(holds(to, expected));
    });
}

TEST(Elementwise, ConvertBetweenAllTypes) {
    const Numbers samples{0,   1,      0.3L,    0.75L,       -2,       100,
                          300, -40000, 0x1p31L, 0x1p40L + 1, -0x1p63L, 0x1p64L - 1};
    const Case each{Shape(std::ssize(samples))};
    for (const Type& from : types()) {
        const stream source = each.make(from, samples);
        for (const Type& to : types()) {
            const bool saturates = from.isFloat && !to.isFloat && to.name != "bool";
            Numbers expected = contentsOf(source);
            for (Number& value : expected)
                value = to.cast(saturates ? std::clamp(value, to.lowest, to.highest) : value);
            const stream target = each.make(to);
            brook::convert(source, target);
            EXPECT_TRUE(holds(target, expected)) << from.name << " to " << to.name;
        }
    }
}

TEST(Random, UniformIsPhiloxOfThePosition) {
    forEach(cases, [](const Type& type, const Case& each) {
        Numbers whole;
        Numbers ranged;
        for (uint32_t index = 0; index < each.size(); ++index) {
            const uint64_t bits = bitsAt(seed, index)[0];
            const Number unit =
                type.name == "double" ? (bits >> 11) * 0x1p-53L : (bits >> 40) * 0x1p-24L;
            whole.push_back(type.cast(type.isFloat          ? unit
                                      : type.name == "bool" ? bits >> 63
                                                            : bits));
            ranged.push_back(type.cast(
                type.isFloat ? 8 * unit : 3 + static_cast<int>(bits * __int128{97} >> 64)));
        }
        if (type.name == "half") {
            std::ranges::replace(whole, 1, 1 - 0x1p-11L);
            std::ranges::replace(ranged, 8, 8 - 0x1p-8L);
        } else if (type.name == "bfloat16") {
            std::ranges::replace(whole, 1, 1 - 0x1p-8L);
            std::ranges::replace(ranged, 8, 8 - 0x1p-5L);
        } else if (type.isFloat) {
            std::ranges::replace(whole, 1, 0);
        }
        const stream to = each.make(type);
        brook::uniform(to, seed);
        EXPECT_TRUE(holds(to, whole));
        if (type.name == "bool") return;
        type.isFloat ? brook::uniform(to, seed, 0, 8) : brook::uniform(to, seed, 3, 100);
        EXPECT_TRUE(holds(to, ranged));
    });
}

TEST(Random, UniformLeavesOutItsUpperEnd) {
    const Stream<float> to{1000};
    brook::uniform(to, 1, 1, std::nextafter(1.0F, 2.0F));
    EXPECT_TRUE(holds(to, Numbers(1000, 1)));
}

TEST(Random, UniformStaysInItsRangeInEveryType) {
    const auto drawn = [](const char* type, auto low, auto high) {
        const stream to = Case{Shape(4000)}.make(typeNamed(type));
        brook::uniform(to, seed, low, high);
        const Numbers values = contentsOf(to);
        const std::set distinct(values.begin(), values.end());
        return Numbers(distinct.begin(), distinct.end());
    };
    EXPECT_EQ(drawn("half", 2048, 2054), (Numbers{2048, 2050, 2052}));
    EXPECT_EQ(drawn("half", -2053.5, -2048), (Numbers{-2052, -2050}));
    EXPECT_EQ(drawn("half", 65480, 65536), Numbers{65504});
    EXPECT_EQ(drawn("bfloat16", -261, -256), (Numbers{-260, -258}));
    EXPECT_EQ(drawn("bfloat16", 0x1.fdp127, 0x1.ffp127), Numbers{0x1.fep127});
    EXPECT_EQ(drawn("fixed", 0.99, 1), (Numbers{253 / 255.0F, 254 / 255.0F}));
    EXPECT_EQ(drawn("shortfixed", 0.99997, 1), Numbers{65534 / 65535.0F});
    EXPECT_EQ(drawn("int", -1.5, 1.5), (Numbers{-1, 0, 1}));
    EXPECT_EQ(drawn("int", 0.5, 3.0), (Numbers{1, 2}));
    EXPECT_EQ(failureOf([&] { drawn("half", 2049, 2050); }),
              "uniform: no half lies from 'low' up to 'high'");
    EXPECT_EQ(failureOf([&] { drawn("half", 0, 1e5); }),
              "uniform: what lies between 'low' and 'high' must fit half");
}

TEST(Random, NormalIsBoxAndMullers) {
    for (const auto& [name, tolerance] : {std::pair{"float", 2e-5}, {"double", 2e-13}}) {
        const stream to = Case{Shape(101, 97)}.make(typeNamed(name));
        brook::normal(to, seed, 1, 2);
        const Numbers got = contentsOf(to);
        for (uint32_t index = 0; index < got.size(); ++index) {
            const auto [first, second] = bitsAt(seed, index);
            const Number radius = std::sqrt(-2 * std::log(first * 0x1p-64L));
            ASSERT_NEAR(got[index],
                        1 + 2 * radius * std::cos(second * 0x1p-63L * std::numbers::pi_v<Number>),
                        tolerance)
                << index;
        }
    }
}

} // namespace
