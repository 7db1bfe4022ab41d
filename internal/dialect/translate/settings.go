package translate

import (
	"cmp"

	"github.com/tidwall/gjson"
)

const (
	samplingFields = "temperature top_p top_k min_p seed presence_penalty frequency_penalty"
	// OpenAIHints are the top-level fields of OpenAI's APIs that cannot change what an answer means.
	OpenAIHints = "user safety_identifier metadata store service_tier stream_options " +
		"prompt_cache_key prompt_cache_retention prompt_cache_options"
)

// ReadSettings reads the sampling parameters, and refuses each top-level field that asks for something and is not
// among the known ones, which are separated by spaces.
func (r *Request) ReadSettings(root gjson.Result, known string) {
	r.Sampling = map[string]gjson.Result{}
	for key, v := range root.ForEach {
		switch name := key.Str; {
		case name == "web_search_options" && Present(v), name == "logprobs" && v.Type == gjson.Number:
			r.Refuse(name, FixRemove) // these ask for something even when empty or zero
		case HasWord(samplingFields, name) && Present(v):
			r.Sampling[name] = v
		case name == "model" || name == "stream" || HasWord(known, name) || AsksNothing(v):
		case name == "n" || name == "best_of":
			if v.Num != 1 {
				r.Refuse(name, "ask for one answer in each request")
			}
		case HasWord("previous_response_id conversation prompt", name):
			r.Refuse(name, FixHistory)
		case name == "functions" || name == "function_call":
			r.Refuse(name, "use tools and tool_choice")
		default:
			r.Refuse("the field "+label(name), FixRemove)
		}
	}
}

// ReadStop reads one stop sequence, or a list of them.
func (r *Request) ReadStop(v gjson.Result) {
	for _, s := range v.Array() {
		if s.Str != "" {
			r.Stop = append(r.Stop, s.Str)
		}
	}
}

type outputFormat struct {
	JSON   bool
	Name   string
	Schema gjson.Result // absent for any JSON object
	Strict bool
}

// ReadFormat reads an output format; spec is the object that holds its schema.
func (r *Request) ReadFormat(path string, v, spec gjson.Result) {
	switch v.Get("type").Str {
	case "", "text":
	case "json_object":
		r.Format.JSON = true
	case "json_schema":
		r.Format = outputFormat{true, cmp.Or(spec.Get("name").Str, "answer"), spec.Get("schema"), spec.Get("strict").Bool()}
	default:
		r.RefuseType(path, v, "use text, json_object or json_schema")
	}
}

// Instruction asks for the format in words.
func (f outputFormat) Instruction() string {
	if !Present(f.Schema) {
		return "Answer with one JSON object and nothing else: no prose and no code fence."
	}
	return "Answer with JSON and nothing else: no prose and no code fence. It must match this schema: " + f.Schema.Raw
}

// CommonEffort brings an effort into the range that every reasoning model accepts.
func CommonEffort(effort string) string {
	switch effort {
	case "minimal":
		return "low"
	case "", "none", "low", "medium":
		return effort
	}
	return "high"
}
