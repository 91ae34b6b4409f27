#include "passes/walk_rows.h"

#include "analysis/counted_loads.h"
#include "analysis/divergence.h"
#include "passes/copier.h"

#include <algorithm>

namespace brook::passes {
namespace {

using namespace ir;
using analysis::CountedLoads;

/// The iterations that go together.
constexpr int runLength = 8;

/// A loop, and its accesses that move one element along a row in each iteration.
struct RowWalk {
    CountedLoads loop;
    CountedLoads::Counter counter;
    bool descends = false;
    std::vector<const Instruction*> accesses{};
};

class RowWalkFinder {
public:
    explicit RowWalkFinder(const Kernel& kernel)
        : kernel_(kernel), divergence_(kernel.body, kernel.parameters) {}

    std::vector<RowWalk> findAll() const {
        constexpr size_t mostLoops = 4;
        constexpr size_t mostInstructions = 96;
        std::vector<RowWalk> walks;
        for (const CountedLoads& loop : analysis::countedLoadsOf(kernel_.body)) {
            if (walks.size() == mostLoops || !loop.endsOnlyAtTest() ||
                loop.counters().size() != 1 ||
                countInstructions(loop.loop().blocks[0]) > mostInstructions)
                continue;
            if (auto found = match(loop)) walks.push_back(std::move(*found));
        }
        return walks;
    }

private:
    std::optional<RowWalk> match(const CountedLoads& loop) const {
        const CountedLoads::Counter& counter = loop.counters()[0];
        const auto step = kernel_.body.constantOf(counter.advance->operands[1]);
        if (!step || step->type != Scalar::I32 || std::abs(step->asInteger()) != 1)
            return std::nullopt;
        RowWalk walk{loop, counter, (step->asInteger() < 0) == (counter.advance->op == Op::Add)};
        bool isTested = false;
        for (const Instruction& each : loop.loop().blocks[0]) {
            isTested |= &each == loop.test();
            const bool isLoad = std::ranges::count(loop.loads(), &each) > 0;
            if (isLoad && !isTested) return std::nullopt;
            if ((isLoad || mayWait(loop, each)) && followsCounter(walk, each))
                walk.accesses.push_back(&each);
        }
        // A read that stays in its iteration must see the stores of those before.
        std::erase_if(walk.accesses, [&, joined = walk.accesses](const Instruction* each) {
            return each->op == Op::Scatter && !areAllAmong(usesOf(loop, each->target), joined);
        });
        const bool stores = std::ranges::count(walk.accesses, Op::Scatter, &Instruction::op) > 0;
        return stores ? std::optional(walk) : std::nullopt;
    }

    using Instructions = std::vector<const Instruction*>;

    static Instructions usesOf(const CountedLoads& loop, int array) {
        Instructions uses;
        walk(loop.loop().blocks[0], [&](const Instruction& each) {
            if (usesScatterArray(each.op) && each.target == array) uses.push_back(&each);
        });
        return uses;
    }

    static bool areAllAmong(const Instructions& some, const Instructions& all) {
        return std::ranges::all_of(
            some, [&](const Instruction* each) { return std::ranges::count(all, each) > 0; });
    }

    /// Whether it is the loop's only store in its array.
    static bool mayWait(const CountedLoads& loop, const Instruction& store) {
        return store.op == Op::Scatter &&
               std::ranges::count(usesOf(loop, store.target), Op::Scatter, &Instruction::op) == 1;
    }

    bool followsCounter(const RowWalk& walk, const Instruction& access) const {
        const Parameter& array = kernel_.parameters[access.target];
        if (array.element.fields.size() != 1 || array.element.size < 4 ||
            access.proven != Proven::allInRange(array.rank))
            return false;
        const CountedLoads& loop = walk.loop;
        const auto stays = [&](Value each) {
            return loop.isPredictable(each) && !loop.moves(each);
        };
        Value x = access.operands[0];
        if (const Instruction* sum = loop.definitionOf(x);
            sum && (sum->op == Op::Add || sum->op == Op::Sub) && stays(sum->operands[1]))
            x = sum->operands[0];
        const auto rows = std::span(access.operands).subspan(1, array.rank - 1);
        return x == walk.counter.get->results[0] && std::ranges::all_of(rows, stays) &&
               std::ranges::any_of(rows, [&](Value each) { return divergence_.varies(each); });
    }

