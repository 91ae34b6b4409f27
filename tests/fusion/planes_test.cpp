// Streams of wide structs hold the same values as the host's, in whichever layout they are kept.
#include "cells.h"
#include "fixture.h"

#include <future>
#include <random>

namespace {

using brook::Shape;
using Cells = std::vector<Cell>;

/// A stream, and what it should hold.
struct Field {
    brook::Stream<Cell> stream;
    Cells cells;

    Field(int height, int width) : stream(Shape(height, width)), cells(stream.size()) {}

    bool isRight() const {
        Cells found(cells.size());
        stream.write(found.data());
        return std::ranges::equal(std::as_bytes(std::span(found)), std::as_bytes(std::span(cells)));
    }
};

class Simulation {
public:
    Simulation(unsigned seed, int height, int width)
        : random_(seed), height_(height), width_(width) {
        for (int index = 0; index < 3; ++index) fill(fields_.emplace_back(height, width), 0);
    }

    Field& field(int index) { return fields_[index]; }
    Field& any() { return fields_[random_() % fields_.size()]; }

    void fill(Field& field, int firstRow) {
        const auto rows = std::span(field.cells).subspan(static_cast<size_t>(firstRow) * width_);
        for (std::byte& each : std::as_writable_bytes(rows))
            each = static_cast<std::byte>(random_());
        from(firstRow, field).read(rows.data());
    }

    void ageRows(int firstRow, const Field& input, Field& output) {
        const int step = static_cast<int>(random_() % 100);
        age(step, from(firstRow, input), from(firstRow, output));
        model(output, [&](int y, int x, Cell& next) {
            if (y < firstRow) return;
            next = at(input, y, x);
            next.mass = static_cast<long>(next.mass * 3UL + step);
            next.heat = static_cast<short>(next.heat + next.tags[1]);
            next.tags[0] ^= step;
        });
    }

    void flowInto(const Field& input, Field& output) {
        flow(input.stream, output.stream);
        model(output, [&](int y, int x, Cell& next) {
            next = at(input, y - 1, x);
            for (int i = 0; i < 7; ++i) next.flows[i] = at(input, y, x + i - 3).flows[6 - i] ^ x;
        });
    }

    void takeAnyStep(const Field& input, Field& output) {
        switch (random_() % 32) {
        case 0: return fill(output, height_ / 2);
        case 1: return ageRows(1, input, output);
        case 2: ASSERT_TRUE(input.isRight()); return;
        case 3:
            shuffle(input.stream, output.stream, output.stream);
            return model(output, [&](int, int, Cell& next) {
                next = at(input, next.tags[0] % 4, next.tags[1]);
            });
        case 4:
            plant(input.stream, output.stream);
            return model(output, [&](int y, int x, Cell& next) {
                if (x % 3 == 0) next = at(input, y, x);
            });
        case 5:
            output.stream.assign(input.stream);
            output.cells = input.cells;
            return;
        case 6: return std::swap(any(), output);
        default: return takeRegularStep(input, output);
        }
    }

private:
    void takeRegularStep(const Field& input, Field& output) {
        switch (random_() % 4) {
        case 0: return ageRows(0, input, output);
        case 1: return flowInto(input, output);
        case 2:
            warmEven(input.stream, output.stream);
            return model(output, [&](int y, int x, Cell& next) {
                const Cell& cell = at(input, y, x);
                if (cell.flows[2] % 2 == 0) next.heat = static_cast<short>(cell.heat + 1);
            });
        default:
            long total = 0;
            totalMass(input.stream, total);
            unsigned long expected = 0;
            for (const Cell& cell : input.cells) expected += cell.mass;
            ASSERT_EQ(total, static_cast<long>(expected));
        }
    }

    brook::stream from(int firstRow, const Field& field) const {
        return field.stream.domain(Shape(firstRow, 0), Shape(height_, width_));
    }

    const Cell& at(const Field& field, int y, int x) const {
        return field.cells[std::clamp(y, 0, height_ - 1) * width_ + std::clamp(x, 0, width_ - 1)];
    }

    void model(Field& output, const std::function<void(int y, int x, Cell& next)>& kernel) const {
        Cells next = output.cells;
        for (int index = 0; index < std::ssize(next); ++index)
            kernel(index / width_, index % width_, next[index]);
        output.cells = next;
    }

    std::mt19937 random_;
    int height_;
    int width_;
    std::vector<Field> fields_;
};

class Planes : public Fusion {
protected:
    void SetUp() override {
        Fusion::SetUp();
        if (!compiles()) GTEST_SKIP() << "only a back end that compiles makes planes";
        if (!brook::runtime::tuningOptions().isOn) GTEST_SKIP() << "planes need tuning";
    }

    int64_t launchesOf(const std::function<void()>& work) {
        brook::finish();
        startCounting();
        work();
        brook::finish();
        return launches();
    }
};

TEST_F(Planes, ALoopConvertsOnlyAtItsEnds) {
    Simulation simulation(1, 6, 50);
    const auto step = [&] {
        simulation.flowInto(simulation.field(0), simulation.field(1));
        std::swap(simulation.field(0), simulation.field(1));
    };
    EXPECT_EQ(launchesOf(step), 2);
    for (int turn = 0; turn < 5; ++turn) EXPECT_EQ(launchesOf(step), 1);
    EXPECT_EQ(launchesOf([&] { EXPECT_TRUE(simulation.field(0).isRight()); }), 1);
    EXPECT_EQ(launchesOf(step), 1);
}

TEST_F(Planes, ALoopThatReadsEveryStepGivesThemUp) {
    Simulation simulation(2, 5, 51);
    const auto step = [&] {
        simulation.flowInto(simulation.field(0), simulation.field(1));
        EXPECT_TRUE(simulation.field(1).isRight());
    };
    EXPECT_EQ(launchesOf(step), 3);
    for (int turn = 0; turn < 8; ++turn) step();
    EXPECT_EQ(launchesOf(step), 1);
}

TEST_F(Planes, ThreadsReadOneValueInBothLayouts) {
    Simulation simulation(3, 7, 300);
    for (int turn = 0; turn < 4; ++turn) {
        simulation.flowInto(simulation.field(1), simulation.field(0));
        auto reader = std::async(std::launch::async, [&] { return simulation.field(0).isRight(); });
        simulation.ageRows(0, simulation.field(0), simulation.field(1));
        EXPECT_TRUE(simulation.field(0).isRight());
        EXPECT_TRUE(reader.get());
    }
    EXPECT_TRUE(simulation.field(1).isRight());
}

// Each size has twins of its own, which have not yet been given up.
TEST_F(Planes, RandomSequencesMatchTheHost) {
    for (int seed = 0; seed < seedCountOr(device().isGpu() ? 3 : 1); ++seed) {
        {
            Simulation simulation(seed, 4 + seed, 61 + 67 * seed);
            for (int step = 0; step < 120 && !HasFailure(); ++step) {
                const Field& input = simulation.any();
                simulation.takeAnyStep(input, simulation.any());
            }
            for (int index = 0; index < 3; ++index)
                ASSERT_TRUE(simulation.field(index).isRight()) << "seed " << seed;
        }
        ASSERT_EQ(newBytes(), 0) << "seed " << seed;
    }
}

} // namespace
