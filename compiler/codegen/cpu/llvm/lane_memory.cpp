#include "codegen/cpu/llvm/lane_memory.h"

#include "codegen/cpu/llvm/lane_records.h"
#include "codegen/cpu/llvm/lane_windows.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Support/KnownBits.h>

#include <numeric>

namespace brook::cpu {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

constexpr int lineBytes = 64;

LlvmValues loadScalars(LaneBuilder& b, const Access& access, Value* first) {
    LlvmValues values;
    for (int field = 0; field < access.count; ++field)
        values.push_back(
            b.CreateLoad(access.scalar, b.CreateConstGEP1_64(access.scalar, first, field)));
    return values;
}

void storeScalars(LaneBuilder& b, const Access& access, Value* first,
                  llvm::ArrayRef<Value*> values) {
    for (int field = 0; field < access.count; ++field)
        b.CreateStore(values[field], b.CreateConstGEP1_64(access.scalar, first, field));
}

/// Stores values that lie one after another. A line that bypasses the caches is not read first.
void storeRun(LaneBuilder& b, const Access& access, Value* first, llvm::ArrayRef<Value*> values) {
    const auto store = [&](llvm::Align alignment, bool bypasses) {
        for (const auto [index, value] : llvm::enumerate(values)) {
            llvm::StoreInst* made = b.CreateAlignedStore(
                value, b.CreateConstGEP1_64(value->getType(), first, index), alignment);
            if (bypasses)
                made->setMetadata(llvm::LLVMContext::MD_nontemporal,
                                  llvm::MDNode::get(b.getContext(),
                                                    llvm::ConstantAsMetadata::get(b.getInt32(1))));
        }
        return LlvmValues{};
    };
    const auto plainly = [&] { return store(alignmentOf(access), false); };
    const uint64_t bytes = values[0]->getType()->getPrimitiveSizeInBits() / 8;
    const uint64_t alignment = std::gcd(bytes, b.isa().registerBits / 8);
    if (!access.bypassesCaches || bytes * values.size() < lineBytes / 2 || bytes < 4) {
        plainly();
        return;
    }
    Value* isAligned =
        b.CreateIsNull(b.CreateAnd(b.CreatePtrToInt(first, b.getInt64Ty()), alignment - 1));
    b.usually(
        b.CreateAnd(access.bypassesCaches, isAligned),
        [&] { return store(llvm::Align(alignment), true); }, plainly);
}

void prefetch(LaneBuilder& b, Value* address) {
    b.CreateIntrinsic(Intrinsic::prefetch, {b.getPtrTy()},
                      {address, b.getInt32(0), b.getInt32(3), b.getInt32(1)});
}

/// Lanes that walk short stretches of one array load out of order, which hides their pattern from
/// the hardware prefetcher. Later vectors' stretches are likely to follow this one's.
void prefetchLaterVector(LaneBuilder& b, const LlvmValues& addresses) {
    constexpr int64_t farthest = 16 << 10;
    Value* span = b.CreatePtrDiff(b.getInt8Ty(), addresses.back(), addresses.front());
    Value* distance = b.CreateSelect(b.CreateICmpULE(span, b.getInt64(farthest)),
                                     b.CreateShl(span, 1), b.getInt64(0));
    for (Value* address : addresses) prefetch(b, b.CreatePtrAdd(address, distance));
}

/// Idle lanes take the address of an active one, unless their own is valid.
LlvmValues validAddresses(LaneBuilder& b, const Access& access, Value* mask) {
    if (access.isInBounds) return addressesOfLanes(b, access);
    Value* all = fieldAddress(b, access, access.x.value, 0);
    const auto repaired = [&] {
        Value* active = b.CreateBinaryIntrinsic(Intrinsic::cttz, b.packed(mask), b.getTrue());
        return LlvmValues{b.blend(mask, all, b.CreateExtractElement(all, active))};
    };
    return b.lanesOf(b.usually(b.all(mask), [&] { return LlvmValues{all}; }, repaired)[0]);
}

LlvmValues loadOneByOne(LaneBuilder& b, const Access& access, Value* mask) {
    return b.laneByLane(
        mask, {fieldAddress(b, access, access.x.value, 0)},
        [&](const LlvmValues& address) { return loadScalars(b, access, address[0]); });
}

void storeOneByOne(LaneBuilder& b, const Access& access, LlvmValues values, Value* mask) {
    values.push_back(fieldAddress(b, access, access.x.value, 0));
    b.laneByLane(mask, values, [&](const LlvmValues& scalars) {
        storeScalars(b, access, scalars.back(), scalars);
        return LlvmValues{};
    });
}

/// Most processors without AVX-512 run this faster than their own gather.
Value* loadEachLane(LaneBuilder& b, const Access& access) {
    Value* all = llvm::PoisonValue::get(b.vectorOf(access.scalar));
    const auto indexOf = b.laneLoader(indexInArray(b, access));
    for (int lane = 0; lane < b.lanes(); ++lane) {
        Value* address = addressInArray(b, access, b.CreateZExt(indexOf(lane), b.getInt64Ty()));
        all = b.CreateInsertElement(all, b.CreateLoad(access.scalar, address), lane);
    }
    return all;
}

Value* gatherScalars(LaneBuilder& b, const Access& access, Value* mask, bool isRare) {
    const bool isNative = b.isa().hasAvx2() && bytesOf(access) >= 4;
    if (!isNative && (isRare || !access.isInBounds))
        return loadOneByOne(b, withOwnRow(b, access), mask)[0];
    const auto from = [&](Value* addresses) {
        llvm::Type* type = b.vectorOf(access.scalar);
        return LlvmValues{b.CreateMaskedGather(type, addresses, alignmentOf(access),
                                               isNative ? b.toBits(mask) : nullptr,
                                               llvm::Constant::getNullValue(type))};
    };
    const auto byRows = [&] {
        return from(fieldAddress(b, withOwnRow(b, access), access.x.value, 0));
    };
    if (isRare || !access.array) return byRows()[0];
    if (access.isInBounds && (!isNative || !b.isa().hasMaskRegisters()))
        return b.usually(
            access.array->isSmall, [&] { return LlvmValues{loadEachLane(b, access)}; },
            [&] { return loadOneByOne(b, withOwnRow(b, access), mask); })[0];
    if (!LaneBuilder::isVector(access.row)) return byRows()[0];
    // With ints for addresses, one instruction gathers twice the lanes.
    return b.usually(
        access.array->isSmall,
        [&] { return from(addressInArray(b, access, indexInArray(b, access))); }, byRows)[0];
}

LlvmValues gather(LaneBuilder& b, const Access& access, Value* mask, bool isRare) {
    if (access.count == 1) {
        const auto apart = [&] { return gatherScalars(b, access, mask, isRare); };
        return {access.window == Window::None ? apart() : loadFromWindows(b, access, apart)};
    }
    if (!isRare) {
        const auto loadAll = [&] {
            const LlvmValues addresses = validAddresses(b, access, mask);
            if (access.count * bytesOf(access) > access.stride &&
                !LaneBuilder::isVector(access.row))
                prefetchLaterVector(b, addresses);
            return loadRecords(b, addresses, access.scalar, access.count);
        };
        // In line, one gather's loads overlap the next one's arithmetic. On an AMD EPYC, calls took
        // 20 to 40% longer, which is the price of compile time only for the oldest processors.
        return b.isa().hasAvx2() ? loadAll() : b.shareable(loadAll);
    }
    return loadOneByOne(b, access, mask);
}

bool loadsInHalves(const Access& access) {
    return access.x.halves && !LaneBuilder::isVector(access.row) && access.isInBounds &&
           access.count == 1 && access.stride == bytesOf(access);
}

LlvmValues loadHalves(LaneBuilder& b, const Access& access, const Halves& halves, Value* mask) {
    const int count = b.lanes() / 2;
    const auto from = [&](Value* x) {
        return b.CreateAlignedLoad(llvm::FixedVectorType::get(access.scalar, count),
                                   fieldAddress(b, access, x, 0), alignmentOf(access));
    };
    const auto interleaved = [&] {
        Value* even = from(halves.even);
        return LlvmValues{
            b.CreateShuffleVector(even, from(halves.odd), llvm::createInterleaveMask(count, 2))};
    };
    return b.usually(halves.guard, interleaved, [&] { return gather(b, access, mask, true); });
}

void scatter(LaneBuilder& b, const Access& access, const LlvmValues& values, Value* mask) {
    const auto oneByOne = [&] {
        storeOneByOne(b, access, values, mask);
        return LlvmValues{};
    };
    const auto asRecords = [&] {
        storeRecords(b, addressesOfLanes(b, access), values);
        return LlvmValues{};
    };
    if (access.count > 1 && b.isa().hasAvx2())
        b.usually(b.all(mask), asRecords, oneByOne);
    else if (!b.isa().hasMaskRegisters() || bytesOf(access) < 4 || access.count > 1)
        oneByOne();
    else
        b.CreateMaskedScatter(values[0], b.broadcast(fieldAddress(b, access, access.x.value, 0)),
                              alignmentOf(access), mask);
}

/// An access whose lanes lie at even distances in one row, if its guard holds.
class EvenAccess {
public:
    EvenAccess(LaneBuilder& builder, const Access& access)
        : b_(builder), access_(access), x_(*access.x.progression),
          byteStep_(int64_t{x_.step} * access.stride) {
        // Beyond this, shuffles of a whole stretch cost more than records or a gather.
        const int widestSpacing = access.count > 2 && !b_.isa().hasMaskRegisters() ? 3 : 4;
        const int64_t spacing = std::abs(byteStep_) / bytesOf(access);
        if (byteStep_ % bytesOf(access) == 0 && spacing >= access.count && spacing <= widestSpacing)
            spacing_ = static_cast<int>(spacing);
    }

