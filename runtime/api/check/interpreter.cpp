#include "api/check/interpreter.h"

#include "device/cpu/tasks.h"
#include "ir/fold.h"

#include <cmath>
#include <cstring>

namespace brook::runtime::check {

using namespace ir;

namespace {

Constant load(Scalar type, const std::byte* address) {
    uint64_t bits = 0;
    std::memcpy(&bits, address, sizeOf(type));
    return Constant::fromBits(type, bits);
}

std::byte* store(Constant value, std::byte* address) {
    std::memcpy(address, &value.bits, sizeOf(value.type));
    return address + sizeOf(value.type);
}

Constant updated(Join join, Constant old, Interpreter::Constants operands) {
    const Constant given = operands.back();
    if (join == Join::Replace) return given;
    if (join == Join::ReplaceIfEqual) return old == operands[operands.size() - 2] ? given : old;
    return *fold({.op = opOf(join)}, old.type, std::array{old, given});
}

Constant compute(const Instruction& instruction, Scalar type, Interpreter::Constants x) {
    if (!isArithmetic(instruction.op)) throw InternalError("BRT_CHECK cannot run an instruction");
    return fold(instruction, type, x).value();
}

} // namespace

Interpreter::Interpreter(const Function& function, std::span<const std::byte> arguments,
                         std::span<void* const> buffers, Listener listener)
    : function_(function), arguments_(arguments), buffers_(buffers),
      listener_(std::move(listener)) {
    std::vector<std::vector<size_t>> leaves(function.labelCount);
    flatten(function.body, leaves);
    for (const ValueInfo& value : function.values)
        blank_.values.push_back({value.type, value.bits.value_or(0)});
    for (const Variable& variable : function.variables) {
        std::vector<Constant>& cells =
            variable.storage == ir::Storage::Private ? blank_.cells : sharedCells_;
        firstCells_.push_back(cells.size());
        cells.insert(cells.end(), variable.contents.begin(), variable.contents.end());
        cells.resize(firstCells_.back() + std::max(variable.length, 1), {variable.type, 0});
    }
}

void Interpreter::flatten(const Block& block, std::vector<std::vector<size_t>>& leaves) {
    for (const Instruction& instruction : block) {
        const size_t start = steps_.size();
        if (instruction.op == Op::Leave) {
            leaves[instruction.target].push_back(start);
            steps_.emplace_back();
        } else if (instruction.op == Op::Scope || instruction.op == Op::Loop) {
            flatten(instruction.blocks[0], leaves);
            if (instruction.op == Op::Loop) steps_.push_back({nullptr, start});
            for (const size_t leave : leaves[instruction.target])
                steps_[leave].jump = steps_.size();
            leaves[instruction.target].clear();
        } else {
            steps_.push_back({&instruction});
        }
        if (instruction.op != Op::If) continue;
        flatten(instruction.blocks[0], leaves);
        const size_t overElse = steps_.size();
        steps_.emplace_back();
        steps_[start].jump = steps_.size();
        flatten(instruction.blocks[1], leaves);
        steps_[overElse].jump = steps_.size();
    }
}

void Interpreter::run(Constants inputs, int memberCount) {
    const DefaultArithmetic arithmetic;
    members_.resize(memberCount, blank_);
    for (Member& member : members_) member.next = 0;
    for (int id = 0; id < std::ssize(function_.variables); ++id)
        if (const Variable& variable = function_.variables[id];
            variable.storage == ir::Storage::Shared)
            std::fill_n(cellsOf(id, blank_), std::max(variable.length, 1),
                        Constant{variable.type, 0});
    for (bool isDone = false; !isDone; ++phase_) {
        isDone = true;
        for (int number = 0; number < memberCount; ++number) {
            runToBarrier(number, inputs);
            isDone &= members_[number].next == steps_.size();
        }
    }
}

void Interpreter::runToBarrier(int number, Constants inputs) {
    Member& member = members_[number];
    while (member.next < steps_.size()) {
        const auto [instruction, jump] = steps_[member.next++];
        if (!instruction || instruction->op == Op::If) {
            if (!instruction || !member.values[instruction->operands[0].id].bits)
                member.next = jump;
        } else if (instruction->op == Op::Barrier) {
            return;
        } else {
            execute(*instruction, number, inputs);
        }
    }
}

Constant* Interpreter::cellsOf(int variable, Member& member) {
    const bool isPrivate = function_.variables[variable].storage == ir::Storage::Private;
    return (isPrivate ? member.cells : sharedCells_).data() + firstCells_[variable];
}

std::byte* Interpreter::addressOf(const Instruction& access) const {
    return static_cast<std::byte*>(buffers_[access.target]) +
           (operands_[0].asInteger() + operands_[1].asInteger()) * access.stride + access.index;
}

void Interpreter::execute(const Instruction& instruction, int number, Constants inputs) {
    Member& member = members_[number];
    operands_.clear();
    for (const Value operand : instruction.operands) operands_.push_back(member.values[operand.id]);
    Constant unused;
    Constant& result =
        instruction.results.empty() ? unused : member.values[instruction.results[0].id];
    const auto cell = [&]() -> Constant& {
        const bool isArray = function_.variables[instruction.target].isArray();
        return cellsOf(instruction.target, member)[isArray ? operands_[0].bits : 0];
    };
    switch (instruction.op) {
    case Op::Get: result = cell(); break;
    case Op::Set: cell() = operands_.back(); break;
    case Op::Clear: {
        const Variable& variable = function_.variables[instruction.target];
        std::fill_n(cellsOf(instruction.target, member), variable.length,
                    Constant{variable.type, 0});
        break;
    }
    case Op::AtomicSet:
        result = cell();
        cell() = updated(instruction.join, result, operands_);
        break;
    case Op::Load:
        for (const std::byte* address = addressOf(instruction);
             const Value id : instruction.results) {
            member.values[id.id] = load(function_.typeOf(id), address);
            address += sizeOf(function_.typeOf(id));
        }
        break;
    case Op::Store:
        for (std::byte* address = addressOf(instruction);
             const Constant value : Constants(operands_).subspan(2))
            address = store(value, address);
        break;
    case Op::AtomicStore:
        result = load(result.type, addressOf(instruction));
        store(updated(instruction.join, result, operands_), addressOf(instruction));
        break;
    case Op::Argument: result = load(result.type, &arguments_[instruction.index]); break;
    case Op::Task: result = inputs[instruction.index]; break;
    case Op::Lane: result = Constant::fromInteger(Scalar::I32, number); break;
    case Op::Report: listener_(instruction, operands_, number); break;
    default: result = compute(instruction, result.type, operands_);
    }
}

} // namespace brook::runtime::check
