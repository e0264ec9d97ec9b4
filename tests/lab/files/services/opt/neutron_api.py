"""Neutron's API, with its policies loaded before the first request.

Neutron loads them in that request, and meanwhile its other threads answer every list with 200 and no items.
"""

from neutron import policy
from neutron.wsgi.api import application

__all__ = ["application"]

policy.init()
