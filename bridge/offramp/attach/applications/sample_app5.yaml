# Vehicles on a ring road, with the edge and two ways to the cloud.
factory: edu.boun.edgecloudsim.applications.sample_app5.VehicularScenarioFactory
config: $BUILD/scripts/sample_app5/config
targets:
  edge: {id: 3, tier: edge}
  cloud_via_rsu: {id: 2, tier: cloud, link: wan}
  cloud_via_gsm: {id: 1, tier: cloud, link: gsm}
libraries: {Weka: weka.classifiers.AbstractClassifier}
adapter: vehicular
qoe: true
probe: true
