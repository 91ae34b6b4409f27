#include "frontend/check/accumulation.h"

#include <algorithm>

namespace brook::frontend {
namespace {

using namespace ir;

class Tracer {
public:
    Tracer(const Function& function, std::span<const Parameter> parameters)
        : function_(function), parameters_(parameters), trace_{Terms(parameters)},
          values_(function.values.size(), unset) {
        findFields();
    }

    Trace run(const Block& block) {
        for (const auto& [variable, column] : columns_)
            frames_[0].changes[variable] =
                terms_.running(function_.variables[variable].type,
                               {.column = column, .own = function_.variables[variable].type}, 0);
        const Path whole{block};
        const bool hasRun = follow(whole, 0) && !hasFailed_;
        for (const int variable : variables_) {
            const Id last = hasRun ? held(variable) : Terms::other;
            const Terms::Running& state = terms_[last].running;
            const bool isOwn = terms_.is(last, Terms::Kind::Running) &&
                               state.column == columns_.at(variable) && state.index < 0 &&
                               state.filled < 0 && (state.op || !state.isTruth);
            trace_.fields.push_back(isOwn ? last : Terms::other);
        }
        for (const auto& [call, isFollowed] : calls_)
            if (isFollowed) trace_.followedCalls.insert(call);
        return std::move(trace_);
    }

private:
    using Id = Terms::Id;
    using Changes = std::map<int, Id>; ///< The terms of the variables that were set.
    static constexpr Id unset = -1;
    static constexpr int noLabel = -1;

    /// The variables' terms are a stack of changes, so that a branch costs only what it sets.
    struct Frame {
        Changes changes{};
        int label = noLabel;
        std::optional<Changes> atLeaves{}; ///< The changes at all `leave`s of the label, merged.
        bool isUnderTest = false;          ///< An arm of an `if` that depends on the result.
    };

    /// What is left of a block, and of those around it.
    struct Path {
        std::span<const Instruction> rest;
        const Path* outer = nullptr;
        int label = noLabel; ///< Of the scope that ends with this block.
    };

    bool namesResult(const Instruction& each, Op op) const {
        return each.op == op && parameters_[each.target].isResult();
    }

    /// The body starts by copying each field of each old result into its variable.
    void findFields() {
        std::set<Value> unplaced;
        for (const Instruction& each : function_.body) {
            if (namesResult(each, Op::Read))
                unplaced.insert(each.results.begin(), each.results.end());
            if (each.op != Op::Set || unplaced.erase(each.operands.back()) == 0) continue;
            const Variable& variable = function_.variables[each.target];
            fields_[each.operands.back()] = {
                .column = columns_.try_emplace(each.target, variables_.size()).first->second,
                .own = variable.type,
                .index = variable.isArray() ? termOf(each.operands[0]) : -1};
            variables_.push_back(each.target);
        }
    }

    Id termOf(Value value) {
        if (const auto known = function_.constantOf(value)) return terms_.constant(*known);
        Id& term = values_[value.id];
        if (term == unset) term = terms_.unknown(function_.typeOf(value));
        return term;
    }

    Id held(int variable) {
        for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame)
            if (const auto found = frame->changes.find(variable); found != frame->changes.end())
                return found->second;
        return frames_[0].changes[variable] = terms_.unknown(function_.variables[variable].type);
    }

    /// The frames from `first` on, as one.
    Changes changesSince(size_t first) const {
        Changes all;
        for (size_t frame = frames_.size(); frame-- > first;)
            all.insert(frames_[frame].changes.begin(), frames_[frame].changes.end());
        return all;
    }

    /// Joins two sets of changes. For a variable that only one of them sets, the other's term comes
    /// from the frames below `base`.
    template <typename Join>
    Changes joined(Changes first, const Changes& second, size_t base, const Join& join) {
        std::vector<Frame> above(
            std::make_move_iterator(frames_.begin() + static_cast<ptrdiff_t>(base)),
            std::make_move_iterator(frames_.end()));
        frames_.resize(base);
        for (const auto& [variable, term] : second)
            if (!first.contains(variable)) first[variable] = held(variable);
        for (auto& [variable, term] : first)
            term = join(term, second.contains(variable) ? second.at(variable) : held(variable));
        std::ranges::move(above, std::back_inserter(frames_));
        return first;
    }

    /// Merges in the changes along one more path to the same point.
    void addWay(std::optional<Changes>& ways, const Changes& way, size_t base) {
        const Id cause = terms_.unknown(Scalar::Bool);
        const auto either = [&](Id first, Id second) {
            return terms_.either(cause, first, second);
        };
        ways = ways ? joined(*ways, way, base, either) : way;
    }

