<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.favorgrid</groupId>
    <artifactId>favorgrid</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>favorgrid-client</artifactId>
  <description>The Java API: run, watch, wait for and cancel a job.</description>

  <dependencies>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-spool</artifactId>
      <version>${project.version}</version>
    </dependency>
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
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
