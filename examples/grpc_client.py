"""Asks a served agent for a decision, using nothing but the code generated from policy.proto.

python -m grpc_tools.protoc -I proto/offramp_proto --python_out=. --grpc_python_out=. policy.proto
offramp serve randomss &
PYTHONPATH=. python examples/grpc_client.py 127.0.0.1:50051
"""

import struct
import sys

import grpc
from policy_pb2 import ActRequest, Array, CloseRequest, OpenRequest
from policy_pb2_grpc import PolicyStub

# One simulation with three vehicles.
KNOWN = {
    "obs": Array(type=Array.FLOAT32, shape=[1, 3, 0]),
    "state.luck": Array(type=Array.FLOAT64, shape=[1, 3], data=struct.pack("<3d", 0.1, 0.5, 0.9)),
}

with grpc.insecure_channel(sys.argv[1], [("grpc.enable_http_proxy", 0)]) as channel:
    policy = PolicyStub(channel)
    session = policy.Open(OpenRequest(name="three-tier"), timeout=30).session
    reply = policy.Act(ActRequest(session=session), timeout=30)
    while reply.HasField("needs"):
        arrays = {name: KNOWN[name] for name in reply.needs.arrays}
        reply = policy.Act(ActRequest(session=session, arrays=arrays, supplement=True), timeout=30)
    print("tiers", *struct.unpack("<3q", reply.actions.data))
    policy.Close(CloseRequest(session=session), timeout=30)
