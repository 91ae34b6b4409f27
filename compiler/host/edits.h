#pragma once

#include "frontend/token.h"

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
