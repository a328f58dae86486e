# Services as people write them for cp-schema-registry, with only the image changed.
# TestContainerImage starts each with its variables, and runs its health check.
services:
  usual:
    image: schema-registry:shell
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: broker:29092
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
    healthcheck:
      test: curl -f http://localhost:8081/subjects || exit 1
  without-listeners:
    image: schema-registry:shell
    environment:
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://broker:9092
      SCHEMA_REGISTRY_LOG4J_ROOT_LOGLEVEL: ERROR
      SCHEMA_REGISTRY_CUB_KAFKA_TIMEOUT: 90
    healthcheck:
      test: nc -z localhost 8081 || exit -1
  own-name-and-port:
    image: schema-registry:shell
    environment:
      SCHEMA_REGISTRY_LISTENERS: http://schema-registry:8085
      SCHEMA_REGISTRY_KAFKASTORE_CONNECTION_URL: zk:2181
    healthcheck:
      test: curl --head --fail --silent --output /dev/null http://schema-registry:8085/subjects
  browser-ui:
    image: schema-registry:shell
    environment:
      - SCHEMA_REGISTRY_ACCESS_CONTROL_ALLOW_ORIGIN=*
      - SCHEMA_REGISTRY_ACCESS_CONTROL_ALLOW_METHODS=GET,PUT,POST,DELETE,OPTIONS
      - SCHEMA_REGISTRY_DEBUG=true
    healthcheck:
      test: [CMD, curl, "http://localhost:8081"]
  strict-level:
    image: schema-registry:shell
    environment:
      SCHEMA_REGISTRY_SCHEMA_COMPATIBILITY_LEVEL: full
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC: _schemas
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: 1
    healthcheck:
      test: [CMD-SHELL, "curl -sf http://localhost:8081/config | grep -q FULL"]
  older-level:
    image: schema-registry:shell
    environment:
      SCHEMA_REGISTRY_AVRO_COMPATIBILITY_LEVEL: NONE
      SCHEMA_REGISTRY_MASTER_ELIGIBILITY: "true"
    healthcheck:
      test: wget -qO- http://localhost:8081/config | grep -q NONE
  secured-kafka:
    image: schema-registry:shell
    environment:
      SCHEMA_REGISTRY_KAFKASTORE_SECURITY_PROTOCOL: SASL_SSL
      SCHEMA_REGISTRY_KAFKASTORE_SASL_MECHANISM: PLAIN
      SCHEMA_REGISTRY_KAFKASTORE_SSL_KEYSTORE_LOCATION: /secrets/client.jks
    healthcheck:
      test: [CMD, wget, --no-verbose, --tries=1, --spider, "http://localhost:8081/subjects"]
  tuned:
    image: schema-registry:shell
    environment:
      SCHEMA_REGISTRY_HEAP_OPTS: -Xmx256m
      SCHEMA_REGISTRY_LEADER_ELIGIBILITY: "true"
      SCHEMA_REGISTRY_SCHEMA_REGISTRY_GROUP_ID: registries
    healthcheck:
      test: '[ "$$(curl -s -o /dev/null -w %{http_code} http://localhost:8081/)" == 200 ]'
  bash-only:
    image: schema-registry:shell
    environment:
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_AUTHENTICATION_METHOD: NONE
    healthcheck:
      test: echo > /dev/tcp/localhost/8081
  from-kubernetes:
    image: schema-registry:shell
    environment:
      SCHEMA_REGISTRY_PORT: tcp://192.0.2.10:80
      SCHEMA_REGISTRY_SERVICE_HOST: 192.0.2.10
      SCHEMA_REGISTRY_PORT_80_TCP_PORT: 80
    healthcheck:
      test: [CMD, nc, -z, localhost, "8081"]
