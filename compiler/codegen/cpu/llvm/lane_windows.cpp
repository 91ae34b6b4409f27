#include "codegen/cpu/llvm/lane_windows.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace brook::cpu {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

constexpr int wordBytes = 4;

/// The lanes that fill one register with 32-bit words share a window, which starts at the first or
/// the last of them.
class Windows {
public:
    Windows(LaneBuilder& builder, const Access& access)
        : b_(builder), access_(access), words_(builder.isa().lanesInRegister()),
          wordsOfLane_(std::max(bytesOf(access) / wordBytes, 1)), sharers_(words_ / wordsOfLane_),
          // Beyond these, the shuffles would take as long as a gather.
          widest_(bytesOf(access) >= wordBytes && sharers_ >= 8 ? 4 : 1) {}

    Value* load(const std::function<Value*()>& otherwise) {
        // No window passes the array's end.
        const GatherArray& array = *access_.array;
        Value* lastStart = b_.CreateSub(b_.CreateTrunc(array.last, b_.getInt32Ty()),
                                        b_.getInt32(reachOf(widest_) + 1));
        Value* index = indexInArray(b_, access_);
        starts_ = least(least(ofEachWindow(index, 0), ofEachWindow(index, sharers_ - 1)),
                        b_.broadcast(lastStart));
        distances_ = b_.CreateSub(index, starts_);
        Value* hasRoom = b_.CreateAnd(array.isSmall, b_.CreateIsNotNeg(lastStart));
        const auto from = [&](int registers) {
            return [=, this] {
                return LlvmValues{pick([&](int lane) { return windowAt(lane, registers); })};
            };
        };
        return b_.either(
            b_.CreateAnd(hasRoom, allFit(widest_)),
            [&] { return widest_ == 1 ? from(1)() : b_.either(allFit(1), from(1), from(widest_)); },
            [&] { return LlvmValues{otherwise()}; })[0];
    }

    Value* lookUp(const std::function<Value*()>& otherwise) {
        constexpr int registers = 4;
        const GatherArray& array = *access_.array;
        const auto fromRegisters = [&] {
            distances_ = indexInArray(b_, access_);
            const LlvmValues table = wholeArray(registers);
            return LlvmValues{pick([&](int /*lane*/) { return LlvmValues(table); })};
        };
        Value* fits = b_.CreateICmpULE(array.last, b_.getInt64(reachOf(registers)));
        return b_.either(b_.CreateAnd(array.isSmall, fits), fromRegisters,
                         [&] { return LlvmValues{otherwise()}; })[0];
    }

private:
    llvm::Type* registerType() const { return llvm::FixedVectorType::get(b_.getInt32Ty(), words_); }

    /// The most elements from the start of a window of so many registers to a lane in it.
    int reachOf(int registers) const {
        return (registers * words_ * wordBytes - bytesOf(access_)) / access_.stride;
    }

    Value* allFit(int registers) {
        return b_.all(b_.CreateICmpULE(distances_, b_.broadcast(b_.getInt32(reachOf(registers)))));
    }

    Value* least(Value* x, Value* y) { return b_.CreateBinaryIntrinsic(Intrinsic::smin, x, y); }

    /// Gives each lane the value of one of the lanes that share its window.
    Value* ofEachWindow(Value* values, int sharer) {
        std::vector<int> places(b_.lanes());
        for (int lane = 0; lane < b_.lanes(); ++lane)
            places[lane] = lane / sharers_ * sharers_ + sharer;
        return b_.CreateShuffleVector(values, places);
    }

    LlvmValues windowAt(int lane, int registers) {
        Value* start = addressInArray(
            b_, access_, b_.CreateZExt(b_.CreateExtractElement(starts_, lane), b_.getInt64Ty()));
        LlvmValues window;
        for (int index = 0; index < registers; ++index)
            window.push_back(b_.CreateAlignedLoad(
                registerType(), b_.CreateConstGEP1_64(registerType(), start, index),
                alignmentOf(access_)));
        return window;
    }

