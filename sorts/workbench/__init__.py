"""What an author of rules works with: the checker, scenario tests, the stepper and the profiler."""
