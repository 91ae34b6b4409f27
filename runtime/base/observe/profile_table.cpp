#include "base/observe/profile_table.h"

#include "support/text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace brook::runtime::observe {
namespace {

std::string fixed(double value, int decimals) {
    std::array<char, 64> digits{};
    return {
        digits.data(),
        std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr};
}

using Row = std::array<std::string, 8>;
constexpr size_t numberColumns = 5;

Row rowOf(const Site& site) {
    const auto nanoseconds = static_cast<double>(site.nanoseconds);
    const double rate = site.nanoseconds > 0 ? static_cast<double>(site.bytes) / nanoseconds : 0;
    const auto bandwidth = static_cast<double>(site.label->bandwidth) / 1e9;
    return {concat(site.calls),
            fixed(nanoseconds / 1e6, 3),
            concat(site.bytes),
            site.nanoseconds > 0 ? fixed(rate, 2) : "-",
            site.nanoseconds > 0 && bandwidth > 0 ? fixed(100 * rate / bandwidth, 0) + '%' : "-",
            site.label->name,
            site.label->source,
            site.label->schedule};
}

} // namespace

std::string profileTable(std::vector<const Site*> sites) {
    std::erase_if(sites, [](const Site* site) { return site->label->kind < Kind::Kernel; });
    std::ranges::stable_sort(sites, std::greater(), &Site::nanoseconds);
    std::vector<Row> rows{
        {"calls", "device ms", "bytes", "GB/s", "of a copy", "what", "source", "schedule"}};
    for (const Site* site : sites) rows.push_back(rowOf(*site));
    std::array<size_t, std::tuple_size_v<Row>> widths{};
    for (const Row& row : rows)
        for (size_t column = 0; column + 1 < row.size(); ++column)
            widths[column] = std::max(widths[column], row[column].size());
    std::string text = "brook: profile\n";
    for (const Row& row : rows) {
        for (size_t column = 0; column < row.size(); ++column) {
            const std::string gap(widths[column] - std::min(widths[column], row[column].size()),
                                  ' ');
            append(text, "  ", column < numberColumns ? gap + row[column] : row[column] + gap);
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

} // namespace brook::runtime::observe
