"""Whether an address is on this machine or its LAN."""

import ipaddress
import socket
from urllib.parse import urlsplit


def is_on_lan(url: str) -> bool:
    """A name counts only if all of its addresses do."""
    try:
        found = socket.getaddrinfo(urlsplit(url).hostname, None, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return False
    return not any(ipaddress.ip_address(address[0]).is_global for *_, address in found)
