#include "codegen/common/guards.h"

#include "analysis/accesses.h"
#include "ir/builder.h"
#include "ir/fold.h"
#include "ir/text.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace brook::codegen {
namespace {

/// Copies the invariants that guards name into a function of the argument block.
class InvariantWriter {
public:
    InvariantWriter(const analysis::Accesses& accesses, const ir::Kernel& kernel)
        : accesses_(accesses), kernel_(kernel), layout_(kernel) {}

    int factorOf(analysis::Atom atom) {
        if (atom.kind == analysis::Atom::Kind::Position) return atom.id;
        const auto [known, isNew] = variables_.try_emplace(atom.id);
        if (isNew) known->second = b_.variableWith("factor", copy({atom.id}));
        return ir::maxRank + known->second;
    }

    std::string text() const { return ir::toText(b_.function()); }

private:
    ir::Value copy(ir::Value value) {
        const ir::Function& function = accesses_.function();
        if (const auto known = function.constantOf(value)) return b_.constant(*known);
        const ir::Instruction& original = *accesses_.invariants().definitionOf(value);
        const auto argumentAt = [&](size_t offset) {
            const int index = layout_.offsetOf(original.target) + static_cast<int>(offset);
            return b_.emitValue({.op = ir::Op::Argument, .index = index}, function.typeOf(value));
        };
        if (original.op == ir::Op::Extent)
            return argumentAt(offsetof(StreamView, extents) + original.index * sizeof(int32_t));
        if (original.op == ir::Op::Read)
            return argumentAt(kernel_.parameters[original.target]
                                  .element.fields[accesses_.invariants().fieldOf(value)]
                                  .offset);
        ir::Instruction copied{.op = original.op, .target = original.target};
        for (const ir::Value operand : original.operands) copied.operands.push_back(copy(operand));
        return b_.emitValue(std::move(copied), function.typeOf(value));
    }

    const analysis::Accesses& accesses_;
    const ir::Kernel& kernel_;
    ArgumentLayout layout_;
    ir::Builder b_;
    std::map<int, int> variables_; ///< By the invariant's id.
};

} // namespace

module::Guards guardsOf(const analysis::Accesses& accesses, const ir::Kernel& kernel) {
    InvariantWriter invariants(accesses, kernel);
    module::Guards record;
    for (const analysis::Guard& guard : accesses.guards()) {
        std::vector<module::Guard::Term> terms;
        for (const auto& [product, coefficient] : guard.magnitude.terms()) {
            terms.push_back({coefficient, {}});
            for (const analysis::Atom atom : product)
                terms.back().factors.push_back(invariants.factorOf(atom));
        }
        record.all.push_back({std::move(terms), guard.bits});
    }
    record.invariants = invariants.text();
    return record;
}

passes::SymbolOf symbolsOf(const ir::Kernel& kernel) {
    return [&kernel, layout = ArgumentLayout(kernel)](const ir::Instruction& each, size_t field) {
        const auto at = [](size_t offset) {
            return analysis::Atom{analysis::Atom::Kind::Invariant, static_cast<int>(offset)};
        };
        const size_t inDimension = each.index * sizeof(int32_t);
        if (each.op == ir::Op::Position) return at(offsetof(LaunchHeader, end) + inDimension);
        const ir::Parameter& parameter = kernel.parameters[each.target];
        const size_t start = layout.offsetOf(each.target);
        if (each.op == ir::Op::Extent && each.index < parameter.rank)
            return at(start + offsetof(StreamView, extents) + inDimension);
        if (each.op == ir::Op::Read && parameter.kind == ir::ParameterKind::Constant &&
            parameter.element.fields[field].type == ir::Scalar::I32)
            return at(start + parameter.element.fields[field].offset);
        return analysis::Atom{analysis::Atom::Kind::Invariant, -1};
    };
}

std::vector<module::Assumption> recordOf(const analysis::Assumptions& assumptions) {
    std::vector<module::Assumption> records;
    for (const analysis::Polynomial& assumption : assumptions) {
        std::vector<module::Assumption::Term>& terms = records.emplace_back().terms;
        for (const auto& [product, coefficient] : assumption.terms()) {
            terms.push_back({coefficient, {}});
            for (const analysis::Atom atom : product) terms.back().factors.push_back(atom.id);
        }
    }
    return records;
}

bool holdFor(std::span<const module::Assumption> assumptions, const Work& work) {
    const auto header = std::as_bytes(std::span(&work.header, 1));
    return std::ranges::all_of(assumptions, [&](const module::Assumption& assumption) {
        int64_t sum = 0;
        for (const module::Assumption::Term& term : assumption.terms) {
            int64_t product = term.coefficient;
            for (const size_t offset : term.factors) {
                int32_t factor = 0;
                const bool isInHeader = offset + sizeof factor <= header.size();
                std::memcpy(&factor, &(isInHeader ? header : work.arguments)[offset],
                            sizeof factor);
                if (__builtin_mul_overflow(product, factor, &product)) return false;
            }
            if (__builtin_add_overflow(sum, product, &sum)) return false;
        }
        return sum >= 0;
    });
}

GuardCheck::GuardCheck(const module::Guards& guards)
    : guards_(guards.all), invariants_(ir::parseFunction(guards.invariants)),
      definitions_(invariants_.values.size()), variables_(invariants_.variables.size()) {
    for (size_t index = 0; index < invariants_.body.size(); ++index) {
        const ir::Instruction& instruction = invariants_.body[index];
        if (instruction.op == ir::Op::Set)
            variables_.at(instruction.target) = instruction.operands.at(0);
        else
            definitions_.at(instruction.results.at(0).id) = index;
    }
}

ir::Constant GuardCheck::evaluate(ir::Value value, const Work& work) const {
    if (const auto known = invariants_.constantOf(value)) return *known;
    const ir::Instruction& instruction = invariants_.body[definitions_[value.id]];
    const ir::Scalar type = invariants_.typeOf(value);
    if (instruction.op == ir::Op::Argument) {
        uint64_t bits = 0;
        std::memcpy(&bits, &work.arguments[instruction.index], sizeOf(type));
        return ir::Constant::fromBits(type, bits);
    }
    std::array<ir::Constant, 3> operands;
    const size_t count = instruction.operands.size();
    for (size_t index = 0; index < count; ++index)
        operands[index] = evaluate(instruction.operands[index], work);
    if (instruction.op == ir::Op::Select) return operands[operands[0].bits ? 1 : 2];
    return ir::fold(instruction, type, {operands.data(), count}).value();
}

// A float that is not a whole number fails every guard that names it.
double GuardCheck::magnitudeOf(int factor, const Work& work) const {
    if (factor < ir::maxRank) return work.header.end[factor];
    const ir::Constant known = evaluate(variables_[factor - ir::maxRank], work);
    if (!isFloat(known.type)) return std::abs(static_cast<double>(known.asInteger()));
    const double value = known.asDouble();
    return value == std::floor(value) ? std::abs(value) : HUGE_VAL;
}

bool GuardCheck::holdsFor(const Work& work) const {
    constexpr int32_t highestEnd = INT32_MAX - (1 << 16);
    if (std::ranges::max(work.header.end) > highestEnd) return false;
    return std::ranges::all_of(guards_, [&](const module::Guard& guard) {
        double sum = 0;
        for (const module::Guard::Term& term : guard.terms) {
            auto product = static_cast<double>(term.coefficient);
            for (const int factor : term.factors)
                product *= std::max(magnitudeOf(factor, work), 1.0);
            sum += product;
        }
        return sum < static_cast<double>(int64_t{1} << guard.bits);
    });
}

} // namespace brook::codegen
