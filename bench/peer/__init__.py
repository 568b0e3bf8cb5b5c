"""The peer of the speed benchmarks, the gate and the audit: our models as a PyG user writes them, in two styles.

`plain` has dense features, stock layers and default Adam, as in PyG's own examples. `expert` adds the usual hand
tuning: sparse features with dropout on their non-zeros, sparse-matrix propagation where PyG offers it, and fused Adam.
"""
