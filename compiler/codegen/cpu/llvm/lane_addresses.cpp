#include "codegen/cpu/llvm/lane_addresses.h"

#include <llvm/Analysis/VectorUtils.h>

namespace brook::cpu {
namespace {

/// Computes a row again from its subscripts and strides, in so many bits.
llvm::Value* recomputed(LaneBuilder& b, llvm::Value* row, int bits) {
    llvm::Type* type = row->getType()->getWithNewBitWidth(bits);
    if (!LaneBuilder::isVector(row)) return b.CreateTrunc(row, type);
    if (llvm::Value* same = llvm::getSplatValue(row)) return b.broadcast(recomputed(b, same, bits));
    if (auto* wide = llvm::dyn_cast<llvm::SExtInst>(row))
        return b.CreateSExt(wide->getOperand(0), type);
    auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(row);
    if (!operation || (operation->getOpcode() != llvm::Instruction::Add &&
                       operation->getOpcode() != llvm::Instruction::Mul))
        return b.CreateTrunc(row, type);
    llvm::Value* left = recomputed(b, operation->getOperand(0), bits);
    return b.CreateBinOp(operation->getOpcode(), left,
                         recomputed(b, operation->getOperand(1), bits));
}

} // namespace

llvm::Value* fieldAddress(LaneBuilder& b, const Access& access, llvm::Value* x, int field) {
    llvm::Type* element = llvm::ArrayType::get(b.getInt8Ty(), access.stride);
    llvm::Value* base =
        b.CreateConstGEP1_64(b.getInt8Ty(), access.base, access.offset + field * bytesOf(access));
    return b.CreateGEP(element, b.CreateGEP(element, base, access.row), x);
}

llvm::Value* indexInArray(LaneBuilder& b, const Access& access) {
    llvm::Value* row = recomputed(b, access.row, 32);
    llvm::Value* first = b.CreateTrunc(access.array.value().first, b.getInt32Ty());
    row = b.CreateSub(row, LaneBuilder::isVector(row) ? b.broadcast(first) : first);
    return b.CreateAdd(b.broadcast(row), b.broadcast(access.x.value));
}

llvm::Value* addressInArray(LaneBuilder& b, const Access& access, llvm::Value* index) {
    Access whole = access;
    whole.row = access.array.value().first;
    return fieldAddress(b, whole, index, 0);
}

Access withOwnRow(LaneBuilder& b, Access access) {
    access.row = recomputed(b, access.row, 64);
    return access;
}

LlvmValues addressesOfLanes(LaneBuilder& b, const Access& access) {
    if (LaneBuilder::isVector(access.row))
        return b.lanesOf(fieldAddress(b, access, access.x.value, 0));
    LlvmValues addresses = b.lanesOf(access.x.value);
    for (llvm::Value*& each : addresses) each = fieldAddress(b, access, each, 0);
    return addresses;
}

} // namespace brook::cpu