    bool commit(const std::optional<Changes>& changes) {
        if (changes)
            for (const auto& [variable, term] : *changes) frames_.back().changes[variable] = term;
        return changes.has_value();
    }

    /// Runs `action` in a new frame. Gives the changes with which its end, or its label, is
    /// reached.
    template <typename Action> std::optional<Changes> inFrame(Frame frame, const Action& action) {
        frames_.push_back(std::move(frame));
        const bool reachesEnd = action();
        Frame done = std::move(frames_.back());
        frames_.pop_back();
        if (reachesEnd) addWay(done.atLeaves, done.changes, frames_.size());
        return done.atLeaves;
    }

    void leave(int label) {
        for (size_t frame = frames_.size(); frame-- > 0;) {
            if (frames_[frame].label == label) {
                std::optional<Changes> ways = std::move(frames_[frame].atLeaves);
                addWay(ways, changesSince(frame), frame);
                frames_[frame].atLeaves = std::move(ways);
                return;
            }
            if (frames_[frame].isUnderTest) hasFailed_ = trace_.misuses.endsLoop = true;
        }
    }

    /// Runs the rest of a block. False if its end is not reached.
    bool follow(Path path, int depth) {
        constexpr size_t mostStepsForEach = 256;
        while (!path.rest.empty()) {
            const Instruction& instruction = path.rest.front();
            path.rest = path.rest.subspan(1);
            hasFailed_ |= ++steps_ > mostStepsForEach * (values_.size() + mostStepsForEach);
            if (hasFailed_ || !step(instruction, path, depth)) return false;
        }
        return true;
    }

    bool step(const Instruction& instruction, const Path& after, int depth) {
        if (isSeenOutside(instruction)) {
            actOutside(instruction);
            return true;
        }
        switch (instruction.op) {
        case Op::Leave: leave(instruction.target); return false;
        case Op::If: return branch(instruction, after, depth);
        case Op::Loop: return loop(instruction, depth);
        case Op::Scope:
            return commit(inFrame({.label = instruction.target}, [&] {
                return follow({instruction.blocks[0], &after, instruction.target}, depth + 1);
            }));
        case Op::Get: values_[instruction.results[0].id] = load(instruction); return true;
        case Op::Set: store(instruction); return true;
        case Op::Clear:
            frames_.back().changes[instruction.target] =
                terms_.unknown(function_.variables[instruction.target].type);
            return true;
        default: compute(instruction, depth == 0); return true;
        }
    }

    /// Whether it touches memory that other positions or the host can reach, and may change.
    bool isSeenOutside(const Instruction& each) const {
        const OpInfo& info = infoOf(each.op);
        if (info.target == TargetKind::Variable)
            return function_.variables[each.target].storage == Storage::Shared;
        return (info.effect == Effect::Reads || info.effect == Effect::Writes) &&
               !namesResult(each, Op::Write);
    }

    void actOutside(const Instruction& each) {
        trace_.misuses.reachesOutput |=
            std::ranges::any_of(frames_, &Frame::isUnderTest) || !areFree(each.operands);
        for (const Value result : each.results)
            values_[result.id] = terms_.unknown(function_.typeOf(result));
    }

    bool areFree(const Values& values) {
        return std::ranges::all_of(
            values, [&](Value each) { return terms_.is(termOf(each), Terms::Kind::Free); });
    }

    void compute(const Instruction& instruction, bool isAlwaysRun) {
        std::vector<Id> operands;
        for (const Value operand : instruction.operands) operands.push_back(termOf(operand));
        const Op op = instruction.op;
        std::vector<Id> results;
        if (op == Op::Boundary) results = operands;
        if (op == Op::Merge && !areFree(instruction.operands))
            results = terms_.applyMerge(instruction, operands);
        for (size_t index = 0; index < instruction.results.size(); ++index) {
            const Value result = instruction.results[index];
            const Scalar type = function_.typeOf(result);
            values_[result.id] =
                !results.empty() ? results[index]
                : fields_.contains(result)
                    ? terms_.running(type, fields_.at(result), 0)
                    : terms_.apply(instruction, index, type, operands, isAlwaysRun);
        }
        if (op == Op::Lt || op == Op::Le || op == Op::Merge) noteUse(instruction, operands);
        if (op == Op::Boundary && instruction.index == 0 && !operands.empty())
            calls_.try_emplace(instruction.results[0], true).first->second &=
                std::ranges::all_of(operands, [&](Id each) {
                    return terms_.is(each, Terms::Kind::Free) ||
                           terms_.is(each, Terms::Kind::Running);
                });
    }

