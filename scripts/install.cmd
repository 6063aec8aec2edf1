@echo off
rem What `scripts/install` runs in PowerShell, and `scripts\install` in cmd. installer.py says what it does.
rem It is no .ps1 file, since Windows refuses to run those by default.
setlocal
set "STARTER="
if defined PYTHON call :try "%PYTHON%"
if not defined STARTER call :try python
if not defined STARTER call :try py
if not defined STARTER call :try python3
if defined STARTER goto run

for %%U in (uv.exe) do if "%%~$PATH:U" == "" goto lacking
set "STARTER=uv run --no-project --python 3.13 python"

:run
%STARTER% -B "%~dp0installer.py" %*
exit /b %ERRORLEVEL%

:try
call :probe %1
if "%ERRORLEVEL%" == "38" set STARTER=%1
exit /b

:probe
rem Only a real Python gives this status. Windows has a `python` that just points to its store.
%1 -c "import sys; sys.exit(38 * (sys.version_info >= (3, 8)))" >nul 2>&1
exit /b %ERRORLEVEL%

:lacking
echo Error: Dormouse needs Python or uv. Run `winget install astral-sh.uv`, and try again in a new terminal. 1>&2
exit /b 1
