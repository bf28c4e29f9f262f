// The constants of libraryPropertyType, under CUDA's names. They are not renamed, because many projects have macros of
// these names, some in generated headers that a port never sees.
#ifndef HIPPORT_LIBRARY_PROPERTY_H
#define HIPPORT_LIBRARY_PROPERTY_H

#include "base.h"

#if __has_include(<hip/library_types.h>)
#include <hip/library_types.h>

#ifdef __cplusplus
#define HIPPORT_PROPERTY(name) constexpr hipLibraryPropertyType name = HIP_LIBRARY_##name
#else
#define HIPPORT_PROPERTY(name) enum { name = HIP_LIBRARY_##name }
#endif

#ifndef MAJOR_VERSION
HIPPORT_PROPERTY(MAJOR_VERSION);
#endif
#ifndef MINOR_VERSION
HIPPORT_PROPERTY(MINOR_VERSION);
#endif
#ifndef PATCH_LEVEL
HIPPORT_PROPERTY(PATCH_LEVEL);
#endif

#undef HIPPORT_PROPERTY
#endif

#endif  // HIPPORT_LIBRARY_PROPERTY_H
