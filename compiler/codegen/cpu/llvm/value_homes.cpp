#include "codegen/cpu/llvm/value_homes.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include <algorithm>

namespace brook::cpu {
namespace {

/// Far more than there are registers, so most of them would be spilled anyway.
constexpr size_t mostPassedByValue = 128;

class Homes {
public:
    Homes(llvm::Function& function, const std::vector<Region>& regions) : function_(function) {
        for (const Region& region : regions)
            if (region.kind == Region::Kind::Segment)
                for (const llvm::BasicBlock& block : region.blocks())
                    segments_.try_emplace(&block, &region);
    }

    void promoteVariables() {
        Slots local;
        Slots crossing;
        for (llvm::Instruction& instruction : function_.getEntryBlock())
            if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
                slot && isVariable(*slot))
                (isUsedInOneSegment(*slot) ? local : crossing).push_back(slot);
        // LLVM's mem2reg visits all the blocks below each variable, which suits only a few.
        for (llvm::AllocaInst* variable : local) promoteByItsUses(*variable);
        if (crossing.size() > mostPassedByValue) {
            llvm::append_range(kept_, crossing);
            return;
        }
        llvm::DominatorTree dominators(function_);
        llvm::PromoteMemToReg(crossing, dominators);
    }

    void removeDeadValues() {
        for (llvm::BasicBlock& block : llvm::reverse(function_))
            for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(block)))
                if (llvm::isInstructionTriviallyDead(&instruction)) instruction.eraseFromParent();
    }

    void demoteCrossingValues() {
        std::vector<llvm::Instruction*> crossing;
        for (llvm::BasicBlock& block : function_)
            for (llvm::Instruction& value : block)
                if (value.getType()->isVectorTy() &&
                    llvm::any_of(value.users(), [&](const llvm::User* user) {
                        return segmentOf(user) != segmentOf(&value);
                    }))
                    crossing.push_back(&value);
        if (crossing.size() <= mostPassedByValue) return;
        for (llvm::Instruction* value : crossing) {
            kept_.push_back(llvm::DemoteRegToStack(*value));
            // LLVM's scheduler leaves a volatile store in place, and does not compare it with every
            // other access in its block.
            for (llvm::User* user : kept_.back()->users())
                if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) store->setVolatile(true);
        }
    }

    const Slots& kept() const { return kept_; }

private:
    static const llvm::BasicBlock* blockOf(const llvm::User* user) {
        return llvm::cast<llvm::Instruction>(user)->getParent();
    }

    const Region* segmentOf(const llvm::User* user) const {
        return segments_.lookup(blockOf(user));
    }

    static bool isVariable(const llvm::AllocaInst& slot) {
        return !slot.use_empty() && llvm::isAllocaPromotable(&slot) &&
               llvm::all_of(slot.users(), [](const llvm::User* user) {
                   return llvm::isa<llvm::LoadInst, llvm::StoreInst>(user);
               });
    }

    /// The store that clears it in the entry block does not count.
    bool isUsedInOneSegment(const llvm::AllocaInst& slot) const {
        llvm::SmallPtrSet<const Region*, 2> segments;
        for (const llvm::User* user : slot.users())
            if (!blockOf(user)->isEntryBlock()) segments.insert(segmentOf(user));
        return segments.size() <= 1;
    }

    static void promoteByItsUses(llvm::AllocaInst& variable) {
        llvm::SmallVector<llvm::Instruction*> accesses;
        for (llvm::User* user : variable.users())
            accesses.push_back(llvm::cast<llvm::Instruction>(user));
        llvm::SSAUpdater updater;
        llvm::LoadAndStorePromoter(accesses, updater).run(accesses);
        variable.eraseFromParent();
    }

    llvm::Function& function_;
    Slots kept_;
    llvm::DenseMap<const llvm::BasicBlock*, const Region*> segments_; ///< The innermost.
};

} // namespace

Slots chooseHomesOfValues(llvm::Function& function, const std::vector<Region>& regions) {
    Homes homes(function, regions);
    homes.promoteVariables();
    homes.removeDeadValues();
    homes.demoteCrossingValues();
    return homes.kept();
}

void mergeSlots(llvm::Function& function, const Slots& slots) {
    if (slots.empty()) return;
    std::vector<llvm::Type*> types;
    types.reserve(slots.size());
    for (const llvm::AllocaInst* slot : slots) types.push_back(slot->getAllocatedType());
    llvm::Type* all = llvm::StructType::get(function.getContext(), types);
    llvm::IRBuilder<> b(&function.getEntryBlock().front());
    llvm::Value* frame = b.CreateAlloca(all);
    for (const auto [index, slot] : llvm::enumerate(slots)) {
        for (llvm::Use& use : llvm::make_early_inc_range(slot->uses())) {
            b.SetInsertPoint(llvm::cast<llvm::Instruction>(use.getUser()));
            use.set(b.CreateStructGEP(all, frame, index));
        }
        slot->eraseFromParent();
    }
}

} // namespace brook::cpu