    const Kernel& kernel_;
    analysis::Divergence divergence_;
};

class RowWalker {
public:
    explicit RowWalker(const Kernel& kernel)
        : kernel_(kernel), walks_(RowWalkFinder(kernel).findAll()), copier_(b_, kernel.body) {}

    Function run() {
        copy(kernel_.body.body);
        return b_.finish();
    }

private:
    void copy(const Block& block) {
        for (const Instruction& each : block) {
            const auto walk = std::ranges::find_if(
                walks_, [&](const RowWalk& found) { return &found.loop.loop() == &each; });
            b_.setLocation(each.location);
            if (walk != walks_.end()) {
                b_.loop([&](int tooFew) { copyRun(*walk, tooFew); });
                copier_.copy({&each, 1});
            } else if (each.blocks.empty()) {
                copier_.copy({&each, 1});
            } else {
                copier_.copyControl(each, [&](const Block& nested) { copy(nested); });
            }
        }
    }

    /// What these values are when the counter is `count`.
    Values valuesAt(const RowWalk& walk, Value count, Values wanted) {
        copier_.define(*walk.counter.get, {count});
        for (const Instruction* each : walk.loop.sliceOf(wanted)) copier_.copy({each, 1});
        for (Value& value : wanted) value = copier_.valueFor(value);
        return wanted;
    }

    void copyRun(const RowWalk& walk, int tooFew) {
        const Value first = b_.get(copier_.variableFor(walk.counter.get->target));
        const auto countAt = [&](int step) {
            return b_.add(first, b_.i32(walk.descends ? -step : step));
        };
        Value anyEnds = b_.boolean(false);
        for (int step = 0; step < runLength; ++step)
            anyEnds =
                b_.bitOr(anyEnds, valuesAt(walk, countAt(step), walk.loop.test()->operands)[0]);
        b_.leaveIf(anyEnds, tooFew);

        // Each access at the lowest of its subscripts, and its elements from there on.
        std::map<const Instruction*, std::pair<Instruction, Values>> runs;
        for (const Instruction* access : walk.accesses) {
            const Parameter& array = kernel_.parameters[access->target];
            Instruction whole = copier_.translated(
                *access,
                valuesAt(walk, countAt(walk.descends ? runLength - 1 : 0),
                         {access->operands.begin(), access->operands.begin() + array.rank}));
            whole.stride = runLength;
            const std::vector types(runLength, array.element.valueTypes()[0]);
            runs[access] = {whole,
                            access->op == Op::Scatter ? Values(runLength) : b_.emit(whole, types)};
        }
        for (int step = 0; step < runLength; ++step) {
            const auto inRun = [&](const Instruction& each,
                                   const Values& operands) -> std::optional<Values> {
                if (!runs.contains(&each)) return std::nullopt;
                Value& element = runs[&each].second[walk.descends ? runLength - 1 - step : step];
                if (each.op != Op::Scatter) return Values{element};
                element = operands.back();
                return Values{};
            };
            for (const Instruction& each : walk.loop.loop().blocks[0])
                if (&each != walk.loop.test()) copier_.copy({&each, 1}, inRun);
        }
        for (const Instruction* access : walk.accesses) {
            if (access->op != Op::Scatter) continue;
            auto& [store, elements] = runs[access];
            store.operands.insert(store.operands.end(), elements.begin(), elements.end());
            b_.emit(store);
        }
    }

    const Kernel& kernel_;
    std::vector<RowWalk> walks_;
    Builder b_;
    Copier copier_;
};

} // namespace

bool walksRows(const Kernel& kernel) { return !RowWalkFinder(kernel).findAll().empty(); }

Function walkRows(const Kernel& kernel) { return RowWalker(kernel).run(); }

} // namespace brook::passes
