from offramp_experiments.cli import main

main()
