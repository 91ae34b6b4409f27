#include "ir/op.h"

#include "ir/ir.h"

#include <algorithm>

namespace brook::ir {

const OpInfo* findOp(std::string_view name) {
    const auto* found = std::ranges::find(opTable, name, &OpInfo::name);
    return found == opTable.end() ? nullptr : found;
}

Op opOf(Join join) {
    switch (join) {
    case Join::Add: return Op::Add;
    case Join::Mul: return Op::Mul;
    case Join::Min: return Op::Min;
    case Join::Max: return Op::Max;
    case Join::And: return Op::And;
    case Join::Or: return Op::Or;
    case Join::Xor: return Op::Xor;
    default: throw InternalError("this join has no operator");
    }
}

} // namespace brook::ir
