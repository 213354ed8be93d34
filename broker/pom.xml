<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.favorgrid</groupId>
    <artifactId>favorgrid</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>favorgrid-broker</artifactId>
  <description>One job's state, journal, inputs and outputs.</description>

  <dependencies>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-jobspec</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-software</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-protocol</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-transport</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-store</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-replication</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Only for its reader of .gitignore's syntax. -->
    <dependency>
      <groupId>org.eclipse.jgit</groupId>
      <artifactId>org.eclipse.jgit</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
  </dependencies>
</project>
