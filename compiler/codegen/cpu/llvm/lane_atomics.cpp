#include "codegen/cpu/llvm/lane_atomics.h"

#include "ir/fold.h"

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

llvm::Value* joined(LaneBuilder& b, Join join, bool isSigned, llvm::Value* old,
                    llvm::Value* given) {
    return llvm::buildAtomicRMWValue(operationOf(join, isSigned, given), b, old, given);
}

constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;

bool keepsExtreme(Join join) { return join == Join::Min || join == Join::Max; }

/// Most updates of a minimum or a maximum change nothing, and a load leaves the line clean and in
/// other cores' caches. `change` is given what the load saw. Both give the old value.
llvm::Value* ifItChanges(LaneBuilder& b, llvm::Value* address, Join join, bool isSigned,
                         llvm::Value* given, bool isPrivate,
                         const std::function<llvm::Value*(llvm::Value*)>& change) {
    llvm::LoadInst* seen = b.CreateLoad(given->getType(), address);
    if (!isPrivate) seen->setAtomic(relaxed);
    const auto atMost = isSigned ? llvm::CmpInst::ICMP_SLE : llvm::CmpInst::ICMP_ULE;
    return b.usually(
        join == Join::Min ? b.CreateICmp(atMost, seen, given) : b.CreateICmp(atMost, given, seen),
        [&] { return LlvmValues{seen}; }, [&] { return LlvmValues{change(seen)}; })[0];
}

/// `seen` is what `ifItChanges` saw.
llvm::Value* changeExtreme(LaneBuilder& b, llvm::Value* address, Join join, bool isSigned,
                           llvm::Value* given, bool isPrivate, llvm::Value* seen) {
    if (!isPrivate)
        return b.CreateAtomicRMW(operationOf(join, isSigned, given), address, given, {}, relaxed);
    b.CreateStore(given, address);
    return seen;
}

llvm::Value* updateScalar(LaneBuilder& b, llvm::Value* address, Join join, bool isSigned,
                          llvm::ArrayRef<llvm::Value*> values, bool isPrivate) {
    const bool compares = join == Join::ReplaceIfEqual;
    if (keepsExtreme(join))
        return ifItChanges(
            b, address, join, isSigned, values[0], isPrivate, [&](llvm::Value* seen) {
                return changeExtreme(b, address, join, isSigned, values[0], isPrivate, seen);
            });
    if (isPrivate) {
        llvm::Value* old = b.CreateLoad(values[0]->getType(), address);
        b.CreateStore(compares ? b.CreateSelect(b.CreateICmpEQ(old, values[0]), values[1], old)
                               : joined(b, join, isSigned, old, values[0]),
                      address);
        return old;
    }
    if (!compares)
        return b.CreateAtomicRMW(operationOf(join, isSigned, values[0]), address, values[0], {},
                                 relaxed);
    return b.CreateExtractValue(
        b.CreateAtomicCmpXchg(address, values[0], values[1], {}, relaxed, relaxed), 0);
}

class Update {
public:
    Update(LaneBuilder& builder, const Access& access, const Atomic& atomic, LlvmValues values,
           llvm::Value* mask)
        : b_(builder), access_(access), atomic_(atomic), values_(std::move(values)), mask_(mask) {}

    LlvmValues run() {
        if (mask_ && isUniform(access_) && !atomic_.isResultUsed && !replaces(atomic_.join) &&
            isInteger(atomic_.type)) {
            values_[0] = totalOfLanes();
            mask_ = nullptr;
        }
        if (!mask_ && !access_.isPadded && keepsExtreme(atomic_.join)) return oneExtreme();
        return b_.usually(
            access_.isPadded ? b_.getTrue() : access_.isExclusive, [&] { return withoutLocks(); },
            [&] { return activeLanes(false); });
    }

private:
    LlvmValues results(llvm::Value* old) const {
        return atomic_.isResultUsed ? LlvmValues{old} : LlvmValues{};
    }

    /// What the active lanes give together, so that one update does for all. Some lane is active.
    llvm::Value* totalOfLanes() {
        llvm::Value* given = values_[0];
        const Join join = atomic_.join;
        if (!LaneBuilder::isVector(given) && join == Join::Add) {
            llvm::Value* count = b_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, b_.packed(mask_));
            return b_.CreateMul(given, b_.CreateZExtOrTrunc(count, given->getType()));
        }
        if (!LaneBuilder::isVector(given) && join != Join::Xor) return given;
        llvm::Value* all =
            b_.blend(mask_, given, b_.constant(ir::identityOf(opOf(join), atomic_.type)));
        switch (join) {
        case Join::Add: return b_.CreateAddReduce(all);
        case Join::Min: return b_.CreateIntMinReduce(all, isSigned(atomic_.type));
        case Join::Max: return b_.CreateIntMaxReduce(all, isSigned(atomic_.type));
        case Join::And: return b_.CreateAndReduce(all);
        case Join::Or: return b_.CreateOrReduce(all);
        default: return b_.CreateXorReduce(all);
        }
    }

    /// Only an update that changes something needs to ask whether it must lock.
    LlvmValues oneExtreme() {
        llvm::Value* address = fieldAddress(b_, access_, access_.x.value, 0);
        const bool hasSign = isSigned(atomic_.type);
        const auto change = [&](llvm::Value* seen) {
            const auto as = [&](bool isPrivate) {
                return LlvmValues{
                    changeExtreme(b_, address, atomic_.join, hasSign, values_[0], isPrivate, seen)};
            };
            return b_.either(
                access_.isExclusive, [&] { return as(true); }, [&] { return as(false); })[0];
        };
        return results(ifItChanges(b_, address, atomic_.join, hasSign, values_[0], false, change));
    }

    /// The last of the scalars is the address.
    LlvmValues oneLane(const LlvmValues& scalars, bool isPrivate) {
        return results(updateScalar(b_, scalars.back(), atomic_.join, isSigned(atomic_.type),
                                    scalars, isPrivate));
    }

    LlvmValues activeLanes(bool isPrivate) {
        LlvmValues operands = values_;
        operands.push_back(fieldAddress(b_, access_, access_.x.value, 0));
        const auto each = [&](const LlvmValues& scalars) { return oneLane(scalars, isPrivate); };
        return mask_ ? b_.laneByLane(mask_, operands, each) : each(operands);
    }

    LlvmValues withoutLocks() {
        const auto inLoop = [&] { return activeLanes(true); };
        if (!mask_ || replaces(atomic_.join) || isUniform(access_)) return inLoop();
        if (access_.x.progression && access_.x.progression->step == 1 &&
            access_.stride == bytesOf(access_) && hasMaskedMoves(b_, access_))
            return sideBySide(*access_.x.progression);
        if (atomic_.isResultUsed || b_.keepsRegions()) return inLoop();
        return b_.usually(b_.all(mask_), [&] { return allLanes(); }, inLoop);
    }

    LlvmValues allLanes() {
        const bool isInOneRow = !LaneBuilder::isVector(access_.row);
        const auto given = b_.laneLoader(values_[0]);
        const auto places = b_.laneLoader(
            isInOneRow ? access_.x.value : fieldAddress(b_, access_, access_.x.value, 0));
        for (int lane = 0; lane < b_.lanes(); ++lane) {
            llvm::Value* place = places(lane);
            oneLane({given(lane), isInOneRow ? fieldAddress(b_, access_, place, 0) : place}, true);
        }
        return {};
    }

    /// Lanes that lie side by side in one row cannot collide.
    LlvmValues sideBySide(const Progression& x) {
        Access first = access_;
        llvm::Value* isRun = x.guard;
        if (LaneBuilder::isVector(access_.row)) {
            first.row = b_.CreateExtractElement(access_.row, uint64_t{0});
            llvm::Value* differs =
                b_.fromBits(b_.CreateICmpNE(access_.row, b_.broadcast(first.row)));
            isRun = b_.CreateAnd(b_.CreateNot(b_.any(b_.CreateAnd(differs, mask_))), isRun);
        }
        llvm::Value* start = fieldAddress(b_, first, x.first, 0);
        llvm::Value* given = b_.broadcast(values_[0]);
        // LLVM makes plain moves of those whose mask is full.
        const auto under = [&](llvm::Value* bits) {
            llvm::Value* old =
                b_.CreateMaskedLoad(given->getType(), start, alignmentOf(access_), bits,
                                    llvm::Constant::getNullValue(given->getType()));
            b_.CreateMaskedStore(joined(b_, atomic_.join, isSigned(atomic_.type), old, given),
                                 start, alignmentOf(access_), bits);
            return results(old);
        };
        const auto atOnce = [&] {
            return b_.usually(
                b_.all(mask_),
                [&] { return under(llvm::Constant::getAllOnesValue(b_.vectorOf(b_.getInt1Ty()))); },
                [&] { return under(b_.toBits(mask_)); });
        };
        return b_.usually(isRun, atOnce, [&] { return activeLanes(true); });
    }

    LaneBuilder& b_;
    const Access& access_;
    Atomic atomic_;
    LlvmValues values_;
    llvm::Value* mask_;
};

} // namespace

llvm::Value* update(LaneBuilder& b, const Access& access, const Atomic& atomic, LlvmValues values,
                    llvm::Value* mask) {
    const auto like = [&](const llvm::Value* model, llvm::Type* scalar) {
        return LaneBuilder::isVector(model) ? b.vectorOf(scalar) : scalar;
    };
    // Only a sum needs floats. The rest compare or move bits.
    if (atomic.join != Join::Add)
        for (llvm::Value*& value : values)
            value = b.CreateBitCast(value, like(value, b.getIntNTy(ir::bitsOf(atomic.type))));
    const LlvmValues old = Update(b, access, atomic, std::move(values), mask).run();
    return old.empty() ? nullptr : b.CreateBitCast(old[0], like(old[0], access.scalar));
}

} // namespace brook::cpu
