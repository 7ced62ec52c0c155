# export CARDTABLE_API_KEYS=$(openssl rand -hex 16)
# docker compose -f deploy/compose.yaml up --build
name: cardtable

services:
  cardtable:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      CARDTABLE_REDIS_URL: redis://redis
      CARDTABLE_API_KEYS: ${CARDTABLE_API_KEYS:?set it to a random key, which NewGame will need}
      # Not published. A Prometheus on this network finds it at cardtable:9090.
      CARDTABLE_METRICS_PORT: 9090
      # These are passed on if you export them.
      CARDTABLE_BACKEND_KEYS:
      CARDTABLE_BACKEND_WEBHOOKS:
      CARDTABLE_BACKEND_WEBHOOK_SECRETS:
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:50051:50051
    networks: [default, store]
    depends_on:
      redis:
        condition: service_healthy
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]
      interval: 10s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 25s
    restart: unless-stopped

  redis:
    image: docker.io/library/redis:7.4-alpine
    command: >-
      redis-server --appendonly yes --appendfsync always
      --maxmemory 512mb --maxmemory-policy noeviction --list-compress-depth 1
    volumes: ["games:/data"]
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 2m
    restart: unless-stopped

networks:
  store:
    internal: true

volumes:
  games:
