#include "codegen/cpu/llvm/lane_addresses.h"

namespace brook::cpu {

llvm::Value* fieldAddress(LaneBuilder& b, const Access& access, llvm::Value* x, int field) {
    llvm::Type* element = llvm::ArrayType::get(b.getInt8Ty(), access.stride);
    llvm::Value* base =
        b.CreateConstGEP1_64(b.getInt8Ty(), access.base, access.offset + field * bytesOf(access));
    return b.CreateGEP(element, b.CreateGEP(element, base, access.row), x);
}

LlvmValues addressesOfLanes(LaneBuilder& b, const Access& access) {
    if (LaneBuilder::isVector(access.row))
        return b.lanesOf(fieldAddress(b, access, access.x.value, 0));
    LlvmValues addresses = b.lanesOf(access.x.value);
    for (llvm::Value*& each : addresses) each = fieldAddress(b, access, each, 0);
    return addresses;
}

} // namespace brook::cpu
