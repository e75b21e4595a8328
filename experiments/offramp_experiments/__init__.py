"""The command line, studies, statistics, reports and benchmarks."""
