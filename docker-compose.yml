# docker compose up                    the registry, at http://localhost:8081
# docker compose --profile kafka up    the registry, and a broker at localhost:9092
#
# Ports are published on loopback only, because the registry starts without access control.
name: schema-registry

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

volumes:
  data:
