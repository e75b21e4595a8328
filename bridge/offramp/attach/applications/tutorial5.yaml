# The edge only, with the first of its three sets of files.
factory: edu.boun.edgecloudsim.applications.tutorial5.SampleScenarioFactory
config: $BUILD/scripts/tutorial5/config
properties: default_config1.properties
edge_devices: edge_devices1.xml
applications: applications1.xml
targets: [edge]
probe: true
