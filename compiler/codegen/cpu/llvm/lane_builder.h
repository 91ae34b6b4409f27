// LLVM's builder, with what code for several lanes at once needs. A value is either a scalar, which
// all lanes share, or a vector.
#pragma once

#include "codegen/cpu/lane_count.h"
#include "codegen/cpu/llvm/outliner.h"
#include "ir/scalar.h"

#include <llvm/IR/IRBuilder.h>

#include <functional>

namespace brook::cpu {

using LlvmValues = std::vector<llvm::Value*>;

class LaneBuilder : public llvm::IRBuilder<> {
public:
    LaneBuilder(llvm::Function& function, const Isa& isa, Lanes lanes);

    const Isa& isa() const { return isa_; }
    int lanes() const { return lanes_; }
    static bool isVector(const llvm::Value* value) { return value->getType()->isVectorTy(); }

    llvm::Type* scalarType(ir::Scalar type);
    /// Without mask registers, bools are kept as several equal bits, the form that comparisons
    /// give.
    llvm::Type* vectorType(ir::Scalar type);
    llvm::Type* vectorOf(llvm::Type* scalar) const;
    llvm::Constant* constant(ir::Constant value);
    /// 0, 1, 2 and so on.
    llvm::Value* laneNumbers();
    /// Copies a scalar to every lane. A vector stays as it is.
    llvm::Value* broadcast(llvm::Value* value);
    /// Each lane's scalar.
    LlvmValues lanesOf(llvm::Value* value);
    /// Gives a function that loads one lane's scalar where it is called. With `lanesOf`, LLVM takes
    /// them all out at once, and spills most.
    std::function<llvm::Value*(int lane)> laneLoader(llvm::Value* value);
    llvm::Value* concatenate(const LlvmValues& vectors);

    // Between the form in which bools are kept and LLVM's i1. Both leave a scalar as it is.
    llvm::Value* toBits(llvm::Value* truth);
    llvm::Value* fromBits(llvm::Value* bits);
    /// An integer with a bit for each lane.
    llvm::Value* packed(llvm::Value* mask);
    llvm::Value* any(llvm::Value* mask) { return CreateIsNotNull(packed(mask)); }
    llvm::Value* all(llvm::Value* mask) { return CreateIsNull(CreateNot(packed(mask))); }
    llvm::Value* blend(llvm::Value* mask, llvm::Value* whenSet, llvm::Value* whenClear);

    /// Lets a load move past stores. Gives the load.
    llvm::Value* markInvariant(llvm::Value* load);

    llvm::BasicBlock* newBlock();
    /// Allocates in the function's stack frame.
    llvm::AllocaInst* allocate(llvm::Type* type, uint64_t count = 1);
    /// Builds an if, and joins the values of its two arms.
    LlvmValues either(llvm::Value* condition, const std::function<LlvmValues()>& whenTrue,
                      const std::function<LlvmValues()>& whenFalse,
                      llvm::MDNode* weights = nullptr);
    /// The same, if the first arm is much the likelier.
    LlvmValues usually(llvm::Value* condition, const std::function<LlvmValues()>& likely,
                       const std::function<LlvmValues()>& otherwise);
    /// The slow, short way: a loop over the active lanes, in which `body` works on scalars.
    LlvmValues laneByLane(llvm::Value* mask, const LlvmValues& operands,
                          const std::function<LlvmValues(const LlvmValues&)>& body);

    /// Calls a function without effects, whose result has the type of its first operand. The first
    /// call in a module with this name and type builds it.
    llvm::Value*
    callShared(std::string_view name, const LlvmValues& operands,
               const std::function<llvm::Value*(LaneBuilder&, const LlvmValues&)>& body);

    /// Until this is called, `region` marks nothing.
    void keepRegions() { keepsRegions_ = true; }
    bool keepsRegions() const { return keepsRegions_; }
    /// Marks what `body` builds as a region for the outliner, and gives its values.
    LlvmValues region(Region::Kind kind, const std::function<LlvmValues()>& body);
    LlvmValues shareable(const std::function<LlvmValues()>& body) {
        return region(Region::Kind::Shareable, body);
    }
    const std::vector<Region>& regions() const { return regions_; }

private:
    LlvmValues loopOverLanes(llvm::Value* mask, const LlvmValues& operands,
                             const std::function<LlvmValues(const LlvmValues&)>& body);

    bool keepsRegions_ = false;
    std::vector<Region> regions_;
    llvm::Function& function_;
    const Isa& isa_;
    int lanes_;
    int boolBits_;
};

} // namespace brook::cpu
