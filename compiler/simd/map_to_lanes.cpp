#include "simd/map_to_lanes.h"

#include "mapping/reduction_tree.h"
#include "mapping/task_plan.h"
#include "simd/group_on_lanes.h"
#include "simd/lane_loops.h"

namespace brook::simd {
namespace {

using namespace ir;
using namespace mapping;

class LaneMapper {
public:
    LaneMapper(const Kernel& kernel, const Traits& traits)
        : binder_(kernel, AccessWidth::Unlimited, {}), b_(binder_.builder()), traits_(traits) {}

    Entry map(Variant variant) {
        const Value begin = b_.emitValue({.op = Op::Task, .index = 0}, Scalar::I64);
        const Value end = b_.emitValue({.op = Op::Task, .index = 1}, Scalar::I64);
        if (variant == Variant::General)
            mapPositions(begin, end);
        else
            b_.forRange(begin, end, b_.i64(1), [&](Value item) {
                if (variant == Variant::Grouped) emitGroup(binder_, item);
                if (variant == Variant::ReduceRuns) reduceRun(item);
                if (variant == Variant::ReduceBlocks) reduceBlocks(item);
                if (variant == Variant::Merge) merge(item);
            });
        return binder_.finish(variant);
    }

private:
    Value wide(Value value) { return b_.convert(value, Scalar::I64); }
    Value narrow(Value value) { return b_.convert(value, Scalar::I32); }
    Value header(int offset) { return binder_.argument(offset, Scalar::I64); }

    ParameterValues evaluateAt(const Coordinates& position) {
        const ParameterValues inputs = binder_.loadInputs([&](int parameter) {
            return b_.choose(
                binder_.isUnitStride(parameter),
                [&] {
                    return binder_.load(parameter, binder_.locateResizedRow(parameter, position));
                },
                [&] {
                    return binder_.load(parameter, binder_.locateResized(parameter, position));
                });
        });
        return binder_.evaluate(inputs, position, true);
    }

    Values contributionAt(const Coordinates& position) {
        return evaluateAt(position)[binder_.kernel().resultParameter()];
    }

    Coordinates along(Coordinates start, Value offset) {
        start[0] = b_.add(start[0], offset);
        return start;
    }

    void mapPositions(Value begin, Value end) {
        const Coordinates first = binder_.coordinatesAt(BROOK_HEADER(first));
        const Coordinates extents =
            zip(b_, Op::Sub, binder_.coordinatesAt(BROOK_HEADER(end)), first);
        forEachPosition(b_, first, extents, begin, b_.sub(end, begin),
                        [&](const Coordinates& position, Value /*number*/) {
                            binder_.storeOutputs(evaluateAt(position), position);
                        });
    }

    struct Chunk {
        Value start; ///< The i64 number of its first value within a result.
        Value count;
    };

    Chunk chunkAt(Value number, int capacity) {
        const Value start = b_.mul(number, b_.i64(capacity));
        return {start,
                narrow(b_.min(b_.sub(header(BROOK_HEADER(length)), start), b_.i64(capacity)))};
    }

    Value partialIndex(Value chunk, Value result) {
        return b_.add(b_.mul(chunk, header(BROOK_HEADER(resultCount))), result);
    }

    void reduceRun(Value item) {
        const auto [result, number] = divide(b_, item, header(BROOK_HEADER(chunks)));
        const Chunk chunk = chunkAt(number, valuesPerRun(traits_));
        const Coordinates block = binder_.coordinatesAt(BROOK_HEADER(block));
        const Coordinates results = binder_.coordinatesAt(BROOK_HEADER(results));
        const Coordinates corner = zip(b_, Op::Mul, unflatten(b_, result, results), block);
        const PartialArray values(binder_, valuesPerRun(traits_), Storage::Shared);
        forEachPosition(b_, corner, block, chunk.start, wide(chunk.count),
                        [&](const Coordinates& position, Value number) {
                            values.set(number, contributionAt(position));
                        });
        combineLevels(values, chunk.count);
        storePartial(binder_, partialIndex(number, result), b_.i32(0), values.get(b_.i32(0)));
    }

