// Runs Clang's preprocessor, and records what it did in each file.
#pragma once

#include "frontend/scan/function_text.h"
#include "frontend/scan/source_file.h"

#include <clang/Lex/Token.h>

namespace clang {
class CompilerInstance;
}

namespace brook::frontend {

/// Tells Clang of the file, the user's options and the C library's macros.
void setUpPreprocessor(clang::CompilerInstance& compiler, const std::string& path,
                       const std::string& text, const Options& options);

class Recorder;

class Preprocessed {
public:
    /// Throws Abandoned if the file is too long.
    Preprocessed(clang::CompilerInstance& compiler, Diagnostics& diagnostics);

    Tokens tokens() const { return tokens_; }
    const clang::Token& originOf(const Token& token) const { return lexed_[token.origin]; }

    /// Returns false if the kernel starts in one file and ends in another.
    bool addKernel(Tokens kernel);
    /// Marks the text of a kernel, or of a type or a constant that one uses.
    void addKernelText(Tokens text, bool isWholeKernel);
    /// Makes the host call the same built-in at this place of a function as kernels do. Gives false
    /// if no file spells the name there.
    bool shareBuiltin(const FunctionText& function, const std::string& name, SourceLocation where);

    SourceFile mainFile(const std::string& path) const;
    const KernelTextMap& kernelText() const { return kernelText_; }

private:
    Recorder* recorder_; ///< The preprocessor owns it.
    std::vector<Token> tokens_;
    std::vector<clang::Token> lexed_{1}; ///< By Token::origin; 0 is for tokens that we make.
    KernelTextMap kernelText_;
};

} // namespace brook::frontend
