#include "api/fill.h"

#include "launch/numbers.h"

#include <algorithm>

namespace brook::runtime {

void fill(const View& view, const ir::Element& element, std::span<const ir::Constant> fields) {
    std::vector<std::byte> one(element.size);
    encode(element, fields, one.data());
    std::vector<std::byte> all(one.size() * view.count());
    for (size_t at = 0; at < all.size(); at += one.size()) std::ranges::copy(one, &all[at]);
    view.copyFromHost(all.data());
}

} // namespace brook::runtime
