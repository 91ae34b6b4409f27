#include "base/observe/spans.h"

#include "base/observe/nvtx.h"
#include "base/observe/recorder.h"
#include "base/observe/timeline.h"
#include "ir/ir.h"
#include "support/text.h"

#include <brook/core/call_site.h>

#include <unistd.h>

namespace brook::runtime::observe {
namespace {

thread_local const detail::CallSite* callSite = nullptr;
thread_local const Site* operation = nullptr;

int trackOfThread() {
    thread_local const int track = newTrack(concat("thread ", gettid()));
    return track;
}

} // namespace

std::string sourceOfCall() {
    return callSite ? concat(callSite->file, ':', callSite->line) : std::string();
}

Label labelOf(const ir::Kernel& kernel) {
    return {Kind::Kernel, kernel.name, kernel.describe(kernel.location)};
}

Label labelOfTransfer(const char* name) {
    return {Kind::Transfer, name,
            callSite || !operation ? sourceOfCall() : "in " + operation->label->name};
}

void Span::beginOnHost(Kind kind, std::string_view name) {
    begin({&siteOf({kind, std::string(name), sourceOfCall()})});
    if (kind == Kind::Call) operation = event_.site;
}

void Span::beginOn(Timeline* timeline, Work work) {
    const Event event{
        .site = &siteOf(std::move(work.label)), .bytes = work.bytes, .startsCall = work.startsCall};
    timeline_ = timeline;
    if (timeline_) timeline_->begin(event);
    begin(event);
}

void Span::begin(Event event) {
    if (watchOptions().marksRanges) pushRange(event.site->label->name);
    event.track = trackOfThread();
    event.start = now();
    event_ = event;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON writer is told to replace bad bytes
void Span::end() noexcept {
    event_.end = now();
    if (watchOptions().marksRanges) popRange();
    if (event_.site == operation) operation = nullptr;
    if (timeline_)
        timeline_->end();
    else
        record(event_);
}

} // namespace brook::runtime::observe

using brook::detail::CallSite;

CallSite::CallSite(const char* file, int line) : file(file), line(line) {
    runtime::observe::callSite = this;
}

CallSite::~CallSite() {
    if (runtime::observe::callSite == this) runtime::observe::callSite = nullptr;
}
