// The forms of texture fetches that HIP lacks, or declares with a body that does not compile.
#ifndef HIPPORT_TEXTURES_H
#define HIPPORT_TEXTURES_H
#include "numeric.h"

#ifdef __HIPCC__

// Only a sparse array can have texels that are not resident, and a port cannot create one.
#define HIPPORT_LIST(...) __VA_ARGS__
#define HIPPORT_WITH_RESIDENCY(fetch, parameters, arguments)                                              \
  template <class T>                                                                                      \
  __device__ T fetch(hipTextureObject_t texture, HIPPORT_LIST parameters, bool* is_resident) {            \
    *is_resident = true;                                                                                  \
    return fetch<T>(texture, HIPPORT_LIST arguments);                                                     \
  }                                                                                                       \
  template <class T>                                                                                      \
  __device__ void fetch(T* out, hipTextureObject_t texture, HIPPORT_LIST parameters, bool* is_resident) { \
    *out = fetch<T>(texture, HIPPORT_LIST arguments, is_resident);                                        \
  }
HIPPORT_WITH_RESIDENCY(tex2D, (float x, float y), (x, y))
HIPPORT_WITH_RESIDENCY(tex2DLod, (float x, float y, float level), (x, y, level))
HIPPORT_WITH_RESIDENCY(tex2DGrad, (float x, float y, float2 dx, float2 dy), (x, y, dx, dy))
HIPPORT_WITH_RESIDENCY(tex2DLayered, (float x, float y, int layer), (x, y, layer))
HIPPORT_WITH_RESIDENCY(tex2DLayeredLod, (float x, float y, int layer, float level), (x, y, layer, level))
HIPPORT_WITH_RESIDENCY(tex2DLayeredGrad, (float x, float y, int layer, float2 dx, float2 dy), (x, y, layer, dx, dy))
HIPPORT_WITH_RESIDENCY(tex3D, (float x, float y, float z), (x, y, z))
HIPPORT_WITH_RESIDENCY(tex3DLod, (float x, float y, float z, float level), (x, y, z, level))
HIPPORT_WITH_RESIDENCY(tex3DGrad, (float x, float y, float z, float4 dx, float4 dy), (x, y, z, dx, dy))
#undef HIPPORT_WITH_RESIDENCY
#undef HIPPORT_LIST

template <class T>
__device__ T tex2Dgather(hipTextureObject_t texture, float x, float y, bool* is_resident, int component = 0) {
  *is_resident = true;
  return tex2Dgather<T>(texture, x, y, component);
}

template <class T>
__device__ void tex2Dgather(T* out, hipTextureObject_t texture, float x, float y, bool* is_resident, int component = 0) {
  *out = tex2Dgather<T>(texture, x, y, is_resident, component);
}

// HIP's two call the fetch of another kind of texture.
template <class T>
__device__ void tex2Dgather(T* out, hipTextureObject_t texture, float x, float y, int component = 0) HIPPORT_PREFERRED {
  *out = tex2Dgather<T>(texture, x, y, component);
}

template <class T>
__device__ void tex2DLayered(T* out, hipTextureObject_t texture, float x, float y, int layer) HIPPORT_PREFERRED {
  *out = tex2DLayered<T>(texture, x, y, layer);
}

#endif  // __HIPCC__
#endif  // HIPPORT_TEXTURES_H
