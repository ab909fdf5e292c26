"""Egress policies: where a handler may live."""
