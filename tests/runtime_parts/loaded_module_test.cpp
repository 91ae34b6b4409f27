#include "kernel/loaded_module.h"

#include "../modules/include_file.h"
#include "base/failure.h"

#include <brook/Stream.h>

#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <numeric>

INCLUDE_FILE(fresh, BROOK_FRESH_MODULE);
INCLUDE_FILE(frozen, BROOK_FROZEN_MODULE);

namespace brook::runtime {
namespace {

using detail::Argument;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <typename T> Stream<T> streamOf(const Shape& shape, const std::vector<T>& values) {
    const Stream<T> stream(shape);
    stream.read(values);
    return stream;
}

template <typename T> std::vector<T> valuesOf(const Stream<T>& stream) {
    std::vector<T> values(stream.size());
    stream.write(values);
    EXPECT_STREQ(stream.errorLog(), "");
    return values;
}

template <typename T> std::vector<T> counting(size_t count) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), T{});
    return values;
}

/// If only the frozen module fails, the runtime no longer keeps the contract of BROOK_FORMAT. Mend
/// that, or raise the number and follow tests/modules/kernels.br.
class ModuleFile : public testing::TestWithParam<bool> {
protected:
    size_t indexOf(std::string_view name) const {
        const std::vector<module::Kernel>& kernels = module_.contents().kernels;
        return std::ranges::find(kernels, name,
                                 [](const module::Kernel& each) { return each.signature.name; }) -
               kernels.begin();
    }

    void call(std::string_view name, std::initializer_list<Argument> arguments) {
        ASSERT_LT(indexOf(name), module_.kernels().size());
        detail::call(module_.kernels()[indexOf(name)], arguments.begin());
    }

    LoadedModule& module_ = LoadedModule::fromBytes(GetParam() ? frozen : fresh);
};
INSTANTIATE_TEST_SUITE_P(, ModuleFile, testing::Bool(),
                         [](const auto& each) { return each.param ? "frozen" : "fresh"; });

TEST_P(ModuleFile, ListsTheKernelsThatOtherFilesMayCall) {
    std::vector<std::string> names;
    for (const module::Kernel& kernel : module_.contents().kernels)
        names.push_back(kernel.signature.name);
    EXPECT_THAT(names,
                testing::UnorderedElementsAre("wave", "shifted", "groupTotals", "rowSums",
                                              "runningTotals", "columnTotals", "pickRows", "tally",
                                              "sum", "speedOf", "negated<int>", "negated<float>"));
    const auto& parameters = module_.contents().kernels[indexOf("shifted")].signature.parameters;
    ASSERT_EQ(parameters.size(), 3U);
    EXPECT_EQ(parameters[0].name, "grid");
    EXPECT_EQ(parameters[0].kind, module::ParameterKind::Gather);
    EXPECT_EQ(parameters[0].rank, 2);
    EXPECT_EQ(parameters[1].kind, module::ParameterKind::Constant);
    EXPECT_EQ(parameters[2].kind, module::ParameterKind::Output);
}

TEST_P(ModuleFile, DescribesAStructAsTheHostLaysItOut) {
    struct Mass {
        char tag;
        float2 speeds[2];
    };
    struct Body {
        double time;
        Mass mass;
    };
    const module::Type& body =
        module_.contents().kernels[indexOf("speedOf")].signature.parameters[0].type;
    EXPECT_EQ(body.size, sizeof(Body));
    EXPECT_EQ(body.alignment, alignof(Body));
    const module::Member& mass = body.members.at(1);
    EXPECT_EQ(mass.name, "mass");
    EXPECT_EQ(mass.offset, offsetof(Body, mass));
    const module::Member& speeds = mass.type.members.at(1);
    EXPECT_EQ(speeds.name, "speeds");
    EXPECT_EQ(speeds.offset, offsetof(Mass, speeds));
    EXPECT_EQ(speeds.type.length, 2);
    EXPECT_EQ(speeds.type.members.at(0).type.scalar, "float");
    EXPECT_EQ(speeds.type.members.at(0).type.components, 2);

    const Body value{1, {'a', {float2(2, 3), float2(4, 5)}}};
    const BasicStream bodies(Shape(1), elementTypeOf(body));
    bodies.read(static_cast<const void*>(&value));
    const Stream<float> speed(Shape(1));
    call("speedOf", {bodies, speed});
    EXPECT_THAT(valuesOf(speed), ElementsAre(5));
}

