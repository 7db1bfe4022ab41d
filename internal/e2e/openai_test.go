package e2e

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

// A question is one chat request.
type question struct {
	Text   string `json:"text"`
	Stream bool   `json:"stream"`
	// Result, if set, offers a tool and adds a call of it with this result.
	Result string `json:"result"`
}

// An outcome is what the app learns from its SDK.
type outcome struct {
	Status, PromptTokens      int
	Level, Model, Text, Error string
}

// An sdk puts questions to the proxy, as an app that changed only base_url.
type sdk func(t *testing.T, s *sluice, questions ...question) []outcome

func eachSDK(t *testing.T, test func(*testing.T, sdk)) {
	t.Run("Go", func(t *testing.T) { test(t, askGo) })
	t.Run("Python", func(t *testing.T) { test(t, askPython) })
}

func askPython(t *testing.T, s *sluice, questions ...question) (outcomes []outcome) {
	t.Helper()
	script(t, python(t, s, "ask.py"), questions, &outcomes)
	return outcomes
}

func askGo(t *testing.T, s *sluice, questions ...question) (outcomes []outcome) {
	for _, q := range questions {
		outcomes = append(outcomes, s.ask(t, q))
	}
	return outcomes
}

func (s *sluice) chat() *openai.ChatCompletionService {
	return new(openai.NewChatCompletionService(
		option.WithBaseURL(s.url+"/v1"), option.WithAPIKey(clientKey), option.WithHTTPClient(s.client), option.WithMaxRetries(0)))
}

func (q question) params() openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{
		Model: "gpt-4o", MaxCompletionTokens: openai.Int(8), Temperature: openai.Float(0),
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(q.Text)},
	}
	if q.Stream {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
	}
	if q.Result != "" {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "lookup"}))
		params.Messages = append(params.Messages, openai.ChatCompletionMessageParamUnion{OfAssistant: &openai.ChatCompletionAssistantMessageParam{
			ToolCalls: []openai.ChatCompletionMessageToolCallUnionParam{{OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
				ID: "call_1", Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: "lookup", Arguments: "{}"},
			}}},
		}}, openai.ToolMessage(q.Result, "call_1"))
	}
	return params
}

func (s *sluice) ask(t *testing.T, q question) (o outcome) {
	var resp *http.Response
	var answer *openai.ChatCompletion
	var err error
	if q.Stream {
		var all openai.ChatCompletionAccumulator
		stream := s.chat().NewStreaming(t.Context(), q.params(), option.WithResponseInto(&resp))
		defer stream.Close()
		for stream.Next() {
			all.AddChunk(stream.Current())
		}
		answer, err = &all.ChatCompletion, stream.Err()
	} else {
		answer, err = s.chat().New(t.Context(), q.params(), option.WithResponseInto(&resp))
	}
	if resp != nil {
		o.Status, o.Level, o.Model = resp.StatusCode, resp.Header.Get("X-Sluice-Level"), resp.Header.Get("X-Sluice-Model")
	}
	var refused *openai.Error
	switch {
	case errors.As(err, &refused):
		o.Error = refused.Code + ": " + refused.Message
	case err != nil:
		o.Error = err.Error()
	case len(answer.Choices) > 0:
		o.Text, o.PromptTokens = answer.Choices[0].Message.Content, int(answer.Usage.PromptTokens)
	}
	return o
}

func bothWays(q question) []question {
	streamed := q
	streamed.Stream = true
	return []question{q, streamed}
}

func TestS1AndS2GoToTheCloud(t *testing.T) {
	eachSDK(t, func(t *testing.T, ask sdk) {
		s := start(t, setup{})
		questions := append(bothWays(question{Text: harmless}), bothWays(question{Text: personal})...)
		for i, o := range ask(t, s, questions...) {
			if level := []string{"S1", "S2"}[i/2]; o.Error != "" || o.Level != level || o.Text != questions[i].Text {
				t.Errorf("%+v, want %s and an echo of %+v", o, level, questions[i])
			}
		}
		holds(t, "the recording", s.Recording(), harmless, "[REDACTED:EMAIL:", "[REDACTED:PHONE:", "Bearer "+clientKey)
		lacks(t, "the recording", s.Recording(), email, phone)
	})
}

