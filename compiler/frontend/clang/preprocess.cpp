#include "frontend/clang/preprocess.h"

#include "frontend/clang/reporter.h"
#include "frontend/scan/limits.h"
#include "frontend/scan/standard_macros.h"
#include "frontend/scan/standard_templates.h"
#include "support/text.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace brook::frontend {
namespace {

/// A virtual folder: Clang gets the files in it from memory.
constexpr llvm::StringLiteral standardFolder = "/<C library>";

constexpr llvm::StringLiteral brookFolder = "/<Brook>";
/// Brook's headers that kernels use too. They need no rewriting for the host.
constexpr std::array<llvm::StringLiteral, 2> sharedHeaders{"/brook/complex.h", "/brook/matrix.h"};

bool isSharedHeader(llvm::StringRef path) {
    return llvm::any_of(sharedHeaders, [&](llvm::StringRef each) { return path.ends_with(each); });
}

/// Makes Clang read Brook's other headers as empty. They are for host code, and would hide the
/// kernels' built-in types of the same names.
void emptyRuntimeHeaders(const std::filesystem::path& folder, clang::PreprocessorOptions& options) {
    std::error_code isMissing;
    if (!std::filesystem::exists(folder / "brook/core/generated.h", isMissing)) return;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(
             folder / "brook", std::filesystem::directory_options::follow_directory_symlink,
             isMissing))
        if (entry.is_regular_file(isMissing) && !isSharedHeader(entry.path().string()))
            options.addRemappedFile(entry.path().string(),
                                    llvm::MemoryBuffer::getMemBuffer("").release());
}

/// Follows `#pragma pack`, which Clang's parser never sees.
class PackHandler final : public clang::PragmaHandler {
public:
    PackHandler() : PragmaHandler("pack") {}

    uint8_t packing = 0;

    void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer /*introducer*/,
                      clang::Token& token) override {
        std::vector<std::string> words;
        while (preprocessor.LexUnexpandedToken(token), token.isNot(clang::tok::eod))
            if (token.isLiteral() || token.getIdentifierInfo())
                words.push_back(preprocessor.getSpelling(token));
        if (words.empty()) packing = 0;
        const bool pops = llvm::is_contained(words, "pop");
        std::string label;
        std::optional<uint8_t> given;
        for (const llvm::StringRef word : words)
            if (uint8_t number = 0; llvm::to_integer(word, number))
                given = number;
            else if (word != "push" && word != "pop")
                label = word;
        if (llvm::is_contained(words, "push")) pushed_.emplace_back(label, packing);
        for (bool isFound = !pops; !isFound && !pushed_.empty(); pushed_.pop_back()) {
            packing = pushed_.back().second;
            isFound = label.empty() || label == pushed_.back().first;
        }
        packing = given.value_or(packing);
    }

private:
    std::vector<std::pair<std::string, uint8_t>> pushed_;
};

} // namespace

class Recorder final : public clang::PPCallbacks {
public:
    Recorder(const clang::SourceManager& sources, const std::vector<clang::Token>& lexed)
        : sources_(sources), lexed_(lexed) {}

    /// For each macro expansion: the number of the next token, and the macro.
    std::vector<std::pair<size_t, const clang::IdentifierInfo*>> expansions;

