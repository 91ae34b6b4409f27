#include "frontend/frontend.h"

#include "frontend/kernels.h"
#include "frontend/limits.h"
#include "frontend/read_syntax.h"
#include "frontend/reporter.h"
#include "support/text.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <llvm/Support/thread.h>

#include <filesystem>
#include <future>

namespace brook::frontend {
namespace {

void requireEightBitText(llvm::StringRef path, llvm::StringRef text) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
        text.take_front(2).contains('\0'))
        throw std::runtime_error(
            concat('\'', path.str(), "' is in UTF-16 or UTF-32; save it as UTF-8"));
}

/// Builds the tree of included files.
class IncludeRecorder final : public clang::PPCallbacks {
public:
    explicit IncludeRecorder(const clang::SourceManager& sources) : sources_(sources) {}

    void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/,
                            llvm::StringRef /*name*/, bool /*isAngled*/,
                            clang::CharSourceRange /*nameRange*/, clang::OptionalFileEntryRef file,
                            llvm::StringRef /*searchPath*/, llvm::StringRef /*relativePath*/,
                            const clang::Module* /*module*/, bool /*isImported*/,
                            clang::SrcMgr::CharacteristicKind /*kind*/) override {
        if (!file) return;
        const auto [includer, offset] = sources_.getDecomposedLoc(hash);
        const clang::PresumedLoc presumed = sources_.getPresumedLoc(hash);
        pending_ = &includes_[includer].emplace_back();
        pending_->file = {.path = file->getName().str(),
                          .text = {},
                          .directiveOffset = offset,
                          .includerName = presumed.getFilename(),
                          .includerLine = static_cast<int>(presumed.getLine()),
                          .isRepeat = true};
    }

    void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                          clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                          clang::SourceLocation /*location*/) override {
        if (pending_ && reason == LexedFileChangeReason::EnterFile) pending_->id = file;
        pending_ = nullptr;
    }

    /// Returns false if the kernel starts in one file and ends in another.
    bool addKernel(clang::SourceLocation first, clang::SourceLocation last) {
        const auto begin = sources_.getDecomposedLoc(sources_.getExpansionRange(first).getBegin());
        const auto end = sources_.getDecomposedLoc(sources_.getExpansionRange(last).getEnd());
        kernels_[begin.first].push_back({begin.second, end.second});
        return begin.first == end.first;
    }

    SourceFile filledIn(SourceFile file, clang::FileID id) {
        if (id.isInvalid()) return file;
        file.isRepeat = false;
        file.text = sources_.getBufferData(id);
        file.kernels = kernels_[id];
        for (const Include& include : includes_[id])
            file.includes.push_back(filledIn(include.file, include.id));
        return file;
    }

private:
    struct Include {
        SourceFile file;
        clang::FileID id;
    };

    const clang::SourceManager& sources_;
    std::map<clang::FileID, std::vector<Include>> includes_;
    std::map<clang::FileID, std::vector<SourceFile::Range>> kernels_;
    Include* pending_ = nullptr;
};

std::string spellDeclaration(Tokens declaration) {
    std::string text;
    for (size_t index = 0; index < declaration.size();) {
        const size_t first = index;
        const std::string type = readTypeWords(declaration, index);
        // C++ has its own integer types, but no `unsigned int4`.
        const bool isVector = index > first + 1 && llvm::isDigit(type.back());
        append(text,
               isVector ? type
                        : join(declaration.subspan(first, index - first), " ",
                               [](const Token& token) { return token.text; }),
               ' ');
    }
    text.back() = '\n';
    return text;
}

class Action final : public clang::ASTFrontendAction {
public:
    Action(Reporter& reporter, std::optional<Program>& program)
        : reporter_(reporter), program_(program) {}