    static bool appliesTo(const Access& access) {
        return access.x.progression && !LaneBuilder::isVector(access.row);
    }

    LlvmValues load(Value* mask) {
        if (spacing_ == 0 && access_.count == 1) return gather(b_, access_, mask, false);
        const auto all = [&] { return loadAll(); };
        const auto masked = [&] {
            prefetchAhead();
            return loadMasked(b_.toBits(mask));
        };
        const auto rarely = [&] { return gather(b_, access_, mask, true); };
        if (access_.isInBounds && x_.low && x_.step == 1 && canBeMasked())
            return b_.usually(x_.guard, all, [&] { return loadAtEdge(mask); });
        if (access_.isInBounds && x_.period && x_.step == 1 && canBeMasked())
            return b_.usually(x_.guard, all, [&] {
                return b_.usually(x_.wrapsOnce, [&] { return loadAroundPeriod(); }, rarely);
            });
        if (access_.isInBounds || staysInPadding()) return b_.usually(x_.guard, all, rarely);
        if (canBeMasked() && access_.count == 1) return b_.usually(x_.guard, masked, rarely);
        return b_.usually(b_.CreateAnd(b_.all(mask), x_.guard), all, [&] {
            return canBeMasked() ? b_.usually(x_.guard, masked, rarely) : rarely();
        });
    }

