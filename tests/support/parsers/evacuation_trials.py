"""Makes nova's real Service, with its real client of Placement. Only the database and the network are stand-ins."""

import json
import os
from unittest import mock

import evacuation_gate
import requests
from hooked import NODE, hooked
from keystoneauth1 import session, token_endpoint
from nova import exception, objects, service
from nova.scheduler.client.report import SchedulerReportClient
from openstack.connection import Connection
from openstack.proxy import Proxy

URL = "http://placement.test"


def waits_before_a_start(answers):
    """Each answer is Placement's status and body, or None for no connection. With no answers, the host is new."""
    waits = []

    def send(request, **options):
        assert (request.url, bool(options["timeout"])) == (f"{URL}/resource_providers/{NODE}/traits", True)
        if not (reply := answers[len(waits)]):
            raise requests.ConnectionError
        response = requests.Response()
        response.status_code, response._content, response.request = reply[0], json.dumps(reply[1]).encode(), request
        return response

    def pause(_):
        waits.extend(map(str, hooks.watch.problems()))
        if len(waits) >= len(answers):
            raise RuntimeError(f"it still waits: {waits[-1]}")

    with hooked(is_started=False) as hooks:
        nodes = [[objects.ComputeNode(uuid=NODE)]] * len(answers) or exception.ComputeHostNotFound(host="here")
        signed_in = session.Session(token_endpoint.Token(URL, "token"))
        placement = Proxy(signed_in, service_type="placement", endpoint_override=URL)
        placement._connection = Connection(session=signed_in)
        client = SchedulerReportClient(placement)
        stand_ins = dict.fromkeys(["importutils", "conductor", "setup_profiler"], mock.DEFAULT)
        with (
            mock.patch.multiple(service, **stand_ins),
            mock.patch.object(objects.ComputeNodeList, "get_all_by_host", autospec=True, side_effect=nodes),
            mock.patch.object(requests.Session, "send", staticmethod(send)),
            mock.patch.object(evacuation_gate, "time", mock.Mock(sleep=pause)),
            mock.patch.dict(os.environ, NODE_NAME="node1"),
        ):
            service.importutils.import_class.return_value.return_value.reportclient = client
            service.Service("here", "nova-compute", "compute", "a.Manager")
    return waits