    std::exception_ptr failure;

private:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                          llvm::StringRef /*file*/) override {
        return std::make_unique<clang::ASTConsumer>();
    }

    // Clang is built without exceptions, so none may pass through it.
    void ExecuteAction() override {
        try {
            run();
        } catch (...) {
            failure = std::current_exception();
        }
    }

    void run() {
        clang::CompilerInstance& compiler = getCompilerInstance();
        const clang::SourceManager& sources = compiler.getSourceManager();
        reporter_.attach(sources);
        compiler.createSema(clang::TU_Complete, nullptr);
        auto ownedRecorder = std::make_unique<IncludeRecorder>(sources);
        IncludeRecorder& recorder = *ownedRecorder;
        compiler.getPreprocessor().addPPCallbacks(std::move(ownedRecorder));

        const std::optional<std::vector<Token>> tokens = preprocess();
        if (!tokens) return;
        const Selection selection = select(*tokens, reporter_);
        // Without the host's headers, its own directives may well fail here.
        reporter_.excuse([&](uint32_t position) {
            return std::ranges::none_of(selection.kernels, [&](const KernelText& kernel) {
                return covers(kernel.all, position);
            });
        });
        for (const KernelText& kernel : selection.kernels)
            if (!recorder.addKernel(toClang(kernel.all.front().location),
                                    toClang(kernel.all.back().location)))
                reporter_.error(kernel.name().location,
                                "a kernel must end in the file in which it starts");

        const SourceLocation start =
            fromClang(sources.getLocForStartOfFile(sources.getMainFileID()));
        const Desugared desugared = desugar(selection, start, reporter_);
        parse(desugared.tokens);
        const ReadSyntax syntax = readSyntax(compiler.getASTContext(), desugared, reporter_);
        if (!syntax.hasGaps) excuseUnusedDeclarations(selection, syntax);
        if (syntax.hasGaps && !reporter_.hasErrors())
            throw ir::InternalError("Clang left a gap and gave no reason");
        Kernels kernels = makeKernels(syntax.unit, reporter_);
        if (reporter_.hasErrors()) return;
        program_ = {std::move(kernels.defined), std::move(kernels.declared),
                    std::move(kernels.generics),
                    recorder.filledIn({getCurrentFile().str(), {}}, sources.getMainFileID()),
                    join(selection.interface, "", spellDeclaration)};
    }

    bool covers(Tokens tokens, uint32_t position) const {
        return reporter_.positionOf(tokens.front().location) <= position &&
               position <= reporter_.positionOf(tokens.back().location);
    }

    /// A host declaration is parsed if it merely shares a name with something in a kernel.
    void excuseUnusedDeclarations(const Selection& selection, const ReadSyntax& syntax) {
        reporter_.excuse([&](uint32_t position) {
            return std::ranges::any_of(selection.declarations, [&](Tokens declaration) {
                return covers(declaration, position) &&
                       std::ranges::none_of(syntax.usedDeclarations, [&](SourceLocation used) {
                           return covers(declaration, reporter_.positionOf(used));
                       });
            });
        });
    }

    std::optional<std::vector<Token>> preprocess() {
        clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
        const clang::SourceManager& sources = preprocessor.getSourceManager();
        preprocessor.SetSuppressIncludeNotFoundError(true);
        preprocessor.EnterMainSourceFile();
        std::vector<Token> tokens;
        for (clang::Token lexed; preprocessor.Lex(lexed), lexed.isNot(clang::tok::eof);) {
            if (lexed.isAnnotation()) continue;
            if (tokens.size() == limits::tokensInFile) {
                reporter_.error(fromClang(sources.getExpansionLoc(lexed.getLocation())),
                                concat("with its includes and macros, a file may have at most ",
                                       limits::tokensInFile, " tokens"));
                return std::nullopt;
            }
            Token token{Token::Kind::Punctuator,
                        preprocessor.getSpelling(lexed),
                        fromClang(lexed.getLocation()),
                        lexed_.size(),
                        sources.isWrittenInMainFile(sources.getExpansionLoc(lexed.getLocation())),
                        lexed.hasLeadingSpace() || lexed.isAtStartOfLine()};
            token.isUnderNdebug = token.is("assert") && preprocessor.isMacroDefined("NDEBUG");
            if (lexed.isLiteral())
                token.kind = clang::tok::isStringLiteral(lexed.getKind()) ? Token::Kind::String
                                                                          : Token::Kind::Literal;
            else if (lexed.getIdentifierInfo())
                token.kind = Token::Kind::Word;
            tokens.push_back(std::move(token));
            lexed_.push_back(lexed);
        }
        return tokens;
    }

    clang::Token toClangToken(const Token& token) {
        if (token.kind != Token::Kind::Word && token.origin != 0) return lexed_[token.origin];
        clang::Token made;
        made.startToken();
        made.setLocation(toClang(token.location));
        made.setLength(token.text.size());
        clang::IdentifierInfo* word =
            getCompilerInstance().getPreprocessor().getIdentifierInfo(token.text);
        if (token.isWord() && word->getTokenID() != clang::tok::identifier)
            word = &freedKeywords_.get(token.text);
        made.setKind(word->getTokenID());
        if (token.isWord() || made.isNot(clang::tok::identifier)) {
            made.setIdentifierInfo(word);
            made.setFlag(clang::Token::DisableExpand);
            return made;
        }
#define PUNCTUATOR(name, spelling)                                                                 \
    if (token.is(spelling)) made.setKind(clang::tok::name);
#include <clang/Basic/TokenKinds.def>
        return made;
    }

    // The parser is made only now, or it would have turned pragmas into tokens.
    void parse(Tokens tokens) {
        clang::CompilerInstance& compiler = getCompilerInstance();
        for (const Token& token : tokens) {
            const clang::Token each = toClangToken(token);
            if (each.isOneOf(clang::tok::unknown, clang::tok::at))
                reporter_.error(token.location, "this character has no meaning here");
            else
                parsed_.push_back(each);
        }
        clang::Token& end = parsed_.emplace_back();
        end.startToken();
        end.setKind(clang::tok::eof);
        end.setLocation(toClang(tokens.back().location));
        clang::Parser parser(compiler.getPreprocessor(), compiler.getSema(), false);
        compiler.getPreprocessor().EnterTokenStream(parsed_, true, false);
        parser.Initialize();
        clang::Parser::DeclGroupPtrTy declarations;
        auto importState = clang::Sema::ModuleImportState::NotACXX20Module;
        while (!parser.ParseTopLevelDecl(declarations, importState)) {
        }
    }

    Reporter& reporter_;
    std::optional<Program>& program_;
    std::vector<clang::Token> lexed_{1}; ///< Origin 0 is that of the tokens that we make.
    std::vector<clang::Token> parsed_;
    clang::IdentifierTable freedKeywords_; ///< Makes plain names of C++'s keywords.
};

