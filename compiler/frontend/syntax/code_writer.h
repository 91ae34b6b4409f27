// Writes the user's code, token by token, as desugar.h describes.
#pragma once

#include "frontend/syntax/desugar.h"

namespace brook::frontend {

class CodeWriter {
public:
    CodeWriter(const Selection& selection, SourceLocation start);

protected:
    /// Keywords and punctuators.
    void add(std::initializer_list<std::string_view> spellings);
    void addName(std::string_view name);
    void addCode(Tokens tokens);
    void addTemplateHead(Tokens parameters);

    bool isRefused(const Token& word) const;
    /// What the word is in the struct of the current function, or in one around that.
    std::optional<StructScope::Member> memberNamed(const std::string& name) const;

    SourceLocation here_;
    Desugared result_;
    const FunctionText* function_ = nullptr; ///< The host function that is being written.

private:
    bool isComparedWithScoped(Tokens tokens, size_t less) const;
    const Resolution* resolutionOf(const Token& word) const;
    /// Gives false if the tokens at `index` are no such construct, and otherwise moves past them.
    bool addConstructOfCpp(Tokens tokens, size_t& index);
    void addRefused(std::string_view name, Refusal refusal);
    void addWord(const Token& word, const std::string& text, const Token& next);
    void addMembers(std::span<const std::string> members);

    std::set<std::string> memberTemplates_; ///< The names of all structs' function templates.
};

} // namespace brook::frontend
