// Command train does the steps of retraining that must treat text exactly as detection does. retrain.sh runs it.
//
//	train lexicon WORDS.tsv LEXICON.bin
//	train features LEXICON.bin TEXTS.jsonl FEATURES.bin
package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/detect/internal/nn"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

func main() {
	err := errors.New("usage: train lexicon WORDS LEXICON | train features LEXICON TEXTS FEATURES")
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "lexicon":
		err = writeLexicon(args[1], args[2])
	case len(args) == 4 && args[0] == "features":
		err = writeFeatures(args[1], args[2], args[3])
	}
	if err != nil {
		log.Fatal(err)
	}
}

var flags = map[string]words.Flags{
	"given": words.Given, "usualgiven": words.Given | words.UsualGiven,
	"surname": words.Surname, "usualsurname": words.Surname | words.UsualSurname,
	"place": words.Place, "famous": words.Famous, "thing": words.Thing, "everyday": words.Everyday, "code": words.Code,
}

// writeLexicon reads lines of a phrase, a tab and one attribute: a flag, "frequency=N" or "piece=N".
func writeLexicon(source, target string) error {
	list, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	var builder words.Builder
	for line := range strings.Lines(string(list)) {
		phrase, attribute, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		name, value, _ := strings.Cut(attribute, "=")
		switch n, err := strconv.Atoi(value); {
		case flags[attribute] != 0:
			builder.Add(phrase, words.Entry{Flags: flags[attribute]})
		case name == "frequency" && err == nil:
			builder.Add(phrase, words.Entry{Flags: words.Rare * words.Flags(n)})
		case name == "piece" && err == nil:
			builder.Add(phrase, words.Entry{Piece: uint32(n)})
		default:
			return fmt.Errorf("%s: unknown attribute in %q", source, line)
		}
	}
	return os.WriteFile(target, []byte(builder.Lexicon()), 0o644)
}

// A record is one token, as network/data.py reads it.
type record struct {
	Detailed [2]nn.Bag
	// BriefPieces are the first two rows of its brief bag. The others are as in the first detailed one.
	BriefPieces [2]uint32
	Class       int16
	EndsText    int16
}

// writeFeatures reads lines of a text with its labelled spans, and writes a record for each token.
func writeFeatures(lexiconFile, source, target string) error {
	lexicon, err := os.ReadFile(lexiconFile)
	if err != nil {
		return err
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(target)
	if err != nil {
		return err
	}
	buffered, random, table := bufio.NewWriter(out), rand.New(rand.NewPCG(1, 1)), words.Lexicon(lexicon)
	for texts := json.NewDecoder(in); texts.More() && err == nil; {
		var labelled struct {
			Text  string
			Spans []words.Span
		}
		if err = texts.Decode(&labelled); err == nil {
			err = binary.Write(buffered, binary.LittleEndian, records(table, labelled.Text, labelled.Spans, random))
		}
	}
	return errors.Join(err, buffered.Flush(), out.Close())
}

func records(lexicon words.Lexicon, text string, spans []words.Span, random *rand.Rand) (all []record) {
	lexicon.Scan(text, func(w *words.Window) {
		forgetSome(w.Tokens, random)
		brief, detailed := w.Brief(nil), w.Detailed(nil, 0, len(w.Tokens))
		for i := w.From; i < w.To; i++ {
			r := record{Detailed: [2]nn.Bag(detailed[2*i:]), BriefPieces: [2]uint32(brief[i][:2])}
			for _, s := range spans {
				if s.Start < w.Tokens[i].End && w.Tokens[i].Start < s.End {
					r.Class = int16(s.Class)
				}
			}
			all = append(all, r)
		}
	})
	all[len(all)-1].EndsText = 1
	return all
}

// forgetSome takes some words off the lists. The training texts draw their names, towns and products from those
// lists, so a network would otherwise never meet an unlisted one.
func forgetSome(tokens []words.Token, random *rand.Rand) {
	if random.IntN(3) > 0 {
		return
	}
	forget := false
	for i := range tokens {
		t := &tokens[i]
		if t.Phrase == 0 || i == 0 || tokens[i-1].Phrase != t.Phrase && !t.Shape.IsCharacter() || tokens[i-1].Phrase == 0 {
			forget = random.IntN(3) > 0
		}
		if !forget {
			continue
		}
		t.Phrase &^= words.InGiven | words.InSurname | words.InPlace | words.InThing
		if t.Flags &^= words.Place | words.Thing; !t.Is(words.UsualGiven|words.UsualSurname) && !t.Shape.IsCharacter() {
			t.Flags &^= words.Given | words.Surname
		}
	}
}
