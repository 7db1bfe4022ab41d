// Command train fits the complexity classifier. Run it through retrain.sh.
package main

import (
	"cmp"
	"flag"
	"log"
	"math"
	"os"
	"slices"

	"github.com/sluice-proxy/sluice/internal/complexity/model"
)

func main() {
	data := flag.String("data", "", "the folder that holds routing/train-*.jsonl")
	vectors := flag.String("vectors", "", "the output of vectors.py")
	check := flag.Bool("check", false, "cross-validate, and write no model")
	flag.Parse()
	c, err := readCorpus(*data, *vectors)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("%d prompts, %d exam questions, %d word vectors", len(c.prompts), len(c.questions), len(c.vectors))
	if *check {
		crossValidate(c)
	} else if err := os.WriteFile("../model.bin", []byte(fit(c)), 0o644); err != nil {
		log.Fatal(err)
	}
}

func fit(c corpus) model.Model {
	v := newVocabulary(c.vectors)
	fitTiers(v, c)
	fitExam(v, c)
	measures := fitOutcomes(v, c.questions)
	return model.Pack(v.ranked(), measures)
}

// A vocabulary numbers the features and holds what has been learnt of them.
type vocabulary struct {
	ids      map[uint32]int32
	features []feature
}

type feature struct {
	model.Feature
	vector *vector // nil unless the feature is a common word
	uses   float64 // per pass over the data
}

func newVocabulary(vectors []wordVector) *vocabulary {
	v := &vocabulary{ids: map[uint32]int32{}}
	for i := range vectors {
		id := v.id(model.WordKey(vectors[i].word))
		v.features[id].vector = &vectors[i].vector
	}
	return v
}

func (v *vocabulary) id(key uint32) int32 {
	id, ok := v.ids[key]
	if !ok {
		id = int32(len(v.features))
		v.ids[key] = id
		v.features = append(v.features, feature{Feature: model.Feature{Key: key}})
	}
	return id
}

// ranked returns the features, those that are likely to matter most first.
func (v *vocabulary) ranked() []model.Feature {
	worth := func(f feature) float64 {
		sum := math.Abs(f.Weights[model.Outcome]) * 10 // its lane is in small units
		for _, w := range f.Weights[:model.Outcome] {
			sum += math.Abs(w)
		}
		if f.vector != nil {
			return sum * (f.uses + 1)
		}
		return sum * f.uses
	}
	slices.SortStableFunc(v.features, func(a, b feature) int { return cmp.Compare(worth(b), worth(a)) })
	var features []model.Feature
	for _, f := range v.features {
		if worth(f) > 0 {
			features = append(features, f.Feature)
		}
	}
	return features
}
