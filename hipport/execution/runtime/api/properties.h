// What each vendor's runtime says of the device.
#ifndef HIPPORT_CPU_API_PROPERTIES_H
#define HIPPORT_CPU_API_PROPERTIES_H

#include "api/vendor.h"

namespace hipport::cpu {

using Properties = CUDA_OR_HIP(cudaDeviceProp, hipDeviceProp_t);

Properties device_properties();

}  // namespace hipport::cpu

#endif
