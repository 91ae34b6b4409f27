#include "codegen/gpu/reduce_slots.h"

#include "codegen/common/reduction_tree.h"
#include "codegen/gpu/schedules.h"

namespace brook::gpu {
namespace {

using namespace ir;
using namespace codegen;

class SlotReduction {
public:
    SlotReduction(Binder& binder, const Target& target)
        : binder_(binder), b_(binder.builder()), threads_(target.groupSize),
          slotCount_(threads_ * slotsPerThread), slots_(binder, slotCount_, Storage::Shared),
          block_(binder.coordinatesAt(BROOK_HEADER(block))) {}

    void emit(const module::GpuSlotReduction& schedule) {
        findWork();
        schedule.isPlane ? fillFromPlane() : fillFromAnyShape();
        combineSlots();
        storeResults();
    }

private:
    enum class Slots : uint8_t {
        Aligned,  ///< Each slot is full, and moves in the widest accesses.
        Repeated, ///< The same, but an input may be repeated along x.
        Straight, ///< No slot wraps from one row of its block to the next.
        Bent,
    };

    // The places of the divisors among the schedule's parameters.
    static constexpr int byBlock = 0;
    static constexpr int byResults = 3;
    static constexpr int byInnerGroups = 6;

    Value isAligned() {
        return b_.convert(
            binder_.argument(BROOK_PARAMETER(GpuSlotReduction, isAligned), Scalar::I32),
            Scalar::Bool);
    }

    /// Even a lone input may repeat, if a fused map resizes it.
    void fillFromPlane() {
        const Value isThin = b_.eq(b_.min(block_[0], block_[1]), b_.i32(1));
        const Value isEven = b_.eq(b_.bitAnd(block_[0], b_.i32(valuesInSlot - 1)), b_.i32(0));
        b_.ifThen(
            isAligned(),
            [&] {
                const Value isPlain = binder_.allHaveUnitStride();
                b_.choose(
                    isPlain, [&] { return fillSlots(Slots::Aligned), Values{}; },
                    [&] { return fillSlots(Slots::Repeated), Values{}; });
            },
            [&] {
                b_.ifThen(
                    b_.bitOr(isThin, isEven), [&] { fillSlots(Slots::Straight); },
                    [&] { fillSlots(Slots::Bent); });
            });
    }

    Value wide(Value value) { return b_.convert(value, Scalar::I64); }
    Value narrowed(int offset) {
        return b_.convert(binder_.argument(offset, Scalar::I64), Scalar::I32);
    }
    Value shifted(Value value, Value bits) { return b_.binary(Op::Shl, value, bits); }
    Value lowBits(Value value, Value bits) {
        return b_.bitAnd(value, b_.sub(shifted(b_.i32(1), bits), b_.i32(1)));
    }

    Division divided(Value dividend, Value divisor, int place) {
        const auto wideArgument = [&](int offset, Scalar type) {
            return b_.convert(
                binder_.argument(offset + place * static_cast<int>(sizeOf(type)), type),
                Scalar::U64);
        };
        const Value product =
            b_.mul(b_.convert(b_.convert(dividend, Scalar::U32), Scalar::U64),
                   wideArgument(BROOK_PARAMETER(GpuSlotReduction, multipliers), Scalar::U32));
        const Value shift = wideArgument(BROOK_PARAMETER(GpuSlotReduction, shifts), Scalar::U8);
        const Value quotient = b_.convert(b_.binary(Op::Shr, product, shift), Scalar::I32);
        return {quotient, b_.sub(dividend, b_.mul(quotient, divisor))};
    }

    Coordinates unflattened(Value number, const Coordinates& extents, int firstPlace) {
        Coordinates coordinates;
        for (int dimension = 0; dimension + 1 < maxRank; ++dimension) {
            const Division parts = divided(number, extents[dimension], firstPlace + dimension);
            coordinates[dimension] = parts.remainder;
            number = parts.quotient;
        }
        coordinates.back() = number;
        return coordinates;
    }

