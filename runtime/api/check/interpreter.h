// Runs mapped IR on host memory, one member of a group at a time.
#pragma once

#include "ir/ir.h"

#include <functional>
#include <span>

namespace brook::runtime::check {

class Interpreter {
public:
    using Constants = std::span<const ir::Constant>;
    /// Is given each `report` instruction, and the member that executed it.
    using Listener = std::function<void(const ir::Instruction&, Constants operands, int member)>;

    Interpreter(const ir::Function& function, std::span<const std::byte> arguments,
                std::span<void* const> buffers, Listener listener);

    /// `task` instructions give these inputs, and `lane` gives the member.
    void run(Constants inputs, int memberCount = 1);
    /// Rises with each run, and whenever all members have reached a barrier.
    int64_t phase() const { return phase_; }

private:
    struct Step {
        const ir::Instruction* instruction = nullptr; ///< Null for a plain jump.
        size_t jump = 0; ///< For an `if`, taken when the condition is false.
    };
    struct Member {
        size_t next = 0;
        std::vector<ir::Constant> values;
        std::vector<ir::Constant> cells; ///< The values of its private variables.
    };

    void flatten(const ir::Block& block, std::vector<std::vector<size_t>>& leaves);
    void runToBarrier(int number, Constants inputs);
    void execute(const ir::Instruction& instruction, int number, Constants inputs);
    ir::Constant* cellsOf(int variable, Member& member);
    std::byte* addressOf(const ir::Instruction& access) const;

    const ir::Function& function_;
    std::span<const std::byte> arguments_;
    std::span<void* const> buffers_;
    Listener listener_;

    std::vector<Step> steps_;
    std::vector<size_t> firstCells_; ///< By variable.
    Member blank_;
    std::vector<Member> members_;
    std::vector<ir::Constant> sharedCells_; ///< The values of shared variables and of tables.
    std::vector<ir::Constant> operands_;
    int64_t phase_ = 0;
};

} // namespace brook::runtime::check