TEST_P(ModuleFile, MapsCallTheMathLibrary) {
    const std::vector<float> input = counting<float>(100'000);
    const Stream<float> output(Shape(input.size()));
    const float scale = 3;
    call("wave", {{&scale, sizeof scale}, streamOf(output.shape(), input), output});
    const std::vector<float> found = valuesOf(output);
    for (size_t index = 0; index < input.size(); ++index)
        ASSERT_NEAR(found[index], 3 * std::sin(2.0 * input[index]), 1e-5) << index;
}

// A distance that is not whole fails the guards of the tiles.
TEST_P(ModuleFile, GathersWhetherOrNotTheGuardsHold) {
    constexpr int height = 300;
    for (const int width : {2, 301, 512}) {
        for (const float distance : {2.0F, 1.5F}) {
            const Stream<float> output{height, width};
            const Stream<float> grid = streamOf(output.shape(), counting<float>(output.size()));
            call("shifted", {grid, {&distance, sizeof distance}, output});
            std::vector<float> expected;
            for (int y = 0; y < height; ++y)
                for (int x = 0; x < width; ++x)
                    expected.push_back(static_cast<float>(
                        y * width + std::min(x + static_cast<int>(distance), width - 1) +
                        std::min(y + 1, height - 1) * width + x));
            ASSERT_EQ(valuesOf(output), expected) << width << ", " << distance;
        }
    }
}

TEST_P(ModuleFile, RunsGroups) {
    const Stream<int> output(Shape(10));
    call("groupTotals", {streamOf(output.shape(), counting<int>(10)), output});
    EXPECT_THAT(valuesOf(output), ElementsAre(28, 28, 28, 28, 28, 28, 28, 28, 17, 17));
}

TEST_P(ModuleFile, RunsRaggedLoopsOnOldValues) {
    const Stream<int> totals = streamOf(Shape(3), std::vector{100, 200, 300});
    call("rowSums", {streamOf(Shape(4), std::vector{0, 3, 3, 1000}),
                     streamOf(Shape(1000), counting<int>(1000)), totals});
    EXPECT_THAT(valuesOf(totals), ElementsAre(103, 200, 300 + 999 * 500 - 3));
}

TEST_P(ModuleFile, WalksAlongRows) {
    const int length = 20;
    const Stream<int> totals{length, length};
    const Stream<int> row{length};
    call("runningTotals", {{&length, sizeof length},
                           streamOf(totals.shape(), std::vector(totals.size(), 2)),
                           totals,
                           row});
    const std::vector<int> found = valuesOf(totals);
    for (int index = 0; index < length * length; ++index)
        ASSERT_EQ(found[index], 2 * (index % length + 1)) << index;
    EXPECT_THAT(valuesOf(row), testing::Each(2 * length));
}

TEST_P(ModuleFile, GoesDownColumnsAndPicksRows) {
    const int height = 300;
    const int width = 1100;
    const Stream<int> table = streamOf(Shape(height, width), counting<int>(size_t{height} * width));
    const Stream<int> totals{width};
    const Stream<int> rows{2, width};
    call("columnTotals", {{&height, sizeof height}, table, totals});
    call("pickRows", {streamOf(Shape(2, 1), std::vector{7, 3}), table, rows});
    const std::vector<int> sums = valuesOf(totals);
    const std::vector<int> picked = valuesOf(rows);
    for (int x = 0; x < width; ++x) {
        ASSERT_EQ(sums[x], height * (height - 1) / 2 * width + height * x) << x;
        ASSERT_EQ(picked[x], 7 * width + x) << x;
        ASSERT_EQ(picked[width + x], 3 * width + x) << x;
    }
}

TEST_P(ModuleFile, Accumulates) {
    const Stream<int> counts(Shape(3));
    call("tally", {streamOf(Shape(300'001), counting<int>(300'001)), counts});
    EXPECT_THAT(valuesOf(counts), ElementsAre(100'001, 100'000, 100'000));
}

TEST_P(ModuleFile, ReducesWholeStreamsRowsAndColumns) {
    constexpr int height = 90;
    constexpr int width = 600;
    const Stream<int> input{height, width};
    input.read(counting<int>(input.size()));
    for (const auto& [rows, columns] : {std::pair(1, 1), {height, 1}, {1, width}, {3, 200}}) {
        const Stream<int> totals{rows, columns};
        call("sum", {input, totals});
        std::vector<int> expected(totals.size());
        for (int y = 0; y < height; ++y)
            for (int x = 0; x < width; ++x)
                expected[y * rows / height * columns + x * columns / width] += y * width + x;
        EXPECT_EQ(valuesOf(totals), expected) << rows << ", " << columns;
    }
}

TEST_P(ModuleFile, ChoosesTheInstanceOfAGenericKernel) {
    ASSERT_EQ(module_.generics().size(), 1U);
    const auto negated = [&]<typename T>(T value) {
        const Stream<T> output(Shape(1));
        const Stream<T> input = streamOf(Shape(1), std::vector{value});
        detail::call(module_.generics()[0], nullptr, 0,
                     std::array<Argument, 2>{input, output}.data());
        return valuesOf(output)[0];
    };
    EXPECT_EQ(negated(3), -3);
    EXPECT_EQ(negated(0.5F), -0.5F);
}

TEST(ModuleLoading, AFileGivesTheSameModuleAsItsBytes) {
    const std::string path = testing::TempDir() + "module" + std::to_string(getpid()) + ".brm";
    const auto loadFileWith = [&](std::string_view bytes) {
        std::ofstream(path, std::ios::binary) << bytes;
        return &LoadedModule::fromFile(path);
    };
    EXPECT_EQ(loadFileWith(fresh), &LoadedModule::fromBytes(fresh));
    EXPECT_THAT([&] { loadFileWith(fresh.substr(0, fresh.size() / 2)); },
                ThrowsMessage<Failure>(HasSubstr(".brm' is damaged: it is cut short")));
    std::remove(path.c_str());
    EXPECT_THAT([&] { LoadedModule::fromFile(path); },
                ThrowsMessage<Failure>(HasSubstr(".brm': No such file or directory")));
}

TEST(ModuleLoading, WhatIsNoModuleFileIsNamed) {
    EXPECT_THAT([] { LoadedModule::fromFile("/"); },
                ThrowsMessage<Failure>(HasSubstr("cannot read '/': Is a directory")));
    EXPECT_THAT([] { LoadedModule::fromFile("/dev/zero"); },
                ThrowsMessage<Failure>(HasSubstr("'/dev/zero' is not a Brook module")));
}

} // namespace
} // namespace brook::runtime
