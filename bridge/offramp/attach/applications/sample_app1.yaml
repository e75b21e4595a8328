# Nomadic devices, with the edge and the cloud.
factory: edu.boun.edgecloudsim.applications.sample_app1.SampleScenarioFactory
config: $BUILD/scripts/sample_app1/config
targets: [edge, cloud]
simulation_scenario: TWO_TIER_WITH_EO
policies: [NEXT_FIT, RANDOM_FIT, WORST_FIT, BEST_FIT, FIRST_FIT]
probe: true
forget_tasks: true