    void noteUse(const Instruction& instruction, const std::vector<Id>& operands) {
        const bool isSecond = terms_.is(operands[0], Terms::Kind::Free);
        const Terms::Term& used = terms_[operands[isSecond ? instruction.results.size() : 0]];
        if (used.kind == Terms::Kind::Running)
            trace_.uses[instruction.results[0]] = {used.running.column, isSecond};
    }

    Id load(const Instruction& get) {
        const Id whole = held(get.target);
        if (get.operands.empty()) return whole;
        const Id index = termOf(get.operands[0]);
        const Terms::Term& array = terms_[whole];
        if (array.kind != Terms::Kind::Running)
            return terms_.apply(get, 0, array.type, {whole, index}, false);
        if (array.running.filled >= 0 || !terms_.is(index, Terms::Kind::Free)) return Terms::other;
        Terms::Running element = array.running;
        element.index = index;
        const auto [entry, isNew] = elements_.try_emplace({whole, index});
        if (isNew) entry->second = terms_.running(array.type, element);
        return entry->second;
    }

    void store(const Instruction& set) {
        Id value = termOf(set.operands.back());
        if (set.operands.size() == 2) value = withElement(set, value);
        if (Terms::Running state = terms_[value].running;
            columns_.contains(set.target) && state.isJoinedSinceStore) {
            state.isJoinedSinceStore = false;
            value = terms_.running(terms_[value].type, state, {}, terms_[value].isPlain);
        }
        frames_.back().changes[set.target] = value;
    }

    /// An array is running if each element is the running value of the same element of the result.
    Id withElement(const Instruction& set, Id value) {
        const Id whole = held(set.target);
        const Id index = termOf(set.operands[0]);
        const Variable& variable = function_.variables[set.target];
        if (terms_.is(value, Terms::Kind::Free) && terms_.is(whole, Terms::Kind::Free))
            return terms_.apply(set, 0, variable.type, {whole, index, value}, false);
        if (terms_.is(value, Terms::Kind::Free)) {
            // Kept apart until the branch around it is known: it may be `if (e > r[i]) r[i] = e`.
            const Id marked =
                terms_.either(terms_.unknown(Scalar::Bool), terms_.unknown(variable.type), whole);
            overwritten_[marked] = {whole, index, value};
            return marked;
        }
        return withRunningElement(whole, index, value, variable);
    }

    Id withRunningElement(Id whole, Id index, Id value, const Variable& variable) {
        Terms::Running state = terms_[value].running;
        if (!terms_.is(value, Terms::Kind::Running) || state.index != index) return Terms::other;
        state.index = -1;
        state.isUnconditional = false;
        const bool isRunning = terms_.is(whole, Terms::Kind::Running);
        const int filled = isRunning ? terms_[whole].running.filled : 0;
        if (filled >= 0 && terms_[index].constant != Constant::fromInteger(Scalar::I32, filled))
            return Terms::other;
        if (filled >= 0 && filled + 1 < variable.length) state.filled = filled + 1;
        const Id updated = terms_.running(variable.type, state);
        if (!isRunning) return updated;
        Terms::Running before = terms_[whole].running;
        before.filled = state.filled;
        return terms_.merge(terms_.unknown(Scalar::Bool), terms_.running(variable.type, before),
                            updated);
    }

    Id chosen(Id condition, Id whenTrue, Id whenFalse) {
        const auto found = overwritten_.find(whenTrue);
        if (found == overwritten_.end() || found->second[0] != whenFalse)
            return terms_.choose(condition, whenTrue, whenFalse);
        const auto [whole, index, value] = found->second;
        const auto old = elements_.find({whole, index});
        if (old == elements_.end()) return Terms::other;
        return withRunningElement(whole, index, terms_.choose(condition, value, old->second),
                                  {"", terms_[whole].type});
    }

    /// The outermost scope that the `if` leaves, or null if it leaves none that is on the path.
    static const Path* mergePointOf(const Instruction& branch, const Path& after) {
        std::set<int> labels;
        for (const Block& arm : branch.blocks)
            walk(arm, [&](const Instruction& each) {
                if (each.op == Op::Leave) labels.insert(each.target);
            });
        const Path* outermost = nullptr;
        for (const Path* path = &after; path; path = path->outer)
            if (labels.contains(path->label)) outermost = path;
        return outermost;
    }

    /// Runs what is left of each block on the path, out to the end of `last`.
    bool followOutTo(const Path& path, const Path& last, int depth) {
        std::vector<const Path*> blocks{&path};
        while (blocks.back() != &last) blocks.push_back(blocks.back()->outer);
        return followBlocks(blocks, depth);
    }

    bool followBlocks(std::span<const Path* const> blocks, int depth) {
        const Path& outermost = *blocks.back();
        const auto inner = blocks.first(blocks.size() - 1);
        return commit(inFrame({.label = outermost.label}, [&] {
            return (inner.empty() || followBlocks(inner, depth)) && follow(outermost, depth + 1);
        }));
    }

    bool branch(const Instruction& instruction, const Path& after, int depth) {
        constexpr int deepest = 1000;
        const Id condition = termOf(instruction.operands[0]);
        const bool isTest = !terms_.is(condition, Terms::Kind::Free);
        // Which arm of a test ran must not matter, so both are followed until they merge.
        const Path* merge = isTest ? mergePointOf(instruction, after) : nullptr;
        hasFailed_ |= depth > deepest;
        std::array<std::optional<Changes>, 2> arms;
        for (size_t arm = 0; arm < 2; ++arm) {
            const Path path{instruction.blocks[arm], &after};
            arms[arm] = inFrame({.isUnderTest = isTest}, [&] {
                return merge ? followOutTo(path, *merge, depth) : follow(path, depth + 1);
            });
        }
        if (!arms[0] || !arms[1]) {
            hasFailed_ |= isTest;
            return commit(arms[0] ? arms[0] : arms[1]);
        }
        commit(joined(*arms[0], *arms[1], frames_.size(), [&](Id whenTrue, Id whenFalse) {
            return chosen(condition, whenTrue, whenFalse);
        }));
        if (merge) leave(merge->label);
        return !merge;
    }

    /// Each variable that the loop sets gets a term that holds at the start of every iteration.
    bool loop(const Instruction& instruction, int depth) {
        const Id entry = terms_.unknown(Scalar::Bool);
        Changes start;
        walk(instruction.blocks[0], [&](const Instruction& each) {
            if (each.op == Op::Set || each.op == Op::Clear) start.emplace(each.target, unset);
        });
        for (auto& [variable, term] : start) {
            const Id before = held(variable);
            const Terms::Term& old = terms_[before];
            term = old.kind == Terms::Kind::Running
                       ? terms_.running(old.type, old.running,
                                        terms_.historyOf(entry, old.history, -1))
                       : terms_.merge(entry, before, terms_.unknown(old.type));
        }
        for (;;) {
            Changes next = start;
            const auto atExit = inFrame({start, instruction.target}, [&] {
                if (follow({instruction.blocks[0]}, depth + 1)) next = frames_.back().changes;
                return false;
            });
            const Id repeats = terms_.unknown(Scalar::Bool);
            const size_t histories = countHistories(start);
            bool isStable = true;
            for (auto& [variable, term] : start) {
                const Id both = terms_.merge(repeats, term, next.at(variable));
                isStable &= terms_[both].kind == terms_[term].kind &&
                            terms_[both].running == terms_[term].running;
                term = both;
            }
            // Variables that started with one history must still share one.
            isStable &= countHistories(start) == histories;
            if (isStable || hasFailed_) return commit(atExit);
        }
    }

    size_t countHistories(const Changes& changes) const {
        std::set<int> histories;
        for (const auto& [variable, term] : changes) histories.insert(terms_[term].history);
        return histories.size();
    }

    const Function& function_;
    std::span<const Parameter> parameters_;
    Trace trace_;
    Terms& terms_ = trace_.terms;
    std::vector<Id> values_;
    std::map<Value, Terms::Running> fields_; ///< By the values that the old result is read into.
    std::vector<int> variables_;             ///< By field.
    std::map<int, int> columns_;             ///< By variable.
    std::map<Value, bool> calls_;            ///< Whether each was followed every time that it ran.
    std::vector<Frame> frames_{1};
    std::map<std::pair<Id, Id>, Id> elements_;    ///< By the array and the index.
    std::map<Id, std::array<Id, 3>> overwritten_; ///< The array before, the index and the value.
    size_t steps_ = 0;
    bool hasFailed_ = false;
};

} // namespace

Trace traceResults(const Function& function, const Block& block,
                   std::span<const Parameter> parameters) {
    return Tracer(function, parameters).run(block);
}

} // namespace brook::frontend
