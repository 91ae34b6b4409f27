#include "codegen/emit/source_variables.h"

#include "ir/builtins.h"
#include "support/text.h"

#include <algorithm>
#include <span>
#include <utility>

namespace brook::emit {
namespace {

/// Clang lets braces nest 256 deep, and the IR's own blocks count too.
constexpr int mostBraces = 64;

/// C++'s keywords that Brook leaves free, and the names that the printer uses.
constexpr std::string_view reservedNames =
    " alignas alignof and and_eq asm auto bitand bitor bool catch char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const_cast consteval constexpr constinit"
    " contract_assert decltype defined delete dynamic_cast explicit export false friend inline"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
    " reinterpret_cast requires static_assert static_cast template this thread_local throw true try"
    " typeid typename typeof using virtual wchar_t xor xor_eq arguments buffers task0 task1 ";

std::string shownName(const std::string& written) {
    const std::string name = identifierFor(written);
    for (const std::string_view start : {"_", "brook_", "min_f", "max_f", "i8", "u8", "i16", "u16",
                                         "i32", "u32", "i64", "u64", "f32", "f64"})
        if (name.starts_with(start)) return "my_" + name;
    const auto builtin = ir::builtinSpelled(name);
    const bool isCalled = builtin && !builtin->expand && !builtin->hasFormula();
    const bool isReserved =
        isCalled || reservedNames.find(concat(' ', name, ' ')) != std::string::npos;
    return isReserved ? "my_" + name : name;
}

template <typename Part>
std::string declareParts(std::span<const Part> parts, size_t depth, const std::string& name,
                         const SourceVariables::Declare& declare) {
    if (parts[0].members.size() == depth) return concat(declare(parts[0].variable, name), ';');
    std::string text = "struct { ";
    for (std::vector<Part> rest(parts.begin(), parts.end()); !rest.empty();) {
        const std::string member = rest[0].members[depth];
        const auto others = std::stable_partition(rest.begin(), rest.end(), [&](const Part& part) {
            return part.members[depth] == member;
        });
        append(text, declareParts<Part>({rest.begin(), others}, depth + 1, member, declare), ' ');
        rest.erase(rest.begin(), others);
    }
    return concat(text, "} ", name, ';');
}

bool oneStartsOther(const std::vector<std::string>& one, const std::vector<std::string>& other) {
    const auto [inOne, inOther] = std::ranges::mismatch(one, other);
    return inOne == one.end() || inOther == other.end();
}

} // namespace

SourceVariables::SourceVariables(const ir::Function& function)
    : wholeOf_(function.variables.size(), -1), spellings_(function.variables.size()) {
    std::map<std::tuple<std::string, int, int>, int> latest;
    for (int id = 0; id < std::ssize(function.variables); ++id) {
        const ir::Variable& variable = function.variables[id];
        if (!variable.declaration) continue;
        const ir::Location location = variable.declaration->location;
        const std::string name = shownName(variable.name);
        Part part{id, {}};
        for (const std::string& member : variable.declaration->members)
            uses_.try_emplace(part.members.emplace_back(shownName(member)));
        int& whole = latest.try_emplace({name, location.file, location.line}, -1).first->second;
        if (whole < 0 ||
            std::ranges::any_of(
                wholes_[whole].parts,
                [&](const Part& other) { return oneStartsOther(other.members, part.members); })) {
            whole = static_cast<int>(wholes_.size());
            wholes_.push_back({name, location});
            ++uses_[name];
        }
        wholes_[whole].parts.push_back(std::move(part));
        wholeOf_[id] = whole;
    }
    for (Whole& whole : wholes_) {
        whole.spelling = uses_[whole.name] == 1
                             ? whole.name
                             : concat("_v", whole.parts[0].variable, '_', whole.name);
        for (const Part& part : whole.parts)
            spellings_[part.variable] =
                concat(whole.spelling, part.members.empty() ? "" : ".", join(part.members, "."));
    }
}

std::vector<std::string> SourceVariables::declarations(const Declare& declare) const {
    std::vector<std::string> lines;
    for (const Whole& whole : wholes_)
        lines.push_back(declareParts<Part>(whole.parts, 0, whole.spelling, declare));
    return lines;
}

std::string SourceVariables::hideMacros() const {
    return join(uses_, "", [](const auto& use) {
        return concat("#pragma push_macro(\"", use.first, "\")\n#undef ", use.first, '\n');
    });
}

std::string SourceVariables::restoreMacros() const {
    return join(uses_, "",
                [](const auto& use) { return concat("#pragma pop_macro(\"", use.first, "\")\n"); });
}

void SourceVariables::enterBlock() {
    Scope inner = scopes_.back();
    inner.outerBraces += std::exchange(inner.braces, 0);
    scopes_.push_back(std::move(inner));
}

std::string SourceVariables::leaveBlock() {
    const int braces = scopes_.back().braces;
    scopes_.pop_back();
    return std::string(braces, '}');
}

std::string SourceVariables::referencesBefore(const ir::Instruction& instruction) {
    Scope& scope = scopes_.back();
    if (scope.braces + scope.outerBraces >= mostBraces) return {};
    if (infoOf(instruction.op).target == ir::TargetKind::Variable) {
        const int whole = wholeOf_[instruction.target];
        if (whole >= 0 && uses_.at(wholes_[whole].name) > 1) {
            std::vector<int>& seen = scope.seen[wholes_[whole].name];
            std::erase(seen, whole);
            seen.push_back(whole);
        }
    }
    std::string text;
    for (const auto& [name, seen] : scope.seen) {
        // The nearest declaration above the line, and of its inlined copies the one used last.
        int meant = -1;
        for (const int whole : seen)
            if (const ir::Location at = wholes_[whole].location;
                at.file == instruction.location.file && at.line <= instruction.location.line &&
                (meant < 0 || at.line >= wholes_[meant].location.line))
                meant = whole;
        int& bound = scope.bound.try_emplace(name, -1).first->second;
        if (meant < 0 || std::exchange(bound, meant) == meant) continue;
        const std::string& spelling = wholes_[meant].spelling;
        append(text, " __typeof__(", spelling, ")& ", name, " = ", spelling, ';');
    }
    if (text.empty()) return {};
    ++scope.braces;
    return '{' + text;
}

} // namespace brook::emit
