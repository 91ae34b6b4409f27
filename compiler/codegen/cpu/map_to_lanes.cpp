#include "codegen/cpu/map_to_lanes.h"

#include "codegen/cpu/group_on_lanes.h"
#include "codegen/cpu/lane_loops.h"
#include "codegen/cpu/reduce_on_lanes.h"
#include "codegen/cpu/tile_on_lanes.h"
#include "passes/pipeline.h"

namespace brook::cpu {
namespace {

using namespace ir;
using namespace codegen;

/// Flat streams move whole vectors. The others are gathered and scattered.
void runAcrossRows(Binder& binder, const Coordinates& position, Value number, Value lane) {
    Builder& b = binder.builder();
    const auto isFlat = [&](int parameter) {
        const int buffer = binder.layout().bufferOf(parameter);
        if (buffer >= 32) return b.boolean(false);
        const Value bits = binder.argument(BROOK_HEADER(flatBuffers), Scalar::U32);
        return b.convert(b.bitAnd(b.shr(bits, buffer), b.like(bits, 1)), Scalar::Bool);
    };
    const auto locateFlat = [&](int parameter) {
        const Address start = binder.locate(parameter, binder.coordinatesAt(BROOK_HEADER(first)));
        return Address{start.buffer,
                       b.add(b.add(start.row, b.convert(start.x, Scalar::I64)), number), lane};
    };
    const ParameterValues inputs = binder.loadInputs([&](int input) {
        return b.choose(
            isFlat(input), [&] { return binder.load(input, locateFlat(input)); },
            [&] { return binder.load(input, binder.locateResized(input, position)); });
    });
    const ParameterValues outputs = binder.evaluate(inputs, position, true);
    for (int output = 0; output < std::ssize(outputs); ++output) {
        if (outputs[output].empty()) continue;
        const auto store = [&](const Address& address) {
            binder.io().store(binder.kernel().parameters[output].element, address, outputs[output]);
        };
        b.ifThen(
            isFlat(output), [&] { store(locateFlat(output)); },
            [&] { store(binder.locate(output, position)); });
    }
}

/// The box of positions that a launch runs.
struct Box {
    explicit Box(Binder& binder)
        : first(binder.coordinatesAt(BROOK_HEADER(first))),
          extents(zip(binder.builder(), Op::Sub, binder.coordinatesAt(BROOK_HEADER(end)), first)) {}

