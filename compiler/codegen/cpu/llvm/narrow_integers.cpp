#include "codegen/cpu/llvm/narrow_integers.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace brook::cpu {
namespace {

using llvm::ConstantRange;
using llvm::Value;

/// Halves the width of vectors of `2 * narrowBits`.
template <unsigned narrowBits> class Narrower {
public:
    explicit Narrower(llvm::LLVMContext& context) : b_(context) {}

    void visit(llvm::Instruction& instruction) {
        b_.SetInsertPoint(&instruction);
        if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(instruction))
            noteExtension(llvm::cast<llvm::CastInst>(instruction));
        else if (llvm::isa<llvm::TruncInst>(instruction) && isNarrowed(instruction.getOperand(0)))
            instruction.replaceAllUsesWith(
                b_.CreateTrunc(narrowed(instruction.getOperand(0)), instruction.getType()));
        else if (auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction))
            narrowComparison(*comparison);
        else if (isWide(&instruction))
            narrowOperation(instruction);
    }

private:
    /// A wide value whose range fits, with or without a sign, and its low bits.
    struct Narrow {
        ConstantRange range;
        Value* bits;
    };

    static bool isWide(const Value* value) {
        return value->getType()->isVectorTy() &&
               value->getType()->isIntOrIntVectorTy(2 * narrowBits);
    }
    static bool fitsUnsigned(const ConstantRange& range) {
        return range.getActiveBits() <= narrowBits;
    }
    static bool fitsSigned(const ConstantRange& range) {
        return range.getMinSignedBits() <= narrowBits;
    }

    bool isNarrowed(Value* value) const { return known_.contains(value); }
    Value* narrowed(Value* value) const { return known_.find(value)->second.bits; }

    std::optional<Narrow> narrowFormOf(Value* value) {
        if (const auto found = known_.find(value); found != known_.end()) return found->second;
        const llvm::APInt* constant = nullptr;
        if (!isWide(value) || !match(value, llvm::PatternMatch::m_APInt(constant)))
            return std::nullopt;
        return Narrow{*constant, b_.CreateTrunc(value, narrowTypeOf(value))};
    }

    static llvm::Type* narrowTypeOf(const Value* value) {
        return value->getType()->getWithNewBitWidth(narrowBits);
    }

    void noteExtension(llvm::CastInst& extension) {
        const unsigned bits = extension.getSrcTy()->getScalarSizeInBits();
        if (!isWide(&extension) || bits == 1) return;
        known_.try_emplace(
            &extension,
            Narrow{ConstantRange::getFull(bits).castOp(extension.getOpcode(), 2 * narrowBits),
                   b_.CreateCast(extension.getOpcode(), extension.getOperand(0),
                                 narrowTypeOf(&extension))});
    }

    void narrowComparison(llvm::ICmpInst& comparison) {
        const std::optional<Narrow> x = narrowFormOf(comparison.getOperand(0));
        const std::optional<Narrow> y = narrowFormOf(comparison.getOperand(1));
        if (!x || !y) return;
        const bool isSigned = fitsSigned(x->range) && fitsSigned(y->range);
        if (!isSigned && !(fitsUnsigned(x->range) && fitsUnsigned(y->range))) return;
        comparison.replaceAllUsesWith(
            b_.CreateICmp(isSigned ? comparison.getPredicate() : comparison.getUnsignedPredicate(),
                          x->bits, y->bits));
    }

    void narrowOperation(llvm::Instruction& instruction) {
        const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction);
        if (!extreme && !instruction.isBinaryOp()) return;
        const std::optional<Narrow> x = narrowFormOf(instruction.getOperand(0));
        const std::optional<Narrow> y = narrowFormOf(instruction.getOperand(1));
        if (!x || !y) return;
        if (instruction.isIntDivRem() && !y->range.isSingleElement()) return;
        // x86 has no instruction that multiplies, divides or shifts bytes.
        if (narrowBits == 8 && (instruction.isIntDivRem() || instruction.isShift() ||
                                instruction.getOpcode() == llvm::Instruction::Mul))
            return;
        auto op = static_cast<llvm::Instruction::BinaryOps>(instruction.getOpcode());
        const ConstantRange range =
            extreme ? ConstantRange::intrinsic(extreme->getIntrinsicID(), {x->range, y->range})
                    : x->range.binaryOp(op, y->range);
        if (range.isEmptySet() || (!fitsUnsigned(range) && !fitsSigned(range))) return;
        if (instruction.isShift() && y->range.getUnsignedMax().uge(narrowBits)) return;

        // The low bits of a sum, a product or a mask follow from the low bits of the operands.
        // Other operations need their whole values.
        const bool isUnsigned = fitsUnsigned(x->range) && fitsUnsigned(y->range);
        const bool isSigned = fitsSigned(x->range) && fitsSigned(y->range) && fitsSigned(range);
        if (extreme ? !isUnsigned && !(isSigned && extreme->isSigned())
            : op == llvm::Instruction::SDiv || op == llvm::Instruction::AShr
                ? !isUnsigned && !isSigned
            : op == llvm::Instruction::UDiv || op == llvm::Instruction::LShr ? !isUnsigned
                                                                             : false)
            return;
        if (isUnsigned && op == llvm::Instruction::SDiv) op = llvm::Instruction::UDiv;
        if (isUnsigned && op == llvm::Instruction::AShr) op = llvm::Instruction::LShr;
        Value* bits = extreme ? pick(*extreme, isUnsigned, x->bits, y->bits)
                              : b_.CreateBinOp(op, x->bits, y->bits);
        Value* wide = b_.CreateIntCast(bits, instruction.getType(), !fitsUnsigned(range));
        instruction.replaceAllUsesWith(wide);
        known_.try_emplace(wide, Narrow{range, bits});
    }

    Value* pick(const llvm::MinMaxIntrinsic& extreme, bool isUnsigned, Value* x, Value* y) {
        namespace Intrinsic = llvm::Intrinsic;
        const Intrinsic::ID given = extreme.getIntrinsicID();
        const bool isLeast = given == Intrinsic::smin || given == Intrinsic::umin;
        return b_.CreateBinaryIntrinsic(!isUnsigned ? given
                                        : isLeast   ? Intrinsic::umin
                                                    : Intrinsic::umax,
                                        x, y);
    }

    llvm::IRBuilder<> b_;
    llvm::DenseMap<Value*, Narrow> known_;
};

template <unsigned narrowBits> void narrowTo(llvm::Function& function) {
    Narrower<narrowBits> narrower(function.getContext());
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function))
        for (llvm::Instruction& instruction : *block) narrower.visit(instruction);
}

} // namespace

void narrowIntegers(llvm::Function& function) {
    narrowTo<16>(function);
    narrowTo<8>(function);
}

} // namespace brook::cpu
