# docker compose up                    the registry, at http://localhost:8081
# docker compose --profile kafka up    the registry, and a broker at localhost:9092, or kafka:29092 for containers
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

  # For trying out producers and consumers. The registry itself needs no Kafka.
  kafka:
    profiles: [kafka]
    image: docker.io/apache/kafka:4.1.0
    ports:
      - 127.0.0.1:9092:9092
    # A broker tells each client where to connect next, so the host and the containers need a listener each.
    environment:
      KAFKA_LISTENERS: HOST://:9092,CONTAINERS://:29092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,CONTAINERS://kafka:29092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server kafka:29092
      interval: 10s
      timeout: 10s
      retries: 12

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
