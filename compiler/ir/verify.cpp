#include "ir/verify.h"

#include "ir/builtins.h"
#include "ir/text.h"
#include "support/text.h"

#include <algorithm>

namespace brook::ir {
namespace {

using Types = std::vector<Scalar>;

struct Signature {
    Types operands{};
    Types results{};

    bool operator==(const Signature&) const = default;
};

class Verifier {
public:
    Verifier(const Function& function, std::span<const Parameter> parameters,
             std::string_view stage)
        : function_(function), parameters_(parameters), stage_(stage),
          visible_(function.values.size()), defined_(function.values.size()),
          open_(function.labelCount) {}

    void checkBlock(const Block& block) {
        for (const Instruction& instruction : block) {
            current_ = &instruction;
            require(instruction.op != Op::Leave || &instruction == &block.back(),
                    "does not end its block");
            check(instruction);
        }
        for (const Instruction& instruction : block)
            for (const Value result : instruction.results) visible_[result.id] = false;
    }

private:
    void require(bool holds, std::string_view fault) const {
        if (holds) return;
        throw InternalError(concat("bad IR after ", stage_, ": '", infoOf(current_->op).name,
                                   "' at line ", current_->location.line, ' ', fault, '\n',
                                   toText(function_)));
    }

    Types typesOf(const Values& values) const {
        Types types;
        for (const Value value : values) types.push_back(function_.typeOf(value));
        return types;
    }

    void check(const Instruction& instruction) {
        for (const Value operand : instruction.operands)
            require(visible_[operand.id] || function_.constantOf(operand).has_value(),
                    "uses a value that is not visible");
        const Signature actual{typesOf(instruction.operands), typesOf(instruction.results)};
        require(actual == expected(instruction, actual), "has the wrong operands or results");
        require(instruction.blocks.size() == infoOf(instruction.op).blockCount,
                "has the wrong number of blocks");
        for (const Value result : instruction.results) {
            require(!defined_[result.id], "defines a value twice");
            defined_[result.id] = visible_[result.id] = true;
        }
        const bool opens = instruction.op == Op::Scope || instruction.op == Op::Loop;
        if (opens || instruction.op == Op::Leave)
            require(open_[instruction.target] != opens, "names the wrong label");
        if (opens) open_[instruction.target] = true;
        for (const Block& block : instruction.blocks) checkBlock(block);
        if (opens) open_[instruction.target] = false;
    }

    Signature expected(const Instruction& instruction, const Signature& actual) const {
        switch (infoOf(instruction.op).target) {
        case TargetKind::Variable: return ofVariableAccess(instruction);
        case TargetKind::Parameter: return ofParameterAccess(instruction, actual);
        case TargetKind::Buffer: return ofMemoryAccess(instruction, actual);
        default: break;
        }
        if (isArithmetic(instruction.op)) return ofArithmetic(instruction, actual);
        switch (instruction.op) {
        case Op::If: return {{Scalar::Bool}};
        case Op::Argument: return {{}, {firstOf(actual.results)}};
        case Op::Report: return {actual.operands};
        case Op::Task: return {{}, {Scalar::I64}};
        case Op::GroupTotal:
        case Op::GroupPrefix: return {actual.results, actual.results};
        case Op::GroupShuffle:
        case Op::WarpShuffle: {
            Signature signature{actual.results, actual.results};
            signature.operands.push_back(Scalar::I32);
            return signature;
        }
        default:
            return infoOf(instruction.op).effect == Effect::Pure ? Signature{{}, {Scalar::I32}}
                                                                 : Signature{};
        }
    }

    Scalar firstOf(const Types& types) const {
        require(!types.empty(), "lacks an operand or a result");
        return types[0];
    }

    Signature ofAtomic(const Instruction& instruction, Types address, Scalar type) const {
        require(instruction.join != Join::None && sizeOf(type) >= 4, "cannot be atomic");
        address.insert(address.end(), instruction.join == Join::ReplaceIfEqual ? 2 : 1, type);
        return {address, {type}};
    }

