#!/usr/bin/env bash
# Retrains the complexity classifier and replaces the embedded model.
# Needs Python 3.11, Go and the network. docs/classifier.md describes DATA_FOLDER.
set -euo pipefail

data=$(realpath "${1:?usage: retrain.sh DATA_FOLDER [-check]}")
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -m pip install --quiet --target "$work/python" --requirement requirements.txt
PYTHONPATH="$work/python" python3 -B vectors.py "$work/vectors.txt"
go run . -data "$data" -vectors "$work/vectors.txt" "${@:2}"