    void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/,
                            llvm::StringRef /*name*/, bool /*isAngled*/,
                            clang::CharSourceRange /*nameRange*/, clang::OptionalFileEntryRef file,
                            llvm::StringRef /*searchPath*/, llvm::StringRef /*relativePath*/,
                            const clang::Module* /*module*/, bool /*isImported*/,
                            clang::SrcMgr::CharacteristicKind /*kind*/) override {
        pending_ = nullptr;
        if (!file || file->getName().starts_with(standardFolder) || isSharedHeader(file->getName()))
            return;
        const auto [includer, offset] = sources_.getDecomposedLoc(hash);
        const clang::PresumedLoc presumed = sources_.getPresumedLoc(hash);
        pending_ = &files_[includer].includes.emplace_back();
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

    void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                      clang::SourceRange /*range*/, const clang::MacroArgs* /*values*/) override {
        const std::pair expansion(lexed_.size(), name.getIdentifierInfo());
        if (expansions.empty() || expansions.back().first != expansion.first) expandedHere_.clear();
        if (expandedHere_.insert(expansion.second).second) expansions.emplace_back(expansion);
    }

    void If(clang::SourceLocation where, clang::SourceRange /*condition*/,
            ConditionValueKind /*value*/) override {
        open(where);
    }
    void Ifdef(clang::SourceLocation where, const clang::Token& /*name*/,
               const clang::MacroDefinition& /*definition*/) override {
        open(where);
    }
    void Ifndef(clang::SourceLocation where, const clang::Token& /*name*/,
                const clang::MacroDefinition& /*definition*/) override {
        open(where);
    }
    void Endif(clang::SourceLocation /*where*/, clang::SourceLocation opener) override {
        const auto [file, offset] = sources_.getDecomposedLoc(opener);
        files_[file].record.conditionals[offset].end = lexed_.size();
    }

    void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) override {
        const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
        files_[file].record.skipped.push_back({begin, sources_.getFileOffset(range.getEnd())});
    }

    bool addKernel(clang::SourceLocation first, clang::SourceLocation last) {
        const auto begin = sources_.getDecomposedLoc(sources_.getExpansionRange(first).getBegin());
        const auto end = sources_.getDecomposedLoc(sources_.getExpansionRange(last).getEnd());
        files_[begin.first].record.kernels.push_back({begin.second, end.second});
        return begin.first == end.first;
    }

    /// The record of the file that spells a token, and the token's offset. Null if a macro has
    /// pasted it together, or the command line has defined it.
    std::pair<SourceFile*, size_t> spellingOf(SourceLocation where) {
        const auto [file, offset] = sources_.getDecomposedSpellingLoc(toClang(where));
        return {sources_.getFileEntryForID(file) ? &files_[file].record : nullptr, offset};
    }

    SourceFile mainFile(const std::string& path) {
        return filledIn({path, {}}, sources_.getMainFileID());
    }

private:
    struct Include {
        SourceFile file;
        clang::FileID id;
    };
    struct File {
        std::vector<Include> includes;
        SourceFile record;
    };

    void open(clang::SourceLocation where) {
        const auto [file, offset] = sources_.getDecomposedLoc(where);
        files_[file].record.conditionals[offset].begin = lexed_.size();
    }

    SourceFile filledIn(SourceFile file, clang::FileID id) {
        if (id.isInvalid()) return file;
        const File& recorded = files_[id];
        file.isRepeat = false;
        file.text = sources_.getBufferData(id);
        file.kernels = recorded.record.kernels;
        file.conditionals = recorded.record.conditionals;
        file.skipped = recorded.record.skipped;
        file.builtinNames = recorded.record.builtinNames;
        file.builtinsOfBodies = recorded.record.builtinsOfBodies;
        for (const Include& include : recorded.includes)
            file.includes.push_back(filledIn(include.file, include.id));
        return file;
    }

    const clang::SourceManager& sources_;
    const std::vector<clang::Token>& lexed_;
    std::map<clang::FileID, File> files_;
    Include* pending_ = nullptr;
    std::set<const clang::IdentifierInfo*> expandedHere_;
};

void setUpPreprocessor(clang::CompilerInstance& compiler, const std::string& path,
                       const std::string& text, const Options& options) {
    clang::PreprocessorOptions& preprocessor = compiler.getPreprocessorOpts();
    const auto addFile = [&](const std::string& name, const std::string& contents) {
        preprocessor.addRemappedFile(
            name, llvm::MemoryBuffer::getMemBufferCopy(contents, name).release());
    };
    addFile(path, text);
    for (const std::string& macro : options.macros) preprocessor.addMacroDef(macro);
    for (const std::string& folder : options.includeFolders) {
        compiler.getHeaderSearchOpts().AddPath(folder, clang::frontend::Angled, false, true);
        emptyRuntimeHeaders(folder, preprocessor);
        // CMake may pass the system's own folder, whose headers do not parse without the host
        // compiler's own.
        if (!llvm::sys::fs::exists(folder + "/features.h") ||
            !llvm::sys::fs::exists(folder + "/stdio.h"))
            continue;
        for (const auto& [header, macros] : macrosByHeader())
            if (const std::string own = concat(folder, '/', header); llvm::sys::fs::exists(own))
                addFile(own, macros);
    }
    for (const auto& [header, macros] : macrosByHeader())
        addFile(concat(standardFolder.str(), '/', header), macros);
    for (const auto& [header, templates] : standardTemplates)
        addFile(concat(standardFolder.str(), '/', header), std::string(templates));
    for (const llvm::StringRef header : sharedHeaders)
        if (auto own = llvm::MemoryBuffer::getFile(options.brookFolder + header))
            preprocessor.addRemappedFile((brookFolder + header).str(), own->release());
    compiler.getHeaderSearchOpts().AddPath(brookFolder, clang::frontend::Angled, false, true);
    compiler.getHeaderSearchOpts().AddPath(standardFolder, clang::frontend::System, false, true);
}

