#include "host/conditionals.h"

#include "host/generated_files.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace brook::host {
namespace {

using frontend::Interval;
using frontend::SourceFile;
using frontend::Tokens;

bool opensConditional(Tokens directive) {
    return tokenAt(directive, 1).isOneOf({"if", "ifdef", "ifndef"});
}

bool startsAnotherArm(Tokens directive) {
    return tokenAt(directive, 1).isOneOf({"elif", "elifdef", "elifndef", "else"});
}

class Guard {
public:
    Guard(const SourceFile& file, const RawTokens& tokens, const frontend::KernelTextMap& text)
        : file_(file), directives_(tokens.directives), code_(tokens.code), text_(text) {}

    void apply(Edits& edits) {
        std::vector<Arms> open;
        for (size_t index = 0; index < directives_.size(); ++index) {
            const bool closes = tokenAt(directives_[index], 1).is("endif");
            if (opensConditional(directives_[index])) open.emplace_back();
            if (open.empty()) continue;
            if (closes || opensConditional(directives_[index]) ||
                startsAnotherArm(directives_[index]))
                open.back().push_back(index);
            if (!closes) continue;
            guard(open.back());
            open.pop_back();
        }
        if (!before_.empty() || !after_.empty()) insertLines(edits);
    }

private:
    /// The numbers of one conditional's directives, with its #endif.
    using Arms = std::vector<size_t>;

    size_t offsetOf(size_t directive) const { return directives_[directive][0].origin; }

    bool isSkipped(size_t begin, size_t end) const {
        const auto after = std::ranges::upper_bound(file_.skipped, begin, {}, &Interval::begin);
        return after != file_.skipped.begin() && std::prev(after)->end > end;
    }

    bool isUsedAfter(const std::string& name, size_t token) const {
        const auto found = text_.lastUses.find(name);
        return found != text_.lastUses.end() && found->second >= token;
    }

    bool setsWhatIsUsed(Tokens directive, size_t token) const {
        if (tokenAt(directive, 1).is("pragma") && tokenAt(directive, 2).is("pack"))
            return isUsedAfter(frontend::packPragma, token);
        return tokenAt(directive, 1).isOneOf({"define", "undef"}) &&
               isUsedAfter(tokenAt(directive, 2).text, token);
    }

    bool setsWhatIsUsed(const SourceFile& file, size_t token) const {
        const auto sets = [&](const auto& each) { return setsWhatIsUsed(each, token); };
        return std::ranges::any_of(lexRaw(file.text).directives, sets) ||
               std::ranges::any_of(file.includes, sets);
    }

    /// An include guard needs no check: the host compiler skips only text that it has read before.
    bool isIncludeGuard(const Arms& arms) const {
        const Tokens test = directives_[arms[0]];
        const Tokens next = directives_[arms[0] + 1];
        const std::string& name = tokenAt(next, 2).text;
        const bool isWholeFile = arms[0] <= 1 && arms.back() + 1 == directives_.size() &&
                                 (code_.empty() || (code_.front().origin > offsetOf(arms[0]) &&
                                                    code_.back().origin < offsetOf(arms.back())));
        return arms.size() == 2 && (test[1].is("ifndef") || tokenAt(test, 2).is("!")) &&
               tokenAt(next, 1).is("define") &&
               std::ranges::count(test, name, &frontend::Token::text) > 0 &&
               (next.size() == 3 || isWholeFile) && !text_.lastUses.contains(name);
    }

    bool decidesKernelText(const Arms& arms, Interval given) const {
        const auto overlaps = [&](Interval text) {
            return text.begin < given.end && given.begin < text.end;
        };
        // A kernel that the host skips, with nothing in its place, does no harm.
        const auto changesKernel = [&](Interval text) {
            return overlaps(text) &&
                   (arms.size() > 2 || text.begin < given.begin || given.end < text.end);
        };
        const auto sets = [&](Tokens each) { return setsWhatIsUsed(each, given.begin); };
        return std::ranges::any_of(text_.kernels, changesKernel) ||
               std::ranges::any_of(text_.declarations, overlaps) ||
               std::ranges::any_of(std::span(directives_).subspan(arms[0], arms.back() - arms[0]),
                                   sets) ||
               std::ranges::any_of(file_.includes, [&](const SourceFile& included) {
                   return offsetOf(arms[0]) < included.directiveOffset &&
                          included.directiveOffset < offsetOf(arms.back()) &&
                          setsWhatIsUsed(included, given.begin);
               });
    }

    void guard(const Arms& arms) {
        const auto evaluated = file_.conditionals.find(directives_[arms[0]][1].origin);
        if (evaluated == file_.conditionals.end() || isIncludeGuard(arms) ||
            !decidesKernelText(arms, evaluated->second))
            return;
        const Tokens test = directives_[arms[0]];
        const size_t end = test.back().origin + test.back().text.size();
        const std::string error =
            concat("#error ",
                   stringLiteral(
                       concat("brcc took another arm of '",
                              file_.text.substr(test[0].origin, end - test[0].origin),
                              "', on which a kernel depends; give brcc the same macros, with -D, "
                              "or their headers, with -I")),
                   '\n');
        bool tookOne = false;
        for (size_t arm = 0; arm + 1 < arms.size(); ++arm) {
            if (isSkipped(offsetOf(arms[arm]), offsetOf(arms[arm + 1])))
                after_[arms[arm]] = error;
            else
                tookOne = true;
        }
        if (tookOne && !directives_[arms[arms.size() - 2]][1].is("else"))
            before_[arms.back()] = "#else\n" + error;
    }

    /// Whichever arm the host takes starts with a #line, which makes up for the new lines.
    void insertLines(Edits& edits) const {
        int64_t line = 1;
        size_t counted = 0;
        for (size_t index = 0; index < directives_.size(); ++index) {
            const Tokens directive = directives_[index];
            const size_t end = directive.back().origin;
            line += std::ranges::count(std::string_view(file_.text).substr(counted, end - counted),
                                       '\n');
            counted = end;
            const frontend::Token& number =
                tokenAt(directive, tokenAt(directive, 1).is("line") ? 2 : 1);
            if (int64_t given = 0; llvm::to_integer(number.text, given, 10) && !isSkipped(end, end))
                line = given - 1;
            if (!opensConditional(directive) && !startsAnotherArm(directive) &&
                !tokenAt(directive, 1).is("endif"))
                continue;
            if (before_.contains(index))
                edits.replace(directive[0], before_.at(index) + directive[0].text);
            edits.replace(
                directive.back(),
                concat(directive.back().text, '\n',
                       after_.contains(index)
                           ? concat("#line ", std::max<int64_t>(line, 1), '\n', after_.at(index))
                           : "",
                       "#line ", line + 1));
        }
    }

    const SourceFile& file_;
    const std::vector<std::vector<frontend::Token>>& directives_;
    Tokens code_;
    const frontend::KernelTextMap& text_;
    // The lines to add, by the number of a directive.
    std::map<size_t, std::string> before_;
    std::map<size_t, std::string> after_;
};

} // namespace

void guardConditionals(const SourceFile& file, const RawTokens& tokens,
                       const frontend::KernelTextMap& kernelText, Edits& edits) {
    if (!file.text.starts_with(banner)) Guard(file, tokens, kernelText).apply(edits);
}

} // namespace brook::host