    Signature ofArithmetic(const Instruction& instruction, const Signature& actual) const {
        const Scalar type = firstOf(actual.operands);
        const Scalar result = firstOf(actual.results);
        const Op op = instruction.op;
        if (op == Op::Select) return {{Scalar::Bool, result, result}, {result}};
        if (op == Op::FromHalf) return {{Scalar::U16}, {Scalar::F32}};
        if (op == Op::ToHalf) return {{Scalar::F32}, {Scalar::U16}};
        if (op == Op::Convert || op == Op::Bitcast) {
            require(result != Scalar::Bool, "gives a bool");
            require(op == Op::Convert || sizeOf(type) == sizeOf(result), "changes the size");
            return {{type}, {result}};
        }
        if (op == Op::Call) {
            const Builtin& builtin = builtinAt(instruction.target);
            const bool isWord = type == Scalar::U32 || type == Scalar::U64;
            const bool fits =
                builtin.operands == Builtin::Operands::Floats ? isFloat(type) : isWord;
            require(builtin.evaluate && fits, "is not of a library function on this type");
            return {Types(builtin.inputCount, type), {type}};
        }
        if (isBorder(op)) return {{Scalar::I32, Scalar::I32}, {Scalar::I32}};
        const bool isLogical = isIn(op, OpInfo::Bitwise);
        const bool compares = isComparison(op);
        require(compares || sizeOf(type) >= 4 || (isLogical && type == Scalar::Bool),
                "works on a narrow type");
        require(!isFloat(type) || !(isLogical || op == Op::Rem || isIn(op, OpInfo::Shifts)),
                "works on floats");
        return {Types(op == Op::Neg ? 1 : 2, type), {compares ? Scalar::Bool : type}};
    }

    Signature ofVariableAccess(const Instruction& instruction) const {
        require(static_cast<size_t>(instruction.target) < function_.variables.size(),
                "names no variable");
        const Variable& variable = function_.variables[instruction.target];
        require(instruction.op == Op::Get || variable.storage != Storage::Table, "changes a table");
        if (instruction.op == Op::Clear) return {};
        if (isAtomic(instruction.op)) return ofAtomic(instruction, {Scalar::I32}, variable.type);
        Signature signature{Types(variable.isArray() ? 1 : 0, Scalar::I32)};
        (instruction.op == Op::Get ? signature.results : signature.operands)
            .push_back(variable.type);
        return signature;
    }

    Signature ofParameterAccess(const Instruction& instruction, const Signature& actual) const {
        require(static_cast<size_t>(instruction.target) < parameters_.size(), "names no parameter");
        const Parameter& parameter = parameters_[instruction.target];
        require(parameter.rank <= maxRank, "has too many subscripts");
        Types fields = parameter.element.valueTypes();
        Types subscripts(parameter.rank, Scalar::I32);
        if (instruction.stride != 0) {
            constexpr int longestRun = 64;
            require(fields.size() == 1 && instruction.stride <= longestRun, "takes too long a run");
            fields.assign(instruction.stride, Scalar{fields[0]});
        }
        switch (instruction.op) {
        case Op::Read: return {{}, fields};
        case Op::Write: return {fields};
        case Op::Gather:
        case Op::ReadBack: return {subscripts, fields};
        case Op::AtomicScatter:
            require(instruction.index < std::ssize(fields), "names no field");
            return ofAtomic(instruction, subscripts, fields.at(instruction.index));
        case Op::Scatter:
            for (size_t field = instruction.index;
                 field < fields.size() && subscripts.size() < actual.operands.size(); ++field)
                subscripts.push_back(fields[field]);
            return {subscripts};
        default: return {{}, {Scalar::I32}};
        }
    }

    Signature ofMemoryAccess(const Instruction& instruction, const Signature& actual) const {
        Signature signature{{Scalar::I64, Scalar::I32}};
        if (isAtomic(instruction.op))
            return ofAtomic(instruction, signature.operands, firstOf(actual.results));
        if (instruction.op == Op::Load) {
            signature.results.assign(actual.results.size(), firstOf(actual.results));
        } else {
            require(actual.operands.size() > 2, "stores nothing");
            signature.operands.resize(actual.operands.size(), actual.operands[2]);
        }
        return signature;
    }

    const Function& function_;
    std::span<const Parameter> parameters_;
    std::string_view stage_;
    std::vector<bool> visible_;
    std::vector<bool> defined_;
    std::vector<bool> open_;
    const Instruction* current_ = nullptr;
};

} // namespace

void verify(const Function& function, std::span<const Parameter> parameters,
            std::string_view stage) {
    Verifier(function, parameters, stage).checkBlock(function.body);
}

void verify(const Kernel& kernel, std::string_view stage) {
    verify(kernel.body, kernel.parameters, stage);
    verify(kernel.combine, kernel.parameters, stage);
}

} // namespace brook::ir
