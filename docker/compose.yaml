# Tags the index `articles`, or the one in INDEX, on a single node without security. Ports are on loopback only.
#
#   TAGWRIGHT_TOKEN=a-long-random-string docker compose -f docker/compose.yaml up --build
name: tagwright

x-tagwright: &tagwright
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &environment
    TAGWRIGHT_URL: http://engine:9200
    TAGWRIGHT_BROKER: redis://broker:6379/0
  depends_on:
    engine: { condition: service_healthy }
    broker: { condition: service_healthy }
  # /health answers 503 when there is work and it is not progressing.
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health', timeout=5)"]
    interval: 15s
    timeout: 10s
    start_period: 60s

services:
  engine:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    ulimits:
      nofile: { soft: 65536, hard: 65536 }
    volumes: ["engine-data:/usr/share/opensearch/data"]
    ports: ["127.0.0.1:9200:9200"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=3s"]
      interval: 5s
      timeout: 5s
      start_period: 120s

  # The index is the record of pending work, so the broker keeps nothing on disk.
  broker:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  feed:
    <<: *tagwright
    command: [run, "${INDEX:-articles}", --json, --metrics-host, 0.0.0.0, --metrics-port, "8000"]

  worker:
    <<: *tagwright
    command: [worker, --workers, "2", --metrics-host, 0.0.0.0, --metrics-port, "8000"]
    deploy:
      replicas: 2

  web:
    <<: *tagwright
    command: [serve, "${INDEX:-articles}", --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      TAGWRIGHT_TOKEN: ${TAGWRIGHT_TOKEN:?choose a token for the search page}
    ports: ["127.0.0.1:8000:8000"]

volumes:
  engine-data:
