#include "frontend/check/merges.h"

#include "frontend/check/associativity.h"
#include "ir/text.h"
#include "passes/inline.h"
#include "passes/simplify.h"
#include "passes/split_arrays.h"
#include "support/text.h"

#include <algorithm>
#include <utility>

namespace brook::frontend {
namespace {

using namespace ir;

/// A routine reads and writes each parameter once, outside all its blocks.
template <typename Body> auto* accessOf(Body& body, Op op, int parameter) {
    const auto found = std::ranges::find_if(
        body, [&](const Instruction& each) { return each.op == op && each.target == parameter; });
    return found == body.end() ? nullptr : &*found;
}

struct MergeSignature {
    int output = -1; ///< One past the parameters, for the value that is returned.
    std::vector<int> operands;
    std::vector<int> unchanged; ///< Parameters that could be written, but are not.
    std::vector<int> copies;    ///< Outputs that equal `output`, as in `return *this`.
};

bool findOutput(const Routine& callee, MergeSignature& signature) {
    std::vector<int> outputs;
    for (const Instruction& each : callee.function.body)
        if (each.op == Op::Write) outputs.push_back(each.target);
    if (outputs.size() < 2) {
        signature.output = outputs.empty() ? -1 : outputs[0];
        return !outputs.empty();
    }
    Function simple = callee.function;
    removeBoundaries(simple);
    simple = passes::simplify(passes::splitArrays(simple));
    const Instruction* first = nullptr;
    for (const Instruction& write : simple.body) {
        if (write.op != Op::Write) continue;
        const Instruction* read = accessOf(simple.body, Op::Read, write.target);
        if (read && read->results == write.operands)
            signature.unchanged.push_back(write.target);
        else if (!first)
            first = &write;
        else if (first->operands == write.operands)
            signature.copies.push_back(write.target);
        else
            return false;
    }
    if (first) signature.output = first->target;
    return first != nullptr;
}

std::optional<MergeSignature> mergeSignatureOf(const Routine& callee) {
    const int count = static_cast<int>(callee.parameters.size());
    const auto valuesOf = [&](const Type& type) {
        std::vector<int> values;
        for (int index = 0; index < count; ++index)
            if (callee.types[index] == type && accessOf(callee.function.body, Op::Read, index))
                values.push_back(index);
        return values;
    };
    MergeSignature signature;
    if (std::ranges::none_of(callee.types,
                             [&](const Type& type) { return valuesOf(type).size() > 1; }) ||
        !findOutput(callee, signature))
        return std::nullopt;
    std::vector<int>& operands = signature.operands;
    operands =
        valuesOf(signature.output == count ? callee.returnType : callee.types[signature.output]);
    if (operands.size() > 2) std::erase(operands, signature.output);
    if (operands.size() < 2) return std::nullopt;
    operands.resize(2);
    return signature;
}

/// Puts new values of the same types in their place, and gives the old ones.
Values exchangeValues(Function& function, Values& values) {
    const Values old = values;
    for (Value& value : values) {
        const Scalar type = function.typeOf(value);
        value = {static_cast<int>(function.values.size())};
        function.values.push_back({type});
    }
    return old;
}

/// How many instructions name each variable and each value.
struct Mentions {
    std::map<int, int> variables;
    std::map<Value, int> values;

    explicit Mentions(std::span<const Instruction> instructions) {
        walk(instructions, [&](const Instruction& each) {
            if (infoOf(each.op).target == TargetKind::Variable) ++variables[each.target];
            for (const Value operand : each.operands) ++values[operand];
            for (const Value result : each.results) ++values[result];
        });
    }
};

class Outliner {
public:
    Outliner(Function& function, const std::set<Value>& kept)
        : function_(function), kept_(kept), all_(function.body) {}

    Merges run() {
        visit(function_.body);
        return std::move(merges_);
    }

private:
    void visit(Block& block) {
        for (auto each = block.begin(); each != block.end(); ++each) {
            for (Block& nested : each->blocks) visit(nested);
            if (each->op != Op::Boundary || each->index == 0) continue;
            auto last = each;
            for (int depth = 1; depth > 0 && ++last != block.end();)
                if (last->op == Op::Boundary) depth += last->index == 0 ? -1 : 1;
            if (last == block.end() || last->results.empty() || kept_.contains(last->results[0]))
                continue;
            if (std::optional<Instruction> merge = outline({each, last + 1})) {
                *last = std::move(*merge);
                each = block.erase(each, last);
            }
        }
    }

    /// Whether only its result leaves the call. A local array that was passed to it would be an
    /// operand that no instruction shows.
    bool isSelfContained(std::span<const Instruction> call) const {
        const Mentions own(call);
        bool isContained = true;
        walk(call, [&](const Instruction& each) {
            const Op op = each.op;
            if (op == Op::Get || op == Op::Set || op == Op::Clear) {
                const Storage storage = function_.variables[each.target].storage;
                isContained &= storage == Storage::Table ||
                               (storage == Storage::Private &&
                                own.variables.at(each.target) == all_.variables.at(each.target));
            } else {
                isContained &= isArithmetic(op) || infoOf(op).effect == Effect::Control ||
                               op == Op::Gather || op == Op::Extent || op == Op::Boundary;
            }
            for (const Value result : each.results)
                isContained &=
                    &each == &call.back() || own.values.at(result) == all_.values.at(result);
        });
        return isContained;
    }

