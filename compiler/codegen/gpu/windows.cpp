#include "codegen/gpu/windows.h"

#include <numeric>

namespace brook::gpu {
namespace {

using analysis::AffineAccess;
using analysis::Atom;

/// The longest access at whose multiples every thread's access lies, given aligned rows and
/// constants.
int accessLengthOf(const AffineAccess& access, const ir::Element& element, const Tiling& tiling) {
    int64_t length = codegen::elementsInWidestAccess(element);
    bool isWalked = false;
    for (const auto& [product, coefficient] : access.subscripts[0].terms()) {
        if (product.size() != 1 || product[0].kind == Atom::Kind::Invariant) continue;
        const Atom atom = product[0];
        const bool isSpread = atom.kind == Atom::Kind::Position && atom.id < 2;
        length = std::gcd(length, coefficient * (isSpread ? tiling.spreads[atom.id].run : 1));
        isWalked |= isSpread;
    }
    return isWalked ? static_cast<int>(length) : 1;
}

/// The same where the shapes are known. Each window then lies wholly inside its row or outside it.
int accessLengthOf(const AffineAccess& access, const ir::Element& element, const Tiling& tiling,
                   const codegen::StreamView& view) {
    int64_t length = codegen::elementsInWidestAccess(element);
    for (const int64_t number : {view.offset, int64_t{view.extents[0]}})
        length = std::gcd(length, number);
    for (size_t dimension = 1; dimension < access.subscripts.size(); ++dimension)
        length = std::gcd(length, view.strides[dimension]);
    for (const auto& [product, coefficient] : access.subscripts[0].terms()) {
        if (product.empty()) continue;
        const bool isX = product == analysis::Polynomial::Product{Atom::position(0)};
        length = std::gcd(length, coefficient * (isX ? tiling.spreads[0].run : 1));
    }
    return static_cast<int>(length);
}

} // namespace

AffineAccess along(AffineAccess access, int64_t distance) {
    access.subscripts[0] = access.subscripts[0] + distance;
    return access;
}

std::vector<Window> takeWindows(const ir::Kernel& kernel, const Tiling& tiling,
                                std::set<AffineAccess>& affine, const codegen::KnownCall* known) {
    const codegen::ArgumentLayout layout(kernel);
    const auto lengthOf = [&](const AffineAccess& access) {
        const ir::Element& element = kernel.parameters[access.parameter].element;
        return known ? accessLengthOf(access, element, tiling,
                                      known->work().viewAt(layout.offsetOf(access.parameter)))
                     : accessLengthOf(access, element, tiling);
    };
    std::map<AffineAccess, int> useCounts;
    for (const AffineAccess& access : affine)
        ++useCounts[along(access, -(access.subscripts[0].constantTerm() & (lengthOf(access) - 1)))];

    std::vector<Window> windows;
    for (const auto& [first, uses] : useCounts) {
        const int length = lengthOf(first);
        if (uses < 2 || uses < std::min(length / 2, 4)) continue;
        windows.push_back({first, length});
        for (int index = 0; index < length; ++index) affine.erase(along(first, index));
    }
    return windows;
}

std::vector<Window> windowsOf(const ir::Kernel& kernel, const analysis::Accesses& accesses,
                              const Tiling& tiling) {
    std::set<AffineAccess> affine =
        codegen::affineAccessesOf(accesses, accesses.function().body, tiling.points());
    return takeWindows(kernel, tiling, affine, nullptr);
}

} // namespace brook::gpu
