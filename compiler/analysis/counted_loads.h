// Finds what an innermost loop will load in later iterations: the values that follow from its
// counters and from what the loop does not change.
#pragma once

#include "ir/ir.h"

#include <map>
#include <set>
#include <span>

namespace brook::analysis {

/// Refers to the instructions of a simplified function by address.
class CountedLoads {
public:
    /// A variable that is set once in every iteration, to what it was plus `step`.
    struct Counter {
        const ir::Instruction* get = nullptr;
        const ir::Instruction* advance = nullptr; ///< An add or a sub, whose second operand steps.
    };

    CountedLoads(const ir::Function& function, const ir::Instruction& loop);

    const ir::Instruction& loop() const { return loop_; }
    const std::vector<Counter>& counters() const { return counters_; }
    /// The gathers, and the reads of scatter arrays, whose subscripts move with a counter.
    const std::vector<const ir::Instruction*>& loads() const { return loads_; }
    /// The first `if` that leaves the loop, provided that nothing with an effect precedes it and
    /// its condition is predictable. Otherwise null.
    const ir::Instruction* test() const { return test_; }

    /// Whether it has a test, and no other way out.
    bool endsOnlyAtTest() const;

    /// Whether it can be computed before the iteration that it belongs to.
    bool isPredictable(ir::Value value) const { return !unpredictable_.contains(value); }
    /// Of a predictable value: whether it depends on a counter.
    bool moves(ir::Value value) const { return moving_.contains(value); }
    /// Null if the value is defined outside the loop.
    const ir::Instruction* definitionOf(ir::Value value) const;
    /// The loop's instructions that compute these predictable values, in order, without the `get`
    /// of any counter.
    std::vector<const ir::Instruction*> sliceOf(std::span<const ir::Value> values) const;

private:
    void findCounters();
    void classify(const ir::Instruction& each);
    bool isCounter(ir::Value value) const;
    bool readsUnwritten(const ir::Instruction& readBack) const;

    const ir::Function& function_;
    const ir::Instruction& loop_;
    std::vector<const ir::Instruction*> instructions_; ///< In order, at every depth.
    std::map<ir::Value, const ir::Instruction*> definitions_;
    std::map<int, int> writeCounts_; ///< By variable.
    std::vector<Counter> counters_;
    std::set<ir::Value> unpredictable_;
    std::set<ir::Value> moving_;
    std::vector<const ir::Instruction*> loads_;
    const ir::Instruction* test_ = nullptr;
};

/// One for each innermost loop that has such loads.
std::vector<CountedLoads> countedLoadsOf(const ir::Function& function);

} // namespace brook::analysis
