#include "codegen/cpu/llvm/lane_builder.h"

#include "support/text.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <llvm/Analysis/VectorUtils.h>
#include <numeric>

namespace brook::cpu {

using llvm::Value;

LaneBuilder::LaneBuilder(llvm::Function& function, const Isa& isa, Lanes lanes)
    : IRBuilder(function.getContext()), function_(function), isa_(isa), lanes_(lanes.count),
      boolBits_(lanes.boolBits) {
    SetInsertPoint(newBlock());
}

llvm::Type* LaneBuilder::scalarType(ir::Scalar type) {
    if (type == ir::Scalar::Bool) return getInt1Ty();
    if (ir::isFloat(type)) return type == ir::Scalar::F64 ? getDoubleTy() : getFloatTy();
    return getIntNTy(ir::bitsOf(type));
}

llvm::Type* LaneBuilder::vectorOf(llvm::Type* scalar) const {
    return llvm::FixedVectorType::get(scalar, lanes_);
}

llvm::Type* LaneBuilder::vectorType(ir::Scalar type) {
    const bool isWideBool = type == ir::Scalar::Bool && !isa_.hasMaskRegisters();
    return vectorOf(isWideBool ? getIntNTy(boolBits_) : scalarType(type));
}

llvm::Constant* LaneBuilder::constant(ir::Constant value) {
    llvm::Type* type = scalarType(value.type);
    const llvm::APInt bits = llvm::APInt(64, value.bits).trunc(type->getScalarSizeInBits());
    return llvm::ConstantExpr::getBitCast(getInt(bits), type);
}

Value* LaneBuilder::laneNumbers() {
    std::vector<uint32_t> numbers(lanes_);
    std::iota(numbers.begin(), numbers.end(), 0);
    return llvm::ConstantDataVector::get(getContext(), numbers);
}

Value* LaneBuilder::broadcast(Value* value) {
    if (isVector(value)) return value;
    if (value->getType()->isIntegerTy(1) && !isa_.hasMaskRegisters())
        value = CreateSExt(value, getIntNTy(boolBits_));
    return CreateVectorSplat(lanes_, value);
}

// Reading them back from memory takes fewer instructions than extracting them.
LlvmValues LaneBuilder::lanesOf(Value* value) {
    LlvmValues all(lanes_, value);
    if (!isVector(value)) return all;
    llvm::AllocaInst* slot = allocate(value->getType());
    llvm::Type* scalar = value->getType()->getScalarType();
    CreateLifetimeStart(slot);
    CreateStore(value, slot, true);
    for (int lane = 0; lane < lanes_; ++lane)
        all[lane] = CreateLoad(scalar, CreateConstGEP1_64(scalar, slot, lane));
    CreateLifetimeEnd(slot);
    return all;
}

std::function<llvm::Value*(int)> LaneBuilder::laneLoader(llvm::Value* value) {
    if (!isVector(value) || llvm::getSplatValue(value))
        return [same = isVector(value) ? llvm::getSplatValue(value) : value](int) { return same; };
    llvm::Type* scalar = value->getType()->getScalarType();
    llvm::Value* slots = allocate(value->getType());
    // Intel's processors make a load wait for a 64-byte store if it reads the upper half.
    const auto bytes = GetInsertBlock()->getDataLayout().getTypeStoreSize(scalar);
    const int piece = std::min(static_cast<int>(32 / bytes), lanes_);
    for (int first = 0; first < lanes_; first += piece)
        CreateStore(CreateShuffleVector(value, llvm::createSequentialMask(first, piece, 0)),
                    CreateConstGEP1_64(scalar, slots, first), /*isVolatile=*/true);
    return [=, this](int lane) -> llvm::Value* {
        return CreateLoad(scalar, CreateConstGEP1_64(scalar, slots, lane), /*isVolatile=*/true);
    };
}

Value* LaneBuilder::concatenate(const LlvmValues& vectors) {
    return vectors.size() == 1 ? vectors[0] : llvm::concatenateVectors(*this, vectors);
}

Value* LaneBuilder::toBits(Value* truth) {
    return truth->getType()->isIntOrIntVectorTy(1) ? truth : CreateIsNeg(truth);
}

Value* LaneBuilder::fromBits(Value* bits) {
    return isVector(bits) ? CreateSExt(bits, vectorType(ir::Scalar::Bool)) : bits;
}

Value* LaneBuilder::packed(Value* mask) { return CreateBitCast(toBits(mask), getIntNTy(lanes_)); }

Value* LaneBuilder::blend(Value* mask, Value* whenSet, Value* whenClear) {
    return CreateSelect(toBits(mask), broadcast(whenSet), broadcast(whenClear));
}

Value* LaneBuilder::markInvariant(Value* load) {
    llvm::cast<llvm::LoadInst>(load)->setMetadata(llvm::LLVMContext::MD_invariant_load,
                                                  llvm::MDNode::get(getContext(), {}));
    return load;
}

llvm::BasicBlock* LaneBuilder::newBlock() {
    return llvm::BasicBlock::Create(getContext(), "", &function_);
}

llvm::AllocaInst* LaneBuilder::allocate(llvm::Type* type, uint64_t count) {
    llvm::BasicBlock& entry = function_.getEntryBlock();
    return IRBuilder<>(&entry, entry.begin())
        .CreateAlloca(count == 1 ? type : llvm::ArrayType::get(type, count));
}

LlvmValues LaneBuilder::usually(Value* condition, const std::function<LlvmValues()>& likely,
                                const std::function<LlvmValues()>& otherwise) {
    if (condition == getTrue()) return likely();
    return either(
        condition, likely, [&] { return shareable(otherwise); },
        llvm::MDBuilder(getContext()).createLikelyBranchWeights());
}

LlvmValues LaneBuilder::either(Value* condition, const std::function<LlvmValues()>& whenTrue,
                               const std::function<LlvmValues()>& whenFalse,
                               llvm::MDNode* weights) {
    std::array blocks{newBlock(), newBlock()};
    llvm::BasicBlock* join = newBlock();
    CreateCondBr(condition, blocks[0], blocks[1], weights);
    std::array<LlvmValues, 2> values;
    for (size_t arm = 0; arm < 2; ++arm) {
        SetInsertPoint(blocks[arm]);
        values[arm] = arm == 0 ? whenTrue() : whenFalse();
        blocks[arm] = GetInsertBlock();
        CreateBr(join);
    }
    SetInsertPoint(join);
    LlvmValues joined;
    for (size_t index = 0; index < values[0].size(); ++index) {
        llvm::PHINode* phi = CreatePHI(values[0][index]->getType(), 2);
        for (size_t arm = 0; arm < 2; ++arm) phi->addIncoming(values[arm][index], blocks[arm]);
        joined.push_back(phi);
    }
    return joined;
}

Value* LaneBuilder::callShared(std::string_view name, const LlvmValues& operands,
                               const std::function<Value*(LaneBuilder&, const LlvmValues&)>& body) {
    llvm::Module& module = *function_.getParent();
    llvm::Type* type = operands[0]->getType();
    // The first entry point's name keeps it apart from the copies in other objects.
    const std::string symbol =
        concat(name, '_', isVector(operands[0]) ? lanes_ : 1, 'x', type->getScalarSizeInBits(),
               "_beside_", module.begin()->getName().str());
    llvm::Function* callee = module.getFunction(symbol);
    if (!callee) {
        callee = llvm::Function::Create(
            llvm::FunctionType::get(type, std::vector(operands.size(), type), false),
            llvm::GlobalValue::InternalLinkage, symbol, module);
        callee->addFnAttrs({getContext(), function_.getAttributes().getFnAttrs()});
        callee->setDoesNotAccessMemory();
        callee->setWillReturn();
        callee->setSpeculatable();
        LaneBuilder inner(*callee, isa_, {lanes_, static_cast<int>(type->getScalarSizeInBits())});
        LlvmValues parameters;
        for (llvm::Argument& parameter : callee->args()) parameters.push_back(&parameter);
        inner.CreateRet(body(inner, parameters));
    }
    return CreateCall(callee, operands);
}

LlvmValues LaneBuilder::region(Region::Kind kind, const std::function<LlvmValues()>& body) {
    if (!keepsRegions_) return body();
    const auto startBlock = [&] {
        llvm::BasicBlock* block = newBlock();
        CreateBr(block);
        SetInsertPoint(block);
        return block;
    };
    llvm::BasicBlock* first = startBlock();
    LlvmValues values = body();
    regions_.push_back({kind, first, startBlock()});
    return values;
}

LlvmValues LaneBuilder::laneByLane(Value* mask, const LlvmValues& operands,
                                   const std::function<LlvmValues(const LlvmValues&)>& body) {
    return shareable([&] { return loopOverLanes(mask, operands, body); });
}

LlvmValues LaneBuilder::loopOverLanes(Value* mask, const LlvmValues& operands,
                                      const std::function<LlvmValues(const LlvmValues&)>& body) {
    // Lifetime markers let all such loops share their stack slots.
    std::vector<llvm::AllocaInst*> slots;
    const auto spill = [&](Value* vector) {
        slots.push_back(allocate(vector->getType()));
        CreateLifetimeStart(slots.back());
        CreateStore(vector, slots.back());
        return slots.back();
    };
    for (Value* operand : operands)
        if (isVector(operand)) spill(operand);
    const size_t operandSlots = slots.size();
    Value* active = packed(mask);
    llvm::BasicBlock* before = GetInsertBlock();
    llvm::BasicBlock* head = newBlock();
    llvm::BasicBlock* each = newBlock();
    llvm::BasicBlock* after = newBlock();
    llvm::Instruction* entering = CreateBr(head);

    SetInsertPoint(head);
    llvm::PHINode* left = CreatePHI(active->getType(), 2);
    left->addIncoming(active, before);
    CreateCondBr(CreateIsNull(left), after, each);

    SetInsertPoint(each);
    Value* lane =
        CreateZExt(CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, getTrue()), getInt64Ty());
    LlvmValues scalars = operands;
    size_t next = 0;
    for (Value*& scalar : scalars)
        if (llvm::Type* type = scalar->getType()->getScalarType(); isVector(scalar))
            scalar = CreateLoad(type, CreateGEP(type, slots[next++], lane));
    for (Value* result : body(scalars)) {
        const InsertPoint here = saveIP();
        SetInsertPoint(entering);
        Value* slot = spill(llvm::Constant::getNullValue(vectorOf(result->getType())));
        restoreIP(here);
        CreateStore(result, CreateGEP(result->getType(), slot, lane));
    }
    left->addIncoming(CreateAnd(left, CreateSub(left, getIntN(lanes_, 1))), GetInsertBlock());
    CreateBr(head);

    SetInsertPoint(after);
    LlvmValues results;
    for (llvm::AllocaInst* slot : llvm::drop_begin(slots, operandSlots))
        results.push_back(CreateLoad(slot->getAllocatedType(), slot));
    for (llvm::AllocaInst* slot : slots) CreateLifetimeEnd(slot);
    return results;
}

} // namespace brook::cpu
