# The edge only; the stock policies differ in their choice of VM.
factory: edu.boun.edgecloudsim.applications.tutorial1.SampleScenarioFactory
config: $BUILD/scripts/tutorial1/config
targets: [edge]
probe: true
