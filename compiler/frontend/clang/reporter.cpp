#include "frontend/clang/reporter.h"

#include "frontend/scan/foreign_names.h"
#include "frontend/scan/token.h"
#include "support/text.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/TextDiagnostic.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace brook::frontend {
namespace {

using Level = clang::DiagnosticsEngine::Level;
namespace diag = clang::diag;

constexpr size_t mostErrors = 20;

/// Takes the names of desugar.h's wrapper structs out of one of Clang's messages.
std::string inBrookTerms(std::string message) {
    static const llvm::Regex scopes(concat(wrapperPrefix, "[a-z]+(<[^>]*>)?::| \\(aka '[^']*'\\)"));
    while (scopes.match(message)) message = scopes.sub("", message);
    if (message.find(wrapperPrefix) == std::string::npos) return message;
    const size_t suggestion = message.find("; did you mean");
    return suggestion == std::string::npos ? "invalid syntax" : message.substr(0, suggestion);
}

/// Whether the host compiler, with all its headers and macros, would find the same fault.
bool holdsForTheHost(unsigned id) {
    return id == diag::err_pp_unterminated_conditional ||
           id == diag::err_unterminated_block_comment || id == diag::err_pp_endif_without_if ||
           id == diag::pp_err_else_without_if || id == diag::err_pp_include_too_deep ||
           id == diag::err_unsupported_bom;
}

bool isOfUndeclaredName(unsigned id) {
    return id == diag::err_undeclared_var_use || id == diag::err_undeclared_var_use_suggest ||
           id == diag::err_unknown_typename || id == diag::err_unknown_typename_suggest ||
           id == diag::err_no_template || id == diag::err_no_template_suggest;
}

std::string firstQuotedIn(llvm::StringRef message) {
    return message.split('\'').second.split('\'').first.str();
}

} // namespace

void Reporter::HandleDiagnostic(Level level, const clang::Diagnostic& info) {
    llvm::SmallString<128> text;
    info.FormatDiagnostic(text);
    Line line{fromClang(info.getLocation()), inBrookTerms(text.str().str())};
    if (level == Level::Note) {
        // Notes on the built-ins would point at the start of the file.
        const bool isOfWrapper = sources_ && info.getLocation() == sources_->getLocForStartOfFile(
                                                                       sources_->getMainFileID());
        if (takesNotes_ && !isOfWrapper) reports_.back().notes.push_back(std::move(line));
        return;
    }
    if (line.location == SourceLocation::Unknown && whereParserIs) line.location = whereParserIs();
    if (const auto found = refusals_.find(line.location);
        found != refusals_.end() && isOfUndeclaredName(info.getID())) {
        refuse(line.location, found->second);
        reports_.back().isExcusable = true;
        takesNotes_ = false;
        return;
    }
    if (isOfUndeclaredName(info.getID()))
        line.message = messageOnUnknownName(firstQuotedIn(line.message), line.message);
    // Brook's variables start at zero, so a case may skip a declaration. `Outer::Inner` needs a
    // `typename` only because we made it dependent.
    takesNotes_ = level >= Level::Error && info.getID() != diag::err_switch_into_protected_scope &&
                  info.getID() != diag::err_typename_missing;
    if (takesNotes_)
        reports_.push_back(
            {std::move(line), true, level == Level::Error && !holdsForTheHost(info.getID())});
}

void Reporter::error(SourceLocation where, const std::string& message) {
    reports_.push_back({{where, message}});
}

void Reporter::warning(SourceLocation where, const std::string& message) {
    reports_.push_back({{where, message}, warningsAreErrors_});
}

void Reporter::note(SourceLocation where, const std::string& message) {
    if (!reports_.empty()) reports_.back().notes.push_back({where, message});
}

ir::Location Reporter::lineOf(SourceLocation where) {
    const clang::PresumedLoc presumed = sources_->getPresumedLoc(toClang(where));
    if (presumed.isInvalid()) return {};
    const auto file = std::ranges::find(files_, presumed.getFilename()) - files_.begin();
    if (file == std::ssize(files_)) files_.emplace_back(presumed.getFilename());
    return {static_cast<int>(file), static_cast<int>(presumed.getLine())};
}

uint32_t Reporter::positionOf(SourceLocation where) const {
    return where == SourceLocation::Unknown
               ? 0
               : sources_->getExpansionLoc(toClang(where)).getRawEncoding();
}

void Reporter::excuse(const std::function<bool(uint32_t)>& isExcused) {
    std::erase_if(reports_, [&](const Report& report) {
        return report.isExcusable && isExcused(positionOf(report.line.location));
    });
}

bool Reporter::hasErrors() const { return std::ranges::any_of(reports_, &Report::isError); }

void Reporter::print(llvm::raw_ostream& stream, const clang::LangOptions& language) {
    const llvm::IntrusiveRefCntPtr options(new clang::DiagnosticOptions);
    options->ShowColors = stream.has_colors();
    options->ShowPresumedLoc = true;
    stream.enable_colors(options->ShowColors);
    clang::TextDiagnostic printer(stream, language, options.get());
    const auto printLine = [&](Level level, const Line& line) {
        const clang::FullSourceLoc location =
            line.location == SourceLocation::Unknown
                ? clang::FullSourceLoc()
                : clang::FullSourceLoc(toClang(line.location), *sources_);
        printer.emitDiagnostic(location, level, line.message, {}, {});
    };
    std::ranges::stable_sort(
        reports_, {}, [&](const Report& report) { return positionOf(report.line.location); });
    std::set<std::pair<SourceLocation, std::string>> printed;
    size_t errors = 0;
    for (const Report& report : reports_) {
        if (!printed.emplace(report.line.location, report.line.message).second) continue;
        if (report.isError && ++errors > mostErrors) {
            stream << "brcc: too many errors; the rest are not shown\n";
            break;
        }
        printLine(report.isError ? Level::Error : Level::Warning, report.line);
        for (const Line& note : report.notes) printLine(Level::Note, note);
    }
    reports_.clear();
}

} // namespace brook::frontend
