"""Find the names that ROCm declares and does not implement, in the machine code of its libraries."""
