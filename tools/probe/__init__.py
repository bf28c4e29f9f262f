"""Find the uses of CUDA's headers whose port fails to compile although hipport reported no error."""
