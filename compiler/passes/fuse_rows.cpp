#include "passes/fuse_rows.h"

#include "passes/inline.h"
#include "passes/pipeline.h"
#include "support/text.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

namespace brook::passes {
namespace {

using namespace ir;

/// A group's rows lie one after another, each padded to a power of two. Cell c of thread t is
/// element `c * threads + t` of them, so that loads coalesce.
struct RowBlock {
    int length = 0;
    int pitch = 0;
    int threads = 0;
    int cells = 0;
    int run = 0; ///< The neighbouring elements that one thread joins first.

    int rows() const { return threads * cells / pitch; }
    bool isPadding(int cell) const { return cell * threads % pitch >= length; }
};

class RowFuser {
public:
    RowFuser(const RowChain& chain, const RowBlock& block, std::span<const Parameter> parameters)
        : chain_(chain), block_(block), parameters_(parameters),
          thread_(b_.emitValue({.op = Op::Member}, Scalar::I32)),
          firstRow_(
              b_.mul(b_.emitValue({.op = Op::GroupNumber}, Scalar::I32), b_.i32(block.rows()))) {}

    Function body() {
        for (int index = 0; index < std::ssize(chain_.stages); ++index) run(index);
        return b_.finish();
    }

private:
    using Stage = RowChain::Stage;
    using Cells = std::vector<Values>;
    using Arrays = std::vector<int>; ///< One for each field.

    Value columnOf(int cell) {
        return b_.addExactly(b_.bitAnd(thread_, b_.i32(block_.pitch - 1)),
                             b_.i32(cell * block_.threads % block_.pitch));
    }
    Value rowInBlockOf(int cell) {
        const Value own = block_.pitch >= block_.threads
                              ? b_.i32(0)
                              : b_.shr(thread_, std::countr_zero<unsigned>(block_.pitch));
        return b_.addExactly(own, b_.i32(cell * block_.threads / block_.pitch));
    }

    /// In a stream of this rank. Only its first and last coordinates may lie beyond their extents.
    Values positionOf(int cell, int rank) {
        Values position{columnOf(cell)};
        Value row = b_.addExactly(firstRow_, rowInBlockOf(cell));
        for (int dimension = 1; dimension < chain_.rank - 1; ++dimension) {
            const Values operands{row, b_.i32(chain_.extents[dimension])};
            position.push_back(divideUnsigned(b_, Op::Rem, operands));
            row = divideUnsigned(b_, Op::Div, operands);
        }
        position.push_back(row);
        return {position.end() - rank, position.end()};
    }

    int notNegative(int rank) const { return Proven::allInRange(rank) / 3; }

    // Its clamps repeat an input, and keep the cells beyond the last row or column inside it.
    Values load(const Link& link, int cell) {
        const Parameter& stream = parameters_[link.source];
        loaded_.insert(link.source);
        return b_.emit({.op = Op::Gather,
                        .target = link.source,
                        .proven = notNegative(stream.rank),
                        .operands = positionOf(cell, stream.rank)},
                       stream.element.valueTypes());
    }

    Value coordinateOf(const Stage& stage, int cell, int dimension) {
        const int own = dimension + chain_.rank - stage.rank;
        if (dimension >= stage.rank || (own == 0 && stage.isOfWholeRows)) return b_.i32(0);
        return b_.min(positionOf(cell, stage.rank)[dimension], b_.i32(chain_.extents[own] - 1));
    }

    using Inputs = std::map<int, Values>;

    Inputs inputsOf(const Stage& stage, int cell) {
        Inputs inputs;
        for (int index = 0; const Link& link : stage.links) {
            if (link.source >= 0 && stage.kernel->parameters[index].isElementwise())
                inputs[index] =
                    link.stage < 0 ? load(link, cell) : outputs_[{link.stage, link.source}][cell];
            ++index;
        }
        return inputs;
    }

    std::map<int, Values> evaluate(const Stage& stage, int cell, const Inputs& inputs) {
        std::map<int, Values> written;
        const auto replace = [&](const Instruction& each,
                                 const Values& operands) -> std::optional<Values> {
            if (each.op == Op::Position) return Values{coordinateOf(stage, cell, each.index)};
            if (each.op == Op::Read && inputs.contains(each.target)) return inputs.at(each.target);
            if (each.op != Op::Write) return readThrough(b_, stage, each, operands);
            written[each.target] = operands;
            return Values{};
        };
        inlineFunction(b_, stage.kernel->body, replace);
        return written;
    }

