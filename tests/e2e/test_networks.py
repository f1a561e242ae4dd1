"""Login pages, proxies and names, as volunteers' networks have them."""

import base64
import socket
import subprocess
import threading
from contextlib import suppress

import pytest
from relay import Relay


@pytest.mark.parametrize(
    "answer",
    [b"HTTP/1.1 302 Found\r\nLocation: /sign-in\r\n\r\n", b"\x15\x03\x03\x00\x02\x02\x50", b""],
    ids=["login page", "TLS alert", "hang-up"],
)
def test_a_broken_handshake_is_an_outage(machine, volunteer, answer):
    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as client:
                    client.recv(9999)
                    client.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        join = machine.run("invite", "alice", "--advertise", address).stdout
        worker = volunteer.start("work", "--join", join)
        worker.await_log("cannot reach .* will keep trying")
        assert "certificate" not in worker.stop().stderr
        listener.shutdown(socket.SHUT_RDWR)


def test_a_proxy_gets_its_password_and_loopback_gets_no_proxy(coordinator, volunteer):
    far = coordinator.invite("me", "--operator", "--advertise", "coordinator.invalid:7427")
    near = coordinator.invite("me", "--operator")
    with Relay(coordinator.port, http_proxy=True) as proxy:
        setting = {"http_proxy": f"ann:p%40ss@127.0.0.1:{proxy.port}", "no_proxy": "a.org,,"}
        volunteer.run("status", "--join", near, env=setting)
        assert proxy.requests == []
        volunteer.run("status", "--join", far, env=setting)
        assert f"Basic {base64.b64encode(b'ann:p@ss').decode()}\r\n" in proxy.requests[0]
    error = volunteer.refuses("status", "--join", far, env=setting, status=1)
    assert f"through 127.0.0.1:{proxy.port} (http_proxy is set)" in error
    assert "ann:" not in error and "p@ss" not in error
    for command in ("work", "status"):
        socks = {"ALL_PROXY": f"socks5://127.0.0.1:{proxy.port}"}
        assert "ALL_PROXY names a proxy" in volunteer.refuses(command, "--join", far, env=socks)


def test_names_resolve_as_the_system_resolves_them(coordinator, volunteer):
    # Only the C library knows this short form of 127.0.0.1.
    join = coordinator.invite("me", "--operator", "--advertise", f"127.1:{coordinator.port}")
    volunteer.run("status", "--join", join)


def test_serve_says_that_every_address_includes_ipv6(machine):
    machine.launcher = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*machine.launcher, "true"], check=False).returncode != 0:
        pytest.skip("this system does not allow a user namespace")
    serve = machine.start("serve", "--listen", "0.0.0.0:0", "--http", "off")
    serve.await_log("opens every address of this machine, both IPv4 and IPv6")
