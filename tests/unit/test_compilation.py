"""The simulated searches that compile the kernels of a new installation."""

from netmark.kernels import communities
from netmark.methods import cobalt, modules, signed
from netmark.workflows.compilation import compile_kernels


def test_simulated_searches_reach_the_kernels():
    compile_kernels()
    kernels = (
        cobalt._grow_covers,
        signed._grow_modules,
        modules.join_genes,
        communities._move_nodes,
    )
    for kernel in kernels:
        assert kernel.signatures
