"""nvcc's command line and libraries, and what hipcc needs in their place."""
