"""Pushes from a process that gevent has patched, as the server's is and pytest's must not be."""

import json
import subprocess
import sys


def run_patched(*rounds):
    """Each round is a list of (url, timeout[, size]) to push at once. Gives bodies or errors."""
    # -P keeps this folder's files from hiding modules of the same name.
    command = [sys.executable, "-P", __file__, json.dumps(rounds)]
    return json.loads(
        subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=60).stdout
    )


def main():
    from gevent import monkey

    monkey.patch_all()
    from ipaddress import ip_address, ip_network

    import gevent

    from foliot.egress.client import HandlerClient, PushError
    from foliot.egress.guard import Guard
    from foliot_plugins.egress.public import Public

    def resolve(host, port):
        if host == "slow-dns.test":
            gevent.sleep(600)
        return [ip_address("127.0.0.1")]

    client = HandlerClient(Guard(Public(), [ip_network("127.0.0.1/32")]), 4, resolve=resolve)

    def push(url, timeout, size=2):
        try:
            answer = client.post(url, bytes(size), {}, timeout=timeout, max_bytes=1_000_000)
        except PushError as error:
            return type(error).__name__
        return answer.body.decode()

    results = []
    for pushes in json.loads(sys.argv[1]):
        greenlets = [gevent.spawn(push, *arguments) for arguments in pushes]
        results.append([greenlet.get() for greenlet in greenlets])
    print(json.dumps(results))


if __name__ == "__main__":
    main()