    void findWork() {
        thread_ = b_.emitValue({.op = Op::Lane}, Scalar::I32);
        chunkBits_ = binder_.argument(BROOK_PARAMETER(GpuSlotReduction, chunkBits), Scalar::I32);
        resultBits_ = binder_.argument(BROOK_PARAMETER(GpuSlotReduction, resultBits), Scalar::I32);
        const Division group =
            divided(b_.emitValue({.op = Op::Group}, Scalar::I32),
                    binder_.argument(BROOK_PARAMETER(GpuSlotReduction, innerGroups), Scalar::I32),
                    byInnerGroups);
        const Value resultsFirst = b_.convert(
            binder_.argument(BROOK_PARAMETER(GpuSlotReduction, resultsFirst), Scalar::I32),
            Scalar::Bool);
        chunk_ = b_.select(resultsFirst, group.quotient, group.remainder);
        resultsInGroup_ = b_.binary(Op::Shr, b_.i32(slotCount_), chunkBits_);
        firstResult_ =
            b_.mul(b_.select(resultsFirst, group.remainder, group.quotient), resultsInGroup_);
        firstValue_ = b_.mul(shifted(chunk_, chunkBits_), b_.i32(valuesInSlot));
    }

    /// The number of a slot's first value within its result.
    Value startOf(Value slot) {
        const Value inChunk = lowBits(b_.binary(Op::Shr, slot, resultBits_), chunkBits_);
        return b_.add(firstValue_, b_.mul(inChunk, b_.i32(valuesInSlot)));
    }

    /// A launch may begin inside the blocks.
    Value numberInBlock(Value value) { return b_.add(value, narrowed(BROOK_HEADER(start))); }

    /// The slot of this number, among those whose lowest `bits` within the chunk are zero.
    Value spread(Value number, Value bits) {
        const Value low = lowBits(number, resultBits_);
        return b_.add(shifted(b_.sub(number, low), bits), low);
    }

    /// Idle slots and values repeat the last real ones, so that no load waits for a branch.
    struct Slot {
        Value count;
        Value isAligned;
        std::vector<Coordinates> positions;
        std::vector<ParameterValues> inputs;
    };

    Slot loadAligned(Coordinates position, Slots kind) {
        const ParameterValues inputs = binder_.loadInputs([&](int input) {
            if (kind == Slots::Repeated) return binder_.loadRun(input, position, valuesInSlot);
            return binder_.load(input, binder_.locate(input, position), valuesInSlot);
        });
        Slot loaded{b_.i32(valuesInSlot), b_.boolean(true), {}, {}};
        for (int index = 0; index < valuesInSlot; ++index) {
            loaded.positions.push_back(position);
            loaded.inputs.push_back(elementOf(inputs, index, valuesInSlot));
            position[0] = b_.add(position[0], b_.i32(1));
        }
        return loaded;
    }

    /// An idle slot's may lie beyond the last result.
    Value ownResultOf(Value slot) {
        const Value high =
            shifted(b_.binary(Op::Shr, slot, b_.add(resultBits_, chunkBits_)), resultBits_);
        return b_.add(firstResult_, b_.add(high, lowBits(slot, resultBits_)));
    }
    Value resultOf(Value slot) {
        return b_.min(ownResultOf(slot), b_.sub(narrowed(BROOK_HEADER(resultCount)), b_.i32(1)));
    }

    Slot load(Value slot, Slots kind) {
        const bool isStraight = kind != Slots::Bent;
        const bool isWhole = kind == Slots::Aligned || kind == Slots::Repeated;
        const Value result = resultOf(slot);
        const Value length = narrowed(BROOK_HEADER(length));
        const Value start =
            b_.min(startOf(slot), b_.sub(length, b_.i32(isWhole ? valuesInSlot : 1)));
        const Division corner =
            divided(result, binder_.argument(BROOK_HEADER(results), Scalar::I32), byResults);
        const Division inBlock = divided(numberInBlock(start), block_[0], byBlock);
        const auto [left, top, z, w] =
            cornerOfBlock(binder_, {corner.remainder, corner.quotient, b_.i32(0), b_.i32(0)});
        const Coordinates first{b_.add(left, inBlock.remainder), b_.add(top, inBlock.quotient),
                                b_.i32(0), b_.i32(0)};

        if (isWhole) return loadAligned(first, kind);
        Slot loaded{b_.sub(length, start), b_.boolean(false), {}, {}};
        const Value isColumn = b_.eq(block_[0], b_.i32(1));
        Coordinates position = first;
        for (int index = 0; index < valuesInSlot; ++index) {
            if (index > 0) {
                const Value step = b_.convert(b_.lt(b_.i32(index), loaded.count), Scalar::I32);
                const Value next = b_.add(position[0], step);
                const Value wraps = isStraight ? isColumn : b_.eq(next, b_.add(left, block_[0]));
                position[0] = b_.select(wraps, left, next);
                position[1] = b_.add(position[1], b_.select(wraps, step, b_.i32(0)));
            }
            loaded.positions.push_back(position);
            loaded.inputs.push_back(binder_.loadInputs([&](int input) {
                if (!isStraight) return binder_.load(input, binder_.locate(input, position));
                Address address = binder_.locate(input, first);
                const Value steps = b_.min(b_.i32(index), b_.sub(loaded.count, b_.i32(1)));
                const Value stride = b_.select(isColumn, binder_.stride(input, 1), b_.i64(1));
                if (index > 0) address.row = b_.add(address.row, b_.mul(wide(steps), stride));
                return binder_.load(input, address);
            }));
        }
        return loaded;
    }

