"""Foliot: a self-hosted, multi-tenant durable workflow server."""

__version__ = "0.2.0"