/// The runtime's headers are the host's. Kernels have types of the same names, which they would
/// hide.
void emptyRuntimeHeaders(const std::filesystem::path& folder, clang::PreprocessorOptions& options) {
    std::error_code isMissing;
    if (!std::filesystem::exists(folder / "brook/core/generated.h", isMissing)) return;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(folder / "brook", isMissing))
        if (entry.is_regular_file(isMissing))
            options.addRemappedFile(entry.path().string(),
                                    llvm::MemoryBuffer::getMemBuffer("").release());
}

std::optional<Program> compileHere(const std::string& path, const std::string& text,
                                   const Options& options, llvm::raw_ostream& messages) {
    Reporter reporter(options.warningsAreErrors);
    std::optional<Program> program;
    Action action(reporter, program);
    clang::CompilerInstance compiler;
    compiler.createDiagnostics(&reporter, false);
    clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(),
                                              {"-xc++", "-std=gnu++17", "-fgnuc-version=4.2.1",
                                               "-nostdsysteminc", "-nobuiltininc", "-fno-builtin",
                                               "-fno-operator-names", "-fno-caret-diagnostics",
                                               "-fbracket-depth", "1024"},
                                              compiler.getDiagnostics());
    compiler.getDiagnostics().setIgnoreAllWarnings(true);
    compiler.getFrontendOpts().Inputs = {clang::FrontendInputFile(path, clang::Language::CXX)};
    compiler.getPreprocessorOpts().addRemappedFile(
        path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
    for (const std::string& macro : options.macros)
        compiler.getPreprocessorOpts().addMacroDef(macro);
    for (const std::string& folder : options.includeFolders) {
        compiler.getHeaderSearchOpts().AddPath(folder, clang::frontend::Angled, false, true);
        emptyRuntimeHeaders(folder, compiler.getPreprocessorOpts());
    }
    compiler.ExecuteAction(action);
    reporter.print(messages, compiler.getLangOpts());
    if (action.failure) std::rethrow_exception(action.failure);
    return program;
}

} // namespace

std::optional<Program> compile(const std::string& path, const std::string& text,
                               const Options& options, llvm::raw_ostream& messages) {
    requireEightBitText(path, text);
    // Enough for the deepest expression that the limits allow.
    constexpr unsigned stackBytes = 512U << 20;
    std::packaged_task task([&] { return compileHere(path, text, options, messages); });
    auto result = task.get_future();
    llvm::thread(std::optional(stackBytes), [&] { task(); }).join();
    return result.get();
}

} // namespace brook::frontend