Preprocessed::Preprocessed(clang::CompilerInstance& compiler, Diagnostics& diagnostics) {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    const clang::SourceManager& sources = preprocessor.getSourceManager();
    auto recorder = std::make_unique<Recorder>(sources, lexed_);
    recorder_ = recorder.get();
    preprocessor.addPPCallbacks(std::move(recorder));
    PackHandler pack;
    preprocessor.AddPragmaHandler(&pack);
    preprocessor.setPredefines(preprocessor.getPredefines() + macrosOfEveryFile());
    preprocessor.SetSuppressIncludeNotFoundError(true);
    preprocessor.EnterMainSourceFile();

    clang::Token lexed;
    while (preprocessor.Lex(lexed),
           lexed.isNot(clang::tok::eof) && tokens_.size() < limits::tokensInFile) {
        if (lexed.isAnnotation()) continue;
        const clang::SourceLocation expansion = sources.getExpansionLoc(lexed.getLocation());
        Token token{Token::Kind::Punctuator,
                    preprocessor.getSpelling(lexed),
                    fromClang(lexed.getLocation()),
                    lexed_.size(),
                    sources.isWrittenInMainFile(expansion),
                    lexed.hasLeadingSpace() || lexed.isAtStartOfLine()};
        token.isUnderNdebug = token.is("assert") && preprocessor.isMacroDefined("NDEBUG");
        token.isInSystemHeader = sources.isInSystemHeader(expansion);
        token.packing = pack.packing;
        if (lexed.isLiteral())
            token.kind = clang::tok::isStringLiteral(lexed.getKind()) ? Token::Kind::String
                                                                      : Token::Kind::Literal;
        else if (lexed.getIdentifierInfo())
            token.kind = Token::Kind::Word;
        tokens_.push_back(std::move(token));
        lexed_.push_back(lexed);
    }
    preprocessor.RemovePragmaHandler(&pack);
    if (lexed.isNot(clang::tok::eof))
        diagnostics.fail(fromClang(sources.getExpansionLoc(lexed.getLocation())),
                         concat("with its includes and macros, a file may have at most ",
                                limits::tokensInFile, " tokens"));
    joinQualifiedNames(tokens_);
}

bool Preprocessed::addKernel(Tokens kernel) {
    return recorder_->addKernel(toClang(kernel.front().location), toClang(kernel.back().location));
}

void Preprocessed::addKernelText(Tokens text, bool isWholeKernel) {
    const Interval span{text.front().origin, text.back().origin + 1};
    (isWholeKernel ? kernelText_.kernels : kernelText_.declarations).push_back(span);
    const auto use = [&](const std::string& name, size_t number) {
        size_t& last = kernelText_.lastUses[name];
        last = std::max(last, number);
    };
    for (size_t number = span.begin; number < span.end; ++number) {
        const clang::IdentifierInfo* word = lexed_[number].getIdentifierInfo();
        if (word) use(word->getName().str(), number);
        if (lexed_[number].is(clang::tok::l_brace) && !isWholeKernel) use(packPragma, number);
    }
    // A macro just after a declaration may be an attribute of it.
    const auto& expansions = recorder_->expansions;
    for (auto each = std::ranges::lower_bound(expansions, span.begin, {},
                                              [](const auto& pair) { return pair.first; });
         each != expansions.end() && each->first < span.end + (isWholeKernel ? 0 : 1); ++each)
        use(each->second->getName().str(), each->first);
}

// In a template, the same call may find a function of a struct for other types. A using-declaration
// leaves that to C++, but a constructor's initializers come too early for one.
bool Preprocessed::shareBuiltin(const FunctionText& function, const std::string& name,
                                SourceLocation where) {
    const auto word = std::ranges::find(function.all, where, &Token::location);
    if (word == function.all.end()) return true;
    if (word->text.ends_with("brook::math::" + name)) return true;
    const bool usesDeclaration = !function.templates.empty() && &*word > function.body.data();
    if (usesDeclaration) {
        const auto [file, brace] = recorder_->spellingOf(function.body[0].location);
        if (!file) return false;
        file->builtinsOfBodies[brace].insert(name);
        if (word->is(name)) return true;
    }
    const auto [file, offset] = recorder_->spellingOf(where);
    if (file) file->builtinNames[offset] = usesDeclaration ? name : "::brook::math::" + name;
    return file != nullptr;
}

SourceFile Preprocessed::mainFile(const std::string& path) const {
    return recorder_->mainFile(path);
}

} // namespace brook::frontend
