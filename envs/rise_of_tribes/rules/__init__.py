"""The rules of Rise of Tribes, as kernels."""
