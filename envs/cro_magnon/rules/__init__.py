"""The rules of Cro-Magnon, as kernels."""