    void store(const LlvmValues& values, Value* mask) {
        if (!isDense() && access_.count == 1) return scatter(b_, access_, values, mask);
        const auto oneByOne = [&] {
            storeOneByOne(b_, access_, values, mask);
            return LlvmValues{};
        };
        const auto masked = [&] {
            b_.CreateMaskedStore(interleaved(values), start(), alignmentOf(access_),
                                 ofScalars(b_.toBits(mask)));
            return LlvmValues{};
        };
        const auto blended = [&] { return storeAll({b_.blend(mask, values[0], loadAll()[0])}); };
        if (canBeMasked() && access_.count == 1 && b_.isa().hasMaskRegisters() &&
            !access_.isPadded && !access_.bypassesCaches)
            b_.usually(x_.guard, masked, oneByOne);
        else if (staysInPadding())
            b_.usually(x_.guard, blended, oneByOne);
        else
            b_.usually(
                b_.CreateAnd(b_.all(mask), x_.guard), [&] { return storeAll(values); },
                [&] {
                    return canBeMasked() ? b_.usually(x_.guard, masked, oneByOne) : oneByOne();
                });
    }

private:
    bool isDense() const { return spacing_ == access_.count; }
    bool canBeMasked() const { return isDense() && x_.step > 0 && hasMaskedMoves(b_, access_); }
    bool staysInPadding() const { return access_.isPadded && (x_.step == 1 || x_.step == 2); }

    Value* addressOf(int lane, int64_t scalarsOn = 0) {
        return b_.CreateConstGEP1_64(b_.getInt8Ty(), fieldAddress(b_, access_, x_.first, 0),
                                     lane * byteStep_ + scalarsOn * bytesOf(access_));
    }

