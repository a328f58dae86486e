<?xml version="1.0" encoding="UTF-8"?>
<!-- AWS's serializers for the Glue Schema Registry, for conformance/glue. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>conformance</groupId>
  <artifactId>glue</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>software.amazon.glue</groupId>
      <artifactId>schema-registry-serde</artifactId>
      <version>1.1.27</version>
      <exclusions>
        <!-- Kotlin's compiler, and Wire's generators of code. -->
        <exclusion><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-scripting-compiler-impl-embeddable</artifactId></exclusion>
        <exclusion><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-scripting-compiler-embeddable</artifactId></exclusion>
        <exclusion><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-reflect</artifactId></exclusion>
        <exclusion><groupId>com.squareup.wire</groupId><artifactId>wire-compiler</artifactId></exclusion>
        <!-- The serializers use the JDK's HTTP client, and assume no role. -->
        <exclusion><groupId>com.amazonaws</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>software.amazon.awssdk</groupId><artifactId>sts</artifactId></exclusion>
        <exclusion><groupId>software.amazon.awssdk</groupId><artifactId>netty-nio-client</artifactId></exclusion>
        <exclusion><groupId>software.amazon.awssdk</groupId><artifactId>apache-client</artifactId></exclusion>
        <!-- Kafka's own compression. -->
        <exclusion><groupId>com.github.luben</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.xerial.snappy</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- Of all that Wire's compiler would bring, the serializer needs this parser. -->
    <dependency>
      <groupId>com.squareup.wire</groupId>
      <artifactId>wire-schema-jvm</artifactId>
      <version>5.2.0</version>
      <exclusions>
        <exclusion><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-reflect</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- The serializer throws its exceptions through this, and does not declare that it needs it. -->
    <dependency>
      <groupId>org.projectlombok</groupId>
      <artifactId>lombok</artifactId>
      <version>1.18.38</version>
    </dependency>
  </dependencies>
</project>
