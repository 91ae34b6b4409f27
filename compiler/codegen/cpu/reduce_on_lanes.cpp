#include "codegen/cpu/reduce_on_lanes.h"

#include "codegen/common/reduction_tree.h"
#include "codegen/cpu/lane_loops.h"
#include "codegen/cpu/lane_totals.h"
#include "codegen/cpu/schedules.h"
#include "codegen/cpu/task_plan.h"

namespace brook::cpu {
namespace {

using namespace ir;
using namespace codegen;

/// Each piece of a run is combined into nodes of so many values, and then all the nodes together.
constexpr int valuesPerNode = 32;

class LaneReduction {
public:
    LaneReduction(Binder& binder, const Traits& traits, bool hasVectors)
        : binder_(binder), b_(binder.builder()), traits_(traits), hasVectors_(hasVectors) {}

    void emit(const module::CpuVariant& variant, Value item) {
        if (const auto* runs = variant.as<module::CpuRunReduction>()) return reduceRun(*runs, item);
        const auto& columns = std::get<module::CpuColumnReduction>(variant.schedule);
        columns.readsPartials ? merge(columns, item) : reduceBlocks(columns, item);
    }

private:
    using Store = std::function<void(Value number, const Values& value)>;

    Value wide(Value value) { return b_.convert(value, Scalar::I64); }
    Value narrow(Value value) { return b_.convert(value, Scalar::I32); }
    Value header(int offset) { return binder_.argument(offset, Scalar::I64); }

    bool loadsRuns() const { return hasVectors_ && traits_.isStreaming && !traits_.usesPosition; }
    Value isDense() {
        return b_.convert(binder_.argument(BROOK_PARAMETER(CpuRunReduction, isDense), Scalar::I32),
                          Scalar::Bool);
    }

