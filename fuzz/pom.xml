<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.favorgrid</groupId>
    <artifactId>favorgrid</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>favorgrid-fuzz</artifactId>
  <description>Fuzz targets for every reader and decoder. They stand apart because Jazzer instruments its whole JVM.</description>

  <properties>
    <!-- A replay is short, and needs no instrumentation. -->
    <jvm.mode>-Djazzer.hooks=false -XX:TieredStopAtLevel=1</jvm.mode>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.favorgrid</groupId>
      <artifactId>favorgrid-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.jimfs</groupId>
      <artifactId>jimfs</artifactId>
      <version>1.3.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- An input that needs more heap or time than this is a finding. -->
          <argLine>-Xmx256m -XX:+UseSerialGC ${jvm.mode}</argLine>
          <systemPropertyVariables>
            <junit.jupiter.execution.timeout.default>30 s</junit.jupiter.execution.timeout.default>
            <jazzer.instrument>org.favorgrid.**</jazzer.instrument>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>fuzzing</id>
      <activation>
        <property>
          <name>env.JAZZER_FUZZ</name>
        </property>
      </activation>
      <properties>
        <jvm.mode>-Djazzer.hooks=true</jvm.mode>
      </properties>
    </profile>
  </profiles>
</project>
