"""Running cells, on this machine or on a cluster."""
