// A call, or a group of calls, before it is cut.
#pragma once

#include "slabs/store.h"

namespace brook::runtime::slabs {

struct Job {
    /// What the task's value of the same number is to the job.
    struct Use {
        Block* block = nullptr; ///< Null for a temporary, until it is given one.
        int writer = -1;        ///< The stage that writes it.
        int lastStage = 0;      ///< That uses it.
        bool isRead = false;    ///< What the block held before the job matters.
        bool isStored = false;  ///< What the job writes outlasts it.
        bool isArray = false;   ///< A stage reaches it by subscripts.
        std::string_view name{};

        bool isScattered() const { return isRead && isStored; }
    };

    /// The memory of a call on a SlabDevice is a Block.
    static Job of(Call& call, const Positions& positions);
    /// Its stored outputs must have their memory.
    static Job of(const graph::Group& group, Device& device);

    /// Each stage's `share.own` has all of its positions.
    Task task;
    std::vector<Use> uses;
    // By stage.
    std::vector<LoadedKernel*> kernels;
    std::vector<const ir::Kernel*> analysed; ///< The form in which its subscripts are clearest.
    std::function<observe::Label()> label;

    const Stage& root() const { return task.stages[task.fusion.root]; }
    int stageCount() const { return static_cast<int>(task.stages.size()); }
    int valueCount() const { return static_cast<int>(uses.size()); }
    const ir::Parameter& parameter(int stage, int index) const {
        return kernels[stage]->ir.parameters[index];
    }
    std::string_view constantOf(int stage, int index) const {
        return std::string_view(task.stages[stage].constants)
            .substr(task.stages[stage].operands[index].constant,
                    parameter(stage, index).element.size);
    }
    Range bytesOf(int value, const Region& region) const {
        return Range::around(partOf(task.values[value].box, region),
                             task.values[value].elementBytes);
    }
};

} // namespace brook::runtime::slabs
