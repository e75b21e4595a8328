# The edge or the cloud, with fuzzy stock policies.
factory: edu.boun.edgecloudsim.applications.sample_app4.FuzzyScenarioFactory
config: $BUILD/scripts/sample_app4/config
targets: [edge, cloud]
libraries: {jFuzzyLogic: net.sourceforge.jFuzzyLogic.FIS}
probe: true
forget_tasks: true
