// How the checker, which knows nothing of Clang, reports on the source.
#pragma once

#include "ir/ir.h"

#include <string>

namespace brook::frontend {

/// Clang's encoding of a place in the source.
enum class SourceLocation : uint32_t { Unknown = 0 };

/// Thrown to abandon the current statement or declaration, after its error has been reported.
struct Abandoned {};

/// Why kernels cannot use a name.
struct Refusal {
    std::string message;
    SourceLocation declaration{}; ///< Where the note points, if there is one.
    std::string note{};
};

class Diagnostics {
public:
    virtual ~Diagnostics() = default;

    virtual void error(SourceLocation where, const std::string& message) = 0;
    virtual void warning(SourceLocation where, const std::string& message) = 0;
    /// Adds to the last error or warning.
    virtual void note(SourceLocation where, const std::string& message) = 0;

    virtual ir::Location lineOf(SourceLocation where) = 0;
    /// The names of the files to which `lineOf` has given numbers so far.
    virtual const std::vector<std::string>& files() const = 0;

    void refuse(SourceLocation where, const Refusal& refusal) {
        error(where, refusal.message);
        if (!refusal.note.empty()) note(refusal.declaration, refusal.note);
    }

    [[noreturn]] void fail(SourceLocation where, const std::string& message) {
        error(where, message);
        throw Abandoned{};
    }
};

/// For trying whether something makes sense.
class SilentDiagnostics final : public Diagnostics {
public:
    explicit SilentDiagnostics(Diagnostics& real) : real_(real) {}

    void error(SourceLocation /*where*/, const std::string& /*message*/) override {}
    void warning(SourceLocation /*where*/, const std::string& /*message*/) override {}
    void note(SourceLocation /*where*/, const std::string& /*message*/) override {}
    ir::Location lineOf(SourceLocation where) override { return real_.lineOf(where); }
    const std::vector<std::string>& files() const override { return real_.files(); }

private:
    Diagnostics& real_;
};

} // namespace brook::frontend
