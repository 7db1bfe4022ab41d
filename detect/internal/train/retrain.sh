#!/usr/bin/env bash
# Retrains the lexicon, the name tagger and the document detector, and replaces the three embedded files.
# Needs Debian 12, Python 3.11, Go and the network. docs/detection-models.md describes DATA_FOLDER.
set -euo pipefail

data=$(realpath "${1:?usage: retrain.sh DATA_FOLDER}")
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -m pip install --quiet --target "$work/python" --requirement requirements.txt
(
	cd "$work"
	apt-get download wordnet-base wamerican python3.11-doc ruby-faker
	for package in *.deb; do dpkg --extract "$package" debian; done
)
PYTHONHASHSEED=1 PYTHONPATH="$work/python" python3 -B corpus/build.py \
	"$work/python" "$work/debian/usr/share" "$(go env GOROOT)/src" "$data" "$work"
go run . "$work" ..
