# The edge or the device itself.
factory: edu.boun.edgecloudsim.applications.sample_app3.SampleScenarioFactory
config: $BUILD/scripts/sample_app3/config
targets: [edge, local]
probe: true
forget_tasks: true