    Coordinates first;
    Coordinates extents;
};

/// For a kernel so short that masks and tests of strides would take most of its time.
WholeVectors denseLoopOf(Binder& binder) {
    return {binder.allHaveUnitStride(), [&binder](const Coordinates& position, Value /*number*/) {
                const ParameterValues inputs = binder.loadInputs([&](int input) {
                    return binder.load(input, binder.locateResizedRow(input, position));
                });
                binder.storeOutputs(binder.evaluate(inputs, position, true), position);
            }};
}

void emitPositions(Binder& binder, bool crossesRows, bool hasDenseLoop, Value begin, Value end) {
    Builder& b = binder.builder();
    const auto [first, extents] = Box(binder);
    if (crossesRows)
        forEachPositionAcrossRows(b, first, extents, begin, end,
                                  [&](const Coordinates& position, Value number, Value lane) {
                                      runAcrossRows(binder, position, number, lane);
                                  });
    else
        forEachPosition(
            b, first, extents, begin, b.sub(end, begin),
            [&](const Coordinates& position, Value /*number*/) {
                binder.storeOutputs(evaluateInRow(binder, position), position);
            },
            hasDenseLoop ? denseLoopOf(binder) : WholeVectors{});
}

void emitScalarPositions(Binder& binder, Value begin, Value end) {
    Builder& b = binder.builder();
    const auto [first, extents] = Box(binder);
    forEachRow(b, first, extents, begin, b.sub(end, begin), [&](const RowPart& row) {
        b.forRange(row.start[0], b.add(row.start[0], row.length), b.i32(1), [&](Value x) {
            const Coordinates position{x, row.start[1], row.start[2], row.start[3]};
            binder.storeOutputs(evaluateInRow(binder, position), position);
        });
    });
}

void emitPickedRows(Binder& binder, const module::CpuPickedRows& picked, Value begin, Value end) {
    Builder& b = binder.builder();
    const auto [first, extents] = Box(binder);
    const auto loadAt = [&](int input, Value x, Coordinates position) {
        position[0] = x;
        return binder.load(input, binder.locate(input, position));
    };
    forEachRow(b, first, extents, begin, b.sub(end, begin), [&](const RowPart& row) {
        // Loaded once, so that the picked row's address and its test leave the loop along x.
        const ParameterValues pickers = binder.loadInputs([&](int input) {
            const bool picks =
                std::ranges::count(picked.pickers, binder.layout().offsetOf(input)) > 0;
            return picks ? loadAt(input, b.i32(0), row.start) : Values{};
        });
        const auto visit = [&](const Coordinates& position, Value /*number*/) {
            const ParameterValues inputs = binder.loadInputs([&](int input) {
                if (!pickers[input].empty()) return pickers[input];
                return b.choose(
                    binder.isUnitStride(input),
                    [&] { return loadAt(input, position[0], position); },
                    [&] { return loadAt(input, b.i32(0), position); });
            });
            binder.storeOutputs(binder.evaluate(inputs, position, false), position);
        };
        forEachInRow(b, row, visit, {b.boolean(true), visit});
    });
}

Entry map(const Kernel& kernel, const Schedules& schedules, const module::CpuVariant& variant,
          const passes::Target& target) {
    const bool hasVectors = target.hasVectorLanes;
    const bool isScalar = variant.as<module::CpuScalar>();
    Binder binder(passes::prepareForMapping(kernel, target),
                  hasVectors ? AccessWidth::Words : AccessWidth::Unlimited, target.arithmetic);
    Builder& b = binder.builder();
    const Value begin = b.emitValue({.op = Op::Task, .index = 0}, Scalar::I64);
    const Value end = b.emitValue({.op = Op::Task, .index = 1}, Scalar::I64);
    if (isScalar)
        emitScalarPositions(binder, begin, end);
    else if (variant.as<module::CpuRows>() || variant.as<module::CpuRowWalks>() ||
             variant.as<module::CpuNarrowRows>())
        emitPositions(binder, variant.as<module::CpuNarrowRows>(),
                      variant.as<module::CpuRows>() && schedules.hasDenseLoop(), begin, end);
    else if (const auto* picked = variant.as<module::CpuPickedRows>())
        emitPickedRows(binder, *picked, begin, end);
    else if (const auto* strips = variant.as<module::CpuStrips>())
        b.forRange(begin, end, b.i64(strips->width),
                   [&](Value start) { emitGroup(binder, GroupPlace(binder, start, end)); });
    else
        b.forRange(begin, end, b.i64(1), [&](Value item) {
            if (variant.as<module::CpuTiles>())
                emitBlockOfTiles(binder, *schedules.tiling(), item);
            else if (variant.as<module::CpuGroups>())
                emitGroup(binder, GroupPlace(binder, item));
            else
                emitReductionItem(binder, schedules.traits(), variant, hasVectors, item);
        });
    Entry entry = binder.finish(variant.name);
    entry.isScalar = isScalar;
    entry.function = passes::finishEntry(std::move(entry.function), entry.name,
                                         entry.isBufferReadOnly, kernel, target);
    return entry;
}

} // namespace

Entry mapToLanes(const Kernel& kernel, const Schedules& schedules,
                 const module::CpuVariant& variant) {
    const bool isScalar = variant.as<module::CpuScalar>();
    const Kernel* rewritten = schedules.rewrittenFor(variant);
    Entry entry = map(
        rewritten ? *rewritten : kernel, schedules, variant,
        {.name = "cpu",
         .arithmetic = {.hasAtomicFloatSum = true, .hasHalves = schedules.registerBits() >= 256},
         .groupUnrolling = 1024,
         .hasVectorLanes = !isScalar});
    const auto listsOutputs = [](const auto& schedule) {
        if constexpr (requires { schedule.outputs; }) return !schedule.outputs.empty();
        return false;
    };
    entry.mayBypassCaches =
        std::visit(listsOutputs, variant.schedule) && !contains(kernel.body.body, Op::ReadBack);
    entry.hasFewLanes = isScalar || schedules.isRare(variant) || variant.as<module::CpuRowWalks>();
    // What follows a picked row is seldom needed next.
    const ArgumentLayout layout(kernel);
    for (int index = 0; index < std::ssize(kernel.parameters); ++index)
        if (variant.as<module::CpuRunReduction>() ||
            (variant.as<module::CpuPickedRows>() &&
             kernel.parameters[index].kind == ParameterKind::Input))
            entry.prefetchedBuffers.insert(layout.bufferOf(index));
    return entry;
}

Entry mapToOneLane(const Kernel& kernel, const Schedules& schedules,
                   const module::CpuVariant& variant) {
    return map(kernel, schedules, variant, {.name = "reference", .optimizes = false});
}

} // namespace brook::cpu
