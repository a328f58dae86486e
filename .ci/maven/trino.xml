<?xml version="1.0" encoding="UTF-8"?>
<!-- Trino's SQL parser, for conformance/lakehouse. It runs on Java 25. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>conformance</groupId>
  <artifactId>trino</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-parser</artifactId>
      <version>484</version>
    </dependency>
  </dependencies>
</project>
