#include "module/plan.h"

namespace brook::module {

// The error stays under 2^-33 for any position, too little to reach the next whole number.
Ratio Ratio::of(int32_t in, int32_t out) {
    const uint64_t divisor = out;
    const uint64_t high = (in % divisor) << 32;
    const uint64_t low = (high % divisor) << 32;
    return {static_cast<uint32_t>(in / divisor), static_cast<uint32_t>(high / divisor),
            static_cast<uint32_t>((low + divisor - 1) / divisor)};
}

} // namespace brook::module