    LlvmValues addresses() {
        LlvmValues all;
        for (int lane = 0; lane < b_.lanes(); ++lane) all.push_back(addressOf(lane));
        return all;
    }

    /// The address of the stretch of memory that holds all the lanes.
    Value* start(int64_t scalarsOn = 0) { return addressOf(rankOf(0), scalarsOn); }
    /// A lane's place in the order of addresses.
    int rankOf(int lane) const { return x_.step > 0 ? lane : b_.lanes() - 1 - lane; }

    llvm::Type* stretchType(int lanes) const {
        return llvm::FixedVectorType::get(access_.scalar, lanes * spacing_);
    }

    Value* ofScalars(Value* bits) {
        return b_.CreateShuffleVector(bits, llvm::createReplicatedMask(spacing_, b_.lanes()));
    }

    /// The upper half of the stretch starts early by the gap between two lanes.
    LlvmValues fieldsOf(Value* stretch) {
        LlvmValues fields;
        for (int field = 0; field < access_.count; ++field) {
            std::vector<int> places;
            for (int lane = 0; lane < b_.lanes(); ++lane) {
                const bool isUpper = rankOf(lane) >= b_.lanes() / 2;
                places.push_back(rankOf(lane) * spacing_ + field +
                                 (isUpper ? spacing_ - access_.count : 0));
            }
            fields.push_back(b_.CreateShuffleVector(stretch, places));
        }
        return fields;
    }

    Value* interleaved(const LlvmValues& fields) {
        std::vector<int> places;
        for (int rank = 0; rank < b_.lanes(); ++rank)
            for (int field = 0; field < access_.count; ++field)
                places.push_back(field * b_.lanes() + rankOf(rank));
        return b_.CreateShuffleVector(b_.concatenate(fields), places);
    }

    void prefetchAhead() {
        for (int at = 0; access_.prefetchBytes && at < b_.lanes() * byteStep_; at += lineBytes)
            prefetch(b_, b_.CreatePtrAdd(b_.CreatePtrAdd(start(), access_.prefetchBytes),
                                         b_.getInt64(at)));
    }

    /// Reads nothing past the last lane's scalars.
    LlvmValues loadAll() {
        if (spacing_ == 0) return loadRecords(b_, addresses(), access_.scalar, access_.count);
        const auto part = [&](int lanes, int first) -> Value* {
            return b_.CreateAlignedLoad(stretchType(lanes), start(first), alignmentOf(access_));
        };
        if (isDense()) {
            prefetchAhead();
            return fieldsOf(part(b_.lanes(), 0));
        }
        if (staysInPadding()) return loadPairs();
        if (spacing_ == 3 && access_.count == 1 && x_.step > 0 && bytesOf(access_) < 4 &&
            b_.lanes() * bytesOf(access_) >= 32)
            return {loadEveryThird(b_, start(), access_.scalar)};
        const int half = b_.lanes() / 2;
        return fieldsOf(
            b_.concatenate({part(half, 0), part(half, (half - 1) * spacing_ + access_.count)}));
    }

    /// Loads that line up with the stores before them get their data without a wait.
    LlvmValues loadPairs() {
        const llvm::DataLayout& layout = b_.GetInsertBlock()->getDataLayout();
        const int parity = llvm::computeKnownBits(x_.first, layout).One[0] ? 1 : 0;
        Value* pairs =
            b_.CreateAlignedLoad(stretchType(b_.lanes()), start(-parity), alignmentOf(access_));
        return {b_.CreateShuffleVector(pairs, llvm::createStrideMask(parity, 2, b_.lanes()))};
    }

    LlvmValues loadMasked(Value* bits) {
        llvm::Type* type = stretchType(b_.lanes());
        return fieldsOf(b_.CreateMaskedLoad(type, start(), alignmentOf(access_), ofScalars(bits),
                                            llvm::Constant::getNullValue(type)));
    }

    /// The lanes past the period's end lie one period earlier.
    LlvmValues loadAroundPeriod() {
        llvm::Type* type = stretchType(b_.lanes());
        Value* isBefore = ofScalars(
            b_.CreateICmpSLT(b_.laneNumbers(), b_.broadcast(b_.CreateSub(x_.period, x_.first))));
        Value* before = b_.CreateMaskedLoad(type, start(), alignmentOf(access_), isBefore,
                                            llvm::Constant::getNullValue(type));
        // The prefetcher does not foresee a load at a row's far end, so ask for the next row's.
        prefetch(b_, fieldAddress(b_, access_, b_.CreateAdd(x_.first, x_.period), 0));
        Value* earlier = fieldAddress(b_, access_, b_.CreateSub(x_.first, x_.period), 0);
        return fieldsOf(b_.CreateMaskedLoad(type, earlier, alignmentOf(access_),
                                            b_.CreateNot(isBefore), before));
    }

