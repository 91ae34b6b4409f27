#include "passes/batch_loads.h"

#include "analysis/counted_loads.h"
#include "analysis/data_dependence.h"
#include "ir/words.h"
#include "passes/copier.h"
#include "passes/define_edge_cases.h"

#include <algorithm>
#include <bit>

namespace brook::passes {
namespace {

using namespace ir;
using analysis::CountedLoads;

size_t wordsLoadedIn(const CountedLoads& loop, const Function& function) {
    size_t words = 0;
    for (const Instruction* load : loop.loads())
        for (const Value result : load->results) words += wordsIn(function.typeOf(result));
    return words;
}

/// The device's compiler unrolls a short loop whole.
bool isShort(const CountedLoads& loop, const Function& function) {
    constexpr double longestShort = 32;
    const Instruction* test = loop.definitionOf(loop.test()->operands[0]);
    if (test && test->op == Op::Xor) test = loop.definitionOf(test->operands[0]);
    if (!test || !isComparison(test->op)) return false;
    const auto end = function.constantOf(test->operands[1]);
    if (!end) return false;
    const double limit =
        isFloat(end->type) ? end->asDouble() : static_cast<double>(end->asInteger());
    return limit > 0 && limit <= longestShort;
}

std::vector<CountedLoads> loopsToBatch(const Function& function) {
    // A long iteration has enough work of its own to hide a load behind.
    constexpr size_t mostInstructions = 96;
    constexpr size_t mostWords = 8;
    constexpr size_t mostLoops = 4;
    std::vector<CountedLoads> chosen;
    for (CountedLoads& each : analysis::countedLoadsOf(function))
        if (chosen.size() < mostLoops && each.test() && !isShort(each, function) &&
            countInstructions(each.loop().blocks[0]) <= mostInstructions &&
            wordsLoadedIn(each, function) <= mostWords)
            chosen.push_back(std::move(each));
    return chosen;
}

class LoadBatcher {
public:
    LoadBatcher(const Function& source, int words)
        : source_(source), words_(words), loops_(loopsToBatch(source)), copier_(b_, source) {}

    Function run() {
        copy(source_.body);
        return b_.finish();
    }

private:
    using Loaded = std::map<const Instruction*, Values>;

    void copy(const Block& block) {
        for (const Instruction& each : block) {
            const auto loop = std::ranges::find_if(
                loops_, [&](const CountedLoads& found) { return &found.loop() == &each; });
            b_.setLocation(each.location);
            if (loop != loops_.end())
                copier_.copyControl(each, [&](const Block&) { copyBatches(*loop); });
            else if (each.blocks.empty())
                copier_.copy({&each, 1});
            else
                copier_.copyControl(each, [&](const Block& nested) { copy(nested); });
        }
    }

    void copySlice(const CountedLoads& loop, const Values& counters, const Values& wanted) {
        for (size_t index = 0; index < counters.size(); ++index)
            copier_.define(*loop.counters()[index].get, {counters[index]});
        for (const Instruction* each : loop.sliceOf(wanted)) copier_.copy({each, 1});
    }

    /// Long batches come first, then short ones, and then single iterations. The loop's own label
    /// is around them all.
    void copyBatches(const CountedLoads& loop) {
        constexpr size_t shortest = 4;
        constexpr size_t longest = 16;
        const size_t length =
            std::bit_floor(std::clamp(words_ / wordsLoadedIn(loop, source_), shortest, longest));
        b_.loop([&](int done) { copyBatch(loop, length, done); });
        if (length > shortest) b_.loop([&](int done) { copyBatch(loop, shortest, done); });
        b_.loop([&](int /*done*/) { copier_.copy(loop.loop().blocks[0]); });
    }

    /// No test lies between its iterations, or the device's compiler would sink the loads past it.
    void copyBatch(const CountedLoads& loop, size_t length, int ifTooFew) {
        std::vector<Values> counters(length);
        for (const CountedLoads::Counter& counter : loop.counters()) {
            Value value = b_.get(copier_.variableFor(counter.get->target));
            for (Values& each : counters) {
                each.push_back(value);
                value = b_.binary(counter.advance->op, value,
                                  copier_.valueFor(counter.advance->operands[1]));
            }
        }
        const Value ends = loop.test()->operands[0];
        Value anyEnds = b_.boolean(false);
        for (const Values& each : counters) {
            copySlice(loop, each, {ends});
            anyEnds = b_.bitOr(anyEnds, copier_.valueFor(ends));
        }
        b_.leaveIf(anyEnds, ifTooFew);

        std::vector<Loaded> batch;
        for (const Values& each : counters) batch.push_back(loadAt(loop, each));
        for (const Loaded& loaded : batch)
            for (const Instruction& instruction : loop.loop().blocks[0])
                if (&instruction != loop.test())
                    copier_.copy({&instruction, 1},
                                 [&](const Instruction& each,
                                     const Values& subscripts) -> std::optional<Values> {
                                     if (!loaded.contains(&each)) return std::nullopt;
                                     if (each.op == Op::Gather) return loaded.at(&each);
                                     return readBack(each, subscripts, loaded.at(&each));
                                 });
    }

    Loaded loadAt(const CountedLoads& loop, const Values& counters) {
        Values results;
        for (const Instruction* load : loop.loads()) results.push_back(load->results[0]);
        copySlice(loop, counters, results);
        Loaded loaded;
        for (const Instruction* load : loop.loads())
            for (const Value result : load->results)
                loaded[load].push_back(copier_.valueFor(result));
        return loaded;
    }

    /// A subscript out of range is clamped, to an element that the batch may have written since.
    Values readBack(const Instruction& read, const Values& subscripts, const Values& early) {
        const Instruction again = copier_.translated(read, subscripts);
        return b_.choose(
            isInside(b_, again, static_cast<int>(subscripts.size())), [&] { return early; },
            [&] { return b_.emit(again, copier_.resultTypesOf(read)); });
    }

    const Function& source_;
    size_t words_;
    std::vector<CountedLoads> loops_;
    Builder b_;
    Copier copier_;
};

} // namespace

Batching batchingOf(const Kernel& kernel) {
    const std::vector<CountedLoads> loops = loopsToBatch(kernel.body);
    if (loops.empty()) return {};
    const analysis::Divergence divergence(kernel.body, kernel.parameters);
    const std::vector<bool> isFromData = analysis::dataDependentValuesOf(kernel.body, divergence);
    return {true, std::ranges::any_of(loops, [&](const CountedLoads& each) -> bool {
                return isFromData[each.test()->operands[0].id];
            })};
}

Function batchLoads(const Function& body, int words) { return LoadBatcher(body, words).run(); }

} // namespace brook::passes
