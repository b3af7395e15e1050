"""The computing calls: each checks its input, runs the Rust core and wraps the answer."""
