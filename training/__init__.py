"""The photo simulator, model training and the benchmarks. Not shipped."""
