package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect/messages"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// The live test speaks Messages, because that API carries a model's reasoning and signatures to the next request.
const (
	liveQuestion = "Call get_code once. Then answer with the code that it returns, and nothing else."
	liveCode     = "plover"
	liveTools    = `[{"name":"get_code","description":"Returns the code.","input_schema":{"type":"object","properties":{"reason":{"type":"string"}}}}]`
	liveLimit    = 4096 // tokens; enough to think a little
	livePatience = 3 * time.Minute
)

type object = map[string]any

// live runs a streamed tool loop on each model that has a key, or needs none.
func (d *Doctor) live(ctx context.Context, e *engine.Engine, models []plan.Target) {
	tested := 0
	for _, t := range models {
		if p := e.Providers[t.Provider]; !p.Local && !p.HasKey() || t.Known && !t.Facts.Tools || t.Retired() {
			d.note("%s was not tested live: it has no key, calls no tools, or is retired", t.Name())
			continue
		}
		tested++
		switch cost, err := toolLoop(ctx, e, t); {
		case err != nil:
			d.fail("%s, live: %v", t.Name(), err)
		case t.Priced:
			d.ok("%s completed a streamed tool loop, for $%.4f", t.Name(), cost)
		default:
			d.ok("%s completed a streamed tool loop", t.Name())
		}
	}
	if tested == 0 {
		d.fail("no model could be tested live; give a provider a key, and name its models in routing.tiers or choose its preset")
	}
}

func toolLoop(ctx context.Context, e *engine.Engine, t plan.Target) (cost float64, err error) {
	ctx, cancel := context.WithTimeout(ctx, livePatience)
	defer cancel()
	history := []object{{"role": "user", "content": liveQuestion}}
	first, err := ask(ctx, e, t, history, &cost)
	if err != nil {
		return cost, err
	}
	var results []object
	for _, block := range first {
		if block["type"] == "tool_use" {
			results = append(results, object{"type": "tool_result", "tool_use_id": block["id"], "content": liveCode})
		}
	}
	if results == nil {
		return cost, errors.New("it called no tool")
	}
	second, err := ask(ctx, e, t, append(history, object{"role": "assistant", "content": first}, object{"role": "user", "content": results}), &cost)
	if err != nil {
		return cost, fmt.Errorf("after the tool's result: %w", err)
	}
	for _, block := range second {
		if text, _ := block["text"].(string); strings.Contains(strings.ToLower(text), liveCode) {
			return cost, nil
		}
	}
	return cost, errors.New("its answer does not hold the tool's result")
}

// ask sends one request to t alone, adds its dollars to cost, and returns the blocks of the answer.
func ask(ctx context.Context, e *engine.Engine, t plan.Target, history []object, cost *float64) ([]object, error) {
	d := messages.Dialect
	req, err := d.Parse("", translate.Encode(object{"model": t.Name(), "stream": true, "max_tokens": liveLimit, "tools": json.RawMessage(liveTools), "messages": history}), nil)
	if err != nil {
		return nil, err
	}
	job, err := e.Prepare(ctx, req, engine.Client{})
	if err != nil {
		return nil, err
	}
	t.NoThinking = t.Facts.AlwaysThinks() // which asks for its lowest effort
	reply, _, err := e.Providers.Send(ctx, &upstream.Request{
		Request: req, Draft: job.Draft, OwnKey: true, Reserve: func(int64) error { return nil },
		HTTP: &http.Request{Method: http.MethodPost, URL: &url.URL{Path: d.Path}, Header: http.Header{}},
	}, []plan.Target{t})
	if err != nil {
		return nil, err
	}
	defer reply.Close()
	if reply.Form != upstream.Events {
		return nil, fmt.Errorf("status %d, and no stream: %.300s", reply.Status, translate.ErrorMessage(reply.Body))
	}
	raw, err := io.ReadAll(io.LimitReader(reply.Source, 16<<20))
	if err != nil {
		return nil, reply.Explain(err)
	}
	stream := job.Answer(ctx, reply.Target, reply.Translation).NewStream()
	events, err := stream.Push(raw)
	blocks, failure := gather(events)
	if _, err = stream.Close(err); stream.Usage != nil {
		*cost += t.Cost(*stream.Usage)
	}
	return blocks, errors.Join(failure, err)
}

// gather puts a Messages stream's blocks together again, as a client does.
func gather(events []byte) (blocks []object, failure error) {
	var input string
	err := new(sse.Framer).Push(events, func(e *sse.Event) {
		event := gjson.Parse(string(e.Data))
		switch kind := event.Get("type").Str; {
		case kind == "error":
			failure = fmt.Errorf("its stream failed: %.300s", event.Get("error.message").Str)
		case kind == "content_block_start":
			block, _ := event.Get("content_block").Value().(object)
			if input = ""; block != nil {
				blocks = append(blocks, block)
			}
		case kind == "content_block_delta" && len(blocks) > 0:
			block := blocks[len(blocks)-1]
			for _, key := range [...]string{"text", "thinking", "signature"} {
				if piece := event.Get("delta." + key); piece.Exists() {
					before, _ := block[key].(string)
					block[key] = before + piece.Str
				}
			}
			if input += event.Get("delta.partial_json").Str; translate.IsObject(input) {
				block["input"] = json.RawMessage(input)
			}
		}
	})
	return blocks, errors.Join(failure, err)
}
