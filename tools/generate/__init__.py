"""Generates ordinary CUDA kernels from a seed, and compares each with its port."""
