#include "host/edits.h"

#include <algorithm>
#include <utility>

namespace brook::host {

void Edits::replace(frontend::Tokens tokens, std::string text) {
    for (const frontend::Token& token : tokens) replace(token, std::exchange(text, {}));
}

std::string Edits::appliedTo(std::string_view text) const {
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    std::string result;
    size_t done = text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
    for (const auto& [offset, edit] : edits_) {
        if (offset < done) continue;
        result.append(text.substr(done, offset - done)).append(edit.text);
        result.append(std::ranges::count(text.substr(offset, edit.length), '\n'), '\n');
        done = offset + edit.length;
    }
    return result.append(text.substr(done));
}

} // namespace brook::host
