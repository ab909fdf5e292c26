"""Foliot: a self-hosted, multi-tenant durable workflow server."""

__version__ = "0.1.0"
