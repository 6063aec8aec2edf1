@echo off
rem As `dormouse` beside it, for Windows. Only PATH is searched, since the working folder is a repository's.
setlocal
set "program="
for %%p in (dormouse.exe) do set "program=%%~$PATH:p"
if not defined program set "program=%USERPROFILE%\.local\bin\dormouse.exe"
if not exist "%program%" goto missing
"%program%" %*
exit /b %errorlevel%

:missing
if "%~1"=="hook" (
    echo {}
    exit /b 0
)
echo The Dormouse plugin needs the dormouse command. Its README says how to install it. 1>&2
exit /b 1
