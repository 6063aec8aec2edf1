# Sourced by the other scripts, which set $checkout: a virtual environment and uv, from nothing but Python.

fail() {
    echo "Error: $1" >&2
    exit 1
}

is_new_enough() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

# Sets $python. The PYTHON variable chooses one. Otherwise one for which there is an ONNX Runtime comes first.
find_python() {
    usual=$(python3 -c 'import sys; print("python3" * (sys.version_info < (3, 15)))' 2>/dev/null || true)
    for python in ${PYTHON:+"$PYTHON"} $usual python3.14 python3.13 python3.12 python3.11 python3 python; do
        is_new_enough "$python" && return
        [ "$python" != "${PYTHON:-}" ] || fail "$PYTHON is not Python 3.11 or later."
    done
    fail "Dormouse needs Python 3.11 or later, and there is none on PATH."
}

# Makes a virtual environment in $1, unless one works there. It has no pip, since Debian's Python cannot give it one.
make_environment() {
    is_new_enough "$1/bin/python" || "$python" -m venv --clear --without-pip "$1"
}

# Sets $uv: the user's own, or else the locked version, in a folder that goes when the script ends.
find_uv() {
    uv=$(command -v uv) && "$uv" --version >/dev/null 2>&1 && return
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    trap 'exit 130' HUP INT TERM
    pip=$python
    if ! "$pip" -m pip --version >/dev/null 2>&1; then
        pip=$scratch/pip/bin/python
        "$python" -m venv "$scratch/pip" >/dev/null 2>&1 ||
            fail "This Python has no pip. On Debian and Ubuntu, run \`sudo apt install python3-venv\` and try again."
    fi
    sed -n '/^uv==/,/[^\\]$/p' "$checkout/requirements.lock" >"$scratch/uv.txt"
    PIP_ROOT_USER_ACTION=ignore PIP_USER=0 PIP_REQUIRE_VIRTUALENV=0 "$pip" -m pip install --quiet \
        --disable-pip-version-check --target "$scratch/uv" --requirement "$scratch/uv.txt"
    uv=$scratch/uv/bin/uv
    # uv does not read pip's settings, and a mirror may be the only registry within reach.
    mirror=${PIP_INDEX_URL:-$("$pip" -m pip config get global.index-url 2>/dev/null || true)}
    [ -z "$mirror" ] || export UV_DEFAULT_INDEX="${UV_DEFAULT_INDEX:-$mirror}"
}
