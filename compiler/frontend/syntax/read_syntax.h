// Copies Clang's tree of the desugared kernels into ours, refusing what Brook lacks.
#pragma once

#include "frontend/syntax/desugar.h"

namespace clang {
class ASTContext;
}

namespace brook::frontend {

struct ReadSyntax {
    syntax::Unit unit;
    /// Where the types and constants that the kernels use are declared.
    std::vector<SourceLocation> usedDeclarations;
    /// Clang gave up on some part of the source, and has reported why.
    bool hasGaps = false;
};

ReadSyntax readSyntax(clang::ASTContext& context, const Desugared& desugared,
                      Diagnostics& diagnostics);

} // namespace brook::frontend
