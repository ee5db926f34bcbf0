"""The rules of Stone Age, as kernels."""