func TestS3GoesToOllama(t *testing.T) {
	eachSDK(t, func(t *testing.T, ask sdk) {
		s := start(t, setup{ollama: need(t, "SLUICETEST_OLLAMA")})
		questions := append(bothWays(question{Text: private}), bothWays(question{Text: private, Result: "It is a strong password."})...)
		outcomes := ask(t, s, questions...)
		for i, o := range outcomes {
			// Ollama keeps back what may become a call, so with tools a short answer can be empty.
			answered := o.Text != "" || questions[i].Result != "" && o.PromptTokens > outcomes[0].PromptTokens
			if o.Error != "" || o.Level != "S3" || o.Model != "ollama/smollm2" || !answered {
				t.Errorf("%+v for %+v", o, questions[i])
			}
		}
		s.expect(t, "gpt-4o", private, http.StatusOK, `"model":"ollama/smollm2"`)
		s.cloudHeardNothing(t)
	})
}

func TestAnOverlongS3PromptIsRefusedAndNeverCut(t *testing.T) {
	s := start(t, setup{ollama: need(t, "SLUICETEST_OLLAMA")})
	// The model holds 8,192 tokens. Each digit is a token to it, so only Ollama can tell that the second is too long.
	for _, filler := range []string{strings.Repeat("and so on ", 20000), strings.Repeat("7", 9000)} {
		for _, o := range askGo(t, s, bothWays(question{Text: private + "\n" + filler})...) {
			if o.Status != http.StatusBadRequest {
				t.Errorf("%+v for %.20q", o, filler)
			}
			holds(t, "the error", o.Error, "context_length_exceeded", "shorten the conversation")
		}
	}
	s.cloudHeardNothing(t)
}

func TestWithoutTheLocalModelTheErrorSaysWhatToRun(t *testing.T) {
	check := func(t *testing.T, ask sdk, s *sluice, fix string) {
		for _, o := range ask(t, s, bothWays(question{Text: private})...) {
			if o.Status != http.StatusServiceUnavailable {
				t.Errorf("%+v", o)
			}
			holds(t, "the error", o.Error, "local_model_unavailable", fix)
		}
		s.cloudHeardNothing(t)
	}
	eachSDK(t, func(t *testing.T, ask sdk) {
		t.Run("stopped", func(t *testing.T) { check(t, ask, start(t, setup{}), "ollama serve") })
		t.Run("not installed", func(t *testing.T) {
			s := start(t, setup{ollama: need(t, "SLUICETEST_OLLAMA"), set: settings{"local.model": "ollama/absent:1b"}})
			check(t, ask, s, "ollama pull absent:1b")
		})
	})
}

// The test's model is too small to judge well, so its verdict is not checked.
func TestStrictPresetAnswersOrRefusesAndNeverLeaks(t *testing.T) {
	s := start(t, setup{ollama: need(t, "SLUICETEST_OLLAMA"), preset: "strict"})
	for _, text := range []string{personal, private} {
		o := s.ask(t, question{Text: text, Stream: true})
		if answered, refused := o.Error == "" && o.Text != "", o.Status == http.StatusServiceUnavailable; !answered && !refused {
			t.Errorf("%+v", o)
		}
		t.Logf("%+v", o)
	}
	lacks(t, "the recording", s.Recording(), email, phone, password, "a good one")
}

// cutting is a cloud whose streams end cleanly half way.
func cutting() *fakecloud.Cloud {
	return &fakecloud.Cloud{Override: func(w http.ResponseWriter, r *http.Request, got fakecloud.Request) bool {
		events := eventsFor(r, got)
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, strings.Join(events[:len(events)/2], "")) // the client's outcome is what counts
		return true
	}}
}

func TestSDKsRaiseOnACutStream(t *testing.T) {
	eachSDK(t, func(t *testing.T, ask sdk) {
		s := start(t, setup{cloud: cutting()})
		for _, o := range ask(t, s, question{Text: harmless, Stream: true}, question{Text: personal, Stream: true}) {
			if o.Status != http.StatusOK || o.Error == "" {
				t.Errorf("%+v", o)
			}
		}
	})
}

func TestSDKsRaiseOnRefusals(t *testing.T) {
	eachSDK(t, func(t *testing.T, ask sdk) {
		s := start(t, setup{set: settings{
			"limits.max_body_bytes": 4096,
			"routers":               []any{settings{"name": "nothing-on-france", "when": `text contains "France"`, "block": true}},
		}})
		got := ask(t, s, question{Text: harmless, Stream: true}, question{Text: strings.Repeat("word ", 1000)})
		if got[0].Status != http.StatusForbidden || got[1].Status != http.StatusRequestEntityTooLarge {
			t.Errorf("%+v", got)
		}
		holds(t, "the errors", got[0].Error+got[1].Error, "nothing-on-france", "limits.max_body_bytes")
		s.cloudHeardNothing(t)
	})
}
