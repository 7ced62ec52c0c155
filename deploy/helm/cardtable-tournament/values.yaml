# The image from deploy/Dockerfile, or one built from it that also holds your bots.
image:
  repository: cardtable
  # The chart's appVersion if empty.
  tag: ""
  # "sha256:...", in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The tournament's TOML, as in docs/tournaments.md: --set-file config=tournament.toml
config: ""
# Small files for the working folder: --set-file 'files.bot\.py=bot.py'
files: {}
# Small entries, each a folder with a bot.toml: --set-file 'entries.ada.bot\.toml=ada/bot.toml'
entries: {}

# Pods, each of which plays its share of the sets. It cannot change once some are played.
shards: 4
# Bots that think at once in each pod. Request a CPU for each.
jobs: 1
# Failures of pods, evictions aside, before the Job gives up.
backoffLimit: 6

# Your own Secret with the seeds' secret, of 16 characters or more. If empty, one is made.
existingSecret: ""
existingSecretKey: secret
# More variables, in a container's `env` format.
extraEnv: []

# One volume for all the pods.
results:
  existingClaim: ""
  storage: 2Gi
  storageClass: ""
  # ReadWriteOnce keeps all the pods on one node, and ReadWriteMany lets them spread. If empty, it
  # is that of the claim if it exists, and else ReadWriteOnce, which every storage class has.
  accessMode: ""
  # For a volume that ignores fsGroup, as NFS does: a root init container makes the results' folder
  # and gives it to the pods' user. Pod Security "restricted" forbids that; "baseline" allows it.
  chown: false

# The memory limit covers the runner and its bots, each of which may use the config's bot_memory.
resources:
  requests: {cpu: "1", memory: 768Mi}
  limits: {memory: 4Gi}
# On OpenShift, set it to null.
podSecurityContext: {fsGroup: 65532, fsGroupChangePolicy: OnRootMismatch}
nodeSelector: {}
tolerations: []
affinity: {}
