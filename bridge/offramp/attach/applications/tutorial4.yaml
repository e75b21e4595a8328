# The edge only, under three plans for its capacity.
factory: edu.boun.edgecloudsim.applications.tutorial4.SampleScenarioFactory
config: $BUILD/scripts/tutorial4/config
targets: [edge]
probe: true
