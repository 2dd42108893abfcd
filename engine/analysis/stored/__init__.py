"""What an analysis keeps on disk, so that it goes on after it is stopped."""