    /// `outer` gets the values from outside the call, in the order of the further operands.
    Function functionOf(std::span<const Instruction> call, Values& outer) const {
        const Instruction& entry = call.front();
        const auto inside = call.subspan(1);
        Builder b;
        passes::Copier copier(b, function_);
        const std::vector<Scalar> types = copier.resultTypesOf(call.back());
        Values both = b.emit({.op = Op::Read, .target = mergedValues}, types);
        for (const Value value :
             b.emit({.op = Op::Read, .target = mergedValues, .index = 1}, types))
            both.push_back(value);
        copier.define(entry, both);
        std::set<Value> known(entry.results.begin(), entry.results.end());
        walk(inside, [&](const Instruction& each) {
            for (const Value operand : each.operands) {
                if (function_.constantOf(operand) || !known.insert(operand).second) continue;
                const int index = static_cast<int>(outer.size());
                copier.define(
                    operand,
                    b.emitValue({.op = Op::Read, .target = furtherOperands, .index = index},
                                function_.typeOf(operand)));
                outer.push_back(operand);
            }
            known.insert(each.results.begin(), each.results.end());
        });
        copier.copy(inside, [](const Instruction& each, const Values& operands) {
            return each.op == Op::Boundary ? std::optional(operands) : std::nullopt;
        });
        b.emit(
            {.op = Op::Write, .target = mergedValues, .operands = copier.operandsOf(call.back())});
        return passes::simplify(b.finish());
    }

    std::optional<Instruction> outline(std::span<const Instruction> call) {
        if (!isSelfContained(call)) return std::nullopt;
        Values outer;
        Function function = functionOf(call, outer);
        Instruction merge{.op = Op::Merge,
                          .operands = call.front().operands,
                          .results = call.back().results,
                          .location = call.back().location};
        for (int count = 0; Instruction & each : function.body)
            if (each.op == Op::Read && each.target == furtherOperands)
                merge.operands.push_back(outer[std::exchange(each.index, count++)]);

        const auto [entry, isNew] = indices_.try_emplace(toText(function), -1);
        if (isNew) {
            std::vector<Scalar> types;
            for (const Value result : merge.results) types.push_back(function_.typeOf(result));
            if (const auto fault =
                    findCounterexample(function, mergedValues, packedElement(types).fields)) {
                merges_.fault = concat("the function on line ", merge.location.line, ' ', *fault);
            } else {
                entry->second = static_cast<int>(merges_.functions.size());
                merges_.functions.push_back(std::move(function));
            }
        }
        merge.index = entry->second;
        return merge.index < 0 ? std::nullopt : std::optional(merge);
    }

    Function& function_;
    const std::set<Value>& kept_;
    Mentions all_;
    std::map<std::string, int> indices_; ///< By a function's text; -1 if it is not associative.
    Merges merges_;
};

void removeBoundariesIn(Block& block, std::map<Value, Value>& originals) {
    for (Instruction& each : block) {
        for (Value& operand : each.operands)
            if (const auto found = originals.find(operand); found != originals.end())
                operand = found->second;
        for (size_t index = 0; each.op == Op::Boundary && index < each.results.size(); ++index)
            originals[each.results[index]] = each.operands[index];
        for (Block& nested : each.blocks) removeBoundariesIn(nested, originals);
    }
    std::erase_if(block, [](const Instruction& each) { return each.op == Op::Boundary; });
}

} // namespace

Function withBoundaries(const Routine& callee) {
    Function function = callee.function;
    const auto signature = mergeSignatureOf(callee);
    if (!signature) return function;
    Block& body = function.body;
    const Location location = body.front().location;
    Instruction entry{.op = Op::Boundary, .index = 1, .location = location};
    for (const int operand : signature->operands) {
        Values& read = accessOf(body, Op::Read, operand)->results;
        std::ranges::copy(exchangeValues(function, read), std::back_inserter(entry.results));
        std::ranges::copy(read, std::back_inserter(entry.operands));
    }
    Values& written = accessOf(body, Op::Write, signature->output)->operands;
    Instruction exit{.op = Op::Boundary, .location = location};
    exit.operands = exchangeValues(function, written);
    exit.results = written;
    // No other value may leave the call.
    for (const int parameter : signature->unchanged)
        accessOf(body, Op::Write, parameter)->operands =
            accessOf(body, Op::Read, parameter)->results;
    for (const int output : signature->copies)
        accessOf(body, Op::Write, output)->operands = written;

    const auto endOfThose = [&](const auto& predicate) {
        return std::ranges::stable_partition(body, predicate, &Instruction::op).begin();
    };
    body.insert(endOfThose([](Op op) { return op == Op::Read; }), std::move(entry));
    body.insert(endOfThose([](Op op) { return op != Op::Write; }), std::move(exit));
    return function;
}

void removeBoundaries(Function& function) {
    std::map<Value, Value> originals;
    removeBoundariesIn(function.body, originals);
}

Merges outlineMerges(Function& function, const std::set<Value>& kept) {
    return Outliner(function, kept).run();
}

Values emitMerge(Builder& b, const Function& merge, const Values& first, const Values& second,
                 const Values& further) {
    Values result;
    passes::inlineFunction(
        b, merge, [&](const Instruction& each, const Values& operands) -> std::optional<Values> {
            if (each.op == Op::Write) return result = operands;
            if (each.op != Op::Read || each.target >= 0) return std::nullopt;
            if (each.target == furtherOperands) return Values{further[each.index]};
            return each.index == 0 ? first : second;
        });
    return result;
}

} // namespace brook::frontend
