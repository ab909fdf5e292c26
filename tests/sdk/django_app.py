"""Steps that use Django's ORM, with the docs' hooks, under uvicorn and a worker at once."""

import os
import re
import socket
import sys
import threading
from pathlib import Path

import django
import uvicorn
from django.conf import settings
from django.core.management import call_command

from foliot_sdk import Steps

DATABASE = {
    "ENGINE": "django.db.backends.postgresql",
    "HOST": "127.0.0.1",
    "PORT": os.environ["DATABASE_PORT"],
    "USER": "foliot",
    "NAME": "django",
    "CONN_MAX_AGE": None,
}
settings.configure(DATABASES={"default": DATABASE}, INSTALLED_APPS=["django.contrib.contenttypes"])
django.setup()
call_command("migrate", verbosity=0)
model = django.apps.apps.get_model("contenttypes", "ContentType")
django.db.connections.close_all()

steps = Steps()
exec(re.search(r"(?s)### Django.*?```python\n(.*?)```", Path(sys.argv[1]).read_text())[1])


@steps.step
def plain(task):
    return [row.model for row in model.objects.all()]


@steps.step
async def awaited(task):
    return [row.model async for row in model.objects.aiterator()]


threading.Thread(target=steps.worker().run, daemon=True).start()
listener = socket.create_server(("127.0.0.1", 0))
print(f"serving at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
uvicorn.Server(uvicorn.Config(steps.asgi(threads=1), log_config=None)).run([listener])
