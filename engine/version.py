"""The release number, in a module that costs nothing to import."""

VERSION = "1.2.0"
