// Collects Clang's diagnostics and the checker's, and prints them in the order of the source.
#pragma once

#include "frontend/scan/diagnostics.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/SourceManager.h>

#include <functional>
#include <map>

namespace brook::frontend {

inline SourceLocation fromClang(clang::SourceLocation location) {
    return static_cast<SourceLocation>(location.getRawEncoding());
}

inline clang::SourceLocation toClang(SourceLocation location) {
    return clang::SourceLocation::getFromRawEncoding(static_cast<uint32_t>(location));
}

class Reporter final : public clang::DiagnosticConsumer, public Diagnostics {
public:
    explicit Reporter(bool warningsAreErrors) : warningsAreErrors_(warningsAreErrors) {}

    void attach(const clang::SourceManager& sources) { sources_ = &sources; }

    /// From now on, where Clang finds one of these names undeclared, the reason is given instead.
    void explainUndeclared(std::map<SourceLocation, Refusal> refusals) {
        refusals_ = std::move(refusals);
    }

    /// Gives a place to those of Clang's errors that have none.
    std::function<SourceLocation()> whereParserIs;

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                          const clang::Diagnostic& info) override;
    void error(SourceLocation where, const std::string& message) override;
    void warning(SourceLocation where, const std::string& message) override;
    void note(SourceLocation where, const std::string& message) override;
    ir::Location lineOf(SourceLocation where) override;
    const std::vector<std::string>& files() const override { return files_; }

    /// Orders locations by where their macros were expanded.
    uint32_t positionOf(SourceLocation where) const;
    /// Forgets Clang's errors at these positions, except those that the host compiler would report
    /// too.
    void excuse(const std::function<bool(uint32_t position)>& isExcused);
    bool hasErrors() const;
    void print(llvm::raw_ostream& stream, const clang::LangOptions& language);

private:
    struct Line {
        SourceLocation location;
        std::string message;
    };
    struct Report {
        Line line;
        bool isError = true;
        bool isExcusable = false;
        std::vector<Line> notes{};
    };

    bool warningsAreErrors_;
    bool takesNotes_ = false;
    const clang::SourceManager* sources_ = nullptr;
    std::map<SourceLocation, Refusal> refusals_;
    std::vector<Report> reports_;
    std::vector<std::string> files_;
};

} // namespace brook::frontend
