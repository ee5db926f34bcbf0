import numba

import paleogym


@paleogym.kernel
def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


@paleogym.kernel
def twice_factorial(n):
    return 2 * factorial(n)


def test_a_kernel_is_called_from_python_from_itself_from_a_kernel_and_from_plain_numba():
    assert (factorial(5), twice_factorial(5), numba.njit(lambda n: twice_factorial(n))(3)) == (120, 240, 12)
