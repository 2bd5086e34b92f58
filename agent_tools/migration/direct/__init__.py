"""Rewrites a fused kernel so that its result goes from L0C straight to UB, a path that only Ascend 950 has."""
