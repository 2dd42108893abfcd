"""Polyglot opening books."""
