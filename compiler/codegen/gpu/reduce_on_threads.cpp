#include "codegen/gpu/reduce_on_threads.h"

#include "codegen/common/reduction_tree.h"

namespace brook::gpu {
namespace {

using namespace ir;
using namespace codegen;
using Source = module::GpuReduction::Source;

class ReductionStage {
public:
    ReductionStage(Binder& binder, const module::GpuReduction& schedule, const Traits& traits,
                   const Target& target)
        : binder_(binder), b_(binder.builder()), schedule_(schedule), traits_(traits),
          target_(target), perThread_(schedule.valuesPerThread) {}

    void emit() {
        findWork();
        const PartialArray mine(binder_, 0, Storage::Private);
        const Values nothing = zeros();
        mine.set({}, nothing);
        b_.ifThen(b_.lt(b_.i64(0), remaining_), [&] { mine.set({}, combineOwnValues()); });
        if (schedule_.combinesInGroup) combineAcrossThreads(mine);
        b_.ifThen(b_.bitAnd(b_.eq(inChunk_, b_.i32(0)), b_.lt(b_.i64(0), remaining_)), [&] {
            storePartial(binder_, b_.add(b_.mul(result_, chunks_), chunk_), b_.i32(0), mine.get());
        });
    }

private:
    Value wide(Value value) { return b_.convert(value, Scalar::I64); }

    Values zeros() {
        Values values;
        for (const Scalar type : partialElement(binder_.kernel()).valueTypes())
            values.push_back(b_.constant(type, 0));
        return values;
    }

    void findWork() {
        thread_ = b_.emitValue({.op = Op::Lane}, Scalar::I32);
        const Value bits = binder_.argument(BROOK_PARAMETER(GpuReduction, threadBits), Scalar::I32);
        chunkThreads_ = b_.binary(Op::Shl, b_.i32(1), bits);
        inChunk_ = b_.bitAnd(thread_, b_.sub(chunkThreads_, b_.i32(1)));
        const Value group = wide(b_.emitValue({.op = Op::Group}, Scalar::I32));
        const Value inGrid = b_.add(b_.mul(group, b_.i64(target_.groupSize)), wide(thread_));
        const Value item = b_.binary(Op::Shr, inGrid, wide(bits));

        chunks_ = binder_.argument(BROOK_HEADER(chunks), Scalar::I64);
        length_ = binder_.argument(BROOK_HEADER(length), Scalar::I64);
        const Value resultCount = binder_.argument(BROOK_HEADER(resultCount), Scalar::I64);
        const Value resultsFirst = schedule_.source == Source::Blocks
                                       ? flag(BROOK_PARAMETER(GpuReduction, resultsFirst))
                                       : b_.boolean(false);
        const Division parts = divide(b_, item, b_.select(resultsFirst, resultCount, chunks_));
        result_ = b_.select(resultsFirst, parts.remainder, parts.quotient);
        chunk_ = b_.select(resultsFirst, parts.quotient, parts.remainder);

        const Value inResult = b_.add(b_.binary(Op::Shl, chunk_, wide(bits)), wide(inChunk_));
        start_ = b_.mul(inResult, b_.i64(perThread_));
        const Value left = b_.sub(length_, start_);
        remaining_ = b_.select(b_.lt(result_, resultCount), left, b_.i64(0));
        if (schedule_.source != Source::Partials)
            start_ = b_.add(start_, binder_.argument(BROOK_HEADER(start), Scalar::I64));
    }

    Value flag(int offset) {
        return b_.convert(binder_.argument(offset, Scalar::I32), Scalar::Bool);
    }

    Values combineOwnValues() {
        const Value count = b_.convert(b_.min(remaining_, b_.i64(perThread_)), Scalar::I32);
        if (schedule_.source == Source::Blocks) return combineBlock(count);
        const Value first = b_.add(b_.mul(result_, length_), start_);
        const auto oneByOne = [&] {
            return combineInLoop(binder_, perThread_, count,
                                 [&](Value index) { return valuesOfRun(first, index, 1)[0]; });
        };
        if (!traits_.isStreaming) return oneByOne();
        const auto allAtOnce = [&] {
            return combineUnrolled(binder_, valuesOfRun(first, b_.i32(0), perThread_));
        };
        Value isFull = b_.eq(count, b_.i32(perThread_));
        if (schedule_.source == Source::Runs)
            isFull = b_.bitAnd(isFull, flag(BROOK_PARAMETER(GpuReduction, isAligned)));
        return b_.choose(isFull, allAtOnce, oneByOne);
    }

