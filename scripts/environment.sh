# Sourced by the other scripts.

fail() {
    echo "Error: $1" >&2
    exit 1
}

# Runs one of this folder's Python scripts with any Python that can read it, or else with uv's. install.cmd does the same.
run_python() {
    for python in ${PYTHON:+"$PYTHON"} python3 python python3.15 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 8))' >/dev/null 2>&1; then
            "$python" -B "$@"
            return
        fi
    done
    uv --version >/dev/null 2>&1 ||
        fail "Dormouse needs Python or uv. Install uv from https://docs.astral.sh/uv/ and try again."
    uv run --no-project --python 3.13 python -B "$@"
}
