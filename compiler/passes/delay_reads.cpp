#include "passes/delay_reads.h"

#include <map>
#include <span>

namespace brook::passes {

using namespace ir;

void delayReads(Function& function) {
    Block& body = function.body;
    Block ordered;
    std::map<Value, Instruction*> delayed;
    const auto release = [&](const Instruction& user) {
        for (const Value operand : user.operands) {
            const auto found = delayed.find(operand);
            if (found == delayed.end()) continue;
            ordered.push_back(*found->second);
            for (const Value result : ordered.back().results) delayed.erase(result);
        }
    };
    for (Instruction& instruction : body) {
        if (instruction.op == Op::Read) {
            for (const Value result : instruction.results) delayed[result] = &instruction;
            continue;
        }
        const std::span whole(&instruction, 1);
        walk(whole, release);
        ordered.push_back(std::move(instruction));
    }
    body = std::move(ordered);
}

} // namespace brook::passes
