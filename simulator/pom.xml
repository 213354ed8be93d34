<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.favorgrid</groupId>
    <artifactId>favorgrid</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>favorgrid-simulator</artifactId>
  <description>The real cores in virtual time.</description>

  <dependencies>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-broker</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-peer</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-worker</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-cluster</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
    </dependency>
  </dependencies>
</project>
