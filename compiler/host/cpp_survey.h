// What raw tokens tell about C++ that is never parsed: enough to tell `float a<4>` from a template.
#pragma once

#include "frontend/scan/token.h"

#include <set>

namespace brook::host {

/// A word such as `static` or `const`, which may stand on either side of a declaration's type.
bool isSpecifier(const frontend::Token& token);
/// A word that can name a variable or a type, as `float` does and `return` does not.
bool isName(const frontend::Token& token);

/// The index past the `>` that closes the `<` at `open`. Gives `open` if that `<` is a comparison.
size_t endOfTemplateArguments(frontend::Tokens tokens, size_t open);

class CppSurvey {
public:
    explicit CppSurvey(frontend::Tokens tokens);

    /// Whether the token is in a template's or a friend's declaration, outside its parameters and
    /// its body. There, `int name<4>` is a specialisation.
    bool isInTemplateDeclaration(size_t index) const { return isInTemplateDeclaration_[index]; }
    bool isVariableTemplate(const std::string& name) const {
        return variableTemplates_.contains(name);
    }
    /// Whether the text declares a type of this name, or a variable of that type.
    bool isType(const std::string& name) const { return types_.contains(name); }

private:
    /// Gives the index at which the declaration's body, initializer or semicolon starts.
    size_t markTemplateDeclaration(frontend::Tokens tokens, size_t begin);

    std::vector<bool> isInTemplateDeclaration_;
    std::set<std::string> variableTemplates_;
    std::set<std::string> types_;
};

} // namespace brook::host
