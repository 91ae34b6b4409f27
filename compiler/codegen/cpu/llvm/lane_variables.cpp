#include "codegen/cpu/llvm/lane_variables.h"

#include "codegen/cpu/llvm/lane_atomics.h"

#include <llvm/IR/Module.h>

namespace brook::cpu {

using ir::Scalar;
using ir::Storage;
using llvm::Value;

namespace {

/// Arrays hold bools as 32-bit integers, which have addresses.
bool holdsWideBools(const ir::Variable& variable) {
    return variable.isArray() && variable.type == Scalar::Bool;
}

} // namespace

LaneVariables::LaneVariables(LaneBuilder& builder, const ir::Function& function,
                             const Divergence& divergence)
    : b_(builder), function_(function), divergence_(divergence) {
    for (int variable = 0; variable < std::ssize(function.variables); ++variable)
        addresses_.push_back(allocate(variable));
}

llvm::Type* LaneVariables::scalarTypeOf(int variable) {
    const ir::Variable& info = function_.variables[variable];
    return b_.scalarType(holdsWideBools(info) ? Scalar::I32 : info.type);
}

llvm::Type* LaneVariables::slotTypeOf(int variable) {
    const ir::Variable& info = function_.variables[variable];
    if (!divergence_.variableVaries(variable)) return scalarTypeOf(variable);
    return info.isArray() ? b_.vectorOf(scalarTypeOf(variable)) : b_.vectorType(info.type);
}

Value* LaneVariables::allocate(int variable) {
    const ir::Variable& info = function_.variables[variable];
    llvm::Type* type = slotTypeOf(variable);
    if (info.storage == Storage::Table) {
        std::vector<llvm::Constant*> contents;
        for (const ir::Constant value : info.contents)
            contents.push_back(
                b_.constant({holdsWideBools(info) ? Scalar::I32 : value.type, value.bits}));
        auto* arrayType = llvm::ArrayType::get(type, contents.size());
        return new llvm::GlobalVariable(*b_.GetInsertBlock()->getModule(), arrayType, true,
                                        llvm::GlobalValue::PrivateLinkage,
                                        llvm::ConstantArray::get(arrayType, contents), "table");
    }
    if (info.isArray()) {
        llvm::AllocaInst* array = b_.allocate(
            type, info.length + (info.storage == Storage::Shared ? paddingOf(b_.lanes()) : 0));
        array->setAlignment(llvm::Align(b_.isa().registerBits / 8));
        return array;
    }
    // Idle lanes are read too, and must not hold LLVM's undefined value.
    Value* single = b_.allocate(type);
    b_.CreateStore(llvm::Constant::getNullValue(type), single);
    return single;
}

/// Whether all lanes use one slot, which is then loaded or stored whole.
bool LaneVariables::isSlot(int variable, const Operand& index) const {
    const ir::Variable& info = function_.variables[variable];
    return !info.isArray() ||
           (info.storage != Storage::Shared && !LaneBuilder::isVector(index.value));
}

Value* LaneVariables::slotAddress(int variable, const Operand& index) {
    if (!function_.variables[variable].isArray()) return addresses_[variable];
    return b_.CreateGEP(slotTypeOf(variable), addresses_[variable], index.value);
}

Access LaneVariables::accessTo(int variable, const Operand& index) {
    const bool isShared = function_.variables[variable].storage == Storage::Shared;
    llvm::Type* scalar = scalarTypeOf(variable);
    Access access{.base = addresses_[variable],
                  .row = b_.getInt64(0),
                  .x = index,
                  .scalar = scalar,
                  .stride = static_cast<int>(scalar->getScalarSizeInBits() / 8),
                  .isInBounds = !isShared,
                  .isPadded = isShared};
    if (divergence_.variableVaries(variable))
        access.x = {b_.CreateAdd(b_.CreateMul(index.value, b_.broadcast(b_.getInt32(b_.lanes()))),
                                 b_.laneNumbers())};
    return access;
}

Value* LaneVariables::get(int variable, const Operand& index, Value* mask) {
    Value* value = isSlot(variable, index)
                       ? b_.CreateLoad(slotTypeOf(variable), slotAddress(variable, index))
                       : load(b_, accessTo(variable, index), mask)[0];
    return holdsWideBools(function_.variables[variable]) ? b_.fromBits(b_.CreateIsNotNull(value))
                                                         : value;
}

void LaneVariables::set(const ir::Instruction& store, const Operand& index, Value* value,
                        Value* mask) {
    const int variable = store.target;
    if (holdsWideBools(function_.variables[variable]))
        value = b_.CreateZExt(b_.toBits(value), value->getType()->getWithNewBitWidth(32));
    if (!isSlot(variable, index)) {
        cpu::store(b_, accessTo(variable, index), {value}, mask);
        return;
    }
    Value* address = slotAddress(variable, index);
    if (divergence_.variableVaries(variable)) value = b_.broadcast(value);
    if (divergence_.needsBlend(store))
        value = b_.blend(mask, value, b_.CreateLoad(value->getType(), address));
    b_.CreateStore(value, address);
}

Value* LaneVariables::update(const ir::Instruction& atomic, const Operand& index, LlvmValues values,
                             Value* mask) {
    return cpu::update(b_, accessTo(atomic.target, index),
                       {atomic.join, function_.variables[atomic.target].type}, std::move(values),
                       mask);
}

// An array is cleared where it is declared, so no waiting lane can read its old contents.
void LaneVariables::clear(int variable) {
    auto* array = llvm::cast<llvm::AllocaInst>(addresses_[variable]);
    b_.CreateMemSet(array, b_.getInt8(0), *array->getAllocationSize(array->getDataLayout()),
                    array->getAlign());
}

} // namespace brook::cpu