    /// It reads nothing past the array's end.
    LlvmValues wholeArray(int registers) {
        const int bytes = words_ * wordBytes;
        auto* type = llvm::FixedVectorType::get(b_.getInt8Ty(), bytes);
        Value* last = b_.CreateAdd(b_.CreateMul(access_.array->last, b_.getInt64(access_.stride)),
                                   b_.getInt64(bytesOf(access_) - 1));
        Value* lasts = b_.CreateVectorSplat(bytes, b_.CreateTrunc(last, b_.getInt8Ty()));
        Value* start = addressInArray(b_, access_, b_.getInt64(0));
        LlvmValues table;
        for (int index = 0; index < registers; ++index) {
            Value* places = b_.CreateAdd(b_.CreateStepVector(type),
                                         llvm::ConstantInt::get(type, index * bytes));
            table.push_back(b_.CreateBitCast(
                b_.CreateMaskedLoad(type, b_.CreateConstGEP1_64(type, start, index), llvm::Align(1),
                                    b_.CreateICmpULE(places, lasts),
                                    llvm::Constant::getNullValue(type)),
                registerType()));
        }
        return table;
    }

    /// `windowOf` gives the registers of the window that starts with this lane.
    Value* pick(const std::function<LlvmValues(int lane)>& windowOf) {
        Value* bytes = b_.CreateMul(distances_, b_.broadcast(b_.getInt32(access_.stride)));
        Value* places = b_.CreateLShr(bytes, 2);
        if (wordsOfLane_ == 2)
            places = b_.CreateShuffleVector(places, b_.CreateOr(places, 1),
                                            llvm::createInterleaveMask(b_.lanes(), 2));
        LlvmValues picked;
        for (int first = 0; first < b_.lanes(); first += sharers_) {
            const LlvmValues window = windowOf(first);
            picked.push_back(permuted(
                window, b_.CreateShuffleVector(
                            places, llvm::createSequentialMask(first * wordsOfLane_, words_, 0))));
        }
        Value* words = b_.concatenate(picked);
        if (bytesOf(access_) < wordBytes)
            words = b_.CreateTrunc(b_.CreateLShr(words, b_.CreateShl(b_.CreateAnd(bytes, 3), 3)),
                                   b_.vectorOf(b_.getIntNTy(8 * bytesOf(access_))));
        return b_.CreateBitCast(words, b_.vectorOf(access_.scalar));
    }

    /// The instructions ignore the bits of a place that lie beyond their tables.
    Value* permuted(llvm::ArrayRef<Value*> tables, Value* places) {
        const bool isWide = b_.isa().hasMaskRegisters();
        if (tables.size() == 1)
            return b_.CreateIntrinsic(isWide ? Intrinsic::x86_avx512_permvar_si_512
                                             : Intrinsic::x86_avx2_permd,
                                      {}, {tables[0], places});
        if (tables.size() == 2 && isWide)
            return b_.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512, {},
                                      {tables[0], places, tables[1]});
        const size_t half = tables.size() / 2;
        Value* lower = permuted(tables.take_front(half), places);
        Value* upper = permuted(tables.drop_front(half), places);
        return b_.CreateSelect(b_.CreateIsNull(b_.CreateAnd(places, half * words_)), lower, upper);
    }

    LaneBuilder& b_;
    const Access& access_;
    int words_; ///< In a register.
    int wordsOfLane_;
    int sharers_;
    int widest_; ///< The most registers in a window.
    // For each lane, in elements.
    Value* starts_ = nullptr;
    Value* distances_ = nullptr;
};

} // namespace

bool canLoadFromWindows(const LaneBuilder& b, const Access& access) {
    constexpr int widestElement = 16;
    return b.isa().hasAvx2() && access.array && access.isInBounds && access.count == 1 &&
           access.stride <= widestElement && access.stride % bytesOf(access) == 0;
}

Value* loadFromWindows(LaneBuilder& b, const Access& access,
                       const std::function<Value*()>& otherwise) {
    Windows windows(b, access);
    return access.window == Window::WholeArray ? windows.lookUp(otherwise)
                                               : windows.load(otherwise);
}

} // namespace brook::cpu