    void run(int index) {
        const Stage& stage = chain_.stages[index];
        const size_t loadedBefore = loaded_.size();
        std::vector<Inputs> inputs(block_.cells);
        for (int cell = 0; cell < block_.cells; ++cell)
            if (!block_.isPadding(cell)) inputs[cell] = inputsOf(stage, cell);
        // Keeps the loads together. A device's compiler would move each down to its use, and behind
        // a branch, such as a division has, it would wait for the load before it.
        if (loaded_.size() > loadedBefore) b_.emit({.op = Op::Barrier});
        std::map<int, Cells> written;
        if (stage.kernel->isReduction()) {
            const int result = stage.kernel->resultParameter();
            Values latest; // Nothing joins what stands in the padding.
            written[result] = joinRows(stage, [&](int cell) {
                if (!block_.isPadding(cell)) latest = evaluate(stage, cell, inputs[cell])[result];
                return latest;
            });
        } else {
            for (int cell = 0; cell < block_.cells; ++cell) {
                if (block_.isPadding(cell))
                    for (auto& [output, cells] : written) cells.push_back(cells[0]);
                else
                    for (auto& [output, values] : evaluate(stage, cell, inputs[cell]))
                        written[output].push_back(values);
            }
        }
        for (auto& [output, cells] : written) {
            if (const int target = stage.links[output].target; target >= 0)
                store(target, cells, stage.isOfWholeRows || stage.kernel->isReduction());
            for (Values& values : cells)
                values = asStored(b_, stage.kernel->parameters[output].element, values);
            outputs_[{index, output}] = std::move(cells);
        }
    }

    // A scatter drops what lies beyond the last row or column.
    void store(int target, const Cells& cells, bool isOfWholeRows) {
        const int rank = parameters_[target].rank;
        for (int cell = 0; cell < block_.cells; ++cell) {
            if (block_.isPadding(cell) ||
                (isOfWholeRows && cell * block_.threads % block_.pitch > 0))
                continue;
            Values operands = positionOf(cell, rank);
            std::ranges::copy(cells[cell], std::back_inserter(operands));
            b_.ifThen(isOfWholeRows ? b_.eq(columnOf(cell), b_.i32(0)) : b_.boolean(true), [&] {
                b_.emit({.op = Op::Scatter, .target = target, .operands = operands});
            });
        }
    }

    /// Threads that each read a run then meet in no bank.
    Value padded(Value index) { return b_.add(index, b_.shr(index, 5)); }
    int newArray(Scalar type, int length) {
        return b_.addVariable({"partials", type, length + length / 32, Storage::Shared});
    }
    void put(const Arrays& arrays, Value slot, const Values& values) {
        for (size_t field = 0; field < arrays.size(); ++field)
            b_.set(arrays[field], slot, values[field]);
    }
    Values take(const Arrays& arrays, Value slot) {
        Values values;
        for (const int array : arrays) values.push_back(b_.get(array, slot));
        return values;
    }

    /// Joins run number `number` of `count` values, which each stand for `width` elements. `first`
    /// is its first element in the block.
    Values joinRun(const Stage& stage, const Arrays& from, Value number, int count, int width,
                   Value first) {
        const Value start = padded(b_.mul(number, b_.i32(count)));
        const Value column = b_.bitAnd(first, b_.i32(block_.pitch - 1));
        Cells values;
        for (int index = 0; index < count; ++index)
            values.push_back(take(from, b_.add(start, b_.i32(index))));
        for (int step = 1; step < count; step *= 2)
            for (int left = 0; left < count; left += 2 * step) {
                const Values both = combine(b_, stage, values[left], values[left + step]);
                const Value hasRight =
                    block_.length % (count * width) == 0
                        ? b_.boolean(true)
                        : b_.lt(column, b_.i32(block_.length - (left + step) * width));
                for (size_t field = 0; field < both.size(); ++field)
                    values[left][field] = b_.select(hasRight, both[field], values[left][field]);
            }
        return values[0];
    }

