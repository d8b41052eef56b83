// The model's parameters for the chosen chip, in cycles of its cores.
#pragma once
#include "machine/settings.h"

namespace ascendsim::timing {

using Cycles = double;

inline const Costs& costs() { return settings().costs; }

inline Cycles cycles_of_ns(double ns) { return ns * static_cast<double>(settings().chip->clock_mhz) / 1e3; }
inline double microseconds(Cycles cycles) { return cycles / static_cast<double>(settings().chip->clock_mhz); }

// The time of one byte at a bandwidth in bytes a second.
inline Cycles cycles_per_byte(double bandwidth) { return cycles_of_ns(1e9 / bandwidth); }

}  // namespace ascendsim::timing
