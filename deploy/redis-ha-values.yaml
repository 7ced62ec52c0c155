# Values for the redis-ha chart: a primary, two replicas and three sentinels, on three nodes.
# docs/kubernetes.md says how to install it.
fullnameOverride: redis
auth: true
existingSecret: redis
authKey: password

redis:
  # The chart's defaults evict keys and keep no append-only file.
  config:
    maxmemory: 512mb
    maxmemory-policy: noeviction
    appendonly: "yes"
    appendfsync: always
    list-compress-depth: 1
  resources:
    requests: {cpu: 100m, memory: 1Gi}
    limits: {memory: 1Gi}

podDisruptionBudget: {maxUnavailable: 1}
