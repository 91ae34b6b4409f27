#include "frontend/frontend.h"

#include "frontend/check/kernels.h"
#include "frontend/check/setting.h"
#include "frontend/clang/preprocess.h"
#include "frontend/clang/reporter.h"
#include "frontend/syntax/read_syntax.h"
#include "support/text.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Parse/Parser.h>
#include <llvm/Support/thread.h>

#include <future>

namespace brook::frontend {
namespace {

void requireEightBitText(llvm::StringRef path, llvm::StringRef text) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
        text.take_front(2).contains('\0'))
        throw std::runtime_error(
            concat('\'', path.str(), "' is in UTF-16 or UTF-32; save it as UTF-8"));
}

class Action final : public clang::ASTFrontendAction {
public:
    Action(Reporter& reporter, const ir::PassObserver& observer, std::optional<Program>& program)
        : reporter_(reporter), observer_(observer), program_(program) {}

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
        } catch (const Abandoned&) {
            program_.reset();
        } catch (...) {
            failure = std::current_exception();
        }
    }

    void run() {
        clang::CompilerInstance& compiler = getCompilerInstance();
        const clang::SourceManager& sources = compiler.getSourceManager();
        reporter_.attach(sources);
        compiler.createSema(clang::TU_Complete, nullptr);
        Preprocessed& file = preprocessed_.emplace(compiler, reporter_);
        const Selection selection = select(file.tokens(), reporter_);
        // brcc lacks the host's headers, so the directives of host code may well fail here.
        reporter_.excuse([&](uint32_t position) {
            return std::ranges::none_of(selection.kernels, [&](const KernelText& kernel) {
                return covers(kernel.all, position);
            });
        });
        for (const KernelText& kernel : selection.kernels) {
            if (!file.addKernel(kernel.all))
                reporter_.error(kernel.name().location,
                                "a kernel must end in the file in which it starts");
            file.addKernelText(kernel.all, true);
        }

        const SourceLocation start =
            fromClang(sources.getLocForStartOfFile(sources.getMainFileID()));
        const Desugared desugared = desugar(selection, start, reporter_);
        reporter_.explainUndeclared(desugared.refusals);
        parse(desugared.tokens);
        const auto syntax = readSyntax(compiler.getASTContext(), desugared, reporter_);
        Kernels kernels = makeKernels(syntax->unit, reporter_, observer_);
        excuseUnused(selection, *syntax);
        if (syntax->gapCount > 0 && !reporter_.hasErrors())
            throw ir::InternalError("Clang left a gap and gave no reason");
        if (kernels.lacksSome && !reporter_.hasErrors())
            throw ir::InternalError("a kernel was left out for no stated reason");
        shareBuiltins(selection, *syntax);
        if (reporter_.hasErrors()) return;
        program_ = {std::move(kernels.defined),
                    std::move(kernels.declared),
                    std::move(kernels.generics),
                    std::move(kernels.placements),
                    file.mainFile(getCurrentFile().str()),
                    file.kernelText(),
                    selection.interfaceTypes,
                    !syntax->usedFunctions.empty()};
        program_->templates = std::move(kernels.templates);
    }

    bool covers(Tokens tokens, uint32_t position) const {
        return reporter_.positionOf(tokens.front().location) <= position &&
               position <= reporter_.positionOf(tokens.back().location);
    }

    /// Host code is parsed if it merely shares a name with something in a kernel. What is used is
    /// marked as kernel text.
    void excuseUnused(const Selection& selection, const ReadSyntax& syntax) {
        std::set<uint32_t> uses;
        for (const SourceLocation use : syntax.usedDeclarations)
            uses.insert(reporter_.positionOf(use));
        std::vector<Tokens> unused;
        for (const DeclarationText& declaration : selection.declarations) {
            const Tokens text = declaration.tokens;
            const auto use = uses.lower_bound(reporter_.positionOf(text.front().location));
            if (use != uses.end() && covers(text, *use))
                preprocessed_->addKernelText(text, false);
            else if (syntax.gapCount == 0)
                unused.push_back(text);
        }
        for (const auto& [name, function] : selection.functions) {
            if (syntax.usedFunctions.contains(name))
                preprocessed_->addKernelText(function.all, false);
            else
                unused.push_back(function.all);
        }
        reporter_.excuse([&](uint32_t position) {
            return std::ranges::any_of(unused, [&](Tokens each) { return covers(each, position); });
        });
    }

    void shareBuiltins(const Selection& selection, const ReadSyntax& syntax) {
        for (const auto& [name, function] : syntax.usedFunctions)
            for (const syntax::Expression* builtin : function->builtins)
                if (!preprocessed_->shareBuiltin(selection.functions.at(name), builtin->name,
                                                 builtin->location))
                    reporter_.error(builtin->location,
                                    concat("no file spells this name, so the host would call "
                                           "another function; write 'brook::math::",
                                           builtin->name, '\''));
    }

    clang::Token toClangToken(const Token& token) {
        if (!token.isWord() && token.origin != 0) return preprocessed_->originOf(token);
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
        const Setting place(reporter_.whereParserIs,
                            {[&] { return fromClang(parser.getCurToken().getLocation()); }});
        parser.Initialize();
        clang::Parser::DeclGroupPtrTy declarations;
        auto importState = clang::Sema::ModuleImportState::NotACXX20Module;
        while (!parser.ParseTopLevelDecl(declarations, importState)) {
        }
    }

    Reporter& reporter_;
    const ir::PassObserver& observer_;
    std::optional<Program>& program_;
    std::optional<Preprocessed> preprocessed_;
    std::vector<clang::Token> parsed_;
    clang::IdentifierTable freedKeywords_; ///< Makes plain names of C++'s keywords.
};

std::optional<Program> compileHere(const std::string& path, const std::string& text,
                                   const Options& options, llvm::raw_ostream& messages) {
    Reporter reporter(options.warningsAreErrors);
    std::optional<Program> program;
    Action action(reporter, options.observer, program);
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
    setUpPreprocessor(compiler, path, text, options);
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
