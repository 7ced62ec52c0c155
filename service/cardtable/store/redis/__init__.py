"""The Redis store: standalone, Sentinel or Cluster, and Valkey alike."""
