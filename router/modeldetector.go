package router

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/chunked"
)

// PrivateByModel is the rule of a finding that covers a passage which the model
// detector holds private as a whole. Give it S3 in [Privacy.Rules].
const PrivateByModel = "model.private"

// A chunk fits a small model's attention.
const chunkBytes = 4000

var valueKinds = []detect.Kind{
	detect.Person, detect.Email, detect.Phone, detect.Address, detect.DOB, detect.IP, detect.Card,
	detect.IBAN, detect.SSN, detect.NationalID, detect.Secret, detect.Password, detect.PrivateKey,
}

type modelDetector struct {
	ask    Ask
	prompt string
	limit  time.Duration
	schema json.RawMessage
}

// ModelDetector returns a detector that has a local model read the whole text,
// a chunk at a time and each within limit. Privacy fails closed: any chunk that
// goes unread is an error.
func ModelDetector(ask Ask, prompt string, limit time.Duration) detect.Detector {
	kinds, _ := json.Marshal(valueKinds) // strings always marshal
	return &modelDetector{ask, prompt, limit, fmt.Appendf(nil, `{"type":"object","properties":{
		"private":{"type":"boolean"},
		"values":{"type":"array","items":{"type":"object","properties":{"kind":{"type":"string","enum":%s},"text":{"type":"string"}},"required":["kind","text"],"additionalProperties":false}}
		},"required":["private","values"],"additionalProperties":false}`, kinds)}
}

func (m *modelDetector) Detect(ctx context.Context, text string) ([]detect.Finding, error) {
	found, err := chunked.Detect(text, chunkBytes, func(chunk string) ([]detect.Finding, error) { return m.read(ctx, chunk) })
	if err != nil {
		return nil, fmt.Errorf("the model detector could not read the request: %w", err)
	}
	return found, nil
}

func (m *modelDetector) read(ctx context.Context, chunk string) ([]detect.Finding, error) {
	ctx, cancel := context.WithTimeout(ctx, m.limit)
	defer cancel()
	raw, err := m.ask(ctx, m.prompt, chunk, m.schema)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Private *bool
		Values  []struct {
			Kind detect.Kind
			Text string
		}
	}
	if json.Unmarshal(raw, &answer) != nil || answer.Private == nil {
		return nil, errors.New("its answer does not fit the schema; try a larger privacy.detector_model")
	}
	var found []detect.Finding
	if *answer.Private {
		found = append(found, detect.Finding{Kind: detect.Custom, End: len(chunk), Rule: PrivateByModel})
	}
	for _, v := range answer.Values {
		if !slices.Contains(valueKinds, v.Kind) {
			v.Kind = detect.Custom // a kind reaches logs and markers, so the model may not invent one
		}
		value := strings.TrimSpace(v.Text)
		for at := 0; utf8.RuneCountInString(value) > 1; at += len(value) {
			i := strings.Index(chunk[at:], value)
			if i < 0 {
				break
			}
			at += i
			found = append(found, detect.Finding{Kind: v.Kind, Start: at, End: at + len(value), Rule: "model"})
		}
	}
	return found, nil
}
