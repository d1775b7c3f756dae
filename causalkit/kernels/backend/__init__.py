"""How numba is driven, so that a first run is short. Only this folder imports numba at the top.

Left alone, numba optimises each helper and makes machine code for it, with all that it calls, and
then does so again in each caller. It also passes a named tuple as one argument for each word in it,
which for a workspace is hundreds. Here a helper stays unoptimised until the kernel that Python
calls is whole, and named tuples are passed by reference.
"""
