#pragma once

#include "layer/driver.hpp"

namespace clrepro::layer {

// New memory holds whatever the process or the device held there before, and that must never reach a bundle. So it
// starts as it does in a case. Both are false when that could not be done.

bool fill_fresh_object(cl_mem object, const SeenMemory& seen);
/// `device` may be null.
bool fill_fresh_allocation(cl_context context, cl_device_id device, void* start, const SeenMemory& seen);

}  // namespace clrepro::layer
