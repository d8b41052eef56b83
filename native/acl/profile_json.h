// A launch's modelled time, in the forms that ascendsim.runtime.timing and ascendsim.report.profiles read.
#pragma once
#include <string>

#include "acl/profiling.h"
#include "timing/profile.h"

namespace ascendsim::acl {

std::string counts_json(const timing::Profile& profile);
std::string timing_json(const Launch& launch, const timing::Profile& profile);
// `heading` is the launch's record.
std::string profile_json(const Launch& launch, const timing::Profile& profile, const LaunchSite& site,
                         const std::string& heading);

}  // namespace ascendsim::acl
