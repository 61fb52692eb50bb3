<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.pgcmp</groupId>
    <artifactId>pgcmp</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>compare-cli</artifactId>
  <description>The command line.</description>

  <dependencies>
    <dependency>
      <groupId>io.pgcmp</groupId>
      <artifactId>compare-core</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>io.pgcmp</groupId>
      <artifactId>testdata</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
