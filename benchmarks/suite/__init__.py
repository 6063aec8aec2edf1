"""The benchmark suite, which `scripts/benchmark` runs. docs/benchmarks.md has its method."""
