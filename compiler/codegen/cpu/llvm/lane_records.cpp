#include "codegen/cpu/llvm/lane_records.h"

#include <llvm/Analysis/VectorUtils.h>

#include <bit>

namespace brook::cpu {
namespace {

using llvm::Value;

/// The scalars that move at once. Before AVX-512, shuffles are only cheap within 128 bits.
int pieceLengthOf(const LaneBuilder& b, const llvm::Type* scalar) {
    const int bits = b.isa().hasMaskRegisters() ? b.isa().registerBits : 128;
    return std::min({bits / static_cast<int>(scalar->getScalarSizeInBits()), b.lanes(), 16});
}

int sideFor(int length) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(length))); }

llvm::Align alignmentOf(const llvm::Type* scalar) {
    return llvm::Align(scalar->getScalarSizeInBits() / 8);
}

/// Sees the rows as squares side by side, and transposes each. Every round interleaves a row with
/// the one half a square further on.
LlvmValues transposeSquares(LaneBuilder& b, LlvmValues rows) {
    const int side = static_cast<int>(rows.size());
    std::array<std::vector<int>, 2> halves;
    for (int half = 0; half < 2; ++half)
        for (int lane = 0; lane < b.lanes(); ++lane)
            halves[half].push_back(lane / side * side + half * side / 2 + lane % side / 2 +
                                   lane % 2 * b.lanes());
    for (int round = 1; round < side; round *= 2) {
        LlvmValues next;
        for (int row = 0; row < side / 2; ++row)
            for (const std::vector<int>& half : halves)
                next.push_back(b.CreateShuffleVector(rows[row], rows[row + side / 2], half));
        rows = std::move(next);
    }
    return rows;
}

} // namespace

LlvmValues loadRecords(LaneBuilder& b, const LlvmValues& addresses, llvm::Type* scalar, int count) {
    LlvmValues fields;
    for (int first = 0; first < count; first += pieceLengthOf(b, scalar)) {
        const int length = std::min(count - first, pieceLengthOf(b, scalar));
        const int side = sideFor(length);
        LlvmValues rows;
        for (int row = 0; row < side; ++row) {
            LlvmValues pieces;
            for (int lane = row; lane < b.lanes(); lane += side) {
                Value* piece = b.CreateAlignedLoad(
                    llvm::FixedVectorType::get(scalar, length),
                    b.CreateConstGEP1_64(scalar, addresses[lane], first), alignmentOf(scalar));
                pieces.push_back(b.CreateShuffleVector(
                    piece, llvm::createSequentialMask(0, length, side - length)));
            }
            rows.push_back(b.concatenate(pieces));
        }
        llvm::append_range(fields, transposeSquares(b, std::move(rows)));
    }
    fields.resize(count);
    return fields;
}

void storeRecords(LaneBuilder& b, const LlvmValues& addresses, const LlvmValues& fields) {
    llvm::Type* scalar = fields[0]->getType()->getScalarType();
    const int count = static_cast<int>(fields.size());
    for (int first = 0; first < count; first += pieceLengthOf(b, scalar)) {
        const int length = std::min(count - first, pieceLengthOf(b, scalar));
        const int side = sideFor(length);
        LlvmValues rows(fields.begin() + first, fields.begin() + first + length);
        rows.resize(side, llvm::PoisonValue::get(fields[0]->getType()));
        rows = transposeSquares(b, std::move(rows));
        for (int lane = 0; lane < b.lanes(); ++lane)
            b.CreateAlignedStore(
                b.CreateShuffleVector(rows[lane % side],
                                      llvm::createSequentialMask(lane / side * side, length, 0)),
                b.CreateConstGEP1_64(scalar, addresses[lane], first), alignmentOf(scalar));
    }
}

// x86 shuffles small scalars quickly only within 16 bytes, so the loads do the rest.
llvm::Value* loadEveryThird(LaneBuilder& b, llvm::Value* first, llvm::Type* scalar) {
    const int count = 128 / static_cast<int>(scalar->getScalarSizeInBits());
    const auto piecesAt = [&](int offset) {
        LlvmValues pieces;
        for (int lane = 0; lane < b.lanes(); lane += count)
            pieces.push_back(b.CreateAlignedLoad(
                llvm::FixedVectorType::get(scalar, count),
                b.CreateConstGEP1_64(scalar, first, 3 * lane + offset), llvm::Align(1)));
        return b.concatenate(pieces);
    };
    llvm::Value* all = llvm::PoisonValue::get(b.vectorOf(scalar));
    for (const int offset : {0, count, 2 * count - 2}) {
        std::vector<int> places;
        for (int lane = 0; lane < b.lanes(); ++lane) {
            const int inPiece = 3 * (lane % count) - offset;
            const bool isHere = inPiece >= 0 && inPiece < count;
            places.push_back(isHere ? b.lanes() + lane / count * count + inPiece : lane);
        }
        all = b.CreateShuffleVector(all, piecesAt(offset), places);
    }
    return all;
}

} // namespace brook::cpu
