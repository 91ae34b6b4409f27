#include "passes/tile_partials.h"

#include "analysis/free_joins.h"
#include "ir/fold.h"

namespace brook::passes {
namespace {

using namespace ir;

class PartialStore {
public:
    PartialStore(Builder& b, const TilePlace& place, const StencilChain& chain,
                 const TileShape& shape, std::span<const Value> contributions)
        : b_(b), place_(place), chain_(chain), shape_(shape), contributions_(contributions),
          stage_{&chain.stages.back().stencil->kernel, chain.stages.back().links},
          thread_(b.emitValue({.op = Op::Member}, Scalar::I32)) {}

    void emit() {
        const std::vector<Op> joins = analysis::freeJoinsOf(*stage_.kernel);
        joins.empty() ? inOrder() : inAnyOrder(joins);
    }

private:
    Values contributionOf(int cell) const {
        const size_t fields = contributions_.size() / shape_.cells;
        const std::span own = contributions_.subspan(cell * fields, fields);
        return {own.begin(), own.end()};
    }

    /// An aligned run of a row is a subtree: see the Note in codegen/common/reduction_tree.h.
    void inOrder() {
        const int count = shape_.groupSize() * shape_.cells;
        makeArrays(count);
        for (int cell = 0; cell < shape_.cells; ++cell)
            put(place_.slotAt(place_.stepsTo(cell)), contributionOf(cell));
        forEachRun(count, [&](Value run) {
            const Values start = place_.coordinatesOfSlot(b_.mul(run, b_.i32(shape_.run)));
            Value isInside = b_.boolean(true);
            Value number = b_.i32(0);
            for (int dimension = chain_.rank; dimension-- > 0;) {
                const int unit = dimension == 0 ? shape_.run : 1;
                const int extent = chain_.extents[dimension];
                isInside = b_.bitAnd(isInside, b_.lt(start[dimension], b_.i32(extent)));
                number = b_.add(b_.mul(number, b_.i32(extent / unit)),
                                b_.div(start[dimension], b_.i32(unit)));
            }
            b_.ifThen(isInside, [&] { storeRun(run, number); });
        });
    }

    void inAnyOrder(std::span<const Op> joins) {
        Values own;
        for (int cell = 0; cell < shape_.cells; ++cell) {
            Values next = contributionOf(cell);
            for (size_t field = 0; field < next.size(); ++field)
                next[field] =
                    b_.select(place_.isStored(cell), next[field],
                              b_.constant(vanishingValueOf(joins[field], b_.typeOf(next[field]))));
            own = cell == 0 ? next : combine(b_, stage_, own, next);
        }
        makeArrays(shape_.groupSize());
        put(thread_, own);
        const Value first = b_.mul(b_.emitValue({.op = Op::GroupNumber}, Scalar::I32),
                                   b_.i32(shape_.groupSize() / shape_.run));
        forEachRun(shape_.groupSize(), [&](Value run) { storeRun(run, b_.add(first, run)); });
    }

    // A gap after each run keeps the threads that read them out of each other's banks.
    void makeArrays(int count) {
        for (const Value each : contributionOf(0))
            arrays_.push_back(b_.addVariable(
                {"partials", b_.typeOf(each), count + count / shape_.run, Storage::Shared}));
    }

    void put(Value slot, const Values& values) {
        const Value place = b_.add(slot, divideUnsigned(b_, Op::Div, {slot, b_.i32(shape_.run)}));
        for (size_t field = 0; field < arrays_.size(); ++field)
            b_.set(arrays_[field], place, values[field]);
    }

    void forEachRun(int count, const std::function<void(Value run)>& visit) {
        b_.emit({.op = Op::Barrier});
        b_.forRange(thread_, b_.i32(count / shape_.run), b_.i32(shape_.groupSize()), visit);
    }

    Values joined(Value first, int count) {
        if (count > 1) {
            const Values left = joined(first, count / 2);
            return combine(b_, stage_, left, joined(b_.add(first, b_.i32(count / 2)), count / 2));
        }
        Values values;
        for (const int array : arrays_) values.push_back(b_.get(array, first));
        return values;
    }

    void storeRun(Value run, Value number) {
        Values operands = joined(b_.mul(run, b_.i32(shape_.run + 1)), shape_.run);
        operands.insert(operands.begin(), number);
        b_.emit({.op = Op::Scatter,
                 .target = stage_.links[stage_.kernel->resultParameter()].target,
                 .proven = Proven::allInRange(1),
                 .operands = std::move(operands)});
    }

    Builder& b_;
    const TilePlace& place_;
    const StencilChain& chain_;
    const TileShape& shape_;
    std::span<const Value> contributions_;
    Stage stage_;
    Value thread_;
    std::vector<int> arrays_; ///< By field.
};

} // namespace

void storePartials(Builder& b, const TilePlace& place, const StencilChain& chain,
                   const TileShape& shape, std::span<const Value> contributions) {
    PartialStore(b, place, chain, shape, contributions).emit();
}

} // namespace brook::passes
