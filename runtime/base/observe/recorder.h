// Takes events from all threads, and writes the profile and the trace's end when the program exits.
#pragma once

#include "base/observe/event.h"

namespace brook::runtime::observe {

Site& siteOf(Label label);
/// Adds a track, which is a row of the trace, and returns its number.
int newTrack(const std::string& name);
void record(const Event& event);
/// The table of the events that have been recorded.
std::string profileSoFar();

} // namespace brook::runtime::observe
