<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>windows</id>
  <formats>
    <format>zip</format>
  </formats>
  <!-- No version, so that an upgrade keeps the folder that is in PATH. -->
  <baseDirectory>FavorGrid</baseDirectory>
  <files>
    <file>
      <source>${packaging.folder}/windows/favor.cmd</source>
      <!-- With Unix's line ends, cmd can miss a label. -->
      <lineEnding>crlf</lineEnding>
    </file>
    <file>
      <source>${project.basedir}/../LICENSE</source>
      <destName>LICENSE.txt</destName>
    </file>
    <file>
      <source>${project.build.directory}/favor.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>${project.build.directory}/third-party.txt</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>${project.build.directory}/procrun/amd64/prunsrv.exe</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>${project.build.directory}/procrun/NOTICE.txt</source>
      <outputDirectory>lib</outputDirectory>
      <destName>prunsrv-NOTICE.txt</destName>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../docs</directory>
      <outputDirectory>docs</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
