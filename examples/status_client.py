#!/usr/bin/env python3
"""Reads a coordinator's status over TLS, with code generated from proto/ alone.

On Debian it needs protobuf-compiler-grpc, python3-grpcio and python3-protobuf.

    mkdir stubs
    protoc -I proto --python_out=stubs --grpc_python_out=stubs \\
        --plugin=protoc-gen-grpc_python=/usr/bin/grpc_python_plugin proto/hailstone/v1/*.proto
    HAILSTONE_JOIN=$(hailstone invite monitor --read-only) PYTHONPATH=stubs \\
        python3 examples/status_client.py
"""

import base64
import os
import ssl
import sys

import grpc
from hailstone.v1 import operator_pb2, operator_pb2_grpc


def connect(join_string: str) -> grpc.Channel:
    _, host, port, server_name, authority, token, _ = join_string.strip().split("/")
    # With no authority, the coordinator's certificate comes from one that the system trusts.
    der = base64.urlsafe_b64decode(authority + "==")
    roots = ssl.DER_cert_to_PEM_cert(der).encode() if der else None
    credentials = grpc.composite_channel_credentials(
        grpc.ssl_channel_credentials(roots), grpc.access_token_call_credentials(token)
    )
    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    options = [("grpc.ssl_target_name_override", server_name)]
    return grpc.secure_channel(target, credentials, options)


def main() -> None:
    try:
        channel = connect(os.environ["HAILSTONE_JOIN"])
    except (KeyError, ValueError):
        sys.exit("set HAILSTONE_JOIN to an operator's join string")
    service = operator_pb2_grpc.OperatorServiceStub(channel)
    try:
        status = service.GetStatus(operator_pb2.StatusRequest(), timeout=10)
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
    for campaign in status.campaigns:
        print(campaign.id, campaign.kind, campaign.state, campaign.collatz.searched_to)
    print(status.live_workers, "live workers")


if __name__ == "__main__":
    main()
