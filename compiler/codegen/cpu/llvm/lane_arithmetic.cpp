#include "codegen/cpu/llvm/lane_arithmetic.h"

#include "codegen/cpu/llvm/lane_fma.h"
#include "codegen/cpu/llvm/lane_formulas.h"
#include "ir/builtins.h"
#include "support/text.h"

#include <llvm/IR/Module.h>

#include <cmath>

namespace brook::cpu {
namespace {

using ir::Op;
using ir::Scalar;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

Value* like(Value* model, double value) { return llvm::ConstantFP::get(model->getType(), value); }
bool isDouble(const Value* value) { return value->getType()->getScalarType()->isDoubleTy(); }

llvm::Type* typeLike(LaneBuilder& b, const Value* model, llvm::Type* scalar) {
    return LaneBuilder::isVector(model) ? b.vectorOf(scalar) : scalar;
}

Value* callExternal(LaneBuilder& b, const std::string& name, const LlvmValues& operands) {
    llvm::Type* type = operands[0]->getType();
    auto* signature = llvm::FunctionType::get(type, std::vector(operands.size(), type), false);
    llvm::CallInst* call = b.CreateCall(
        b.GetInsertBlock()->getModule()->getOrInsertFunction(name, signature), operands);
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
    call->addFnAttr(llvm::Attribute::NoBuiltin);
    return call;
}

std::string libraryName(std::string_view name, const Value* operand) {
    return concat(name, isDouble(operand) ? "" : "f");
}

Value* callScalarLibrary(LaneBuilder& b, std::string_view name, const LlvmValues& operands,
                         Value* mask) {
    const auto call = [&](const LlvmValues& scalars) {
        return LlvmValues{callExternal(b, libraryName(name, scalars[0]), scalars)};
    };
    return (LaneBuilder::isVector(operands[0]) ? b.laneByLane(mask, operands, call)
                                               : call(operands))[0];
}

Value* absolute(LaneBuilder& b, Value* x) { return b.CreateUnaryIntrinsic(Intrinsic::fabs, x); }

/// Adding 2^23 and taking it away rounds to a whole number, with no instruction beyond SSE2.
Value* roundBySum(LaneBuilder& b, Value* x, bool truncates) {
    Value* big = like(x, isDouble(x) ? 0x1p52 : 0x1p23);
    Value* size = absolute(b, x);
    Value* whole = b.CreateFSub(b.CreateFAdd(size, big), big);
    if (truncates)
        whole =
            b.CreateSelect(b.CreateFCmpOGT(whole, size), b.CreateFSub(whole, like(x, 1)), whole);
    return b.CreateSelect(b.CreateFCmpOLT(size, big), b.CreateCopySign(whole, x), x);
}

Value* rounded(LaneBuilder& b, std::string_view name, Value* x) {
    if (name == "round") {
        const double belowHalf =
            isDouble(x) ? std::nextafter(0.5, 0.0) : std::nextafter(0.5F, 0.0F);
        return rounded(b, "trunc", b.CreateFAdd(x, b.CreateCopySign(like(x, belowHalf), x)));
    }
    if (b.isa().hasAvx2())
        return b.CreateUnaryIntrinsic(name == "floor"  ? Intrinsic::floor
                                      : name == "ceil" ? Intrinsic::ceil
                                      : name == "rint" ? Intrinsic::roundeven
                                                       : Intrinsic::trunc,
                                      x);
    Value* whole = roundBySum(b, x, name != "rint");
    if (name == "trunc" || name == "rint") return whole;
    Value* isPast = name == "floor" ? b.CreateFCmpOGT(whole, x) : b.CreateFCmpOLT(whole, x);
    return b.CreateSelect(isPast, b.CreateFAdd(whole, like(x, name == "floor" ? -1 : 1)), whole);
}

/// Doubles give the remainder of two floats exactly, while the quotient is small.
Value* remainder(LaneBuilder& b, const LlvmValues& operands, Value* mask) {
    const auto byLibrary = [&] { return LlvmValues{callScalarLibrary(b, "fmod", operands, mask)}; };
    if (isDouble(operands[0]) || !LaneBuilder::isVector(operands[0])) return byLibrary()[0];
    const LaneBuilder::FastMathFlagGuard guard(b);
    b.clearFastMathFlags();
    Value* x = b.CreateFPExt(operands[0], b.vectorOf(b.getDoubleTy()));
    Value* y = b.CreateFPExt(operands[1], x->getType());
    Value* quotient = rounded(b, "trunc", b.CreateFDiv(x, y));
    Value* rest = b.CreateFSub(x, b.CreateFMul(quotient, y));
    Value* isHard = b.CreateOr(b.CreateFCmpUGE(absolute(b, quotient), like(x, 0x1p27)),
                               b.CreateFCmpUNO(rest, rest));
    Value* easy = b.CreateCopySign(b.CreateFPTrunc(rest, operands[0]->getType()), operands[0]);
    return b.usually(
        b.CreateNot(b.any(b.CreateAnd(isHard, b.toBits(mask)))), [&] { return LlvmValues{easy}; },
        byLibrary)[0];
}

Value* call(LaneBuilder& b, const ir::Builtin& builtin, const LlvmValues& x, Value* mask) {
    const std::string_view name = builtin.name;
    if (builtin.hasFormula())
        return callFormula(b, ir::formulaOf(name, isDouble(x[0]) ? Scalar::F64 : Scalar::F32), x,
                           mask);
    if (name == "popcount") return b.CreateUnaryIntrinsic(Intrinsic::ctpop, x[0]);
    if (name == "clz") return b.CreateBinaryIntrinsic(Intrinsic::ctlz, x[0], b.getFalse());
    if (name == "fabs") return absolute(b, x[0]);
    if (name == "sqrt") return b.CreateUnaryIntrinsic(Intrinsic::sqrt, x[0]);
    if (name == "fmod") return remainder(b, x, mask);
    if (name != "fma") return rounded(b, name, x[0]);
    if (b.isa().hasAvx2()) return b.CreateIntrinsic(Intrinsic::fma, {x[0]->getType()}, x);
    if (!LaneBuilder::isVector(x[0])) return callScalarLibrary(b, name, x, mask);
    return b.callShared("fma", x, [](LaneBuilder& inner, const LlvmValues& operands) {
        return emulateFma(inner, operands, [&](Value* lanes) {
            return callScalarLibrary(inner, "fma", operands, lanes);
        });
    });
}

Value* convert(LaneBuilder& b, Value* value, Scalar from, Scalar to) {
    if (from == Scalar::Bool) value = b.toBits(value);
    llvm::Type* type = typeLike(b, value, b.scalarType(to));
    return b.CreateCast(llvm::CastInst::getCastOpcode(value, isSigned(from), type, isSigned(to)),
                        value, type);
}

/// x86 has no vector division of integers, but doubles divide those of 32 bits exactly.
Value* divide(LaneBuilder& b, Scalar type, Value* x, Value* y) {
    if (LaneBuilder::isVector(x) && sizeOf(type) == 4 && !llvm::isa<llvm::Constant>(y)) {
        const LaneBuilder::FastMathFlagGuard guard(b);
        b.clearFastMathFlags();
        Value* dividend = convert(b, x, type, Scalar::F64);
        return convert(b, b.CreateFDiv(dividend, convert(b, y, type, Scalar::F64)), Scalar::F64,
                       type);
    }
    return isSigned(type) ? b.CreateSDiv(x, y) : b.CreateUDiv(x, y);
}

Value* floatOperation(LaneBuilder& b, Op op, Value* x, Value* y) {
    switch (op) {
    case Op::Add: return b.CreateFAdd(x, y);
    case Op::Sub: return b.CreateFSub(x, y);
    case Op::Mul: return b.CreateFMul(x, y);
    case Op::Div: return b.CreateFDiv(x, y);
    case Op::Neg: return b.CreateFNeg(x);
    case Op::Eq: return b.fromBits(b.CreateFCmpOEQ(x, y));
    case Op::Ne: return b.fromBits(b.CreateFCmpUNE(x, y));
    case Op::Lt: return b.fromBits(b.CreateFCmpOLT(x, y));
    case Op::Le: return b.fromBits(b.CreateFCmpOLE(x, y));
    default: throw ir::InternalError(concat("no vector form of '", infoOf(op).name, "' on floats"));
    }
}

Value* integerOperation(LaneBuilder& b, Op op, Scalar type, Value* x, Value* y) {
    const bool hasSign = isSigned(type);
    switch (op) {
    case Op::Add: return b.CreateAdd(x, y);
    case Op::Sub: return b.CreateSub(x, y);
    case Op::Mul: return b.CreateMul(x, y);
    case Op::Div: return divide(b, type, x, y);
    case Op::Rem: return b.CreateSub(x, b.CreateMul(divide(b, type, x, y), y));
    case Op::Neg: return b.CreateNeg(x);
    case Op::Min: return b.CreateBinaryIntrinsic(hasSign ? Intrinsic::smin : Intrinsic::umin, x, y);
    case Op::Max: return b.CreateBinaryIntrinsic(hasSign ? Intrinsic::smax : Intrinsic::umax, x, y);
    case Op::And: return b.CreateAnd(x, y);
    case Op::Or: return b.CreateOr(x, y);
    case Op::Xor: return b.CreateXor(x, y);
    case Op::Shl: return b.CreateShl(x, y);
    case Op::Shr: return hasSign ? b.CreateAShr(x, y) : b.CreateLShr(x, y);
    case Op::Eq: return b.fromBits(b.CreateICmpEQ(x, y));
    case Op::Ne: return b.fromBits(b.CreateICmpNE(x, y));
    case Op::Lt: return b.fromBits(hasSign ? b.CreateICmpSLT(x, y) : b.CreateICmpULT(x, y));
    case Op::Le: return b.fromBits(hasSign ? b.CreateICmpSLE(x, y) : b.CreateICmpULE(x, y));
    default:
        throw ir::InternalError(concat("no vector form of '", infoOf(op).name, "' on integers"));
    }
}

} // namespace

Value* translateArithmetic(LaneBuilder& b, const ir::Function& function,
                           const ir::Instruction& instruction, LlvmValues operands, Value* mask) {
    const Op op = instruction.op;
    if (std::ranges::any_of(operands, LaneBuilder::isVector))
        for (Value*& operand : llvm::drop_begin(operands, op == Op::Select ? 1 : 0))
            operand = b.broadcast(operand);
    const Scalar type = function.typeOf(instruction.operands[0]);
    const Scalar result = function.typeOf(instruction.results[0]);
    Value* x = operands[0];
    switch (op) {
    case Op::Select: return b.CreateSelect(b.toBits(x), operands[1], operands[2]);
    case Op::Convert: return convert(b, x, type, result);
    case Op::Bitcast: return b.CreateBitCast(x, typeLike(b, x, b.scalarType(result)));
    case Op::FromHalf:
        return b.CreateFPExt(b.CreateBitCast(x, typeLike(b, x, b.getHalfTy())),
                             typeLike(b, x, b.getFloatTy()));
    case Op::ToHalf:
        return b.CreateBitCast(b.CreateFPTrunc(x, typeLike(b, x, b.getHalfTy())),
                               typeLike(b, x, b.getInt16Ty()));
    case Op::Call: return call(b, ir::builtinAt(instruction.target), operands, mask);
    default:
        return isFloat(type) ? floatOperation(b, op, x, operands.back())
                             : integerOperation(b, op, type, x, operands.back());
    }
}

} // namespace brook::cpu