    /// Gives each cell the result of its row. It asks for the contributions one by one, as it has
    /// room for them, so that they need no registers.
    Cells joinRows(const Stage& stage, const std::function<Values(int cell)>& contributionOf) {
        constexpr int longestRun = 16;
        const int threads = block_.threads;
        const Values ofFirst = contributionOf(0);
        const auto newLevel = [&](int length) {
            Arrays arrays;
            for (const Value each : ofFirst) arrays.push_back(newArray(b_.typeOf(each), length));
            return arrays;
        };
        Arrays staged;
        for (const Value each : ofFirst) {
            const auto [array, isNew] = staging_.try_emplace({staged.size(), b_.typeOf(each)});
            if (isNew) array->second = newArray(b_.typeOf(each), threads * block_.run);
            staged.push_back(array->second);
        }

        int width = block_.run;
        int count = threads * block_.cells / width;
        Arrays level = newLevel(count);
        for (int first = 0; first < block_.cells; first += width) {
            for (int cell = 0; cell < width; ++cell)
                put(staged, b_.add(padded(thread_), b_.i32(cell * (threads + threads / 32))),
                    first + cell == 0 ? ofFirst : contributionOf(first + cell));
            b_.emit({.op = Op::Barrier});
            const Value number = b_.add(thread_, b_.i32(first / width * threads));
            put(level, padded(number),
                joinRun(stage, staged, thread_, width, 1, b_.mul(number, b_.i32(width))));
            b_.emit({.op = Op::Barrier});
        }
        while (width < block_.pitch) {
            const int run = std::min(longestRun, block_.pitch / width);
            count /= run;
            const Arrays next = newLevel(count);
            for (int first = 0; first < count; first += threads) {
                const Value number = b_.add(thread_, b_.i32(first));
                b_.ifThen(b_.lt(number, b_.i32(count)), [&] {
                    put(next, padded(number),
                        joinRun(stage, level, number, run, width,
                                b_.mul(number, b_.i32(run * width))));
                });
            }
            b_.emit({.op = Op::Barrier});
            level = next;
            width *= run;
        }

        Cells results;
        for (int cell = 0; cell < block_.cells; ++cell)
            results.push_back(cell * threads % block_.pitch > 0
                                  ? results.back()
                                  : take(level, padded(rowInBlockOf(cell))));
        return results;
    }

    const RowChain& chain_;
    const RowBlock& block_;
    std::span<const Parameter> parameters_;
    Builder b_;
    Value thread_;
    Value firstRow_;
    std::set<int> loaded_;
    std::map<std::pair<int, int>, Cells> outputs_;     ///< By stage and parameter.
    std::map<std::pair<size_t, Scalar>, int> staging_; ///< By field. The reductions share them.
};

} // namespace

std::optional<FusedRows> fuseRows(const RowChain& chain, const GroupLimits& limits,
                                  const std::vector<Parameter>& parameters) {
    constexpr int mostThreads = 512;
    RowBlock block{.length = chain.extents[0]};
    block.pitch = static_cast<int>(std::bit_ceil<unsigned>(block.length));
    block.threads = std::clamp(block.pitch / 16, limits.threads, mostThreads);
    block.cells = std::max(limits.cells, block.pitch / block.threads);
    const int64_t rows = int64_t{chain.extents[1]} * chain.extents[2] * chain.extents[3];
    const int64_t positions = ((rows - 1) / block.rows() + 1) * block.threads;
    if (positions > INT32_MAX || rows > INT32_MAX / 2) return std::nullopt;

    const Kernel& last = *chain.stages.back().kernel;
    Kernel fused;
    fused.name = concat("rows_of_", last.name);
    fused.parameters = parameters;
    fused.fastMath = last.fastMath;
    fused.groupSize = block.threads;
    fused.isTiled = true;
    const bool isNarrow = std::ranges::all_of(parameters, [](const Parameter& each) {
        return each.kind == ParameterKind::Constant || each.element.size <= 4;
    });
    fused.residentGroups = (isNarrow ? 1024 : 512) / block.threads;
    for (block.run = std::min({16, block.cells, block.pitch}); block.run >= 2; block.run /= 2) {
        fused.body = RowFuser(chain, block, parameters).body();
        if (std::cmp_less_equal(fused.body.arrayBytes(Storage::Shared), limits.sharedBytes))
            return FusedRows{optimize(std::move(fused)), static_cast<int32_t>(positions),
                             block.rows()};
    }
    return std::nullopt;
}

} // namespace brook::passes
