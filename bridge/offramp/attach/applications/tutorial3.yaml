# The edge or the cloud.
factory: edu.boun.edgecloudsim.applications.tutorial3.SampleScenarioFactory
config: $BUILD/scripts/tutorial3/config
targets: [edge, cloud]
probe: true