    Values contributionAt(const Coordinates& position) {
        return evaluateInRow(binder_, position)[binder_.kernel().resultParameter()];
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

    /// The same in the first stage, which may begin inside the blocks.
    Chunk chunkOfBlock(Value number, int capacity) {
        const Chunk chunk = chunkAt(number, capacity);
        return {b_.add(chunk.start, header(BROOK_HEADER(start))), chunk.count};
    }

    Value partialIndex(Value chunk, Value result) {
        return b_.add(b_.mul(chunk, header(BROOK_HEADER(resultCount))), result);
    }

    void reduceRun(const module::CpuRunReduction& schedule, Value item) {
        const auto [result, number] = divide(b_, item, header(BROOK_HEADER(chunks)));
        const Chunk chunk = chunkOfBlock(number, schedule.valuesPerChunk);
        const Values total = hasVectors_ && !traits_.freeJoins.empty()
                                 ? joinInAnyOrder(result, chunk)
                                 : joinAsTree(schedule, result, chunk);
        storePartial(binder_, partialIndex(number, result), b_.i32(0), total);
    }

    Values joinInAnyOrder(Value result, const Chunk& chunk) {
        const std::vector<Scalar> types = partialElement(binder_.kernel()).valueTypes();
        LaneTotals totals(b_, traits_.freeJoins, types);
        // The whole vectors of dense inputs need no mask, and no test of their strides.
        const Value whole = b_.select(b_.bitAnd(isDense(), b_.boolean(loadsRuns())),
                                      b_.bitAnd(chunk.count, b_.neg(laneCountOf(b_))), b_.i32(0));
        if (loadsRuns()) {
            // Totals that lived on through the other loop would not stay in registers here.
            LaneTotals ofWhole(b_, traits_.freeJoins, types);
            b_.forRange(b_.i32(0), whole, laneCountOf(b_), [&](Value done) {
                ofWhole.add(combineRun(result, chunk, b_.add(done, laneOf(b_)), 1));
            });
            totals.add(ofWhole.get());
        }
        fillFromRows(result, {b_.add(chunk.start, wide(whole)), b_.sub(chunk.count, whole)},
                     [&](Value /*number*/, const Values& value) { totals.add(value); });
        const PartialArray values(binder_, wholeVectors, Storage::Shared);
        values.set(laneOf(b_), totals.get());
        combineLevels(values, b_.i32(0), b_.min(chunk.count, laneCountOf(b_)), b_.i32(1));
        return values.get(b_.i32(0));
    }

    Values joinAsTree(const module::CpuRunReduction& schedule, Value result, const Chunk& chunk) {
        const int pieceLength = valuesPerPiece(traits_);
        const PartialArray values(binder_, pieceLength + schedule.valuesPerChunk / valuesPerNode,
                                  Storage::Shared);
        const int nodeCount = b_.variableWith("nodes", b_.i32(0));
        b_.forRange(b_.i32(0), chunk.count, b_.i32(pieceLength), [&](Value done) {
            const Chunk piece{b_.add(chunk.start, wide(done)),
                              b_.min(b_.sub(chunk.count, done), b_.i32(pieceLength))};
            const Value place =
                b_.mul(b_.div(done, b_.i32(pieceLength)), b_.i32(pieceLength / valuesPerNode));
            b_.set(nodeCount, b_.add(place, reducePiece(values, place, result, piece)));
        });
        combineLevels(values, b_.i32(0), b_.get(nodeCount), b_.i32(1));
        return values.get(b_.i32(0));
    }

    /// Leaves the piece's nodes in `values` from `place` on, and gives their count.
    Value reducePiece(const PartialArray& values, Value place, Value result, const Chunk& piece) {
        // How many neighbouring values of a dense input each lane combines while loading them.
        const int together = loadsRuns() ? std::min(traits_.run, 8) : 1;
        const Value isWhole =
            b_.bitAnd(isDense(), b_.eq(b_.bitAnd(piece.count, b_.i32(together - 1)), b_.i32(0)));
        const Store store = [&](Value number, const Values& value) {
            values.set(b_.add(place, number), value);
        };
        const Values count = b_.choose(
            together > 1 ? isWhole : b_.boolean(false),
            [&] { return Values{fillFromRun(result, piece, together, store)}; },
            [&] { return Values{fillFromRows(result, piece, store)}; });
        const Value nodes =
            b_.div(b_.add(piece.count, b_.i32(valuesPerNode - 1)), b_.i32(valuesPerNode));
        combineLevels(values, place, count[0], nodes);
        return nodes;
    }

    // Both give the number of values that they stored.
    Value fillFromRows(Value result, const Chunk& piece, const Store& store) {
        const Coordinates block = binder_.coordinatesAt(BROOK_HEADER(block));
        const Coordinates results = binder_.coordinatesAt(BROOK_HEADER(results));
        const Coordinates corner = cornerOfBlock(binder_, unflatten(b_, result, results));
        forEachPosition(b_, corner, block, piece.start, wide(piece.count),
                        [&](const Coordinates& position, Value number) {
                            store(number, contributionAt(position));
                        });
        return piece.count;
    }

    Value fillFromRun(Value result, const Chunk& piece, int together, const Store& store) {
        const Value count = b_.div(piece.count, b_.i32(together));
        forEachLane(b_, count, [&](Value number) {
            store(number, combineRun(result, piece, b_.mul(number, b_.i32(together)), together));
        });
        return count;
    }

    /// Combines `count` values of dense inputs, from `offset` in the piece on.
    Values combineRun(Value result, const Chunk& piece, Value offset, int count) {
        const Value first = b_.add(b_.mul(result, header(BROOK_HEADER(length))), piece.start);
        Coordinates origin;
        origin.fill(b_.i32(0));
        const ParameterValues inputs = binder_.loadInputs([&](int input) {
            const Address start = binder_.locate(input, origin);
            return binder_.load(input, {start.buffer, b_.add(start.row, first), offset}, count);
        });
        std::vector<Values> contributions;
        for (int index = 0; index < count; ++index)
            contributions.push_back(binder_.evaluate(elementOf(inputs, index, count), origin,
                                                     false)[binder_.kernel().resultParameter()]);
        return combineUnrolled(binder_, std::move(contributions));
    }

    /// Climbs the tree from the `count` values at `place`, until `wanted` are left. The lanes
    /// share each level. See the Note in common/reduction_tree.h.
    void combineLevels(const PartialArray& values, Value place, Value count, Value wanted) {
        const auto at = [&](Value index) { return b_.add(place, index); };
        const int levelSize = b_.variableWith("size", count);
        b_.loop([&](int label) {
            const Value size = b_.get(levelSize);
            b_.leaveIf(b_.le(size, wanted), label);
            const Value pairs = b_.shr(size, 1);
            forEachLane(b_, pairs, [&](Value pair) {
                const Value left = at(b_.mul(pair, b_.i32(2)));
                const Values leftValues = values.get(left);
                values.set(at(pair),
                           binder_.combine(leftValues, values.get(b_.add(left, b_.i32(1)))));
            });
            const Value nextSize = b_.sub(size, pairs);
            b_.ifThen(b_.ne(nextSize, pairs),
                      [&] { values.set(at(pairs), values.get(at(b_.sub(size, b_.i32(1))))); });
            b_.set(levelSize, nextSize);
        });
    }

    /// A piece of a row of results.
    struct Span {
        Value first;
        Value count;
        Value rest; ///< What is left of the item's number.
    };

    Span spanAt(Value item, Value rowLength, int resultsPerItem) {
        const Value width = b_.i64(resultsPerItem);
        const Value spansInRow = b_.div(b_.add(rowLength, b_.i64(resultsPerItem - 1)), width);
        const auto [rest, number] = divide(b_, item, spansInRow);
        const Value first = b_.mul(number, width);
        return {first, narrow(b_.min(b_.sub(rowLength, first), width)), rest};
    }

    void reduceBlocks(const module::CpuColumnReduction& schedule, Value item) {
        const Coordinates block = binder_.coordinatesAt(BROOK_HEADER(block));
        const Coordinates results = binder_.coordinatesAt(BROOK_HEADER(results));
        const Span span = spanAt(item, wide(results[0]), schedule.resultsPerItem);
        const Division rowAndChunk = divide(b_, span.rest, header(BROOK_HEADER(chunks)));
        const Chunk chunk = chunkOfBlock(rowAndChunk.remainder, schedule.valuesPerChunk);
        const Value firstResult =
            b_.add(b_.mul(rowAndChunk.quotient, wide(results[0])), span.first);
        const Coordinates start = unflatten(b_, firstResult, results);
        const Coordinates inBlock = unflatten(b_, chunk.start, block);
        forEachLane(b_, span.count, [&](Value offset) {
            const Coordinates corner = cornerOfBlock(binder_, start);
            Cursor cursor(b_, inBlock, block);
            const Values value =
                combineInLoop(binder_, schedule.valuesPerChunk, chunk.count, [&](Value) {
                    const Coordinates first = zip(b_, Op::Add, corner, cursor.get());
                    cursor.advance(b_.i32(1));
                    const auto at = [&](Value x) {
                        return contributionAt({b_.add(first[0], x), first[1], first[2], first[3]});
                    };
                    // In a sum of columns the lanes read neighbours. The first arm makes that
                    // visible, so that it becomes one vector load.
                    return b_.choose(
                        hasVectors_ && traits_.isStreaming ? b_.eq(block[0], b_.i32(1))
                                                           : b_.boolean(false),
                        [&] { return at(offset); }, [&] { return at(b_.mul(offset, block[0])); });
                });
            storePartial(binder_, partialIndex(rowAndChunk.remainder, firstResult), offset, value);
        });
    }

    void merge(const module::CpuColumnReduction& schedule, Value item) {
        const Span span = spanAt(item, header(BROOK_HEADER(resultCount)), schedule.resultsPerItem);
        const Chunk chunk = chunkAt(span.rest, schedule.valuesPerChunk);
        forEachLane(b_, span.count, [&](Value offset) {
            const Values value =
                combineInLoop(binder_, schedule.valuesPerChunk, chunk.count, [&](Value index) {
                    return loadPartial(binder_,
                                       partialIndex(b_.add(chunk.start, wide(index)), span.first),
                                       offset);
                });
            storePartial(binder_, partialIndex(span.rest, span.first), offset, value);
        });
    }

    Binder& binder_;
    Builder& b_;
    const Traits& traits_;
    bool hasVectors_;
};

} // namespace

void emitReductionItem(Binder& binder, const Traits& traits, const module::CpuVariant& variant,
                       bool hasVectors, Value item) {
    LaneReduction(binder, traits, hasVectors).emit(variant, item);
}

} // namespace brook::cpu
