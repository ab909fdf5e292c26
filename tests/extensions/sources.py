"""The source of the smallest plugin that loads."""

SOUND = """
from foliot.plugin import AuthMode, hookimpl

class Mode(AuthMode):
    name = "token"
    def verify(self, delivery, config, secrets): pass

@hookimpl
def foliot_auth_modes():
    return [Mode()]
"""
