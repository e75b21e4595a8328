"""Compiles offramp's Java with every warning as an error."""

from offramp.runtime.builds import linked_builds
from offramp.runtime.hosts import host_on

STRICT = ("-Xlint:all", "-Werror")

host_on(None).gateway_class_path(STRICT)
print("javac: the packages that need only a JDK are clean")
for build in linked_builds():
    packages = ["edgecloudsim", "attach"]
    if not build.missing(["applications.sample_app5.VehicularEdgeOrchestrator"]):
        packages.append("vehicular")
    host_on(build).extension_class_path(STRICT, packages)
    print(f"javac: {', '.join(packages)} are clean against {build.home}")
if not linked_builds():
    print("javac: the extension was skipped, because no EdgeCloudSim build is linked")