    /// The `count` values from number `first + index` on, in a dense input or among the partials.
    std::vector<Values> valuesOfRun(Value first, Value index, int count) {
        std::vector<Values> values;
        const int atOnce =
            schedule_.source == Source::Partials ? 1 : std::min(count, schedule_.runLength);
        for (int done = 0; done < count; done += atOnce) {
            const Value x = b_.add(index, b_.i32(done));
            if (schedule_.source == Source::Partials) {
                values.push_back(loadPartial(binder_, first, x));
                continue;
            }
            const Coordinates position{x, b_.i32(0), b_.i32(0), b_.i32(0)};
            const ParameterValues inputs = binder_.loadInputs([&](int parameter) {
                Address address = binder_.locate(parameter, position);
                address.row = b_.add(address.row, first);
                return binder_.load(parameter, address, atOnce);
            });
            for (int element = 0; element < atOnce; ++element)
                values.push_back(contribution(elementOf(inputs, element, atOnce), position));
        }
        return values;
    }

    Values contribution(const ParameterValues& inputs, const Coordinates& position) {
        const ParameterValues outputs = binder_.evaluate(inputs, position, true);
        binder_.storeOutputs(outputs, position);
        return binder_.partialOf(outputs);
    }

    Values combineBlock(Value count) {
        const Coordinates block = binder_.coordinatesAt(BROOK_HEADER(block));
        const Coordinates results = binder_.coordinatesAt(BROOK_HEADER(results));
        const Coordinates corner = cornerOfBlock(binder_, unflatten(b_, result_, results));
        Cursor cursor(b_, unflatten(b_, start_, block), block);
        return combineInLoop(binder_, perThread_, count, [&](Value /*index*/) {
            const Coordinates position = zip(b_, Op::Add, corner, cursor.get());
            cursor.advance(b_.i32(1));
            const ParameterValues inputs = binder_.loadInputs([&](int parameter) {
                return binder_.load(parameter, binder_.locateResized(parameter, position));
            });
            return contribution(inputs, position);
        });
    }

    // A thread publishes its value once, in the round in which it is the right-hand operand. See
    // the Note in common/reduction_tree.h.
    void combineAcrossThreads(const PartialArray& mine) {
        const PartialArray published(binder_, target_.groupSize, Storage::Shared);
        const Value mostValues = b_.i64(int64_t{target_.groupSize} * perThread_);
        const Value remaining =
            b_.convert(b_.clamp(remaining_, b_.i64(0), mostValues), Scalar::I32);
        const int distance = b_.variableWith("distance", b_.i32(1));
        b_.loop([&](int done) {
            const Value apart = b_.get(distance);
            const Value step = b_.add(apart, apart);
            b_.leaveIf(b_.le(chunkThreads_, apart), done);
            const Value inPair = b_.bitAnd(inChunk_, b_.sub(step, b_.i32(1)));
            b_.ifThen(b_.eq(inPair, apart), [&] { published.set(thread_, mine.get()); });
            b_.emit({.op = Op::Barrier});
            const Value hasPartner = b_.lt(b_.mul(apart, b_.i32(perThread_)), remaining);
            b_.ifThen(b_.bitAnd(b_.eq(inPair, b_.i32(0)), hasPartner), [&] {
                const Values left = mine.get();
                mine.set({}, binder_.combine(left, published.get(b_.add(thread_, apart))));
            });
            b_.set(distance, step);
        });
    }

    Binder& binder_;
    Builder& b_;
    const module::GpuReduction& schedule_;
    const Traits& traits_;
    const Target& target_;
    int perThread_;

    Value thread_;
    Value chunkThreads_;
    Value inChunk_;
    Value chunks_;
    Value length_;
    Value result_;
    Value chunk_;
    Value start_;     ///< The number of this thread's first value within its result.
    Value remaining_; ///< The values from there on; not positive for an idle thread.
};

} // namespace

void emitReductionStage(Binder& binder, const module::GpuReduction& schedule, const Traits& traits,
                        const Target& target) {
    ReductionStage(binder, schedule, traits, target).emit();
}

} // namespace brook::gpu
