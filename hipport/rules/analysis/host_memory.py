"""The signs that a program's kernels may reach memory of the host's."""

from hipport.syntax.code import Code

FOR_KERNELS = frozenset(
    b"__managed__ cudaMallocManaged cuMemAllocManaged hipMallocManaged cudaMemAllocationTypeManaged "
    b"universal_vector universal_allocator universal_memory_resource managed_memory_resource "
    b"cudaHostAllocMapped cudaHostRegisterMapped CU_MEMHOSTALLOC_DEVICEMAP CU_MEMHOSTREGISTER_DEVICEMAP "
    # With these the memory may be a caller's.
    b"cudaHostGetDevicePointer cuMemHostGetDevicePointer cuMemHostGetDevicePointer_v2 "
    b"cudaMemPrefetchAsync cuMemPrefetchAsync cudaMemAdvise cuMemAdvise cudaStreamAttachMemAsync".split()
)
"""Managed and mapped memory, which is there for kernels to use."""
PINNED = frozenset(
    b"cudaMallocHost cudaHostAlloc cudaHostRegister cuMemAllocHost cuMemAllocHost_v2 cuMemHostAlloc cuMemHostRegister "
    b"cuMemHostRegister_v2 hipHostMalloc hipHostAlloc hipHostRegister pinned_allocator pinned_memory_resource "
    b"universal_host_pinned_vector universal_host_pinned_allocator universal_host_pinned_memory_resource".split()
)
"""Mostly for copies, though a kernel can use it too."""
ATOMICS = tuple(b"atomic" + name for name in b"Add Sub Min Max And Or Xor Inc Dec".split())
"""Those of which PCIe does not carry every form."""
_SIGNS = FOR_KERNELS | PINNED | {name + b"_system" for name in ATOMICS}


def sign_in(code: Code) -> str | None:
    """The first, as a message names it."""
    return next((f"{sign.text.decode()} in {code.source.path}" for sign in code.occurrences(*_SIGNS)), None)
