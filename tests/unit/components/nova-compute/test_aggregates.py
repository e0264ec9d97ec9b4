"""nova's API is a model here, with the refusals of AggregateAPI in nova 2025.1 to 2026.1."""

import copy
from types import SimpleNamespace
from unittest import mock

import aggregates
import memberships
from harness import ScriptTest

HOST = "node1.test"


def answer(status, body=None):
    return SimpleNamespace(ok=status < 400, status_code=status, json=lambda: copy.deepcopy(body))


def conflict(message):
    return answer(409, {"conflictingRequest": {"code": 409, "message": message}})


class Cloud:
    """Also stands for the nova that asks it."""

    host, service = HOST, True

    def __init__(self):
        self.aggregates, self.mirrored, self.servers, self.inventory = [], set(), set(), {}
        self.outage = self.before_create = None
        self.mirrors, self.loses_answer, self.calls = True, False, 0

    def create(self, name, zone=None, hosts=()):
        number = len(self.aggregates)
        one = {"id": number, "uuid": f"uuid-{name}", "name": name, "availability_zone": zone, "hosts": list(hosts)}
        self.aggregates.append(one)
        return one

    def names(self):
        return sorted(one["name"] for one in self.aggregates if HOST in one["hosts"])

    def zones(self):
        return {one["availability_zone"] for one in self.aggregates if HOST in one["hosts"]} - {None}

    def ask_api(self, method, path, json, _seconds):
        self.calls += 1
        if self.outage:
            return answer(self.outage)
        if method == "GET":
            return answer(200, {"aggregates": self.aggregates})
        ((action, body),) = json.items()
        if action == "aggregate":
            if self.before_create:
                self.before_create()
            if any(one["name"].lower() == body["name"].lower() for one in self.aggregates):
                return conflict(f"Aggregate {body['name']} already exists.")
            return answer(200, {"aggregate": self.create(body["name"], body["availability_zone"])})
        one = self.aggregates[int(path.split("/")[2])]
        return answer(200, {}) if action == "set_metadata" else self.move(one, action == "add_host")

    def move(self, one, joins):
        before, hosts = self.zones(), one["hosts"]
        if joins == (HOST in hosts):
            return conflict("already has host") if joins else answer(404)
        one["hosts"] = [*hosts, HOST] if joins else [host for host in hosts if host != HOST]
        if len(self.zones()) > 1 or (self.servers and self.zones() != before):
            one["hosts"] = hosts
            return conflict("the host already has 1 instance(s)" if self.servers else "already in availability zone(s)")
        if not joins:
            self.mirrored.discard(one["uuid"])
        elif self.mirrors:
            self.mirrored.add(one["uuid"])
        return answer(504 if self.loses_answer else 200, {})

    def ask_placement(self, _part, body=None):
        if body:
            assert body["resource_provider_generation"] == 1
            self.mirrored = set(body["aggregates"])
        return answer(200, {"aggregates": list(self.mirrored), "resource_provider_generation": 1})

    def has_inventory(self):
        return bool(self.inventory)

    def is_empty(self):
        return not self.servers

    def forget_provider(self):
        pass


class CloudTest(ScriptTest):
    def setUp(self):
        super().setUp()
        self.replace(aggregates, RECORD=self.root / "record", log=mock.Mock())
        self.cloud = Cloud()


