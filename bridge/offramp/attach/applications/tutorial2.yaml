# The edge or the device itself.
factory: edu.boun.edgecloudsim.applications.tutorial2.SampleScenarioFactory
config: $BUILD/scripts/tutorial2/config
targets: [edge, local]
probe: true
