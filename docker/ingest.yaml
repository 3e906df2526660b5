# A single node without security, with the ingest plugin, and the service that tags for it. The port is on loopback only.
#
#   docker compose -f docker/ingest.yaml up --build --detach
#   docker compose -f docker/ingest.yaml exec service tagwright init articles --ingest
name: tagwright-ingest

services:
  engine:
    build:
      context: ..
      dockerfile: docker/engine.Dockerfile
    restart: unless-stopped
    environment:
      tagwright.url: http://127.0.0.1:8000
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    ulimits:
      nofile: { soft: 65536, hard: 65536 }
    volumes: ["engine-data:/usr/share/opensearch/data"]
    ports: ["127.0.0.1:9200:9200"]

  # It shares the engine's network and listens on loopback, so nothing else reaches it and it needs no token.
  service:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: [serve]
    network_mode: service:engine
    init: true
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      TAGWRIGHT_URL: http://127.0.0.1:9200

volumes:
  engine-data:
