// The loops that put neighbouring positions in neighbouring lanes.
#pragma once

#include "codegen/common/binder.h"

namespace brook::cpu {

ir::Value laneOf(ir::Builder& b);
ir::Value laneCountOf(ir::Builder& b);

/// Runs `body` for each i32 from `first` up to `count`.
void forEachLane(ir::Builder& b, ir::Value count, const std::function<void(ir::Value)>& body,
                 ir::Value first = {});

/// `number` is an i32 that counts the visits, and wraps.
using PositionVisitor = std::function<void(const codegen::Coordinates& position, ir::Value number)>;

/// A second loop, which needs no mask. If `applies`, it takes the whole vectors of each row.
struct WholeVectors {
    ir::Value applies{};
    PositionVisitor visit{};
};

/// Positions that lie side by side.
struct RowPart {
    codegen::Coordinates start;
    ir::Value length;
    ir::Value number; ///< Of its first position, as a PositionVisitor gets it.
};

/// Visits `count` positions of the box at `corner`, from number `first` on in row-major order.
void forEachRow(ir::Builder& b, const codegen::Coordinates& corner,
                const codegen::Coordinates& extents, ir::Value first, ir::Value count,
                const std::function<void(const RowPart&)>& visit);
void forEachInRow(ir::Builder& b, const RowPart& row, const PositionVisitor& visit,
                  const WholeVectors& whole);
/// Both of those together.
void forEachPosition(ir::Builder& b, const codegen::Coordinates& corner,
                     const codegen::Coordinates& extents, ir::Value first, ir::Value count,
                     const PositionVisitor& visit, const WholeVectors& whole = {});

/// The same, with the lanes running on from one row into the next. `number` is an i64 that counts
/// from the box's start to the vector's first lane.
using FlatVisitor =
    std::function<void(const codegen::Coordinates& position, ir::Value number, ir::Value lane)>;
void forEachPositionAcrossRows(ir::Builder& b, const codegen::Coordinates& corner,
                               const codegen::Coordinates& extents, ir::Value first, ir::Value end,
                               const FlatVisitor& visit);

/// Whether all of a row's positions read one element of the input.
ir::Value repeatsAlongRow(codegen::Binder& binder, int input);
/// Loads a `<>` stream for lanes that lie along one row. Without `mayStretch`, it must have a unit
/// stride or repeat.
ir::Values loadInRow(codegen::Binder& binder, int input, const codegen::Coordinates& position,
                     bool mayStretch = true);

/// Runs the kernel's body at such lanes, and gives what it writes.
codegen::ParameterValues evaluateInRow(codegen::Binder& binder,
                                       const codegen::Coordinates& position);

} // namespace brook::cpu
