#include "numbers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace {

/// Values of every magnitude, many of them equal.
Numbers keysFor(const Type& type, size_t count) {
    Numbers keys = type.random(count, 300);
    const Numbers special{NAN, -0.0L, 0, INFINITY, -INFINITY, -NAN};
    for (size_t index = 0; index < count && type.highest > 1; ++index) {
        keys[index] =
            type.cast(std::ldexp(keys[index], static_cast<int>(index % (8 * type.element.size))));
        if (type.isFloat && index % 5 == 0) keys[index] = special[index / 5 % special.size()];
    }
    return keys;
}

void testOrder(brook::Order order, const std::vector<Case>& cases) {
    forEach(cases, [&](const Type& type, const Case& each) {
        const Numbers keys = keysFor(type, each.size());
        Numbers sorted(each.size());
        Numbers positions(each.size());
        Numbers numbers(each.size());
        for (const auto& line : each.lines()) {
            std::vector<size_t> from(line.size());
            std::iota(from.begin(), from.end(), 0);
            std::ranges::stable_sort(from, [&](size_t a, size_t b) {
                if (order == brook::Descending) std::swap(a, b);
                return keys[line[a]] < keys[line[b]] ||
                       (std::isnan(keys[line[b]]) && !std::isnan(keys[line[a]]));
            });
            for (size_t at = 0; at < line.size(); ++at) {
                sorted[line[at]] = keys[line[from[at]]];
                positions[line[at]] = from[at];
                numbers[line[at]] = line[from[at]];
            }
        }
        const stream given = each.make(type, keys);
        const stream to = each.make(type);
        brook::sort(given, to, order, each.dimension);
        EXPECT_TRUE(holds(to, sorted));

        const stream indices = each.make(typeNamed("int"));
        brook::argsort(given, indices, order, each.dimension);
        EXPECT_TRUE(holds(indices, positions));

        const stream values = each.make(typeNamed(each.size() % 2 ? "int" : "double"));
        brook::iota(values);
        brook::sortByKey(given, values, given, values, order, each.dimension);
        EXPECT_TRUE(holds(given, sorted));
        EXPECT_TRUE(holds(values, numbers));
    });
}

TEST(Sort, Ascending) { testOrder(brook::Ascending, casesAround({512, 7680, 65536})); }
TEST(Sort, Descending) { testOrder(brook::Descending, casesAround({})); }

} // namespace
