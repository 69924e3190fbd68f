#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
base=${AUTOGRADER:-/autograder}
umask 022

install() {
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}
find_python() {
    for name in /usr/bin/python3 /usr/bin/python3.1[1-9] python3; do
        "$name" -c 'import ensurepip, tomllib' 2>/dev/null && echo "$name" && return
    done
}

# Ubuntu 22.04 has Python 3.10, and cutcard needs 3.11.
find_python >/dev/null || install python3-venv
find_python >/dev/null || install python3.11-venv
command -v javac >/dev/null || install default-jdk-headless

"$(find_python)" -m venv "$base/python"
(cd "$base/source" && "$base/python/bin/pip" install --quiet --requirement requirements.txt)
site=$("$base/python/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')

# Without Landlock, only these modes keep players from the rubric and the built-in strategies.
chmod 700 "$base/source" "$site/cutcard/games"
