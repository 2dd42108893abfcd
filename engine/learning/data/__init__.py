"""Training data: how it is made, stored in shards and streamed in batches."""