    /// The positions of a slot's values, in a block of any rank.
    Slot placeInAnyShape(Value slot) {
        const Value length = narrowed(BROOK_HEADER(length));
        const Value start = b_.min(
            startOf(slot), b_.sub(length, b_.select(isAligned(), b_.i32(valuesInSlot), b_.i32(1))));
        const Coordinates results = binder_.coordinatesAt(BROOK_HEADER(results));
        const Coordinates corner =
            cornerOfBlock(binder_, unflattened(resultOf(slot), results, byResults));
        const Coordinates inBlock = unflattened(numberInBlock(start), block_, byBlock);
        const Coordinates first = zip(b_, Op::Add, corner, inBlock);
        Slot placed{b_.sub(length, start), isAligned(), {}, {}};
        const auto alongRow = [&] {
            Values all;
            for (int index = 0; index < valuesInSlot; ++index)
                all.insert(all.end(),
                           {b_.add(first[0], b_.i32(index)), first[1], first[2], first[3]});
            return all;
        };
        const auto wrapping = [&] {
            Values all(first.begin(), first.end());
            Cursor cursor(b_, inBlock, block_);
            for (int index = 1; index < valuesInSlot; ++index) {
                cursor.advance(b_.convert(b_.lt(b_.i32(index), placed.count), Scalar::I32));
                std::ranges::copy(zip(b_, Op::Add, corner, cursor.get()), std::back_inserter(all));
            }
            return all;
        };
        const Values all = b_.choose(isAligned(), alongRow, wrapping);
        for (auto next = all.begin(); next != all.end(); next += maxRank)
            std::copy_n(next, maxRank, placed.positions.emplace_back().begin());
        return placed;
    }

    Slot loadFromAnyShape(Value slot) {
        Slot loaded = placeInAnyShape(slot);
        const ParameterValues inputs = binder_.loadInputs([&](int input) {
            const auto oneByOne = [&] {
                Values all;
                for (const Coordinates& position : loaded.positions)
                    std::ranges::copy(binder_.load(input, binder_.locateRepeated(input, position)),
                                      std::back_inserter(all));
                return all;
            };
            return b_.choose(
                isAligned(),
                [&] { return binder_.loadRun(input, loaded.positions[0], valuesInSlot); },
                oneByOne);
        });
        for (int index = 0; index < valuesInSlot; ++index)
            loaded.inputs.push_back(elementOf(inputs, index, valuesInSlot));
        return loaded;
    }

    // Unrolled, its code would be long. Known shapes remove most of that.
    void fillFromAnyShape() {
        constexpr size_t longestUnrolled = 64;
        if (binder_.known() && countInstructions(binder_.kernel().body.body) <= longestUnrolled)
            return fillAll([&](Value slot) { return loadFromAnyShape(slot); });
        b_.forRange(thread_, b_.i32(slotCount_), b_.i32(threads_),
                    [&](Value slot) { fill(slot, loadFromAnyShape(slot)); });
    }

    void fillSlots(Slots kind) {
        fillAll([&](Value slot) { return load(slot, kind); });
    }

    void fillAll(const std::function<Slot(Value slot)>& loadSlot) {
        std::vector<Slot> all;
        for (int first = 0; first < slotCount_; first += threads_)
            all.push_back(loadSlot(b_.add(thread_, b_.i32(first))));
        for (int index = 0; index < std::ssize(all); ++index)
            fill(b_.add(thread_, b_.i32(index * threads_)), all[index]);
    }