class Memberships(CloudTest):
    def settle(self, zone=None, names=None):
        return "\n".join(aggregates.Memberships(self.cloud).settle(zone, names))

    def test_are_made_with_their_aggregates_and_follow_the_settings(self):
        self.assertEqual(self.settle("a", ["fast", "gpu"]), "")
        self.assertEqual((self.cloud.names(), self.cloud.zones()), (["a", "fast", "gpu"], {"a"}))
        self.assertEqual(self.settle("b", ["gpu"]), "")
        self.assertEqual((self.cloud.names(), self.cloud.zones()), (["b", "gpu"], {"b"}))

    def test_stay_when_their_setting_is_gone(self):
        self.settle("a", ["fast"])
        self.settle()
        self.assertEqual(self.cloud.names(), ["a", "fast"])
        self.settle(names=[])
        self.assertEqual(self.cloud.names(), ["a"])

    def test_made_by_another_are_left_alone_even_if_the_stack_once_listed_them(self):
        for name in ("fast", "licensed"):
            self.cloud.create(name, hosts=[HOST])
        self.settle(names=["fast"])
        self.settle(names=[])
        self.assertEqual(self.cloud.names(), ["fast", "licensed"])

    def test_made_by_another_give_the_zone_or_keep_the_host_from_it(self):
        self.cloud.create("rack-7", "a", [HOST])
        self.assertEqual(self.settle("a"), "")
        self.assertRegex(self.settle("b"), "cannot join the zone b: the aggregate rack-7 holds the host in the zone a")
        self.assertEqual(self.cloud.names(), ["rack-7"])

    def test_in_a_zone_are_through_the_aggregate_of_its_name_and_no_other(self):
        self.cloud.create("gpu-in-a", "a")
        self.cloud.create("b")
        self.settle("a")
        self.assertRegex(self.settle("b"), "the aggregate b is not in the zone b")
        self.assertEqual(self.cloud.names(), ["a"])

    def test_keep_the_zone_under_guests_and_change_all_else(self):
        self.settle("a", ["fast"])
        self.cloud.servers.add("guest")
        self.assertRegex(self.settle("b", ["gpu"]), r"^node1.test cannot join the zone b: .*1 instance\(s\)$")
        self.assertEqual(self.cloud.names(), ["a", "gpu"])

    def test_let_guests_keep_a_zone_that_a_dropped_aggregate_gave(self):
        self.cloud.create("gpu-in-a", "a")
        self.settle(names=["gpu-in-a"])
        self.cloud.servers.add("guest")
        self.assertEqual((self.settle("a", []), self.cloud.names()), ("", ["a"]))

    def test_that_nova_refused_are_not_ours_when_another_makes_them(self):
        theirs = self.cloud.create("gpu-in-a", "a")
        self.cloud.servers.add("guest")
        self.assertRegex(self.settle(names=["gpu-in-a"]), "cannot join the aggregate gpu-in-a")
        self.cloud.servers.clear()
        theirs["hosts"].append(HOST)
        self.settle(names=[])
        self.assertEqual(self.cloud.names(), ["gpu-in-a"])

    def test_whose_answer_was_lost_are_ours(self):
        self.cloud.loses_answer = True
        with self.refuses("answers 504"):
            self.settle(names=["fast"])
        self.cloud.loses_answer = False
        self.settle(names=[])
        self.assertEqual(self.cloud.names(), [])

    def test_reach_placement_where_nova_failed_to_copy_them(self):
        self.cloud.mirrors, self.cloud.mirrored = False, {"shared-storage"}
        self.settle("a", ["fast"])
        self.assertEqual(self.cloud.mirrored, {"shared-storage", "uuid-a", "uuid-fast"})

    def test_are_in_an_aggregate_that_another_node_made_just_then(self):
        self.cloud.before_create = lambda: self.cloud.create("fast")
        self.assertEqual((self.settle(names=["fast"]), self.cloud.names()), ("", ["fast"]))

    def test_are_not_in_an_aggregate_whose_name_only_the_database_takes_for_the_same(self):
        self.cloud.create("FAST")
        self.assertRegex(self.settle(names=["fast"]), "Aggregate fast already exists")


class Host(CloudTest):
    def setUp(self):
        super().setUp()
        self.now = 0
        self.replace(memberships, ZONE=self.root / "zone", log=mock.Mock())
        self.replace(memberships, time=SimpleNamespace(monotonic=lambda: self.now))
        self.settings.update(zoneLabel="example.com/zone", aggregates=["fast"])
        self.keeper = memberships.Keeper(self.cloud)
        self.cloud.update_resources = self.update
        self.offers = []

    def update(self):
        def offer():
            self.cloud.inventory = {"VCPU": {}}
            self.offers.append(self.cloud.names())

        self.keeper.before_offer(offer)

    def after(self, seconds):
        """The pod's problems."""
        self.now += seconds
        self.keeper.follow()
        return "; ".join(f"{problem.fault}: {problem}" for problem in self.keeper.problems)

    def reported(self):
        return "\n".join(self.keeper.report)

    def test_that_is_new_is_offered_only_once_it_has_joined_everything(self):
        self.update()
        self.assertRegex(self.after(0), "gets no servers yet: .*labels are not known yet")
        self.write("zone", "")
        self.assertRegex(self.after(0), "gets no servers yet: the node has no label example.com/zone")
        self.cloud.outage = 403
        self.write("zone", "a")
        self.assertRegex(self.after(0), "^remote: .*the role admin")
        self.assertEqual(self.offers, [])
        self.cloud.outage = None
        self.assertEqual((self.after(30), self.offers), ("", [["a", "fast"]]))

    def test_with_guests_is_ready_reports_the_refusal_and_moves_once_it_is_empty(self):
        self.cloud.inventory = {"VCPU": {}}
        self.cloud.servers.add("guest")
        self.write("zone", "a")
        self.update()
        self.assertEqual((len(self.offers), self.after(0)), (1, ""))
        self.assertRegex(self.reported(), "cannot join the zone a")
        self.cloud.servers.clear()
        self.assertEqual((self.after(30), self.reported(), self.cloud.zones()), ("", "", {"a"}))

    def test_is_unready_for_novas_api_only_until_that_has_answered_once(self):
        self.cloud.inventory, self.cloud.outage = {"VCPU": {}}, 503
        self.write("zone", "a")
        self.update()
        self.assertRegex(self.after(0), "^remote: .*answers 503")
        self.cloud.outage = None
        self.assertEqual(self.after(30), "")
        self.cloud.outage = 503
        self.assertEqual(self.after(600), "")
        self.assertRegex(self.reported(), "answers 503")

    def test_follows_its_label_at_once_and_otherwise_seldom_asks(self):
        self.write("zone", "a")
        self.update()
        calls = self.cloud.calls
        self.after(599)
        self.assertEqual(self.cloud.calls, calls)
        self.write("zone", "b")
        self.after(0)
        self.assertEqual(self.cloud.zones(), {"b"})
        self.write("zone", "")
        self.assertEqual((self.after(0), self.cloud.zones()), ("", {"b"}))
        self.assertRegex(self.reported(), "has no label")
