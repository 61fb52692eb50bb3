<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.pgcmp</groupId>
    <artifactId>pgcmp</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>benchmarks</artifactId>
  <description>End-to-end benchmarks and JMH benchmarks.</description>

  <dependencies>
    <dependency>
      <groupId>io.pgcmp</groupId>
      <artifactId>compare-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.pgcmp</groupId>
      <artifactId>testdata</artifactId>
    </dependency>
  </dependencies>
</project>
