// Command train fits the lexicon, the name tagger and the document detector to a corpus that corpus/build.py made.
// retrain.sh runs both.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/detect/internal/document"
	"github.com/sluice-proxy/sluice/detect/internal/hashnet"
	"github.com/sluice-proxy/sluice/detect/internal/tagger"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// Most of the corpus is generated, so heavy dropout and decay are what carry the models over to real text.
var (
	taggerOptions   = hashnet.Options{Rows: 1 << 16, Epochs: 4, Rate: 0.1, Decay: 0.05, Dropout: 0.4}
	documentOptions = hashnet.Options{Rows: 1 << 14, Epochs: 8, Rate: 0.05, Decay: 0.02, Dropout: 0.4}
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: train CORPUS_FOLDER PATH/TO/detect/internal")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(corpus, out string) error {
	listings, err := readListings(filepath.Join(corpus, "words.tsv"))
	if err != nil {
		return err
	}
	encoded, err := words.Encode(listings)
	if err != nil {
		return err
	}
	lexicon := words.Open(encoded)
	random := rand.New(rand.NewPCG(1, 1))
	names, err := readExamples(filepath.Join(corpus, "names.jsonl"), lexicon, func(w *words.Window, labels []words.Span) []hashnet.Example {
		forgetNames(w, labels, random)
		return tagger.Examples(w, labels)
	})
	if err != nil {
		return err
	}
	documents, err := readExamples(filepath.Join(corpus, "documents.jsonl"), lexicon, document.Examples)
	if err != nil {
		return err
	}
	log.Printf("%d listings, %d tokens and %d passages to learn from", len(listings), len(names), len(documents))
	write := func(file, data string) error { return os.WriteFile(filepath.Join(out, file), []byte(data), 0o644) }
	return errors.Join(
		write("words/lexicon.bin", encoded),
		write("tagger/model.bin", string(hashnet.Train(names, taggerOptions))),
		write("document/model.bin", string(hashnet.Train(documents, documentOptions))),
	)
}

// forgetNames makes some names of people, places and products unknown. The corpus and the lexicon draw on the same
// lists of them, and real text does not.
func forgetNames(w *words.Window, labels []words.Span, random *rand.Rand) {
	for i := w.From; i < w.To; i++ {
		t := &w.Tokens[i]
		labelled := slices.ContainsFunc(labels, func(l words.Span) bool { return l.Start <= t.Start && t.End <= l.End })
		if (labelled || t.Is(words.Thing) && t.Phrase == 0) && t.Shape < words.Han && t.Role == 0 && !t.Is(words.Frequent|words.Capitalised) && random.IntN(5) == 0 {
			t.Entry = words.Entry{}
		}
	}
}

// readListings reads lines of a phrase, a tab and attributes such as "common part=3 role=title".
func readListings(path string) ([]words.Listing, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var listings []words.Listing
	for line := range strings.Lines(string(data)) {
		phrase, attributes, _ := strings.Cut(line, "\t")
		l := words.Listing{Phrase: phrase}
		for attribute := range strings.FieldsSeq(attributes) {
			if !set(&l.Entry, attribute) {
				return nil, fmt.Errorf("%s: unknown attribute %q; see words/classes.go", path, attribute)
			}
		}
		listings = append(listings, l)
	}
	return listings, nil
}

var (
	flagNames    = strings.Fields(words.FlagNames)
	roleNames    = strings.Fields(words.RoleNames)
	conceptNames = strings.Fields(words.ConceptNames)
)

func set(e *words.Entry, attribute string) (known bool) {
	name, value, _ := strings.Cut(attribute, "=")
	number, err := strconv.ParseUint(value, 10, 8)
	switch name {
	case "part":
		e.Part = uint8(number)
		return err == nil
	case "cluster":
		e.Cluster = uint8(number)
		return err == nil
	case "role":
		e.Role = words.Role(slices.Index(roleNames, value) + 1)
		return e.Role != 0
	case "concept":
		e.Concept = words.Concept(slices.Index(conceptNames, value) + 1)
		return e.Concept != 0
	}
	bit := slices.Index(flagNames, name)
	if bit >= 0 {
		e.Flags |= 1 << bit
	}
	return bit >= 0
}

// readExamples reads JSON lines of a text and its spans, whose offsets count bytes.
func readExamples(path string, lexicon words.Lexicon, examplesOf func(*words.Window, []words.Span) []hashnet.Example) ([]hashnet.Example, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var examples []hashnet.Example
	for decoder := json.NewDecoder(bufio.NewReader(file)); ; {
		var row struct {
			Text  string
			Spans []words.Span
		}
		if err := decoder.Decode(&row); errors.Is(err, io.EOF) {
			return examples, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		lexicon.Scan(row.Text, func(w *words.Window) { examples = append(examples, examplesOf(w, row.Spans)...) })
	}
}
