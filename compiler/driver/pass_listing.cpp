#include "driver/pass_listing.h"

#include "ir/text.h"
#include "passes/pipeline.h"
#include "support/text.h"

#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace brook::driver {

PassListing::~PassListing() {
    for (const auto& listing : listings_) llvm::errs() << listing.second;
}

ir::PassObserver PassListing::observer() {
    if (chosen_.empty()) return {};
    return [this](std::string_view pass, const std::string& subject, const ir::Function& function) {
        if (std::ranges::count(chosen_, pass) == 0) return;
        const std::vector<std::string_view> names = passes::passNames();
        std::string text = concat("after ", pass, ": ", subject, '\n', ir::toText(function), '\n');
        const std::lock_guard lock(mutex_);
        listings_.emplace(std::ranges::find(names, pass) - names.begin(), std::move(text));
    };
}

} // namespace brook::driver
