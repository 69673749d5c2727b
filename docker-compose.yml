# Set NEO4J_PASSWORD (8 characters or more), then:  docker compose run --rm netmark demo
name: netmark

x-netmark: &netmark
  build: .
  user: "${NETMARK_USER:-1000:1000}"

services:
  neo4j:
    image: neo4j:2026.10.2-community
    restart: unless-stopped
    environment:
      EXTENSION_SCRIPT: /prepare-store.sh
      INITIAL_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD; there is no default}
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-4g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
    configs:
      - source: prepare-store
        target: /prepare-store.sh
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://localhost:7474"]
      interval: 5s
      retries: 36

  netmark:
    <<: *netmark
    profiles: [cli]
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NETMARK_BROWSER_BOLT_URI: bolt://localhost:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD; there is no default}
    networks: [default, workers]
    volumes:
      - .:/data
      - cache:/cache
    depends_on:
      neo4j:
        condition: service_healthy

  # Dask runs any code that it is sent, so it publishes no port and has a network of its own.
  scheduler:
    <<: *netmark
    entrypoint: [dask, scheduler, --no-dashboard]
    networks: [workers]

  worker:
    <<: *netmark
    # Dask's default would limit a worker with one thread to the memory divided by the cores.
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads=1, --memory-limit=0, --no-dashboard]
    networks: [workers]
    volumes:
      - cache:/cache
    depends_on: [scheduler]
    deploy:
      replicas: 2

configs:
  # The image's entry point sources this script before it starts the server.
  prepare-store:
    content: |
      # An upgrade is irreversible, so archive a store that another Neo4j version opened last.
      version="$$(neo4j-admin --version)"
      if [ "$$(cat /data/neo4j_version 2>/dev/null)" != "$$version" ]; then
        if [ -d /data/databases/neo4j ]; then
          archive="/data/before-upgrade-$$(date +%Y%m%d-%H%M%S).tar.gz"
          (umask 077 && tar -czf "$$archive" -C /data databases transactions dbms) || exit 1
        fi
        echo "$$version" > /data/neo4j_version
      fi
      # NEO4J_AUTH would reject a password that contains a slash, and write it to the log.
      $$neo4j_admin_cmd dbms set-initial-password -- "$$INITIAL_PASSWORD" || exit 1
      unset INITIAL_PASSWORD

networks:
  workers:
    internal: true

volumes:
  neo4j:
  cache:
