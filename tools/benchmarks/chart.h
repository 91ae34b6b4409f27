#pragma once

#include <string>
#include <vector>

namespace bench {

struct Bar {
    std::string work;
    std::string peer;
    double speed = 0; ///< Ours, as a multiple of the peer's.
};

/// Writes SVG. Throws if it cannot.
void drawChart(const std::string& path, const std::string& title, const std::vector<Bar>& bars);

} // namespace bench
