"""Many runs: the benchmark of the solvers."""
