#!/usr/bin/env bash
# Retrains the lexicon and the three networks, and replaces the four embedded files.
# Needs Debian 12, Go, git, micromamba and the network. docs/detection-models.md describes DATA_FOLDER.
# The slow steps whose results are already in WORK_FOLDER are not done again.
set -euo pipefail

usage="usage: retrain.sh DATA_FOLDER WORK_FOLDER"
data=$(realpath "${1:?$usage}")
work=$(realpath "${2:?$usage}")
cd "$(dirname "$0")"
mkdir -p "$work/data"

[[ -d $work/python ]] || micromamba create -qy -p "$work/python" -c conda-forge python=3.12 pytorch-cpu=2.13 pip
export PATH=$work/python/bin:$PATH PYTHONHASHSEED=1 PYTHONDONTWRITEBYTECODE=1
pip install --quiet --requirement requirements.txt

[[ -d $work/debian ]] || (
	cd "$work"
	apt-get download wordnet-base wamerican python3.11-doc ruby-faker mecab-ipadic
	for package in *.deb; do dpkg --extract "$package" debian; done
)

ln -sfn "$data/privacy" "$data/routing" "$work/data"
grep -v '^#' repositories.txt | while read -r repository commit; do
	folder=$work/data/${repository#*/}
	[[ -d $folder ]] && continue
	git clone --quiet --filter=blob:none --no-checkout "https://github.com/$repository" "$folder"
	git -C "$folder" checkout --quiet "$commit"
done

[[ -f $work/sentences.jsonl ]] || python corpus/teacher.py "$work/data" "$work"
[[ -f $work/pieces.npy ]] || python corpus/pieces.py "$work"
packages=$(python -c 'import site; print(site.getsitepackages()[0])')
python corpus/build.py "$packages" "$work/debian/usr/share" "$(go env GOROOT)/src" "$work/data" "$work"

go run . lexicon "$work/words.tsv" "$work/lexicon.bin"
for texts in names documents technical; do
	go run . features "$work/lexicon.bin" "$work/$texts.jsonl" "$work/$texts.bin"
done
for network in tagger document gate; do
	python network/fit.py "$network" "$work" "$work/$network.model"
done

# The networks fit only this lexicon, so all four files change together.
cp "$work/lexicon.bin" ../words
for network in tagger document gate; do cp "$work/$network.model" "../$network/model.bin"; done
