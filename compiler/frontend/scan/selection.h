// Picks out of a preprocessed file the kernels, and the types, constants and functions that they
// name. The rest is host code, which is never parsed.
#pragma once

#include "frontend/scan/declaration_text.h"
#include "frontend/scan/kernel_text.h"

#include <optional>
#include <set>

namespace brook::frontend {

/// What a word means if nothing local hides it.
struct Resolution {
    /// The one identifier by which Clang knows it, such as "a::x".
    std::string name;
    /// Set if the source has `::` before the name, so that nothing local can hide it.
    enum class Owner : uint8_t { Any, File, Builtins } owner = Owner::Any;
    std::vector<std::string> members{}; ///< The "Red" of "Color::Red".
    std::optional<Refusal> refusal{};
    bool isTemplate = false; ///< Of a type.
    bool isFunction = false; ///< It names functions of the host, and nothing else.
    /// The host's functions that the name finds where it stands, and those of the same name in any
    /// namespace, which its arguments may find. Both are keys of Selection::functions.
    std::vector<const Token*> visible{};
    std::vector<const Token*> namesakes{};
    const Token* use = nullptr; ///< The word or the symbol, if there are such functions.
};

struct Selection {
    std::vector<KernelText> kernels;
    std::vector<DeclarationText> declarations{};
    /// Those that kernels may call, with the ones of `declarations`, by the token that names each.
    std::map<const Token*, FunctionText> functions{};
    /// By Token::origin, for words in `kernels`, `declarations`, `functions` and `hostTypes`. A
    /// word with no entry goes to Clang unchanged.
    std::map<size_t, Resolution> resolutions{};
    /// For the symbols in the same texts, if an operator of that symbol is selected.
    std::map<SourceLocation, Resolution> operators{};
    /// C++ for the declarations in the main file that the kernels' parameters need.
    std::string interfaceTypes{};
    /// The kernels that host code gives to streamGatherOp or streamScatterOp.
    std::set<std::string> streamOps{};
    /// Where host code first calls each kernel, if nothing else of the file has that name.
    std::map<std::string, SourceLocation> hostCalls{};
    /// The generic kernels that host code names, and the types that it may give them.
    std::set<std::string> genericsInUse{};
    std::vector<Tokens> hostTypes{};
    /// The template arguments that host code names, by the token of the generic kernel before them.
    /// Local constants are replaced by their values.
    std::map<const Token*, std::vector<Token>> hostArguments{};
};

Selection select(Tokens tokens, Diagnostics& diagnostics);

} // namespace brook::frontend