    void combineLevels(const PartialArray& values, Value count) {
        const int levelSize = b_.variableWith("size", count);
        b_.loop([&](int label) {
            const Value size = b_.get(levelSize);
            b_.leaveIf(b_.le(size, b_.i32(1)), label);
            const Value pairs = b_.shr(size, 1);
            forEachLane(b_, pairs, [&](Value pair) {
                const Value left = b_.mul(pair, b_.i32(2));
                const Values leftValues = values.get(left);
                values.set(pair, binder_.combine(leftValues, values.get(b_.add(left, b_.i32(1)))));
            });
            const Value nextSize = b_.sub(size, pairs);
            b_.ifThen(b_.ne(nextSize, pairs),
                      [&] { values.set(pairs, values.get(b_.sub(size, b_.i32(1)))); });
            b_.set(levelSize, nextSize);
        });
    }

    /// A piece of a row of results.
    struct Span {
        Value first;
        Value count;
        Value rest; ///< What is left of the item's number.
    };

    Span spanAt(Value item, Value rowLength) {
        const Value width = b_.i64(resultsPerItem);
        const Value spansInRow = b_.div(b_.add(rowLength, b_.i64(resultsPerItem - 1)), width);
        const auto [rest, number] = divide(b_, item, spansInRow);
        const Value first = b_.mul(number, width);
        return {first, narrow(b_.min(b_.sub(rowLength, first), width)), rest};
    }

    void reduceBlocks(Value item) {
        const Coordinates block = binder_.coordinatesAt(BROOK_HEADER(block));
        const Coordinates results = binder_.coordinatesAt(BROOK_HEADER(results));
        const Span span = spanAt(item, wide(results[0]));
        const Division rowAndChunk = divide(b_, span.rest, header(BROOK_HEADER(chunks)));
        const Chunk chunk = chunkAt(rowAndChunk.remainder, traits_.valuesPerThread);
        const Value firstResult =
            b_.add(b_.mul(rowAndChunk.quotient, wide(results[0])), span.first);
        const Coordinates start = unflatten(b_, firstResult, results);
        const Coordinates inBlock = unflatten(b_, chunk.start, block);
        forEachLane(b_, span.count, [&](Value offset) {
            const Coordinates corner = zip(b_, Op::Mul, along(start, offset), block);
            Cursor cursor(b_, inBlock, block);
            const Values value =
                combineInLoop(binder_, traits_.valuesPerThread, chunk.count, [&](Value) {
                    const Coordinates position = zip(b_, Op::Add, corner, cursor.get());
                    cursor.advance(b_.i32(1));
                    return contributionAt(position);
                });
            storePartial(binder_, partialIndex(rowAndChunk.remainder, firstResult), offset, value);
        });
    }

    void merge(Value item) {
        const Span span = spanAt(item, header(BROOK_HEADER(resultCount)));
        const Chunk chunk = chunkAt(span.rest, traits_.valuesPerThread);
        forEachLane(b_, span.count, [&](Value offset) {
            const Values value =
                combineInLoop(binder_, traits_.valuesPerThread, chunk.count, [&](Value index) {
                    return loadPartial(binder_,
                                       partialIndex(b_.add(chunk.start, wide(index)), span.first),
                                       offset);
                });
            storePartial(binder_, partialIndex(span.rest, span.first), offset, value);
        });
    }

    Binder binder_;
    Builder& b_;
    const Traits& traits_;
};

} // namespace

std::vector<Variant> variantsOf(const Kernel& kernel) {
    if (kernel.isReduction()) return {Variant::ReduceRuns, Variant::ReduceBlocks, Variant::Merge};
    return {kernel.groupSize > 0 ? Variant::Grouped : Variant::General};
}

Entry mapToLanes(const Kernel& kernel, const Traits& traits, Variant variant) {
    return LaneMapper(kernel, traits).map(variant);
}

} // namespace brook::simd
