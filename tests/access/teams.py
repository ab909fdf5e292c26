"""Workspaces and their people, made the way that users make them."""

from tests.support.client import Client


class Person(Client):
    def __init__(self, foliot, clerk, user):
        super().__init__(foliot._send, clerk.token(user))
        self.clerk, self.user = clerk, user
        self.email = user["email_addresses"][0]["email_address"]
        self.actor = f"user:{user['id']}"

    def sign_in_again(self):
        self.token = self.clerk.token(self.user)
        return self

    def me(self):
        return self.get("/me").expect(200)

    def roles(self):
        return {workspace["id"]: workspace["role"] for workspace in self.me()["workspaces"]}


class Team:
    def __init__(self, foliot, clerk, name="Shop"):
        self.foliot, self.clerk = foliot, clerk
        self.owner = self.outsider("First Owner")
        made = foliot.post("/workspaces", {"name": name, "ownerEmail": self.owner.email})
        self.id = made.expect(201)["id"]
        self.path = f"/workspaces/{self.id}"
        self.owner.id = self.owner.me()["id"]

    def outsider(self, name=None, **account):
        return Person(self.foliot, self.clerk, self.clerk.sign_up(name, **account))

    def invite(self, email, role="viewer", by=None):
        body = {"email": email, "role": role}
        return (by or self.owner).post(f"{self.path}/invitations", body).expect(201)

    def add(self, role, name=None, **account):
        person = self.outsider(name, **account)
        self.invite(person.email, role, by=self.foliot)
        person.id = person.me()["id"]
        return person

    def new_app(self, name="orders", **settings):
        made = self.owner.post(f"{self.path}/apps", {"name": name, **settings}).expect(201)
        app = self.owner.app(made["id"])
        app.key = made["apiKey"]
        return app

    def set_role(self, person, role, by=None):
        return (by or self.owner).put(f"{self.path}/members/{person.id}/role", {"role": role})

    def remove(self, person, by=None):
        return (by or self.owner).delete(f"{self.path}/members/{person.id}")

    def roles(self):
        return {m["userId"]: m["role"] for m in self.foliot.items(f"{self.path}/members")}

    def invitations(self):
        return self.foliot.items(f"{self.path}/invitations")
