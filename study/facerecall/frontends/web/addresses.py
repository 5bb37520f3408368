"""The address that a study's links begin with."""

import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil


def base_of(listener: socket.socket) -> str:
    """A computer's name is often unknown to phones, so its number is given."""
    host, port, *_ = listener.getsockname()
    if ip_address(host).is_unspecified:
        host = next(iter(_network_addresses()), "127.0.0.1")
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def is_local(base: str) -> bool:
    """Whether, on any other device, it would mean that device itself."""
    host = urlsplit(base).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host.rstrip(".").rpartition(".")[2] == "localhost"


def _network_addresses() -> list[str]:
    """The busiest connection's comes first, ahead of those of virtual machines."""
    states, traffic = psutil.net_if_stats(), psutil.net_io_counters(pernic=True)
    found = [
        (traffic[name].bytes_recv if name in traffic else 0, str(each.address))
        for name, own in psutil.net_if_addrs().items()
        for each in own
        if each.family == socket.AF_INET and name in states and states[name].isup
        if not (ip_address(each.address).is_loopback or ip_address(each.address).is_link_local)
    ]
    return [address for _, address in sorted(found, reverse=True)]
