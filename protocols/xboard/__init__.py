"""The engine's side of the XBoard protocol, also known as CECP, in its second version."""
