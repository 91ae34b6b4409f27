// Where a function's variables live. One that varies has a copy for each lane, side by side.
#pragma once

#include "analysis/divergence.h"
#include "codegen/cpu/llvm/lane_memory.h"

namespace brook::cpu {

using analysis::Divergence;

class LaneVariables {
public:
    LaneVariables(LaneBuilder& builder, const ir::Function& function, const Divergence& divergence);

    /// `index` is used only if the variable is an array.
    llvm::Value* get(int variable, const Operand& index, llvm::Value* mask);
    void set(const ir::Instruction& store, const Operand& index, llvm::Value* value,
             llvm::Value* mask);
    void clear(int variable);
    llvm::Value* update(const ir::Instruction& atomic, const Operand& index, LlvmValues values,
                        llvm::Value* mask);

private:
    llvm::Value* allocate(int variable);
    llvm::Type* scalarTypeOf(int variable);
    llvm::Type* slotTypeOf(int variable);
    bool isSlot(int variable, const Operand& index) const;
    llvm::Value* slotAddress(int variable, const Operand& index);
    Access accessTo(int variable, const Operand& index);

    LaneBuilder& b_;
    const ir::Function& function_;
    const Divergence& divergence_;
    LlvmValues addresses_;
};

} // namespace brook::cpu
