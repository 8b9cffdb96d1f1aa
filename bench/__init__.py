"""Benchmarks. Each module here is one subject, with a `run(bench)` that reports its rows."""
