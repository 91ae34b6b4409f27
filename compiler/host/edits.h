#pragma once

#include "frontend/scan/token.h"

#include <map>

namespace brook::host {

/// Changes to a text, by its raw tokens. What is taken out leaves its line breaks behind.
class Edits {
public:
    void replace(const frontend::Token& token, std::string text) {
        edits_[token.origin] = {token.text.size(), std::move(text)};
    }
    /// The comments between the tokens stay.
    void replace(frontend::Tokens tokens, std::string text);
    /// Overrides the edits of the tokens from `first` up to `end`.
    void replaceUpTo(const frontend::Token& first, const frontend::Token& end, std::string text) {
        edits_[first.origin] = {end.origin - first.origin, std::move(text)};
    }
    void remove(frontend::Tokens tokens) { replace(tokens, {}); }

    bool isEmpty() const { return edits_.empty(); }
    std::string appliedTo(std::string_view text) const;

private:
    struct Edit {
        size_t length = 0;
        std::string text;
    };

    std::map<size_t, Edit> edits_;
};

} // namespace brook::host
