// Copies Clang's tree of the desugared kernels into ours, refusing what Brook lacks.
#pragma once

#include "frontend/syntax/desugar.h"

namespace clang {
class ASTContext;
}

namespace brook::frontend {

struct ReadSyntax {
    syntax::Unit unit;
    /// Where the types, constants and functions that the kernels use are declared.
    std::vector<SourceLocation> usedDeclarations;
    /// The host functions whose definitions have been read, by the tokens that name them.
    std::map<const Token*, const syntax::Function*> usedFunctions;
    /// How often Clang gave up on some part of the source. It has reported why.
    int gapCount = 0;
    int errorCount = 0;
};

/// The result grows as the checker asks for functions of the host.
std::shared_ptr<const ReadSyntax> readSyntax(clang::ASTContext& context, const Desugared& desugared,
                                             Diagnostics& diagnostics);

} // namespace brook::frontend
