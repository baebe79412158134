"""Helpers for handlers of particular events."""
