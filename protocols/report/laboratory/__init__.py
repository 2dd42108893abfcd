"""What the strategies of `plywise games` searched and learned, as JSON, DOT and pages."""
