"""Keeping data safely: the user's folders, atomic writes, locks, envelopes and journals."""
