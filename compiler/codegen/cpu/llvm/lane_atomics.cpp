#include "codegen/cpu/llvm/lane_atomics.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace brook::cpu {
namespace {

using ir::Join;
using llvm::AtomicRMWInst;

AtomicRMWInst::BinOp operationOf(Join join, bool isSigned, const llvm::Value* operand) {
    switch (join) {
    case Join::Add:
        return operand->getType()->isFPOrFPVectorTy() ? AtomicRMWInst::FAdd : AtomicRMWInst::Add;
    case Join::Min: return isSigned ? AtomicRMWInst::Min : AtomicRMWInst::UMin;
    case Join::Max: return isSigned ? AtomicRMWInst::Max : AtomicRMWInst::UMax;
    case Join::And: return AtomicRMWInst::And;
    case Join::Or: return AtomicRMWInst::Or;
    case Join::Xor: return AtomicRMWInst::Xor;
    case Join::Replace: return AtomicRMWInst::Xchg;
    default: throw ir::InternalError("no such atomic instruction");
    }
}

} // namespace

llvm::Value* joined(LaneBuilder& b, Join join, bool isSigned, llvm::Value* old,
                    llvm::Value* given) {
    return llvm::buildAtomicRMWValue(operationOf(join, isSigned, given), b, old, given);
}

llvm::Value* updateScalar(LaneBuilder& b, llvm::Value* address, Join join, bool isSigned,
                          llvm::ArrayRef<llvm::Value*> values, bool isPrivate) {
    const bool compares = join == Join::ReplaceIfEqual;
    if (isPrivate) {
        llvm::Value* old = b.CreateLoad(values[0]->getType(), address);
        b.CreateStore(compares ? b.CreateSelect(b.CreateICmpEQ(old, values[0]), values[1], old)
                               : joined(b, join, isSigned, old, values[0]),
                      address);
        return old;
    }
    constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;
    if (join == Join::Min || join == Join::Max) {
        // Most updates change nothing, and a load leaves the line in the other cores' caches.
        llvm::LoadInst* seen = b.CreateLoad(values[0]->getType(), address);
        seen->setAtomic(relaxed);
        const AtomicRMWInst::BinOp operation = operationOf(join, isSigned, values[0]);
        return b.usually(
            b.CreateICmpEQ(llvm::buildAtomicRMWValue(operation, b, seen, values[0]), seen),
            [&] { return LlvmValues{seen}; },
            [&] {
                return LlvmValues{b.CreateAtomicRMW(operation, address, values[0], {}, relaxed)};
            })[0];
    }
    if (!compares)
        return b.CreateAtomicRMW(operationOf(join, isSigned, values[0]), address, values[0], {},
                                 relaxed);
    return b.CreateExtractValue(
        b.CreateAtomicCmpXchg(address, values[0], values[1], {}, relaxed, relaxed), 0);
}

} // namespace brook::cpu
