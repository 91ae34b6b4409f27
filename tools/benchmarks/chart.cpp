#include "chart.h"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <regex>

namespace bench {
namespace {

constexpr int rowHeight = 18;
constexpr int top = 40;
constexpr int left = 300;
constexpr int unit = 200; ///< The length of a bar at the peer's speed.
constexpr double longest = 2;

std::string escaped(const std::string& text) {
    return std::regex_replace(std::regex_replace(text, std::regex("&"), "&amp;"), std::regex("<"),
                              "&lt;");
}

} // namespace

void drawChart(const std::string& path, const std::string& title, const std::vector<Bar>& bars) {
    std::ofstream svg;
    svg.exceptions(std::ios::failbit | std::ios::badbit);
    svg.open(path);
    const size_t bottom = top + rowHeight * bars.size();
    svg << std::fixed << std::setprecision(2)
        << "<svg xmlns='http://www.w3.org/2000/svg' width='900' height='" << bottom + rowHeight
        << "' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' "
           "fill='white'/>\n"
        << "<text x='10' y='22' font-size='14'>Speed as a multiple of the peer's, on "
        << escaped(title) << "</text>\n";
    int y = top;
    for (const Bar& bar : bars) {
        const double length = unit * std::min(bar.speed, longest);
        svg << "<text x='" << left - 8 << "' y='" << y + 11 << "' text-anchor='end'>"
            << escaped(bar.work) << "</text><rect x='" << left << "' y='" << y << "' width='"
            << length << "' height='14' fill='#2b6cb0'/><text x='"
            << left + std::max<double>(length, unit) + 6 << "' y='" << y + 11 << "'>" << bar.speed
            << " of " << escaped(bar.peer) << "</text>\n";
        y += rowHeight;
    }
    svg << "<path d='M" << left + unit << ' ' << top - 4 << 'V' << bottom
        << "' stroke='black'/>\n</svg>\n";
    svg.close();
}

} // namespace bench
