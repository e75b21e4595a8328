"""Compiles offramp's Java with every warning as an error."""

from offramp.builds import linked_builds
from offramp.hosts import host_on

STRICT = ("-Xlint:all", "-Werror")

host_on(None).gateway_class_path(STRICT)
print("javac: model, engine and gateway are clean")
for build in linked_builds():
    host_on(build).extension_class_path(STRICT)
    print(f"javac: the extension is clean against {build.home}")
if not linked_builds():
    print("javac: the extension was skipped, because no EdgeCloudSim build is linked")