    void fill(Value slot, const Slot& loaded) {
        std::vector<Values> values;
        ParameterValues outputs(binder_.kernel().parameters.size());
        for (int index = 0; index < valuesInSlot; ++index) {
            const ParameterValues written =
                binder_.evaluate(loaded.inputs[index], loaded.positions[index], false);
            values.push_back(binder_.partialOf(written));
            for (size_t each = 0; each < outputs.size(); ++each)
                std::ranges::copy(written[each], std::back_inserter(outputs[each]));
        }
        const auto exists = [&](int index) { return b_.lt(b_.i32(index), loaded.count); };
        const auto storeEach = [&] {
            for (int index = 0; index < valuesInSlot; ++index)
                b_.ifThen(exists(index), [&] {
                    binder_.storeOutputs(elementOf(outputs, index, valuesInSlot),
                                         loaded.positions[index]);
                });
        };
        // An idle slot may have read what another has already updated in place.
        const Value isReal =
            b_.bitAnd(b_.lt(ownResultOf(slot), narrowed(BROOK_HEADER(resultCount))),
                      b_.lt(startOf(slot), narrowed(BROOK_HEADER(length))));
        b_.ifThen(isReal, [&] {
            b_.ifThen(
                loaded.isAligned, [&] { binder_.storeOutputs(outputs, loaded.positions[0]); },
                storeEach);
        });
        slots_.set(slot, combineUnrolled(binder_, std::move(values), exists));
    }

    /// Two levels of the tree at a time. See the Note in common/reduction_tree.h.
    void combineSlots() {
        const int doneBits = b_.variableWith("level", b_.i32(0));
        b_.loop([&](int done) {
            b_.emit({.op = Op::Barrier});
            const Value level = b_.get(doneBits);
            b_.leaveIf(b_.le(chunkBits_, level), done);
            const Value next = b_.min(b_.add(level, b_.i32(2)), chunkBits_);
            const Value nodes = b_.binary(Op::Shr, b_.i32(slotCount_), next);
            b_.forRange(thread_, nodes, b_.i32(threads_),
                        [&](Value node) { combineNode(spread(node, next), level, next); });
            b_.set(doneBits, next);
        });
    }

    void combineNode(Value slot, Value level, Value next) {
        const Value valuesInChild = shifted(b_.i32(valuesInSlot), level);
        const Value remaining = b_.min(b_.sub(narrowed(BROOK_HEADER(length)), startOf(slot)),
                                       shifted(b_.i32(valuesInSlot), next));
        const auto exists = [&](int child) {
            return b_.lt(b_.mul(valuesInChild, b_.i32(child)), remaining);
        };
        std::vector<Values> children{slots_.get(slot)};
        for (int child = 1; child < 4; ++child) {
            const Value distance = shifted(b_.i32(child), b_.add(level, resultBits_));
            children.push_back(
                slots_.get(b_.add(slot, b_.select(exists(child), distance, b_.i32(0)))));
        }
        slots_.set(slot, combineUnrolled(binder_, std::move(children), exists));
    }

    void storeResults() {
        const Value count =
            b_.min(resultsInGroup_, b_.sub(narrowed(BROOK_HEADER(resultCount)), firstResult_));
        b_.forRange(thread_, count, b_.i32(threads_), [&](Value number) {
            const Value row = b_.mul(wide(b_.add(firstResult_, number)),
                                     binder_.argument(BROOK_HEADER(chunks), Scalar::I64));
            storePartial(binder_, row, chunk_, slots_.get(spread(number, chunkBits_)));
        });
    }

    Binder& binder_;
    Builder& b_;
    int threads_;
    int slotCount_;
    PartialArray slots_;
    Coordinates block_;
    Value thread_;
    Value chunkBits_;
    Value resultBits_;
    Value chunk_;
    Value resultsInGroup_;
    Value firstResult_;
    Value firstValue_; ///< Of the chunk, within each result.
};

} // namespace

void emitSlotReduction(Binder& binder, const module::GpuSlotReduction& schedule,
                       const Target& target) {
    SlotReduction(binder, target).emit(schedule);
}

} // namespace brook::gpu
