# The edge or the cloud, over measured WLAN and WAN rates.
factory: edu.boun.edgecloudsim.applications.sample_app2.SampleScenarioFactory
config: $BUILD/scripts/sample_app2/config
targets: [edge, cloud]
probe: true
forget_tasks: true
