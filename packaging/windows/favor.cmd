@echo off
rem The favor command on Windows. It takes Java from the folder runtime beside it, from JAVA_HOME, or from PATH.
setlocal EnableExtensions DisableDelayedExpansion
set "favor_java=%~dp0runtime\bin\java.exe"
if exist "%favor_java%" goto run
set "favor_java=java.exe"
if not defined JAVA_HOME goto run
set "favor_java=%JAVA_HOME%\bin\java.exe"
if not exist "%favor_java%" goto no_java

:run
"%favor_java%" --enable-native-access=ALL-UNNAMED -XX:+UseSerialGC -XX:-UsePerfData -Xms64m -Dfile.encoding=UTF-8 -Djdk.tls.maxCertificateChainLength=33 "-Djdk.serialFilter=!*" %FAVOR_JAVA_OPTS% -jar "%~dp0lib\favor.jar" %*
set "favor_status=%errorlevel%"
if "%favor_status%"=="9009" goto no_java
if not "%favor_status%"=="1" exit /b %favor_status%

rem That is also the status of a Java before 17, which does not know the option for native access.
"%favor_java%" --enable-native-access=ALL-UNNAMED -XX:-UsePerfData -Xmx16m -version >nul 2>&1
if not errorlevel 1 exit /b 1
echo favor: "%favor_java%" does not start, or is older than Java 17. Set JAVA_HOME to a 64-bit Java 17 or later.>&2
exit /b 2

:no_java
echo favor: it needs Java 17 or later, and found none in JAVA_HOME or, without that, in PATH. Install a 64-bit one, or copy it into the folder runtime beside favor.cmd.>&2
exit /b 2
