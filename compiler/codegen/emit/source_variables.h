// Gives a debugger the variables of the source, under their own names and with their members.
#pragma once

#include "ir/ir.h"

#include <functional>
#include <map>

namespace brook::emit {

class SourceVariables {
public:
    explicit SourceVariables(const ir::Function& function);

    /// Empty for a variable that the compiler made up.
    const std::string& spellingOf(int variable) const { return spellings_[variable]; }
    /// `declare` gives the declaration of one IR variable under a name.
    using Declare = std::function<std::string(int variable, const std::string& name)>;
    std::vector<std::string> declarations(const Declare& declare) const;

    /// These go around the function, so that no macro replaces a name.
    std::string hideMacros() const;
    std::string restoreMacros() const;

    // Inlining leaves several variables of one name. A reference, in a C++ block that lasts to the
    // end of the IR's, then gives that name to the one that the source line means.
    void enterBlock();
    std::string referencesBefore(const ir::Instruction& instruction);
    /// Gives the closing braces.
    std::string leaveBlock();

private:
    struct Part {
        int variable;
        std::vector<std::string> members;
    };
    struct Whole {
        std::string name;
        ir::Location location;
        std::vector<Part> parts{};
        std::string spelling{};
    };
    struct Scope {
        std::map<std::string, std::vector<int>> seen; ///< For names that several variables have.
        std::map<std::string, int> bound;
        int braces = 0;
        int outerBraces = 0;
    };

    std::vector<Whole> wholes_;
    std::vector<int> wholeOf_;
    std::vector<std::string> spellings_;
    std::map<std::string, int> uses_; ///< How many whole variables have each name.
    std::vector<Scope> scopes_{1};
};

} // namespace brook::emit
