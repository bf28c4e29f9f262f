// Loading modules, and launching their kernels.
#include "api/handles.h"
#include "driver/driver.h"
#include "driver/module.h"

namespace hipport::cpu {
namespace {

using Modules = Handles<LoadedModule>;
using ModuleHandle = CUDA_OR_HIP(CUmodule, hipModule_t);
using FunctionHandle = CUDA_OR_HIP(CUfunction, hipFunction_t);  // The kernel's address in host code.
using FunctionAttribute = CUDA_OR_HIP(CUfunction_attribute, hipFunction_attribute);

#define LAUNCH_PARAM(name) CUDA_OR_HIP(CU_LAUNCH_PARAM_##name, HIP_LAUNCH_PARAM_##name)
#define FUNCTION_ATTRIBUTE(name) CUDA_OR_HIP(CU_FUNC_ATTRIBUTE_##name, HIP_FUNC_ATTRIBUTE_##name)

Result load(ModuleHandle* module, std::string_view bytes) {
  if (!bytes.data()) return result(failure(kInvalidValue));
  Image image = Image::read(bytes);
  if (!image.error) return result(Modules::all().create(module, LoadedModule(std::move(image))));
  warn({}, "call-refused", format_text("cannot load the module: %s", image.fault));
  return result(failure(image.error));
}

// The calls that load from memory are not told a size.
Result load(ModuleHandle* module, const void* start) {
  return load(module, {static_cast<const char*>(start), Image::kUnknownSize});
}

// `extra` is a list of keys and values, which gives all the arguments in one buffer.
Error split_arguments(const Kernel& kernel, void** extra, std::vector<void*>& arguments) {
  char* buffer = nullptr;
  const size_t* size = nullptr;
  // HIP takes the two in one order only, and does not look at the size.
  if (kIsHip && (extra[0] != LAUNCH_PARAM(BUFFER_POINTER) || extra[2] != LAUNCH_PARAM(BUFFER_SIZE) ||
                 extra[4] != LAUNCH_PARAM(END))) {
    return failure(kInvalidValue);
  }
  for (; *extra != LAUNCH_PARAM(END); extra += 2) {
    if (*extra == LAUNCH_PARAM(BUFFER_POINTER)) buffer = static_cast<char*>(extra[1]);
    if (*extra == LAUNCH_PARAM(BUFFER_SIZE)) size = static_cast<size_t*>(extra[1]);
  }
  size_t offset = 0;
  for (const Parameter* next = kernel.parameters; next != kernel.parameters + kernel.parameter_count; next++) {
    offset = round_up(offset, next->alignment);
    arguments.push_back(buffer + offset);
    offset += next->size;
  }
  return offset && (!buffer || (!kIsHip && (!size || *size < offset))) ? failure(kInvalidValue) : kSuccess;
}

Error launch(FunctionHandle handle, dim3 grid, dim3 block, unsigned shared, Stream stream, void** arguments,
             void** extra) {
  const Function* function = find_function(handle);
  if (!function || !function->kernel) return failure(GPU(ErrorInvalidResourceHandle));
  if (arguments ? extra != nullptr : !extra && function->kernel->parameter_count) return failure(kInvalidValue);
  std::vector<void*> split;
  if (Error error = extra ? split_arguments(*function->kernel, extra, split) : kSuccess) return error;
  return GPU(LaunchKernel)(handle, grid, block, extra ? split.data() : arguments, shared, stream);
}

}  // namespace

extern "C" {

Result DRIVER(ModuleLoadData)(ModuleHandle* module, const void* image) { return load(module, image); }
Result DRIVER(ModuleUnload)(ModuleHandle module) { return result(Modules::all().destroy(module)); }

Result DRIVER(ModuleLoadDataEx)(ModuleHandle* module, const void* image, unsigned,
                                CUDA_OR_HIP(CUjit_option, hipJitOption)*, void**) {
  return load(module, image);
}

Result DRIVER(ModuleLoad)(ModuleHandle* module, const char* path) {
  if (!path) return result(failure(kInvalidValue));
  std::ifstream file(path, std::ios::binary);
  if (!file) return result(failure(GPU(ErrorFileNotFound)));
  return load(module, contents_of(std::move(file)));
}

Result DRIVER(ModuleGetFunction)(FunctionHandle* function, ModuleHandle handle, const char* name) {
  return result(with<LoadedModule>(handle, [&](const LoadedModule& module) {
    if (!name) return failure(kInvalidValue);
    const void* kernel = module.kernel(name);
    return kernel ? give(function, const_cast<void*>(kernel)) : failure(kNotFound);
  }));
}

Result DRIVER(ModuleGetGlobal)(DevicePointer* start, size_t* size, ModuleHandle handle, const char* name) {
  return result(with<LoadedModule>(handle, [&](const LoadedModule& module) {
    if (!name) return failure(kInvalidValue);
    const Variable* variable = module.variable(name);
    if (!variable) return failure(kNotFound);
    if (start) *start = device_pointer(variable->address);
    if (size) *size = variable->size;
    return kSuccess;
  }));
}

Result CUDA_OR_HIP(cuLaunchKernel, hipModuleLaunchKernel)(FunctionHandle function, unsigned grid_x, unsigned grid_y,
                                                          unsigned grid_z, unsigned x, unsigned y, unsigned z,
                                                          unsigned shared, Stream stream, void** arguments,
                                                          void** extra) {
  return result(launch(function, {grid_x, grid_y, grid_z}, {x, y, z}, shared, stream, arguments, extra));
}

Result CUDA_OR_HIP(cuLaunchCooperativeKernel, hipModuleLaunchCooperativeKernel)(
    FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y, unsigned z,
    unsigned shared, Stream stream, void** arguments) {
  return result(GPU(LaunchCooperativeKernel)(function, {grid_x, grid_y, grid_z}, {x, y, z}, arguments, shared, stream));
}

Result DRIVER(FuncGetAttribute)(int* value, FunctionAttribute attribute, FunctionHandle function) {
  GPU(FuncAttributes) all;
  if (Error error = GPU(FuncGetAttributes)(&all, function)) return result(error);
  switch (attribute) {
    case FUNCTION_ATTRIBUTE(MAX_THREADS_PER_BLOCK): return result(give(value, all.maxThreadsPerBlock));
    case FUNCTION_ATTRIBUTE(SHARED_SIZE_BYTES): return result(give(value, all.sharedSizeBytes));
    case FUNCTION_ATTRIBUTE(MAX_DYNAMIC_SHARED_SIZE_BYTES): return result(give(value, all.maxDynamicSharedSizeBytes));
    case FUNCTION_ATTRIBUTE(NUM_REGS): return result(give(value, all.numRegs));
    case FUNCTION_ATTRIBUTE(PTX_VERSION): return result(give(value, all.ptxVersion));
    case FUNCTION_ATTRIBUTE(BINARY_VERSION): return result(give(value, all.binaryVersion));
    case FUNCTION_ATTRIBUTE(PREFERRED_SHARED_MEMORY_CARVEOUT): return result(give(value, all.preferredShmemCarveout));
    default: return result(give(value, 0));  // Sizes and hints that the engine has no use for.
  }
}

Result CUDA_OR_HIP(cuOccupancyMaxActiveBlocksPerMultiprocessor, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)(
    int* blocks, FunctionHandle function, int threads, size_t shared) {
  return result(GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, function, threads, shared));
}

#ifdef HIPPORT_HIP

Result hipModuleOccupancyMaxPotentialBlockSize(int* blocks, int* threads, FunctionHandle function, size_t shared,
                                               int limit) {
  return result(best_block_size(blocks, threads, function, shared, limit));
}

#else

Result cuOccupancyMaxPotentialBlockSize(int* blocks, int* threads, FunctionHandle function,
                                        CUoccupancyB2DSize shared_of_block, size_t shared, int limit) {
  if (shared_of_block) unsupported("cuOccupancyMaxPotentialBlockSize with a function for shared memory");
  return result(best_block_size(blocks, threads, function, shared, limit));
}

Result cuFuncSetAttribute(FunctionHandle function, FunctionAttribute attribute, int value) {
  return result(cudaFuncSetAttribute(function, cudaFuncAttribute(attribute), value));
}

#endif

}  // extern "C"
}  // namespace hipport::cpu