    /// Lanes that were clamped take the element at their end of the row.
    LlvmValues loadAtEdge(Value* mask) {
        Value* unclamped = b_.CreateAdd(b_.broadcast(x_.first), b_.laneNumbers());
        Value* isLow = b_.fromBits(b_.CreateICmpSLT(unclamped, b_.broadcast(x_.low)));
        Value* isHigh = b_.fromBits(b_.CreateICmpSGT(unclamped, b_.broadcast(x_.high)));
        Value* isClamped = b_.CreateOr(isLow, isHigh);
        const LlvmValues inside = loadMasked(b_.toBits(b_.CreateNot(isClamped)));
        // Only idle lanes pass the end of a short row, or a border that the kernel tests for.
        return b_.either(
            b_.any(b_.CreateAnd(isClamped, mask)),
            [&] { return withEnds(inside, isClamped, isLow); }, [&] { return LlvmValues(inside); });
    }

    LlvmValues withEnds(LlvmValues fields, Value* isClamped, Value* isLow) {
        // Touching the row's far end would put the prefetcher off its stride.
        const auto nearest = [&](Value* x) {
            x = b_.CreateBinaryIntrinsic(Intrinsic::smax, x, x_.low);
            x = b_.CreateBinaryIntrinsic(Intrinsic::smin, x, x_.high);
            return loadScalars(b_, access_, fieldAddress(b_, access_, x, 0));
        };
        Value* reach = b_.getInt32(b_.lanes() - 1);
        const LlvmValues lows = nearest(
            b_.CreateBinaryIntrinsic(Intrinsic::smin, x_.first, b_.CreateAdd(x_.first, reach)));
        const LlvmValues highs =
            nearest(b_.CreateBinaryIntrinsic(Intrinsic::sadd_sat, x_.first, reach));
        for (const auto [field, low, high] : llvm::zip(fields, lows, highs))
            field = b_.blend(isClamped, b_.blend(isLow, low, high), field);
        return fields;
    }

    LlvmValues storeAll(const LlvmValues& values) {
        if (isDense())
            storeRun(b_, access_, start(), {interleaved(values)});
        else
            storeRecords(b_, addresses(), values);
        return {};
    }

    LaneBuilder& b_;
    const Access& access_;
    const Progression& x_;
    int64_t byteStep_;
    int spacing_ = 0; ///< The scalars from one lane to the next, if they are few.
};

} // namespace

LlvmValues load(LaneBuilder& b, const Access& access, Value* mask) {
    if (isUniform(access)) {
        // A subscript in range is not negative, and x86 extends by zeros for free.
        Value* x =
            access.isInBounds ? b.CreateZExt(access.x.value, b.getInt64Ty()) : access.x.value;
        const LlvmValues values = loadScalars(b, access, fieldAddress(b, access, x, 0));
        if (access.isReadOnly)
            for (Value* value : values) b.markInvariant(value);
        return values;
    }
    if (loadsInHalves(access)) return loadHalves(b, access, access.x.halves.value(), mask);
    return EvenAccess::appliesTo(access) ? EvenAccess(b, access).load(mask)
                                         : gather(b, access, mask, false);
}

void store(LaneBuilder& b, const Access& access, LlvmValues values, Value* mask) {
    if (isUniform(access) && std::ranges::none_of(values, LaneBuilder::isVector)) {
        Value* address = fieldAddress(b, access, access.x.value, 0);
        // Scalar code that appends to many lists at once writes at more places than the hardware
        // prefetcher can follow.
        if (access.mayAppend && access.count * bytesOf(access) < lineBytes / 2)
            prefetch(b, b.CreatePtrAdd(address, b.getInt64(lineBytes)));
        storeRun(b, access, address, values);
        return;
    }
    for (Value*& value : values) value = b.broadcast(value);
    if (EvenAccess::appliesTo(access))
        EvenAccess(b, access).store(values, mask);
    else
        scatter(b, access, values, mask);
}

} // namespace brook::cpu
