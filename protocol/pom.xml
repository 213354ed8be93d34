<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.favorgrid</groupId>
    <artifactId>favorgrid</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>favorgrid-protocol</artifactId>
  <description>The vocabulary and the messages.</description>

  <dependencies>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-base</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.re2j</groupId>
      <artifactId>re2j</artifactId>
    </dependency>
  </dependencies>
</project>
