# docker compose up                    the registry, at http://localhost:8081
# docker compose --profile kafka up    the registry, and a broker at localhost:9092
# docker compose --profile cluster up  the registry, and three nodes on PostgreSQL at localhost:8091 to 8093
#
# Ports are published on loopback only, because the registry starts without access control.
name: schema-registry

x-node: &node
  profiles: [cluster]
  build: .
  restart: unless-stopped
  depends_on: [postgres]
  environment:
    REGISTRY_POSTGRES: postgres://registry@postgres/registry
    PGPASSWORD: ${POSTGRES_PASSWORD:-registry}

services:
  registry:
    build: .
    image: schema-registry
    pull_policy: build
    restart: unless-stopped
    ports:
      - 127.0.0.1:8081:8081
    volumes:
      - data:/data

  # For trying out producers and consumers on the host. The registry itself needs no Kafka.
  kafka:
    profiles: [kafka]
    image: docker.io/apache/kafka:4.1.0
    ports:
      - 127.0.0.1:9092:9092

  node-1:
    <<: *node
    ports:
      - 127.0.0.1:8091:8081
    volumes:
      - node-1:/data

  node-2:
    <<: *node
    ports:
      - 127.0.0.1:8092:8081
    volumes:
      - node-2:/data

  node-3:
    <<: *node
    ports:
      - 127.0.0.1:8093:8081
    volumes:
      - node-3:/data

  # One server without a standby is for trying out. docs/cluster.md says what production needs.
  postgres:
    profiles: [cluster]
    image: docker.io/library/postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: registry
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-registry}
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  data:
  node-1:
  node-2:
  node-3:
  postgres:
