// The fallback's plain products, by hipBLAS. A program that uses cuBLASLt need not link cuBLAS, and most never get
// here, so the library is loaded on first use.
#ifndef HIPPORT_BLAS_LT_GEMM_H
#define HIPPORT_BLAS_LT_GEMM_H

#include "blas_lt_queue.h"

#if defined(__cplusplus) && __has_include(<hipblaslt/hipblaslt.h>)
#include <dlfcn.h>
#include <string>
#include <thread>
#include <tuple>

HIPPORT_HOST_BEGIN

// hipBLAS's header renames some of its functions with macros.
#define HIPPORT_LT_SPELLING(name) #name
#define HIPPORT_LT_SYMBOL(name) HIPPORT_LT_SPELLING(name)
// Null unless the program links the function. Unlike a weak declaration, it leaves the program's own uses as they are.
#define HIPPORT_LT_IF_LINKED(alias, name) \
  static decltype(::name) alias __attribute__((weakref(HIPPORT_LT_SYMBOL(name))))

HIPPORT_LT_IF_LINKED(ltLinkedCreate, hipblasCreate);
HIPPORT_LT_IF_LINKED(ltLinkedSetStream, hipblasSetStream);
HIPPORT_LT_IF_LINKED(ltLinkedGemm, hipblasGemmStridedBatchedEx_64);
// Before glibc 2.34 these are in a library of their own, which the HIP runtime loads.
HIPPORT_LT_IF_LINKED(ltOpen, dlopen);
HIPPORT_LT_IF_LINKED(ltLookUp, dlsym);

class LtGemm {
 public:
  static LtGemm& shared() {
    static LtGemm* gemm = new LtGemm;
    return *gemm;
  }

  // Whether rocBLAS has this product. Its sums, alpha and beta are of the type that `sumsOf` gives.
  static bool takes(int input, int output) {
    if (input == HIP_R_16F || input == HIP_R_16BF) return output == input || output == HIP_R_32F;
    return input == HIP_R_8I ? output == HIP_R_32I : output == input && (input == HIP_R_32F || input == HIP_R_64F);
  }
  static hipDataType sumsOf(int input) {
    return input == HIP_R_8I ? HIP_R_32I : input == HIP_R_64F ? HIP_R_64F : HIP_R_32F;
  }

  // c = alpha * a * b + beta * c, in any mixture of orders.
  hipblasStatus_t multiply(double alpha, LtView a, LtView b, double beta, LtView c, hipStream_t stream) {
    if (!isColumnMajor(c)) return multiply(alpha, b.transposed(), a.transposed(), beta, c.transposed(), stream);
    if (!create_ || !set_stream_ || !gemm_) {
      ltSayOnce(ltCannotServe, "a cuBLASLt call needs hipBLAS; install it, or add its folder to LD_LIBRARY_PATH");
      return HIPBLAS_STATUS_NOT_SUPPORTED;
    }
    hipDataType sums = sumsOf(a.type);
    Scalar factors[] = {scalar(alpha, sums), scalar(beta, sums)};
    hipblasComputeType_t compute = BlasCompute(sums);
    std::lock_guard<std::mutex> lock(mutex_);
    LooseCapture loose(stream);
    hipblasHandle_t handle;
    hipblasStatus_t status = handleFor(stream, handle);
    if (status != HIPBLAS_STATUS_SUCCESS) return status;
    return gemm_(handle, operation(a), operation(b), c.size.row, c.size.column, a.size.column, &factors[0], a.data,
                 hipDataType(a.type), leading(a), a.step.batch, b.data, hipDataType(b.type), leading(b), b.step.batch,
                 &factors[1], c.data, hipDataType(c.type), leading(c), c.step.batch, c.size.batch, compute,
                 HIPBLAS_GEMM_DEFAULT);
  }

 private:
  union Scalar {
    double f64;
    float f32;
    int32_t i32;
  };

  // rocBLAS allocates memory and loads code on first use, which would end a capture in the usual mode.
  class LooseCapture {
   public:
    explicit LooseCapture(hipStream_t stream) : is_needed_(ltIsCapturing(stream)) { exchange(); }
    ~LooseCapture() { exchange(); }

   private:
    void exchange() {
      if (is_needed_) (void)hipThreadExchangeStreamCaptureMode(&mode_);
    }
    bool is_needed_;
    hipStreamCaptureMode mode_ = hipStreamCaptureModeRelaxed;
  };

  LtGemm() : create_(ltLinkedCreate), set_stream_(ltLinkedSetStream), gemm_(ltLinkedGemm) {
    decltype(&dlopen) open = ltOpen;
    if ((create_ && set_stream_ && gemm_) || !open) return;
    void* library = open(("libhipblas.so." + std::to_string(hipblasVersionMajor)).c_str(), RTLD_LAZY);
    if (!library) return;
    create_ = reinterpret_cast<decltype(create_)>(ltLookUp(library, HIPPORT_LT_SYMBOL(hipblasCreate)));
    set_stream_ = reinterpret_cast<decltype(set_stream_)>(ltLookUp(library, HIPPORT_LT_SYMBOL(hipblasSetStream)));
    gemm_ = reinterpret_cast<decltype(gemm_)>(ltLookUp(library, HIPPORT_LT_SYMBOL(hipblasGemmStridedBatchedEx_64)));
  }

  // A handle owns device memory, so streams that may overlap cannot share one.
  hipblasStatus_t handleFor(hipStream_t stream, hipblasHandle_t& result) {
    int device = 0;
    if (hipGetDevice(&device) != hipSuccess) return HIPBLAS_STATUS_NOT_INITIALIZED;
    std::thread::id thread = stream == hipStreamPerThread ? std::this_thread::get_id() : std::thread::id();
    hipblasHandle_t& handle = handles_[std::make_tuple(device, stream, thread)];
    hipblasStatus_t status = handle ? HIPBLAS_STATUS_SUCCESS : create_(&handle);
    result = handle;
    return status == HIPBLAS_STATUS_SUCCESS ? set_stream_(handle, stream) : status;
  }

  static Scalar scalar(double value, hipDataType type) {
    Scalar held = {value};
    if (type == HIP_R_32F) held.f32 = float(value);
    if (type == HIP_R_32I) held.i32 = int32_t(value);
    return held;
  }

  static bool isColumnMajor(const LtView& view) { return view.step.row == 1 && view.step.column >= view.size.row; }
  static hipblasOperation_t operation(const LtView& view) { return isColumnMajor(view) ? HIPBLAS_OP_N : HIPBLAS_OP_T; }
  static int64_t leading(const LtView& view) {
    return std::max<int64_t>(isColumnMajor(view) ? view.step.column : view.step.row, 1);
  }

  decltype(&hipblasCreate) create_;
  decltype(&hipblasSetStream) set_stream_;
  decltype(&hipblasGemmStridedBatchedEx_64) gemm_;
  std::mutex mutex_;
  std::map<std::tuple<int, hipStream_t, std::thread::id>, hipblasHandle_t> handles_;
};

#undef HIPPORT_LT_IF_LINKED
#undef HIPPORT_LT_SYMBOL
#undef HIPPORT_LT_SPELLING

HIPPORT_HOST_END
#endif

#endif  // HIPPORT_BLAS_LT_GEMM_H
