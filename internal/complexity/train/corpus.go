package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/internal/complexity/labelled"
)

// classNames is in the order of the model's lanes.
var classNames = []string{"SIMPLE", "MEDIUM", "COMPLEX", "RESEARCH", "REASONING", "FOLLOWUP"}

type corpus struct {
	prompts   []prompt
	material  map[string][]string // what gets pasted into prompts or put around them, by label
	questions []question
	vectors   []wordVector
}

type prompt struct {
	labelled.Prompt
	class int
}

// A question comes with the marks that a weak and a strong model earned on it.
type question struct {
	Source, Text string
	Weak, Strong float64
}

type vector [128]float32

type wordVector struct {
	word   string
	vector vector
}

func readCorpus(data, vectors string) (corpus, error) {
	c := corpus{material: map[string][]string{}}
	paths, _ := filepath.Glob("prompts/*.txt")
	texts, err := labelled.Read(paths...)
	if err != nil {
		return c, err
	}
	for _, p := range texts {
		if class := slices.Index(classNames, p.Label); class >= 0 {
			c.prompts = append(c.prompts, prompt{p, class})
		} else {
			c.material[p.Label] = append(c.material[p.Label], p.Text)
		}
	}
	if c.questions, err = readQuestions(data); err != nil {
		return c, err
	}
	c.vectors, err = readVectors(vectors)
	return c, err
}

func readQuestions(data string) ([]question, error) {
	paths, _ := filepath.Glob(filepath.Join(data, "routing", "train-*.jsonl"))
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no routing/train-*.jsonl; see docs/classifier.md", data)
	}
	var questions []question
	for _, path := range paths {
		rows, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for decoder := json.NewDecoder(bytes.NewReader(rows)); decoder.More(); {
			var q question
			if err := decoder.Decode(&q); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			questions = append(questions, q)
		}
	}
	return questions, nil
}

func readVectors(path string) ([]wordVector, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var vectors []wordVector
	for line := range strings.Lines(string(data)) {
		fields := strings.Fields(line)
		if len(fields) != 1+len(vector{}) {
			return nil, fmt.Errorf("%s is not the output of vectors.py", path)
		}
		w := wordVector{word: fields[0]}
		for i, field := range fields[1:] {
			value, err := strconv.ParseFloat(field, 32)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			w.vector[i] = float32(value)
		}
		vectors = append(vectors, w)
	}
	return vectors, nil
}
