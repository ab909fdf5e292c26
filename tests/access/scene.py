"""An app with one of everything that an address can name, each made when first asked for."""

import itertools
import re
from functools import cached_property

WORKFLOW = {
    "id": "flow",
    "trigger": {"type": "webhook", "path": "/in", "auth": {"mode": "none"}},
    "steps": {"work": {"dispatch": "pull"}, "pause": {"wait": {"signal": "go"}}},
}

_numbers = itertools.count()


def routes_of(flask):
    """Such as "GET /apps/{appId}"."""
    return {
        f"{method} {re.sub('<(.+?)>', lambda name: '{' + name[1] + '}', rule.rule)}"
        for rule in flask.url_map.iter_rules()
        for method in rule.methods - {"HEAD"}
    }


def variables_of(route):
    return re.findall("{(.+?)}", route)


class Scene:
    workflow_id, step = "flow", "work"

    def __init__(self, team):
        self.team, self.workspace_id = team, team.id
        self.unused_name = f"name-{next(_numbers)}"
        self._keys = {}

    def value(self, variable):
        return getattr(self, re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), variable))

    def address(self, route, **instead):
        path = route.split()[1]
        return path.format(**{v: instead.get(v) or self.value(v) for v in variables_of(path)})

    @cached_property
    def app(self):
        app = self.team.new_app(f"app {next(_numbers)}")
        app.put("/workflows/flow", WORKFLOW).expect(201)
        return app.using(self.team.foliot.token), app.key

    @property
    def client(self):
        return self.app[0]

    @property
    def key(self):
        return self.app[1]

    @property
    def app_id(self):
        return self.client.id

    @cached_property
    def name(self):
        """Of a signal, and of a trigger secret."""
        self.client.put("/trigger-secrets/go", {"value": "a trigger secret"}).expect(204)
        return "go"

    @cached_property
    def schedule_id(self):
        self.client.put("/schedules/yearly", {"workflow": "flow", "cron": "@yearly"}).expect(201)
        return "yearly"

    @cached_property
    def run_id(self):
        return self.client.start()

    @cached_property
    def task(self):
        self.client.start()
        return self.client.claim()[0]

    @property
    def task_id(self):
        return self.task["taskId"]

    @cached_property
    def job_id(self):
        job = {"action": "cancel", "runIds": [self.run_id]}
        return self.client.post("/bulk-jobs", job).expect(202)["id"]

    @cached_property
    def delivery_id(self):
        self.client.deliver(f"/hooks/{self.app_id}/in", {}).expect(202)
        return self.client.items("/deliveries")[0]["id"]

    def scoped_key(self, scope):
        if scope not in self._keys:
            self._keys[scope] = self.client.post("/keys", {"name": "a", "scope": scope}).expect(201)
        return self._keys[scope]

    @cached_property
    def key_id(self):
        return self.scoped_key("read")["id"]

    @cached_property
    def user_id(self):
        return self.team.add("viewer").id

    @cached_property
    def invitation_id(self):
        return self.team.invite(f"{self.unused_name}@example.com")["id"]
