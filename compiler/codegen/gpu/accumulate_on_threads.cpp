#include "codegen/gpu/accumulate_on_threads.h"

#include "codegen/gpu/thread_place.h"
#include "passes/copier.h"

namespace brook::gpu {

using namespace ir;
using namespace codegen;

void emitAccumulation(Binder& binder, const module::GpuAccumulation& schedule) {
    Builder& b = binder.builder();
    const Block& parts = binder.kernel().body.body;
    const auto body = std::ranges::find(parts, Op::Barrier, &Instruction::op) + 1;
    const auto ending = std::ranges::find(body, parts.end(), Op::Barrier, &Instruction::op);
    passes::Copier copier(b, binder.kernel().body);
    const auto forGroup = [&](const Instruction& each,
                              const Values& operands) -> std::optional<Values> {
        if (each.op == Op::Member) return Values{b.emitValue({.op = Op::Lane}, Scalar::I32)};
        return binder.bindAnywhere(each, operands);
    };
    // A position past the end loads what the first one does.
    const auto runFrom = [&](const Coordinates& first) {
        const int along = schedule.grid.spreads[1].repeats > 1 ? 1 : 0;
        const Value apart = b.binary(
            Op::Shl, b.i32(1),
            binder.argument(BROOK_PARAMETER(ThreadGrid, threadBits) + 4 * along, Scalar::I32));
        const Value left = b.sub(binder.coordinatesAt(BROOK_HEADER(end))[along], first[along]);
        std::vector<std::tuple<Value, Coordinates, ParameterValues>> all;
        for (int index = 0; index < schedule.grid.spreads[along].repeats; ++index) {
            const Value offset = b.mul(apart, b.i32(index));
            const Value isInside = index == 0 ? b.boolean(true) : b.lt(offset, left);
            Coordinates position = first;
            position[along] = b.add(first[along], b.select(isInside, offset, b.i32(0)));
            all.emplace_back(isInside, position, loadInputsAt(binder, position, false));
        }
        for (const auto& [isInside, position, inputs] : all)
            b.ifThen(isInside, [&, &position = position, &inputs = inputs] {
                ParameterValues outputs(inputs.size());
                copier.copy({body, ending}, binder.binding(inputs, outputs, position, false));
                binder.storeOutputs(outputs, position);
            });
    };

    copier.copy({parts.begin(), body}, forGroup);
    GroupNumbers group = launchedGroup(b);
    const auto standIn = [&](int dimension, const std::function<void()>& inside) {
        const auto along = [&](int offset) {
            return binder.argument(offset + 4 * dimension, Scalar::I32);
        };
        b.forRange(group[dimension], along(BROOK_PARAMETER(GpuAccumulation, groups)),
                   along(BROOK_PARAMETER(GpuAccumulation, launched)), [&](Value number) {
                       group[dimension] = number;
                       inside();
                   });
    };
    standIn(2, [&] {
        standIn(1, [&] {
            standIn(0, [&] {
                const ThreadPlace place = placeThread(binder, schedule.grid, group);
                b.ifThen(place.isInside, [&] { runFrom(place.start); });
            });
        });
    });
    copier.copy({ending, parts.end()}, forGroup);
}

} // namespace brook::gpu
