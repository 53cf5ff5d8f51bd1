"""Derives the table in wasm-core/scheme/security.h again.

It needs SageMath, and a checkout of the lattice estimator (malb/lattice-estimator):

    PYTHONPATH=lattice-estimator sage -python scripts/estimate-security.py

A set's security is the cost of the cheapest attack.
"""

from math import log2

from estimator import LWE, ND

SETS = {
    "simple, double": LWE.Parameters(1152, 2**32, ND.UniformMod(2**32), ND.DiscreteGaussian(6.4)),
    "packed": LWE.Parameters(2048, 2**32, ND.CenteredBinomial(2), ND.CenteredBinomial(2)),
    "spiral": LWE.Parameters(2048, 2**55, ND.DiscreteGaussian(3.2), ND.DiscreteGaussian(3.2)),
    "pantheon": LWE.Parameters(32768, 2**868, ND.Uniform(-1, 1), ND.DiscreteGaussian(3.2)),
}

for name, parameters in SETS.items():
    attacks = LWE.estimate(parameters, deny_list=("arora-gb", "bkw"))
    print(f"{name}: {min(log2(cost['rop']) for cost in attacks.values()):.1f} bits")
