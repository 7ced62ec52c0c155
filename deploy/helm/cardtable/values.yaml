# Build the image from deploy/Dockerfile, and push it where your nodes can pull it.
image:
  repository: cardtable
  # The chart's appVersion if empty.
  tag: ""
  # "sha256:...", in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# In place of RELEASE-cardtable.
fullnameOverride: ""

# The flags of `cardtable serve`, as in docs/settings.md. Ports, secrets and files are set below.
settings:
  # Time for load balancers to notice that a pod is going.
  drain-delay-seconds: 5
  shutdown-grace-seconds: 20
# More variables, in a container's `env` format.
extraEnv: []

apiKeys:
  enabled: true
  # Your own Secret, holding keys with commas between. If empty, one key is made at install.
  existingSecret: ""
  existingSecretKey: api-keys

backendKeys:
  # Your own Secret, holding a NAME=KEY on each line. Pods follow its changes without a restart.
  existingSecret: ""
  existingSecretKey: backend-keys

backendWebhooks:
  # Your own Secret, holding a NAME=SECRET on each line. The URLs go in settings.backend-webhooks.
  existingSecret: ""
  existingSecretKey: webhook-secrets

redis:
  external:
    # Your own Redis, in place of the bundled one. The other values name keys of this Secret.
    existingSecret: ""
    urlKey: url
    passwordKey: ""
    sentinelPasswordKey: ""
    caCertKey: ""
    # For a Redis that asks for a client certificate, such as tls.crt and tls.key.
    clientCertKey: ""
    clientKeyKey: ""
  bundled:
    image: docker.io/library/redis:7.4-alpine
    # Your own Secret with its password. If empty, a password is made at install.
    existingSecret: ""
    existingSecretKey: redis-password
    # At most half of the memory limit, to leave room for rewriting the append-only file.
    maxmemory: 512mb
    # Kubernetes refuses a change to these two after the install.
    storage: 4Gi
    storageClass: ""
    resources:
      requests: {cpu: 100m, memory: 1Gi}
      limits: {memory: 1Gi}
    # On OpenShift, set the three ids to null.
    podSecurityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
    nodeSelector: {}
    tolerations: []

tls:
  # A kubernetes.io/tls Secret. It turns TLS on for both ports.
  existingSecret: ""

# Used when autoscaling is off.
replicaCount: 2
autoscaling:
  enabled: true
  minReplicas: 2
  maxReplicas: 10
  # Of the CPU request.
  targetCPUUtilizationPercentage: 80
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# A CPU limit would only add pauses: a process uses one core, and another while search bots think.
resources:
  requests: {cpu: 500m, memory: 384Mi}
  limits: {memory: 1Gi}

# Timings only; the chart sets the paths. They are patient, so that a busy node loses no pods.
probes:
  startup: {periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
  liveness: {periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
  readiness: {periodSeconds: 5, timeoutSeconds: 10, failureThreshold: 6}

# Each gets the pods' selector.
topologySpreadConstraints:
  - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}
  - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}

service:
  type: ClusterIP
  annotations: {}

# Gateway API routes. `parentRefs` names your Gateway, as in [{name: public, namespace: edge}].
gateway:
  # Where Envoy Gateway is installed, a BackendTrafficPolicy lets each Envoy keep this many
  # connections and calls open to the pods. Its own default is 1,024. 0 makes no policy.
  envoyConnections: 200000
  # REST, the socket, Connect, gRPC-Web, the web table and /docs/.
  http:
    enabled: false
    host: ""
    parentRefs: []
    annotations: {}
    # "0s" is none, since a watch lasts as long as its game. Empty leaves it to the Gateway.
    requestTimeout: 0s
  grpc:
    enabled: false
    host: ""
    parentRefs: []
    annotations: {}

# The same routes, for an ingress controller.
ingress:
  http:
    enabled: false
    host: ""
    className: ""
    tlsSecret: ""
    annotations: {}
  # Most controllers need an annotation to speak gRPC to the pods.
  grpc:
    enabled: false
    host: ""
    className: ""
    tlsSecret: ""
    annotations: {}

networkPolicy:
  enabled: false
  # Who may call the pods. Add your Gateway or ingress controller, and Prometheus.
  from:
    - podSelector: {}

# The next two need the Prometheus Operator. `labels` are those that your Prometheus selects.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
  # Needed with tls.existingSecret.
  tlsConfig: {}
prometheusRule:
  enabled: false
  labels: {}
# A ConfigMap for Grafana's sidecar.
grafanaDashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}
